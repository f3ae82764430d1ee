"""`phrasespace map`: a picture of chosen words in two dimensions."""

import argparse

from pipeline.console import say
from vectors.exploring import draw_map
from vectors.formats.keys import read_key_list
from vectors.opening import open_rows
from vectors.store.layout import require_harmless


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory or a vector file")
    parser.add_argument("words", metavar="KEY", nargs="*", help="words or n-grams")
    parser.add_argument("--keys", metavar="FILE", help="more of them, one a line")
    parser.add_argument(
        "-o", "--out", default="map.png", help="a .png, .svg, .pdf or .jpg file (default: map.png)"
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")


def run(arguments: argparse.Namespace) -> None:
    require_harmless([arguments.out], [arguments.keys])
    keys = arguments.words + (read_key_list(arguments.keys) if arguments.keys else [])
    places = draw_map(open_rows(arguments.space), keys, arguments.out, arguments.force)
    say(f"Drew {len(places)} keys in {arguments.out}.")
