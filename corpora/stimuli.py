"""A user's own texts: a table of stimuli, or a file with one text a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from corpora.errors import AnyPath, InputError
from corpora.files.csv_tables import (
    Table,
    cell_text,
    declared_delimiter,
    filled_width,
    find_column,
    find_header,
    fitted,
    names_columns,
    parse_number,
    plain_name,
    read_rows,
    read_sheet,
    sniff_delimiter,
    split_rows,
)
from corpora.files.read import read_lines
from corpora.files.workbooks import is_workbook

_HEAD_ROWS = 50
_TEXT_HEADERS = re.compile(
    "(text|sentence|phrase|word|item|document|question)s?|stimul(us|i)|quer(y|ies)"
)


@dataclass(frozen=True)
class Stimuli:
    """Rows as wide as the header, their line numbers, and the places of the chosen columns."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    places: list[int]
    delimiter: str
    notes: list[str]

    def column(self, place: int) -> list[str]:
        return [cell_text(row[place]) for row in self.rows]

    def with_numbers(self) -> list[list[str | float]]:
        """The rows, with numbers in each other column that loses nothing by it, as 007 would."""
        point = "," if self.delimiter == ";" else "."
        plain = re.compile(rf"(?!.{{16}})(-?(0|[1-9][0-9]*)(\{point}([0-9]*[1-9]|0))?)?")
        numeric = [
            place not in self.places and all(plain.fullmatch(row[place]) for row in self.rows)
            for place in range(len(self.header))
        ]
        return [
            [
                float(cell.replace(point, ".")) if cell and is_number else cell
                for cell, is_number in zip(row, numeric, strict=True)
            ]
            for row in self.rows
        ]


def read_stimuli(
    path: AnyPath, columns: Sequence[str], has_header: bool = True, encoding: str | None = None
) -> Stimuli:
    """`columns` are header names, in any letter case, or numbers from 1. Blank rows are kept."""
    table = read_rows(path, encoding, columns=columns)
    if not table.rows:
        raise InputError(f"{path} is empty. Put a header on its first line, and the items below.")
    head = [cells for _, cells in table.rows[:_HEAD_ROWS]]
    start = find_header(head, lambda place: names_columns(head[place], columns))
    while not has_header and start and len(head[start - 1]) == len(head[start]):
        start -= 1  # It is no title, but a row with empty cells.
    if has_header and len(table.rows[start][1]) == 1 and table.delimiter != "\t":
        # There is one column, and its texts hold commas.
        table = _rejoined(table, path, encoding)
    notes = [f"{path}: left out line {line}, a title." for line, _ in table.rows[:start]]
    top, body = table.rows[start][1], table.rows[start + has_header :]
    if not body:
        raise InputError(f"{path} has a header and no rows. Add some, or give --no-header.")
    width = max(filled_width(cells) for _, cells in table.rows[start:])
    for line, cells in body:
        if has_header and filled_width(cells) > len(top):
            raise InputError(
                f"{path}, line {line:,}: expected {len(top)} fields, found {len(cells)}. "
                "Put double quotes round a text that holds the separator, or name every column."
            )
    header = fitted(top, width) if has_header else [f"column{n + 1}" for n in range(width)]
    places = [find_column(path, column, header) for column in columns]
    if len(set(places)) < len(places):
        raise InputError(f"{', '.join(columns)} names one column twice. Name each once.")
    if has_header and all(column.strip().isdecimal() for column in columns):
        line = table.rows[start][0]
        notes.append(f"{path}: took line {line} for the header. If it is none, give --no-header.")
    body = table.with_blanks(body, table.rows[start][0] if has_header or start else 0, width)
    rows = [fitted(cells, width) for _, cells in body]
    return Stimuli(header, rows, [line for line, _ in body], places, table.delimiter, notes)


def _rejoined(table: Table, path: AnyPath, encoding: str | None) -> Table:
    if Path(path).is_file():
        return read_rows(path, encoding, "\t")
    # A pipe cannot be read again. Splitting dropped the space after each separator.
    glue = f"{table.delimiter} "
    return Table("\t", [(line, [glue.join(cells)]) for line, cells in table.rows], table.blanks)


def numbered_texts(path: AnyPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Every line up to the last that has text, so that the nth text is the nth line."""
    given = 0
    lines = read_lines(path, encoding)
    if is_workbook(path):
        rows = read_rows(path).rows
        lines = ((row, " ".join(" ".join(cells).split())) for row, cells in rows)
    for number, line in lines:
        if line.strip():
            yield from ((blank, "") for blank in range(given + 1, number))
            yield number, cell_text(line)
            given = number
    if not given:
        raise InputError(f"{path} is empty. Put one text on each line.")


def query_rows(path: AnyPath, encoding: str | None = None) -> list[str]:
    """One for each row below any header, even a blank one, so that answers keep their places."""
    if Path(path).is_file() and has_text_header(path, encoding):
        return read_stimuli(path, ["1"], encoding=encoding).column(0)
    return [text for _, text in numbered_texts(path, encoding)]


def has_columns(path: AnyPath, encoding: str | None = None) -> bool:
    """Whether a file is a table rather than one text a line. Commas alone prove nothing."""
    if is_workbook(path):
        rows, _ = read_sheet(path, width=2, limit=_HEAD_ROWS)
        return any(len(cells) > 1 for _, cells in rows)
    filled = (f"{line}\n" for _, line in read_lines(path, encoding) if line.strip(",; \t"))
    lines = list(islice(filled, _HEAD_ROWS))
    if lines and declared_delimiter(lines[0]):
        return True
    delimiter = sniff_delimiter(lines)
    split = [row.cells for row in split_rows(lines, delimiter)]
    wide = [cells for cells in split if filled_width(cells) > 1]
    if not wide or 2 * sum(len(cells) > 1 for cells in split) < len(lines):
        return False
    if delimiter == "\t" or ".csv" in Path(path).name.lower():
        return True
    scored = [cells for cells in wide if len(cells) > 2 and parse_number(cells[-1]) is not None]
    # Prose has a space after its commas, and a table has none.
    packed = [line for line in lines if re.search(rf"{delimiter}[^\s\d]", line)]
    if len(lines) == 1 and not re.fullmatch(r"\S+|.*[.!?\"]", wide[0][0].strip()):
        packed = []  # One line shows no pattern, unless it opens with a word or a whole sentence.
    return 2 * max(len(scored), len(packed)) > len(lines)


def has_text_header(path: AnyPath, encoding: str | None = None) -> bool:
    """Whether a file of one column is a table, whose first line is no text."""
    if is_workbook(path):
        rows, _ = read_sheet(path, limit=1)
        return any(_TEXT_HEADERS.fullmatch(plain_name(cells[0])) for _, cells in rows)
    if {".csv", ".tsv"}.isdisjoint(suffix.lower() for suffix in Path(path).suffixes):
        return False
    first = next((line for _, line in read_lines(path, encoding) if line.strip()), "")
    return _TEXT_HEADERS.fullmatch(plain_name(first)) is not None
