"""Cut a stream of bytes at the ends of records.

A piece of a file starts and ends at any byte. It owns the records from the first record end after
its start to the first after its end, so that neighbours agree without talking to each other.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from corpora.files.text import MAX_LINE_BYTES
from corpora.readers.reading import Reading

# No record end is longer, with its look-ahead, so one that straddles two chunks is still found.
_OVERLAP = 128


@dataclass(frozen=True)
class Framing:
    """A record ends with `end`, and may hold `limit` bytes.

    A longer one is cut after the last match of the first of `pauses` that it holds.
    """

    end: re.Pattern[bytes]
    record: str = "line"
    limit: int = MAX_LINE_BYTES
    pauses: tuple[bytes, ...] = ()


LINES = Framing(re.compile(rb"\n"))
BLOCKS = Framing(re.compile(rb"\n[ \t\r]{0,100}\n"), "block of lines")


class Batch(NamedTuple):
    """Whole records, and the number of their first line. `last` is what ends the file."""

    line: int
    data: bytes
    last: bool = False

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line and its number. Bytes that are not UTF-8 come as lone surrogates."""
        text = self.data.decode("utf-8", "surrogateescape")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = text.replace("\ufeff", "").split("\n")
        return enumerate(lines if lines[-1] else lines[:-1], self.line)


def frame(
    own: Iterator[bytes],
    beyond: Iterator[bytes],
    framing: Framing,
    reading: Reading,
    starts_mid_record: bool,
) -> Iterator[Batch]:
    """Batches of the records that a piece owns. `beyond` is the rest of the file."""
    overrun = _Overrun(beyond, framing.end)
    pending, line, dropping = bytearray(), 1, starts_mid_record
    while True:
        if (chunk := next(own, None)) is None:
            if dropping and overrun.size > _OVERLAP:
                return  # The next record end is the next piece's start too.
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
                reading.fault(line, f"this {framing.record} is longer than {size}. Break it up.")
        if cut:
            data = bytes(memoryview(pending)[:cut])
            del pending[:cut]
            yield Batch(line, data)
            line += data.count(b"\n")
    if not dropping and (pending or overrun.met_file_end):
        yield Batch(line, bytes(pending), overrun.met_file_end)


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
    return 0


class _Overrun:
    """The bytes after a piece, up to the first record end that lies wholly among them."""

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
