"""`phrasespace export`: vectors in another tool's format."""

import argparse

from pipeline.console import readable_size, say
from vectors.formats import FORMATS, Export
from vectors.formats.keys import read_key_list
from vectors.formats.selection import AMONG
from vectors.opening import open_rows
from vectors.rows import VIEWS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory or a vector file")
    parser.add_argument("out", metavar="OUT", help="the file; .gz, .bz2, .xz or .zst compresses it")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="default: by OUT's ending (.bin, .npz, .sm, .dm), or else word2vec",
    )
    parser.add_argument("--view", choices=VIEWS, default="projected", help="default: projected")
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--among", choices=AMONG, default="words", help="default: words")
    chosen.add_argument("--keys", metavar="FILE", help="only these words and n-grams, one a line")
    parser.add_argument("--dry-run", action="store_true", help="say the size, and write nothing")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def run(arguments: argparse.Namespace) -> None:
    keys = read_key_list(arguments.keys) if arguments.keys else None
    rows = open_rows(arguments.space)
    export = Export(rows, arguments.out, arguments.format, arguments.view, arguments.among, keys)
    shape = f"{len(export.selection.keys):,} rows of {export.selection.width:,} values"
    say(f"{shape} take about {readable_size(export.size)} as {export.format}.")
    if not arguments.dry_run:
        export.write(arguments.force, [arguments.keys])
        say(f"Wrote {', '.join(map(str, export.paths))}.")
