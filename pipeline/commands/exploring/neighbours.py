"""`phrasespace neighbours`: the keys nearest to a word, an n-gram or a text."""

import argparse

from pipeline.commands.exploring.listing import add_listing_options, print_listing
from vectors.exploring import neighbours
from vectors.formats.selection import AMONG
from vectors.opening import open_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory or a vector file")
    parser.add_argument("text", metavar="TEXT", nargs="+", help="a word, an n-gram or any text")
    parser.add_argument(
        "--among", choices=AMONG, default="words", help="where to search (default: words)"
    )
    parser.add_argument("--method", help="compose the text by this method, even if it is a key")
    parser.add_argument(
        "--all-ngrams",
        action="store_true",
        help="keep n-grams that contain the text or have a stop word at an edge",
    )
    add_listing_options(parser)


def run(arguments: argparse.Namespace) -> None:
    found = neighbours(
        open_rows(arguments.space),
        " ".join(arguments.text),
        arguments.top,
        arguments.among,
        method=arguments.method,
        all_ngrams=arguments.all_ngrams,
    )
    print_listing(found, arguments.json)
