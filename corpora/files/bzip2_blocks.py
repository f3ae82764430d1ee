"""Unpack any stretch of a bz2 file, without an index.

A bz2 block starts with a 48-bit mark, at any bit, and has its own checksum. So it can be cut out
and decoded alone.
"""

import bz2
import functools
import io
import itertools
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from corpora.errors import AnyPath
from corpora.files.read import CHUNK_BYTES, HEAD_BYTES, PADDING, DamagedArchiveError, open_raw

_BLOCK, _STREAM_END = 0x314159265359, 0x177245385090
_MARK_BITS, _CHECKSUM_BITS = 48, 32
_HEADER_BITS = 32
_MAX_BLOCK_BITS = 8 * (4 << 20)
# A small file, or a look at a file's head, does not repay loading the compiled decoder.
_SMALL_FILE_BYTES = 2 << 20
_HEADER = re.compile(rb"BZh[1-9]")


class _Mark(NamedTuple):
    """The start of a block, the end of a stream, or (with no `magic`) the end of the file."""

    bit: int
    magic: int | None
    checksum: int = 0


def unpack_blocks(
    path: AnyPath, start: int = 0, end: int | None = None, always_compiled: bool = False
) -> Iterator[bytes]:
    """Yield each block whose mark starts in the bytes from `start` up to `end`."""
    with open_raw(path) as file:
        marks, decoder = _find_marks(file, start), _Decoder(file, always_compiled)
        mark = next(marks)
        if start == 0 and (mark.bit != _HEADER_BITS or mark.magic is None):
            raise _damage(path, _Mark(0, _BLOCK), mark)
        # A stream's own checksum can be checked only by a reader that saw the stream begin.
        combined = 0 if start == 0 else None
        while mark.magic is not None and (end is None or mark.bit // 8 < end):
            following = next(marks)
            if mark.magic == _STREAM_END:
                if combined not in (None, mark.checksum) or not _ends_well(file, mark, following):
                    raise _damage(path, mark, following)
                combined = 0
            else:
                if (block := decoder.decode(mark, following)) is None:
                    # Packed data can spell a mark by chance.
                    error, following = _damage(path, mark, following), next(marks, following)
                    if (block := decoder.decode(mark, following)) is None:
                        raise error
                yield block
                if following.magic is None:
                    raise _damage(path, mark, following)
                if combined is not None:
                    combined = (combined << 1 & 0xFFFFFFFF | combined >> 31) ^ mark.checksum
            mark = following


def full_block_bytes(head: bytes) -> int:
    """How much the full blocks in a file's first bytes hold, without unpacking them."""
    magics = [mark.magic for mark in _find_marks(io.BytesIO(head), 0)]
    full = sum(pair == (_BLOCK, _BLOCK) for pair in itertools.pairwise(magics))
    return full * int(head[3:4]) * 100_000


def _damage(path: AnyPath, mark: _Mark, following: _Mark) -> DamagedArchiveError:
    if following.magic is None:
        return DamagedArchiveError(path, following.bit // 8, "cut short, or corrupt at its end")
    fault = "corrupt in the block that starts here"
    resume = max(following.bit // 8, mark.bit // 8 + 1)
    return DamagedArchiveError(path, mark.bit // 8, fault, resume)


def _ends_well(file: BinaryIO, mark: _Mark, following: _Mark) -> bool:
    """Whether only padding, and the next stream's header, follow the end of a stream."""
    start = (mark.bit + _MARK_BITS + _CHECKSUM_BITS + 7) // 8
    end = (following.bit - (_HEADER_BITS if following.magic else 0)) // 8
    if end < start:
        return False
    file.seek(start)
    for at in range(start, end, CHUNK_BYTES):
        if file.read(min(CHUNK_BYTES, end - at)).lstrip(PADDING):
            return False
    return not following.magic or bool(_HEADER.fullmatch(file.read(_HEADER_BITS // 8)))


@functools.cache
def _telltale_pairs() -> np.ndarray:
    """For each pair of bytes, whether it can be the first whole aligned pair of a mark."""
    table = np.zeros(1 << 16, bool)
    for magic in (_BLOCK, _STREAM_END):
        for skipped in range(16):
            pair = (magic >> (32 - skipped) & 0xFFFF).to_bytes(2, "big")
            table[int.from_bytes(pair, "little")] = True
    return table


def _find_marks(file: BinaryIO, start: int) -> Iterator[_Mark]:
    step = CHUNK_BYTES // 2
    while True:
        file.seek(start)
        data = file.read(step + 16)
        padded = bytes(2) + data + bytes(16)
        pairs = np.frombuffer(data, "<u2", len(data) // 2)
        for index in np.flatnonzero(_telltale_pairs().take(pairs)).tolist():
            window = int.from_bytes(padded[2 * index : 2 * index + 12], "big")
            for skipped in _skips(int(pairs[index])):
                bits = window >> skipped
                magic, bit = bits >> _CHECKSUM_BITS & (1 << _MARK_BITS) - 1, 16 * index - skipped
                if magic in (_BLOCK, _STREAM_END) and 0 <= bit < 8 * step:
                    yield _Mark(8 * start + bit, magic, bits & 0xFFFFFFFF)
        if len(data) <= step:
            yield _Mark(8 * (start + len(data)), None)
            return
        start += step


@functools.cache
def _skips(pair: int) -> list[int]:
    """How many bits of a mark can come before this pair of bytes."""
    value = int.from_bytes(pair.to_bytes(2, "little"), "big")
    return [
        skipped
        for skipped in range(16)
        if any(magic >> (32 - skipped) & 0xFFFF == value for magic in (_BLOCK, _STREAM_END))
    ]


class _Decoder:
    def __init__(self, file: BinaryIO, always_compiled: bool) -> None:
        self._file, self._always_compiled = file, always_compiled
        self._is_large = os.fstat(file.fileno()).st_size > _SMALL_FILE_BYTES

    def decode(self, mark: _Mark, following: _Mark) -> bytes | None:
        size, start = following.bit - mark.bit, mark.bit % 8
        if size > _MAX_BLOCK_BITS:
            return None
        self._file.seek(mark.bit // 8)
        packed = self._file.read((start + size + 7) // 8)
        if self._always_compiled or (self._is_large and mark.bit // 8 >= HEAD_BYTES):
            body = start + _MARK_BITS + _CHECKSUM_BITS
            if block := self._compiled.decode(packed, body, start + size, mark.checksum):
                return block
        # The standard library has the last word on a block, and takes it only as a whole stream.
        bits = int.from_bytes(packed) >> (-(start + size) % 8) & (1 << size) - 1
        bits = (bits << _MARK_BITS | _STREAM_END) << _CHECKSUM_BITS | mark.checksum
        size += _MARK_BITS + _CHECKSUM_BITS
        try:
            return bz2.decompress(b"BZh9" + (bits << (-size % 8)).to_bytes((size + 7) // 8))
        except (OSError, ValueError):
            return None

    @functools.cached_property
    def _compiled(self) -> Any:
        from corpora.files.bzip2_decoder import BlockDecoder

        return BlockDecoder()
