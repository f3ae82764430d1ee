"""Excel workbooks. Each row is a document, in every sheet that has a column of text."""

import itertools
from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.archives import ZIPPED_DOCUMENT
from corpora.files.csv_tables import find_header, fitted
from corpora.files.workbooks import Sheet, open_sheets
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, find_fields, missing_field, wanted_fields
from corpora.readers.formats.delimited import MAX_ROWS_ABOVE_HEADER, Columns, answers


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    try:
        with open_sheets(reader.path, reader.name) as sheets:
            yield from _read_sheets(sheets, reader)
    except InputError as error:
        reader.fail(error)


def _read_sheets(sheets: list[Sheet], reader: SpanReader) -> Iterator[Document]:
    wanted = wanted_fields(reader.options)
    unread, has_text = [], False
    for sheet in sheets:
        top = list(itertools.islice(sheet.rows, MAX_ROWS_ABOVE_HEADER))
        named = [place for place, (_, cells) in enumerate(top) if find_fields(cells, wanted)]
        if named:
            # A title may be the very word "Text".
            start = next((place for place in named if len(top[place][1]) > 1), named[0])
            header, has_text = top[start][1], True
            columns = Columns(header, reader)
            below = itertools.chain(top[start + 1 :], sheet.rows)
            for _, cells in answers(header, below, reader):
                if cells != header:
                    yield from columns.documents(fitted(cells, len(header)))
        elif top:
            row, header = top[find_header([cells for _, cells in top], lambda place: False)]
            problem = missing_field(header, reader.options)
            unread.append(
                (len(header), f'{reader.name}, sheet "{sheet.title}", row {row}: {problem}')
            )
    if unread and not has_text:
        raise InputError(max(unread, key=lambda sheet: sheet[0])[1])
    if unread:
        reader.report.left_out["sheets without the text field"] += len(unread)


XLSX = Format(
    ("xlsx",),
    lambda head, options: None,
    _read,
    signature=ZIPPED_DOCUMENT,
    divide=lambda whole, path, options, span_bytes: [whole],
)
