"""CSV and TSV with a header. Each row is a document."""

import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.csv_tables import (
    CUT_SHORT,
    DELIMITERS,
    UNCLOSED_QUOTE,
    Row,
    declared_delimiter,
    find_header,
    fitted,
    split_rows,
    survey_headers,
)
from corpora.files.read import CHUNK_BYTES, DamagedArchiveError, as_stream, with_plain_line_ends
from corpora.readers.faults import IF_PLAIN_TEXT, SpanReader
from corpora.readers.formats.base import (
    Format,
    Frame,
    Head,
    as_document,
    find_fields,
    missing_field,
    note_fields,
    wanted_fields,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

MAX_ROWS_ABOVE_HEADER = 10
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,17}")  # not 007, which is a code
_SENTENCE_ENDS = (".", "!", "?")
_NAME = re.compile(r"(?:[^\W\d][\w.:/#()%-]*(?: [\w/#()%-]+){0,3}(?<![.:]))?")
_AnyRow = TypeVar("_AnyRow", Row, tuple[int, list[str]])


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    lines = [line + "\n" for line in head.text.split("\n", 400)[:400]]
    declared = declared_delimiter(head.lines[0])
    wanted = wanted_fields(options)
    named_as_table = bool(declared or options.format or head.has_suffix("[ct]sv"))
    marks = declared or ("\t" if options.format == "tsv" else DELIMITERS + "|")
    readings = {mark: _sample_rows(lines, mark) for mark in marks}

    def is_header(delimiter: str, place: int) -> bool:
        rows = readings[delimiter]
        if not rows or not find_fields(rows[place].cells, wanted):
            return False
        if named_as_table:
            return True
        if len(rows[place].cells) == 1:
            return place == 0 and not options.pretokenised
        regular = _share_as_wide(rows[place:]) > 0.5
        if f"{delimiter} " in lines[rows[place].line - 1]:
            # A sentence can list "text" among other things.
            return place == 0 and regular and not _are_sentences(rows, delimiter, wanted)
        return place == 0 or regular

    def start(delimiter: str, within: int) -> int:
        cells = [row.cells for row in readings[delimiter][:within]]
        return find_header(cells, partial(is_header, delimiter), is_wide=True)

    starts = {mark: start(mark, MAX_ROWS_ABOVE_HEADER) for mark in marks}
    for mark in sorted(marks, key=starts.__getitem__):
        if is_header(mark, starts[mark]):
            line, header, _ = readings[mark][starts[mark]]
            body = readings[mark][starts[mark] + 1 : -1]
            return {
                "delimiter": mark if len(header) > 1 else "\t",
                "header": header,
                "line": line,
                "is_ragged": any(len(row.cells) < len(header) for row in body),
            }
    # No row names the text's column. A file that is a table all the same is refused.
    for delimiter, rows in readings.items():
        if named_as_table:
            below_titles = rows[start(delimiter, 3) :]
            rows = below_titles if _share_as_wide(below_titles) > 0.5 else rows
            is_table, hint = _share_as_wide(rows) > 0.5, ""
        else:
            plain = options.lines_are_sentences or options.lines_are_wrapped
            is_table = not plain and _looks_like_table(head, delimiter, rows)
            hint = f" {IF_PLAIN_TEXT}"
        if is_table and len(rows[0].cells) > 1:
            problem = missing_field(rows[0].cells, options)
            raise InputError(f"{head.name}, line {rows[0].line}: {problem}{hint}")
    if options.format and (rows := readings[declared or marks[0]]):
        problem = missing_field(rows[0].cells, options)
        raise InputError(f"{head.name}, line {rows[0].line}: {problem}")
    return None


def _are_sentences(rows: list[Row], delimiter: str, wanted: Sequence[str]) -> bool:
    """Whether the rows under the first run on across their commas, with no column of labels."""
    if delimiter not in ",;":
        return False
    header = rows[0].cells
    body = [row.cells for row in rows[1:] if len(row.cells) == len(header)]
    others = set(range(len(header))) - set(find_fields(header, wanted).values())
    if len(others) > 1 and all(cells[0].isalpha() and cells[0].istitle() for cells in body):
        others -= {0}  # "However, ..."
    if any(all(_is_label(cells[column].strip()) for cells in body) for column in others):
        return False
    running_on = sum(
        any(cell[:1].islower() or cell.startswith("I ") for cell in cells[1:])
        and not any(cell.endswith(_SENTENCE_ENDS) for cell in cells[:-1])
        and not any(delimiter in cell or "\n" in cell for cell in cells)
        for cells in body
    )
    return 2 * running_on >= len(body)


def _is_label(cell: str) -> bool:
    return (" " not in cell or cell.istitle()) and not cell.endswith(_SENTENCE_ENDS)


def _sample_rows(lines: list[str], delimiter: str) -> list[Row]:
    """Where the sample ends inside quotes, that row is taken to be like the one above it."""
    rows: list[Row] = []
    for row in split_rows(lines, delimiter):
        if rows and row.quotes_are_broken and lines[row.line - 1].replace('""', "").count('"') % 2:
            return [*rows, rows[-1]]
        rows.append(row)
    return rows


def _share_as_wide(rows: list[Row]) -> float:
    """How many of the rows after the first have its width."""
    same = sum(len(row.cells) == len(rows[0].cells) for row in rows[1:])
    return same / (len(rows) - 1) if len(rows) > 1 else 0


def _looks_like_table(head: Head, delimiter: str, rows: list[Row]) -> bool:
    """Names in the first row, and rows as wide below it."""
    if not rows or f"{delimiter} " in head.lines[0]:
        return False
    # The head may end in the middle of a row.
    whole = rows[:-1] if len(rows) > 2 else rows
    return (
        all(_NAME.fullmatch(cell) for cell in rows[0].cells)
        and _share_as_wide(whole) >= 0.9
        and (delimiter == "\t" or len(rows) > 2 or not head.has_suffix("txt"))
    )


class Columns:
    """What a table's header says of its rows: where the text, the title and the fields are."""

    def __init__(self, header: list[str], reader: SpanReader) -> None:
        found = find_fields(header, wanted_fields(reader.options))
        note_fields(found, reader)
        self.texts = list(found.values())
        self._reading = reader
        self._title = find_fields(header, ["title"]).get("title")
        names = enumerate(map(str.strip, header))
        self._others = [(place, name) for place, name in names if name and place not in self.texts]

    def documents(self, cells: list[str]) -> Iterator[Document]:
        """`cells` are at least as many as the header's."""
        text = "\n\n".join([cells[place] for place in self.texts])
        fields: dict[str, str | int] = {
            name: int(cell) if _WHOLE_NUMBER.fullmatch(cell) else cell
            for place, name in self._others
            if (cell := cells[place].strip())
        }
        title = "" if self._title is None else cells[self._title]
        return as_document(title, text, self._reading, fields)


def answers(header: list[str], rows: Iterator[_AnyRow], reader: SpanReader) -> Iterator[_AnyRow]:
    """The rows below a header, without the further headers of a survey."""
    top = list(itertools.islice(rows, 2))
    count = 0 if reader.options.verbatim else survey_headers(header, [row[1] for row in top])
    if count:
        reader.report.left_out["Qualtrics' rows of questions and import ids"] += count
    return itertools.chain(top[count:], rows)


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    delimiter, header = reader.details["delimiter"], reader.details["header"]
    columns = Columns(header, reader)
    width, last_text = len(header), max(columns.texts)
    first_line = unfinished_line = None

    def lines() -> Iterator[str]:
        nonlocal first_line, unfinished_line
        for frame in frames:
            first_line = first_line or frame.line
            if frame.data and not frame.data.endswith(b"\n"):
                unfinished_line = frame.line + frame.data.count(b"\n")
            yield from (line + "\n" for _, line in frame.lines())

    rows = split_rows(lines(), delimiter)
    if reader.start == 0:
        below = itertools.dropwhile(lambda row: row.line <= reader.details["line"], rows)
        rows = answers(header, below, reader)
    for row in rows:
        number, cells = (first_line or 1) + row.line - 1, row.cells
        if cells == header or not reader.is_text(number, delimiter.join(cells)):
            continue
        if len(header) == 1:
            cells = [delimiter.join(cells)]
        if row.quotes_are_broken and delimiter != "\t" and "".join(cells).count('"') % 2:
            reader.misfit(number, UNCLOSED_QUOTE)
        elif (
            len(cells) < width
            and unfinished_line == number + "".join(cells).count("\n")
            and not reader.details["is_ragged"]
        ):
            reader.misfit(number, CUT_SHORT)
        elif len(cells) != width and (len(cells) <= last_text or "".join(cells[width:]).strip()):
            reader.misfit(
                number,
                f"the header has {len(header)} fields and this row {len(cells)}. "
                f"Add what is missing, or put quotes around a text that holds {delimiter!r}.",
            )
        else:
            yield from columns.documents(cells if len(cells) >= width else fitted(cells, width))


def _regroup(chunks: Iterator[bytes], details: Details) -> Iterator[bytes]:
    """A line end may lie inside quotes, so only a pass from the start can tell where rows end."""
    held: deque[bytes] = deque()

    def lines() -> Iterator[str]:
        for line in as_stream(with_plain_line_ends(chunks)):
            held.append(line)
            yield line.decode("utf-8", "surrogateescape").replace("\ufeff", "")

    group, next_line = bytearray(), 1
    try:
        for row in split_rows(lines(), details["delimiter"]):
            for _ in range(next_line, row.line):
                group += held.popleft()
            next_line = row.line
            if len(group) >= CHUNK_BYTES and row.line > details["line"]:
                yield bytes(group)
                group.clear()
    except DamagedArchiveError:
        yield b"".join([group, *held])
        raise
    yield b"".join([group, *held])


TABLE = Format(("csv", "tsv"), _recognise, _read, regroup=_regroup)
