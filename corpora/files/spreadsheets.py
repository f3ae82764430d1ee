"""Write tables that a spreadsheet opens correctly, with no cell taken for a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from corpora.files.compression import AnyPath
from corpora.files.writing import new_file

Cell = str | int | float | None

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"\s*[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?\s*", re.ASCII)


def inert(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it. -0.5 stays a number."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def write_cells(stream: IO[str], rows: Iterable[Sequence[Cell]], delimiter: str) -> None:
    """None is an empty cell. Semicolons go with decimal commas."""

    def spelled(cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{cell:.7g}".replace(".", "," if delimiter == ";" else ".")
        return "" if cell is None else inert(str(cell))

    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows([spelled(cell) for cell in row] for row in rows)


def write_table(
    path: AnyPath,
    rows: Iterable[Sequence[Cell]],
    force: bool = False,
    decimal_comma: bool = False,
    for_excel: bool = True,
) -> None:
    """Tabs for .tsv, .tab and .txt, and else CSV. Excel needs a byte-order mark to see UTF-8."""
    suffixes = {suffix.lower() for suffix in Path(path).suffixes[-2:]}
    tabs = ".csv" not in suffixes and not suffixes.isdisjoint({".tsv", ".tab", ".txt"})
    with new_file(path, force) as stream:
        stream.write("\ufeff" if for_excel else "")
        write_cells(stream, rows, ";" if decimal_comma else "\t" if tabs else ",")
