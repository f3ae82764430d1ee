"""Files that come with a dump but are not corpus: its index, and lists of checksums."""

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


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    lines = head.lines[:50]
    if lines and all(map(_CHECKSUM_LINE.match, lines)):
        return {"kind": "files of checksums"}
    first = _INDEX_LINE.match(head.text)
    if first and int(first[1]) >= 60 and all(map(_INDEX_LINE.match, lines)):
        return {"kind": "multistream indexes"}
    return None


def _read(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    reading.report.left_out[reading.details["kind"]] += 1
    yield from ()


SIDECAR = Format(_recognise, _read, splits=False)
