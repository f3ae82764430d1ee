"""Read one shard, as documents or as JSON lines of prose.

A span starts and ends at any byte. It owns the records from the first record end after its start
to the first after its end, so that neighbours agree without talking to each other.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.read import DamagedArchiveError
from corpora.printable import BIDI_CONTROLS
from corpora.readers.faults import ReadReport, SpanReader
from corpora.readers.formats import ARCHIVE, FORMATS, open_source
from corpora.readers.formats.base import Frame, Framing, field_key
from corpora.readers.inputs import ReadOptions
from corpora.readers.members import stage_members
from corpora.readers.shards import Shard, compression, read_parts, read_range, read_stored

# To give a fault's line number, a file is read again from its start, for some seconds at most.
_MAX_RECOUNT_BYTES = {None: 4 << 30, "bz2": 64 << 20}
# No record end is longer, with its look-ahead, so one that straddles two chunks is still found.
_OVERLAP = 128
_MEMBER_BYTES = 8 << 20
_DUMPS = ("mediawiki", "cirrus")  # whose parts mean nothing
_ENCODER = json.JSONEncoder(ensure_ascii=False)
# JSON allows these raw, but terminals obey controls, and many tools end a line at U+2028 and 9.
_UPPER_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")
_ESCAPES = {each: f"\\u{ord(each):04x}" for each in f"\u2028\u2029{BIDI_CONTROLS}"}


class _NeighbourDamagedError(Exception):
    """A span's last record runs into damage that a later span reports."""


def read_shard(
    shard: Shard, options: ReadOptions, scratch: Path, report: ReadReport
) -> Iterator[Document]:
    """Yield the shard's documents in input order, and count in `report` all that is met."""
    for span in shard.spans:
        for document in _read_any(SpanReader(span, options, report), scratch):
            report.documents += 1
            yield document


def write_prose(shard: Shard, options: ReadOptions, scratch: Path, out: IO[bytes]) -> ReadReport:
    """Write the title and the text of each of the shard's documents as a line of JSON."""
    report = ReadReport()
    for document in read_shard(shard, options, scratch, report):
        title, text = _ENCODER.encode(document.title), _ENCODER.encode(document.text)
        line = f'{{"title": {title}, "text": {text}}}\n'
        for character, escape in _ESCAPES.items():
            line = line.replace(character, escape)
        out.write(_UPPER_CONTROL.sub(lambda match: rb"\u%04x" % match[1][0], line.encode()))
    return report


def _read_any(reader: SpanReader, scratch: Path) -> Iterator[Document]:
    if reader.span.fault:
        reader.fail(reader.span.fault)
        return iter(())
    return _read_span(reader, scratch)


def _with_file(documents: Iterator[Document], reader: SpanReader) -> Iterator[Document]:
    """A record's own field of the same name wins, in any letter case."""
    columns = set(map(field_key, reader.details.get("header", ())))
    named = {name: value for name, value in reader.file_field.items() if name not in columns}

    @lru_cache(64)
    def lacking(names: tuple[str, ...]) -> dict[str, str]:
        own = set(map(field_key, names))
        return {name: value for name, value in named.items() if name not in own}

    for document in documents:
        fields = document.fields or {}
        added = lacking(tuple(fields))
        yield document._replace(fields={**added, **fields}) if added else document


def _read_archive(chunks: Iterator[bytes], reader: SpanReader) -> Iterator[Document]:
    """One of many small archives, which the plan has not looked into."""
    with tempfile.TemporaryDirectory(prefix="phrasespace-") as folder:
        stem = Path(folder, "archive")
        try:
            splits = stage_members(reader.span, chunks, reader.options, stem, _MEMBER_BYTES)
        except InputError as error:
            reader.fail(error)
            return
        for span in (span for split in splits for span in split.spans):
            yield from _read_any(SpanReader(span, reader.options, reader.report), stem.parent)


def _read_span(reader: SpanReader, scratch: Path) -> Iterator[Document]:
    span = reader.span
    path, start, end = span.file, span.start or 0, span.end
    copy = scratch / span.staged if span.staged else Path(path)
    beyond: Iterator[bytes] = iter(())
    if span.source is None:
        chunks = read_stored(copy, *span.stored) if span.stored else read_range(path)
        try:
            source, own = open_source(reader.name, chunks, reader.options)
        except InputError as error:
            reader.fail(error)
            return
        if source.format == ARCHIVE:
            yield from _read_archive(own, reader)
            return
    else:
        source, own = span.source, read_range(path, start, end)
    format = FORMATS[source.format]
    details = source.details | span.details
    framing = format.framing(
        replace(reader.options, lines="wrapped") if details.get("margin") else reader.options
    )
    if source.format.startswith("wikiextractor"):  # It has a cleaner of its own.
        reader = replace(reader, options=replace(reader.options, verbatim=True))
    is_named = span.member or (span.folder is not None and source.format not in _DUMPS)
    reader = replace(reader, encoding=source.encoding, details=details, path=str(copy))
    if span.part is not None:
        own = read_parts(scratch, span, span.part, span.part + 1)
        if not format.regroup:
            beyond = read_parts(scratch, span, span.part + 1, span.parts)
        reader = replace(reader, start=span.part, count_earlier_lines=lambda: span.earlier_lines)
    elif end is not None:
        beyond = read_range(path, end)
    # After a damaged bz2 block, the rest is read as a span that starts there.
    while True:
        if start:
            recount = partial(_count_lines, path, start)
            reader = replace(reader, start=start, count_earlier_lines=recount)
        mid_record = reader.start > 0 and not (span.staged and format.regroup)
        try:
            frames = _frames(own, _unreported(beyond), framing, reader, mid_record)
            documents = format.read(frames, reader)
            yield from _with_file(documents, reader) if is_named else documents
            return
        except _NeighbourDamagedError:
            return
        except DamagedArchiveError as error:
            reader.fail(error)
            if error.resume is None or not source.verbatim or (end and error.resume >= end):
                return
            start = error.resume
            own = read_range(path, start, end)


def _unreported(chunks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from chunks
    except DamagedArchiveError:
        raise _NeighbourDamagedError from None


def _count_lines(path: str, end: int) -> int | None:
    if end > _MAX_RECOUNT_BYTES[compression(path)]:
        return None
    try:
        return sum(chunk.count(b"\n") for chunk in read_range(path, 0, end))
    except DamagedArchiveError:
        return None


def _frames(
    own: Iterator[bytes],
    beyond: Iterator[bytes],
    framing: Framing,
    reader: SpanReader,
    starts_mid_record: bool,
) -> Iterator[Frame]:
    """The records that a span owns. `beyond` is the rest of the file."""
    overrun = _Overrun(beyond, framing.end)
    pending, line, dropping = bytearray(), 1, starts_mid_record
    while True:
        if (chunk := next(own, None)) is None:
            if dropping and overrun.size > _OVERLAP:
                return  # The next record end is the next span's start too.
            if (chunk := overrun.read()) is None:
                break
        searched = max(len(pending) - _OVERLAP, 0)
        pending += chunk
        if dropping:
            match = framing.end.search(pending)
            cut = match.end() if match else max(len(pending) - _OVERLAP, 0)
            line += pending.count(b"\n", 0, cut)
            del pending[:cut]
            dropping, searched = not match, 0
            if dropping:
                continue
        cut = _last_end(pending, framing.end, searched)
        if not cut and len(pending) > framing.limit:
            cut = _last_pause(pending, framing.pauses)
            if dropping := not cut:
                size = f"{framing.limit >> 20} MiB"
                reader.fault(line, f"this {framing.record} is longer than {size}. Break it up.")
        if cut:
            data = bytes(memoryview(pending)[:cut])
            del pending[:cut]
            yield Frame(line, data)
            line += data.count(b"\n")
    if not dropping and (pending or overrun.met_file_end):
        yield Frame(line, bytes(pending), overrun.met_file_end)


def _last_end(data: bytearray, end: re.Pattern[bytes], start: int) -> int:
    """Search back in growing steps, so that most of the data is never looked at."""
    step = 4096
    while True:
        begin = max(len(data) - step, start)
        cut = max((match.end() for match in end.finditer(data, begin)), default=0)
        if cut or begin == start:
            return cut
        step *= 8


def _last_pause(data: bytearray, pauses: tuple[bytes, ...]) -> int:
    for pause in pauses:
        if (position := data.rfind(pause)) >= 0:
            return position + len(pause)
    # A script without spaces may have no pause at all. Its letters take three bytes.
    return max(max(map(data.rfind, range(0xE0, 0xEE))), 0) if pauses else 0


class _Overrun:
    """The bytes after a span, up to the first record end that lies wholly among them."""

    def __init__(self, chunks: Iterator[bytes], end: re.Pattern[bytes]) -> None:
        self._chunks, self._end = chunks, end
        self._held, self._done = b"", False
        self.size, self.met_file_end = 0, False

    def read(self) -> bytes | None:
        if self._done:
            return None
        chunk = next(self._chunks, None)
        window = self._held + (chunk or b"")
        if match := self._end.search(window):
            cut, self._done = match.end(), True
        elif chunk is None:
            cut = len(window)
            self._done = self.met_file_end = True
        else:
            cut = max(len(window) - _OVERLAP, 0)  # Later bytes may show an end among these.
        self._held = window[cut:]
        self.size += cut
        return window[:cut]
