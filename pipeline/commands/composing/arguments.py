"""The arguments that the commands on sentences share."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.files.spreadsheets import Cell, write_cells
from corpora.printable import printable
from corpora.stimuli import has_columns, has_text_header, numbered_texts, read_stimuli
from pipeline.console import say
from vectors.composition import METHODS
from vectors.composition.options import Options
from vectors.formats.description import source_files
from vectors.store.layout import require_harmless


def add_space(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built space, or a vector file")


def add_method(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("sentence method")
    listed = "; ".join(f"{name}: {method.summary}" for name, method in METHODS.items())
    group.add_argument(
        "--method", type=str.lower, metavar="M", help=f"by default the preset's own. {listed}"
    )
    group.add_argument(
        "--max-n", type=int, metavar="N", help="sum, prod, conv, pconv: the longest segment (1)"
    )
    group.add_argument("--rank", type=int, metavar="N", help="subspace: its directions (4)")
    for flag, summary in {
        "--centre": "subspace: subtract the mean word first",
        "--divide-by-rank": "subspace: score from 0 to 1",
        "--drop-stop-words": "subspace, average: leave stop words out",
    }.items():
        group.add_argument(flag, action="store_true", help=summary)


def method_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in fields(Options)}


def add_table(parser: argparse.ArgumentParser, summary: str, required: bool = False) -> None:
    parser.add_argument(
        "--columns",
        "--column",
        type=lambda names: [name.strip() for name in names.split(",")],
        required=required,
        metavar="A,B",
        help=f"{summary}, by header or by number from 1",
    )
    parser.add_argument("--no-header", action="store_true", help="the first row holds texts too")
    parser.add_argument("--encoding", help="the file's encoding, unless it is UTF-8 or UTF-16")


def require_harmless_output(arguments: argparse.Namespace) -> None:
    require_harmless([arguments.out], [arguments.file, *source_files(arguments.space)])


def show_cells(rows: Iterable[Sequence[Cell]], delimiter: str) -> None:
    shown = ([printable(c) if isinstance(c, str) else c for c in row] for row in rows)
    write_cells(sys.stdout, shown, delimiter)


def add_lines(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lines", action="store_true", help="take each line as one text, even if it has columns"
    )


def looks_like_table(arguments: argparse.Namespace) -> bool:
    return _may_inspect(arguments) and has_columns(arguments.file, arguments.encoding)


def _may_inspect(arguments: argparse.Namespace) -> bool:
    """A pipe can be read only once, so it gets no first look."""
    return not arguments.lines and Path(arguments.file).is_file()


def read_texts(arguments: argparse.Namespace) -> Iterator[tuple[int, str]]:
    """The texts of FILE and their line numbers: every line, or one column of a table."""
    path, columns, encoding = arguments.file, arguments.columns, arguments.encoding
    if not columns:
        if looks_like_table(arguments):
            raise InputError(
                f"{path} has several columns. Name the one with the texts by --column, "
                "or give --lines to take each line whole."
            )
        if not (_may_inspect(arguments) and has_text_header(path, encoding)):
            return numbered_texts(path, encoding)
        columns = ["1"]
    if len(columns) > 1:
        raise InputError(f"Name one column of texts, not {', '.join(columns)}.")
    table = read_stimuli(path, columns, not arguments.no_header, encoding)
    for note in table.notes:
        say(note)
    return zip(table.lines, table.column(table.places[0]), strict=True)
