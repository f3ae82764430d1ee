"""Unpack any stretch of a bz2 file, without an index.

A bz2 block starts with a 48-bit mark, at any bit, and has its own checksum. So it can be cut out,
wrapped as a stream of its own, and decoded alone.
"""

import bz2
import functools
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from corpora.files.compression import CHUNK_BYTES, AnyPath, DamagedArchiveError, open_raw

try:
    import indexed_bzip2
except ImportError:  # It has no wheel for some platforms.
    indexed_bzip2 = None

_BLOCK, _STREAM_END = 0x314159265359, 0x177245385090
_MARK_BITS, _CHECKSUM_BITS = 48, 32
_HEADER_BITS = 32
_MAX_BLOCK_BITS = 8 * (4 << 20)
_BETWEEN_STREAMS = re.compile(rb"\0*BZh[1-9]")


class _Mark(NamedTuple):
    """The start of a block, the end of a stream, or (with no `magic`) the end of the file."""

    bit: int
    magic: int | None
    checksum: int = 0


def unpack_blocks(path: AnyPath, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """Yield each block whose mark starts in the bytes from `start` up to `end`."""
    with open_raw(path) as file:
        marks = _find_marks(file, start)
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
                if (block := _decode(file, mark, following)) is None:
                    # Packed data can spell a mark by chance.
                    error, following = _damage(path, mark, following), next(marks, following)
                    if (block := _decode(file, mark, following)) is None:
                        raise error
                yield block
                if following.magic is None:
                    raise _damage(path, mark, following)
                if combined is not None:
                    combined = (combined << 1 & 0xFFFFFFFF | combined >> 31) ^ mark.checksum
            mark = following


def _damage(path: AnyPath, mark: _Mark, following: _Mark) -> DamagedArchiveError:
    if following.magic is None:
        return DamagedArchiveError(path, following.bit // 8, "cut short, or corrupt at its end")
    fault = "corrupt in the block that starts here"
    resume = max(following.bit // 8, mark.bit // 8 + 1)
    return DamagedArchiveError(path, mark.bit // 8, fault, resume)


def _ends_well(file: BinaryIO, mark: _Mark, following: _Mark) -> bool:
    """Whether only padding, and the next stream's header, follow the end of a stream."""
    start = (mark.bit + _MARK_BITS + _CHECKSUM_BITS + 7) // 8
    size = following.bit // 8 - start
    if not 0 <= size <= _MAX_BLOCK_BITS // 8:
        return False
    file.seek(start)
    gap = file.read(size)
    return bool(_BETWEEN_STREAMS.fullmatch(gap)) if following.magic else not any(gap)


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


def _decode(file: BinaryIO, mark: _Mark, following: _Mark) -> bytes | None:
    size = following.bit - mark.bit
    if size > _MAX_BLOCK_BITS:
        return None
    whole, spare = divmod(size, 8)
    file.seek(mark.bit // 8)
    packed = np.frombuffer(file.read(whole + 2).ljust(whole + 2, b"\0"), np.uint8).astype(np.uint16)
    aligned = ((packed[:-1] << 8 | packed[1:]) >> (8 - mark.bit % 8)).astype(np.uint8).tobytes()
    ending = (aligned[whole] >> (8 - spare) << _MARK_BITS | _STREAM_END) << _CHECKSUM_BITS
    stream = b"BZh9" + aligned[:whole] + ((ending | mark.checksum) << (8 - spare)).to_bytes(11)
    if not spare:
        stream = stream[:-1]
    try:
        if indexed_bzip2 is None:
            return bz2.decompress(stream)
        with indexed_bzip2.open(io.BytesIO(stream), parallelization=1) as decoder:
            return decoder.read()
    except (OSError, ValueError, RuntimeError):
        return None
