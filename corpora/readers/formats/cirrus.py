"""CirrusSearch dumps: JSON lines, in which an indexing order precedes each page."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.formats.json_records import Record, first_record, line_records, texts
from corpora.readers.formats.records import decode_entities
from corpora.readers.framing import Batch
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

# Footnotes end a page's text. A caret between two words or numbers is arithmetic.
_FOOTNOTES = re.compile(r"""\^(?:(?<=  \^)|(?<=[.!?"”)] \^)|(?<![^\n]\^)) (?![0-9]\b).*""")
_LANGUAGE = re.compile(r'"language"\s*:\s*"([\w-]+)"')


def _is_order(record: Record) -> bool:
    return len(record) == 1 and isinstance(record.get("index"), dict)


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if not _is_order(first_record(head)):
        return None
    language = _LANGUAGE.search(head.text)
    return {"language": language and language[1]}


def _articles(batches: Iterator[Batch], reading: Reading) -> Iterator[tuple[int, Record]]:
    for number, record in line_records(batches, reading):
        if _is_order(record):
            continue
        if "namespace" not in record or "title" not in record:
            reading.report.left_out["entries that are not pages"] += 1
        elif record["namespace"] not in (0, "0"):
            reading.report.left_out["pages outside the main namespace"] += 1
        else:
            yield number, {"text": None, **record}


def _read(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    for title, text in texts(_articles(batches, reading), reading):
        if prose := decode_entities(_FOOTNOTES.sub("", text)).strip():
            yield Document(title, prose)
        else:
            reading.report.add_without_prose(title)


CIRRUS = Format(_recognise, _read)
