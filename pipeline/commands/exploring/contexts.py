"""`phrasespace contexts`: the strongest contexts of a word or n-gram."""

import argparse

from pipeline.commands.exploring.listing import add_listing_options, print_listing
from vectors.exploring import top_contexts
from vectors.opening import open_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("key", metavar="KEY", nargs="+", help="a word or an n-gram")
    parser.add_argument(
        "--view",
        choices=("weighted", "counts"),
        default="weighted",
        help="what to rank by (default: weighted)",
    )
    add_listing_options(parser)


def run(arguments: argparse.Namespace) -> None:
    rows, key = open_rows(arguments.space), " ".join(arguments.key)
    print_listing(top_contexts(rows, key, arguments.top, arguments.view), arguments.json)
