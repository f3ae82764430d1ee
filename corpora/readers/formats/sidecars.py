"""Files that come with a dump but are not corpus: its index, its stubs, and lists of checksums."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.framing import Batch
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

# The first offset lies past the dump's header, so it is not a chapter number or an hour.
_INDEX_LINE = re.compile(r"([1-9]\d{1,12}):\d+:\S")
_CHECKSUM_LINE = re.compile(r"[0-9a-f]{32,128}(?: [ *]\S+)?\s*$")
_TEXT_TAG = re.compile(r"<text\b([^<>]*)>(</text>)?")
_POINTER = re.compile(r"\s(?:id|location)=")


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    lines = head.lines[:50]
    if lines and all(map(_CHECKSUM_LINE.match, lines)):
        return {"kind": "files of checksums"}
    first = _INDEX_LINE.match(head.text)
    if first and int(first[1]) >= 60 and all(map(_INDEX_LINE.match, lines)):
        return {"kind": "multistream indexes"}
    if lines[0].lstrip().startswith("<") and "<mediawiki" in head.text and _is_stub(head.text):
        return {"kind": "stub dumps, which hold no text (the pages-articles dump has it)"}
    return None


def _is_stub(xml: str) -> bool:
    """In place of each revision's text, a stub dump says where the wiki's database keeps it."""
    tags = _TEXT_TAG.findall(xml)
    are_empty = all(attributes.endswith("/") or closing for attributes, closing in tags)
    return are_empty and any(_POINTER.search(attributes) for attributes, _ in tags)


def _read(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    reading.report.left_out[reading.details["kind"]] += 1
    yield from ()


SIDECAR = Format(_recognise, _read, splits=False)
