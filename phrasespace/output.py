"""The one writer of tables: to the terminal, as JSON, or to a CSV, TSV or xlsx file."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from corpora.files.write import Cell, require_table_name, write_cells, write_table
from corpora.printable import aligned, printable
from corpora.store.layout import require_harmless
from pipeline.console import say, show
from vectors.formats.description import source_files

Row = Mapping[str, Any]


def add_output(parser: ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument(
        "-o", "--out", metavar="FILE", help=".csv, .tsv or .xlsx; - is CSV on standard output"
    )
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def require_output(arguments: Namespace, *inputs: str | None) -> None:
    """Refuse before the work what could not be written after it."""
    if arguments.out:
        require_table_name(arguments.out)
        require_harmless([arguments.out], [*source_files(arguments.space), *inputs])


def write(
    arguments: Namespace,
    rows: Iterable[Row],
    columns: Mapping[str, str | None],
    *,
    as_json: Callable[[Row], object] = lambda row: row,
    for_people: Callable[[list[Any]], str] | None = None,
) -> None:
    """A file and JSON are written a row at a time.

    `columns` are a file's, each with its format on the terminal, or None if it is not shown there.
    """
    rows = ({name: None if it != it else it for name, it in row.items()} for row in rows)  # NaN
    if arguments.out:
        cells = ([row.get(name) for name in columns] for row in rows)
        write_rows(arguments.out, chain([list(columns)], cells), arguments.force)
        if arguments.out != "-":
            say(f"Wrote {arguments.out}.")
    elif arguments.json:
        texts = (printable(json.dumps(as_json(row), ensure_ascii=False)) for row in rows)
        sys.stdout.writelines(
            chain("[", (", " * bool(at) + it for at, it in enumerate(texts)), "]\n")
        )
    elif listed := list(rows):
        show(for_people(listed) if for_people else in_columns(listed, columns))


def in_columns(rows: Iterable[Row], columns: Mapping[str, str | None], header: bool = True) -> str:
    """A column with a format holds numbers, and is aligned on the right."""
    shown = {name: spec for name, spec in columns.items() if spec is not None}
    lines = [
        ["-" if row[name] is None else format(row[name], spec) for name, spec in shown.items()]
        for row in rows
    ]
    return aligned([[*shown]] * header + lines, [at for at, it in enumerate(shown.values()) if it])


def write_rows(
    out: str | None, rows: Iterable[Sequence[Cell]], force: bool, sign: str = ",", **how: bool
) -> None:
    """With no file, on standard output, with this `sign` between the cells."""
    if out and out != "-":
        write_table(out, rows, force, **how)
    else:
        shown = ([printable(it) if isinstance(it, str) else it for it in row] for row in rows)
        write_cells(sys.stdout, shown, sign)
