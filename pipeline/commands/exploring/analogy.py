"""`phrasespace analogy`: A is to B as C is to what."""

import argparse

from pipeline.commands.exploring.listing import add_listing_options, print_listing
from vectors.exploring import analogy
from vectors.opening import open_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory or a vector file")
    for name, example in (("a", "man"), ("b", "king"), ("c", "woman")):
        parser.add_argument(name, metavar=name.upper(), help=f"a word or n-gram, such as {example}")
    add_listing_options(parser)


def run(arguments: argparse.Namespace) -> None:
    rows = open_rows(arguments.space)
    answers = analogy(rows, arguments.a, arguments.b, arguments.c, arguments.top)
    print_listing(answers, arguments.json)
