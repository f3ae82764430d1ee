"""Read CSV and its kin as people save them, and xlsx: find the delimiter, header and columns."""

import csv
import math
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from corpora.errors import AnyPath, InputError
from corpora.files.read import open_text
from corpora.files.workbooks import is_workbook, open_sheets
from corpora.log import log

# Where two fit equally, the earlier wins: texts and decimals hold commas more often than tabs.
DELIMITERS = "\t;,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_NO_TEXT = re.compile(r"#?N/?A|n/a|<NA>|NaN|nan|NULL|\\N|#(NV|NAME\?|(VALUE|DIV/0|REF|NUM|NULL)!)")
_SAMPLE_LINES = 200
MAX_CELLS = 50_000_000
MAX_QUOTED_CHARACTERS = 32_000_000
UNCLOSED_QUOTE = (
    f"a quoted field is not closed (within {MAX_QUOTED_CHARACTERS:,} characters). "
    'Close it, and write a quotation mark in it as "".'
)
CUT_SHORT = "the file ends in the middle of this row. Copy the file again, or complete the row."
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")


class Table(NamedTuple):
    """`rows` holds each row's first line number and its cells. One column has a tab delimiter.

    `blanks` has the lines of the blank rows, but for empty lines at the end.
    """

    delimiter: str
    rows: list[tuple[int, list[str]]]
    blanks: Sequence[int] = ()

    def with_blanks(
        self, rows: list[tuple[int, list[str]]], after: int, width: int
    ) -> list[tuple[int, list[str]]]:
        """`rows`, and in their places the blank rows below the line `after`."""
        return sorted([*rows, *((line, [""] * width) for line in self.blanks if line > after)])


class Row(NamedTuple):
    line: int
    cells: list[str]
    quotes_are_broken: bool = False


def declared_delimiter(line: str) -> str | None:
    """The delimiter that Excel's `sep=` line names."""
    match = _SEPARATOR_LINE.fullmatch(line)
    return match[1] if match else None


def split_rows(lines: Iterable[str], delimiter: str, blanks_too: bool = False) -> Iterator[Row]:
    """Yield the rows that are not blank. Each line must keep its line end.

    A line whose quotes break CSV's rules is split at every delimiter, and flagged: files with tabs
    often use no quoting, so that a quotation mark is only text.
    """
    csv.field_size_limit(MAX_QUOTED_CHARACTERS)
    source = iter(lines)
    taken: list[str] = []
    put_back: list[str] = []

    def feed() -> Iterator[str]:
        while (line := put_back.pop() if put_back else next(source, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
            ):
                if delimiter == "\t" and _are_rows_of_their_own(taken, len(cells)):
                    raise csv.Error
                if any(map(str.strip, cells)) or blanks_too:
                    yield Row(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield Row(number, taken[0].removesuffix("\n").split(delimiter), True)
            number += 1
            put_back.extend(reversed(taken[1:]))
            taken.clear()


def _are_rows_of_their_own(lines: list[str], width: int) -> bool:
    """Whether a stray quotation mark in one row has paired with another some rows below."""
    if len(lines) < 2 or width < 2:
        return False
    return all(line.count("\t") == width - 1 for line in lines if line.strip())


def sniff_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives most rows one same width, or a tab if none parts most rows.

    clevercsv will not do: it can split sentences at their commas, though every line has a tab.
    """

    def fit(delimiter: str) -> float:
        rows = list(split_rows(lines[:_SAMPLE_LINES], delimiter))
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if not widths or 2 * widths.total() < len(rows):
            return 0
        broken = sum(row.quotes_are_broken for row in rows) if delimiter != "\t" else 0
        # Ragged rows count for half.
        return (max(widths.values()) + widths.total() - broken) / len(rows)

    return max(DELIMITERS, key=fit)


def read_rows(
    path: AnyPath,
    encoding: str | None = None,
    delimiter: str | None = None,
    columns: Sequence[str] = (),
    width: int = 1,
) -> Table:
    """A whole table, without its blank rows. Cells are not stripped, and a header is a row.

    Of a workbook's sheets, one is preferred that names the `columns` and has at least this `width`.
    """
    if is_workbook(path):
        rows, note = read_sheet(path, columns, width)
        if note:
            log.warning(note)
        numbers = {number for number, _ in rows}
        return Table("\t", rows, sorted({*range(1, max(numbers, default=0))} - numbers))
    with open_text(path, encoding) as text:
        lines = text.readlines()
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if declared := declared_delimiter(lines[first]) if lines else None:
        delimiter, lines[first] = delimiter or declared, "\n"
    delimiter = delimiter or sniff_delimiter(lines[first:])
    while lines and not lines[-1].strip(" \n"):
        lines.pop()
    rows, blanks = [], []
    for row in split_rows(lines, delimiter, blanks_too=True):
        if row.quotes_are_broken and delimiter != "\t" and lines[row.line - 1].count('"') % 2:
            raise InputError(f"{path}, line {row.line:,}: {UNCLOSED_QUOTE}")
        if filled_width(row.cells):
            rows.append((row.line, row.cells))
        elif not declared or row.line > first + 1:
            blanks.append(row.line)
    widths = [len(cells) for _, cells in rows]
    is_short = len(rows) > 2 and len(set(widths[:-1])) == 1 and widths[-1] < widths[0]
    # In other files, a comma may be only a comma.
    if is_short and not lines[-1].endswith("\n") and str(path).lower().endswith((".csv", ".tsv")):
        raise InputError(f"{path}, line {rows[-1][0]:,}: {CUT_SHORT}")
    return Table(delimiter, rows, blanks)


def read_sheet(
    path: AnyPath, columns: Sequence[str] = (), width: int = 1, limit: int | None = None
) -> tuple[list[tuple[int, list[str]]], str]:
    """The rows of the sheet that fits best, all of one width, and a note if others fit as well."""
    with open_sheets(path, str(path)) as sheets:
        found = []
        for sheet in sheets:
            if top := list(islice(sheet.rows, _SAMPLE_LINES)):
                is_named = any(names_columns(cells, columns) for _, cells in top)
                is_wide = max(len(cells) for _, cells in top) >= width
                found.append(((is_named, is_wide), sheet, top))
        if not found:
            return [], ""
        fit, sheet, top = max(found, key=lambda each: (each[0], each[1].is_open))
        rows = list(islice(chain(top, sheet.rows), limit))
    others = [f'"{other.title}"' for its, other, _ in found if its == fit and other is not sheet]
    note = (
        f'{path}: read the sheet "{sheet.title}", and not {", ".join(others)}. '
        "For another, save the workbook with that sheet open."
    )
    filled = {place for _, cells in rows for place, cell in enumerate(cells) if cell.strip()}
    first, end = min(filled), max(filled) + 1
    if (end - first) * len(rows) > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells. Remove the spare columns.")
    return [(row, fitted(cells, end)[first:]) for row, cells in rows], note * bool(others)


def find_header(
    rows: Sequence[Sequence[str]],
    has_names: Callable[[int], bool],
    is_wide: bool = False,
) -> int:
    """The place of the first row that `has_names`, or else of the first that is no title.

    A title is a row of one cell above rows that mostly have more. If the table `is_wide` for
    certain, any number of titles may stand above it, and comments that start with "#".
    """
    if (named := next(filter(has_names, range(len(rows))), None)) is not None:
        return named
    widths = [filled_width(cells) for cells in rows]
    wide = [place for place, width in enumerate(widths) if width > 1]
    if not wide or not is_wide:
        return wide[0] if 2 * len(wide) > len(rows) else 0
    usual = max(statistics.multimode(widths))
    return next((p for p in wide if widths[p] == usual or not rows[p][0].startswith("#")), wide[0])


def survey_headers(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many of the two rows `below` the header are Qualtrics' questions and import ids."""
    for place, cells in enumerate(below):
        if any(map(_IMPORT_ID.match, cells)):
            return place + 1
    # Legacy files and workbooks have only the questions, in any language.
    row = dict(
        zip(map(plain_name, header), map(plain_name, below[0] if below else ()), strict=False)
    )
    start = row.get("startdate", "")
    is_label = start == "startdate" or ("responseid" in row and start.isalpha() and len(start) > 4)
    return int(is_label or "responseid" in (row.get("v1"), row.get("responseid")))


def names_columns(cells: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether a row has all of the `columns` that are given by name, and there are some."""
    names = {plain_name(column) for column in columns if not column.strip().isdecimal()}
    return bool(names) and names <= set(map(plain_name, cells))


def find_column(
    path: AnyPath, column: str, header: Sequence[str], numbers_first: bool = False
) -> int:
    """The place of a column that is given by its name, however spelt, or by its number from 1."""
    is_number = column.strip().isdecimal()
    for spell in () if is_number and numbers_first else (str.strip, plain_name):
        found = [place for place, name in enumerate(header) if spell(name) == spell(column) != ""]
        if len(found) > 1:
            numbers = " or ".join(str(place + 1) for place in found)
            raise InputError(f"{path} has several columns {column!r}. Give a number: {numbers}.")
        if found:
            return found[0]
    if is_number and 1 <= int(column) <= len(header):
        return int(column) - 1
    raise InputError(
        f"{path} has no column {column!r}. Give a number from 1 to {len(header)}, "
        f"or one of these names: {', '.join(name[:30] for name in header[:20])}."
    )


def cell_text(cell: str) -> str:
    """A cell's text, or "" for what R, pandas and Excel write in its absence. "null" is a word."""
    return "" if _NO_TEXT.fullmatch(text := cell.strip()) else text


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def filled_width(cells: Sequence[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def parse_number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. "nan" and "infinity" are words."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return number if math.isfinite(number) else None
