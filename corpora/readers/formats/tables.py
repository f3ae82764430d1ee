"""CSV and TSV with a header. Each row is a document."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.compression import CHUNK_BYTES, DamagedArchiveError, as_stream
from corpora.files.tables import DELIMITERS, UNCLOSED_QUOTE, Row, declared_delimiter, split_rows
from corpora.files.text import with_plain_line_ends
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.formats.records import (
    as_document,
    find_fields,
    missing_field,
    note_fields,
    wanted_fields,
)
from corpora.readers.framing import Batch
from corpora.readers.options import ReadOptions
from corpora.readers.reading import IF_PLAIN_TEXT, Reading

_MAX_ROWS_ABOVE_HEADER = 10
_SENTENCE_ENDS = (".", "!", "?")
_NAME = re.compile(r"(?:[^\W\d][\w.:/#()%-]*(?: [\w/#()%-]+){0,3}(?<![.:]))?")


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    lines = [line + "\n" for line in head.text.split("\n", 400)[:400]]
    declared = declared_delimiter(head.lines[0])
    wanted = wanted_fields(options)
    named_as_table = bool(declared or options.format or head.has_suffix("[ct]sv"))
    marks = declared or ("\t" if options.format == "tsv" else DELIMITERS + "|")
    readings = {mark: _sample_rows(lines, mark) for mark in marks}
    for index in range(_MAX_ROWS_ABOVE_HEADER):
        for delimiter, rows in readings.items():
            if index >= len(rows) or not find_fields(rows[index].cells, wanted):
                continue
            header = rows[index]
            if len(header.cells) > 1:
                # A sentence can list "text" among other things.
                listing = f"{delimiter} " in lines[header.line - 1]
                regular = _share_as_wide(rows[index:]) > 0.5
                if listing:
                    fits = index == 0 and regular and not _are_sentences(rows, delimiter, wanted)
                else:
                    fits = index == 0 or regular
            else:
                fits, delimiter = index == 0 and not options.pretokenised, "\t"
            if fits or named_as_table:
                return {"delimiter": delimiter, "header": header.cells, "line": header.line}
    for delimiter, rows in readings.items():
        if named_as_table:
            rows = rows[next((i for i, row in enumerate(rows[:3]) if len(row.cells) > 1), 0) :]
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


def _read(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    delimiter, header = reading.details["delimiter"], reading.details["header"]
    columns = find_fields(header, wanted_fields(reading.options))
    title = find_fields(header, ["title"]).get("title", len(header))
    note_fields(columns, reading)
    first_line = None

    def lines() -> Iterator[str]:
        nonlocal first_line
        for batch in batches:
            first_line = first_line or batch.line
            yield from (line + "\n" for _, line in batch.lines())

    for row in split_rows(lines(), delimiter):
        number, cells = (first_line or 1) + row.line - 1, row.cells
        if (reading.start == 0 and number <= reading.details["line"]) or cells == header:
            continue
        if not reading.is_text(number, delimiter.join(cells)):
            continue
        if len(header) == 1:
            cells = [delimiter.join(cells)]
        if row.quotes_are_broken and delimiter != "\t" and "".join(cells).count('"') % 2:
            reading.misfit(number, UNCLOSED_QUOTE)
        elif len(cells) <= max(columns.values()) or any(map(str.strip, cells[len(header) :])):
            reading.misfit(
                number,
                f"the header has {len(header)} fields and this row {len(cells)}. "
                f"Add what is missing, or put quotes around a text that holds {delimiter!r}.",
            )
        else:
            text = "\n\n".join(cells[column] for column in columns.values())
            yield from as_document(cells[title] if title < len(cells) else "", text, reading)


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


TABLE = Format(_recognise, _read, regroup=_regroup)
