"""A compiled decoder for one bz2 block.

Other decoders undo the block sort by following one chain of pointers, and wait for memory at every
step. This one follows many stretches of the chain at once, so that the waits overlap.
"""

import zlib
from typing import Any

import numpy as np

from corpora.jit import kernel

# Casts for the kernels. An unsigned index spares the check for a negative one.
u64: Any = np.uint64
i64: Any = np.int64

_MAX_BLOCK = 900_000
_MAX_UNPACKED = _MAX_BLOCK // 5 * 259 + 8
_MAX_CODE_BITS, _TABLE_BITS = 20, 11
_GROUP_SYMBOLS = 50
_LANES, _STRETCH_BITS = 16, 10
# Zeros after the data, so that the position need only be checked between groups of symbols.
_PADDING_BYTES = 256
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class BlockDecoder:
    """Holds the working memory, of which a usual block touches 10 MB. For one thread."""

    def __init__(self) -> None:
        self._symbols = np.empty(_MAX_BLOCK + 2 * _GROUP_SYMBOLS, np.uint16)
        self._column = np.empty(_MAX_BLOCK + 8, np.uint8)
        self._links = np.empty(_MAX_BLOCK, np.uint32)
        self._lanes = np.empty(_MAX_BLOCK * _LANES, np.uint8)
        self._out = np.empty(_MAX_UNPACKED, np.uint8)

    def decode(self, packed: bytes, start: int, end: int, checksum: int) -> bytes | None:
        """The block whose body fills the bits from `start` to `end`, or None if none does."""
        if not 0 <= start < end <= 8 * len(packed):
            return None
        padded = packed + bytes(_PADDING_BYTES - len(packed) % 4)
        words = np.frombuffer(padded, ">u4").astype(np.uint64)
        bits = words[:-1] << u64(32) | words[1:]
        # The row where the text starts, and the bytes in use. The first bit flags an obsolete kind
        # of block, and puts the row out of range.
        header = int.from_bytes(padded[start // 8 :][:40])
        fields = f"{header:0320b}"[start % 8 :]
        origin, ranges = int(fields[:25], 2), [n for n in range(16) if fields[25 + n] == "1"]
        flags = fields[41 : 41 + 16 * len(ranges)]
        used = [16 * ranges[n // 16] + n % 16 for n, flag in enumerate(flags) if flag == "1"]
        selectors, lengths = np.empty(1 << 15, np.uint8), np.zeros((6, len(used) + 2), np.int64)
        groups, position = _read_codes(bits, start + 41 + len(flags), end, selectors, lengths)
        count = _read_symbols(bits, position, end, selectors[:groups], lengths, self._symbols)
        order = np.frombuffer(bytes(used).ljust(256, b"\0"), "<u8").astype(np.uint64)
        size = _undo_move_to_front(self._symbols[:count], order, self._column)
        if origin >= size:
            return None
        column, links = self._column[:size], self._links[:size]
        _link_rows(column, links)
        _undo_sort(links, origin, self._lanes, column)
        block = self._out[: _undo_runs(column, self._out)].tobytes()
        # bz2's checksum is zlib's with the bits of every byte in the other order.
        mirrored = zlib.crc32(block.translate(_REVERSED_BITS))
        return block if int(f"{mirrored:032b}"[::-1], 2) == checksum else None


@kernel
def _peek(bits: np.ndarray, position: int, count: int) -> int:
    """Up to 32 bits of the data, from bit `position`.

    bits: (words,) uint64. It holds 64 bits of the data for every 32, so any read takes one word.
    """
    word = bits[u64(position >> 5)] << u64(position & 31)
    return i64(word >> u64(64 - count))


@kernel
def _read_codes(
    bits: np.ndarray, position: int, end: int, selectors: np.ndarray, lengths: np.ndarray
) -> tuple[int, int]:
    """Read which Huffman code each group of symbols uses, and each code's lengths.

    Return the number of groups, 0 if the data is corrupt, and the position after them.

    bits: as for `_peek`.
    selectors: (32768,) uint8, filled with each group's code.
    lengths: (6, alphabet) int64, filled with each symbol's bits in each code.
    """
    codes, groups = _peek(bits, position, 3), _peek(bits, position + 3, 15)
    position += 18
    if codes > len(lengths):
        return 0, 0
    recent = np.empty(len(lengths), np.uint8)
    for code in range(len(recent)):
        recent[code] = code
    for group in range(groups):
        rank = 0
        while rank < codes and _peek(bits, position + rank, 1):
            rank += 1
        position += rank + 1
        if rank == codes or position > end:
            return 0, 0
        selectors[group] = recent[rank]
        for earlier in range(rank, 0, -1):
            recent[earlier] = recent[earlier - 1]
        recent[0] = selectors[group]
    for code in range(codes):
        length = _peek(bits, position, 5)
        position += 5
        for symbol in range(lengths.shape[1]):
            while position < end and _peek(bits, position, 1):
                length += 1 - 2 * _peek(bits, position + 1, 1)
                position += 2
            position += 1
            if position > end or not 1 <= length <= _MAX_CODE_BITS:
                return 0, 0
            lengths[code, symbol] = length
    return groups, position


@kernel
def _read_symbols(
    bits: np.ndarray,
    position: int,
    end: int,
    selectors: np.ndarray,
    lengths: np.ndarray,
    symbols: np.ndarray,
) -> int:
    """Undo the Huffman codes. Return the number of symbols, or 0 if the data is corrupt.

    bits, selectors (groups,) and lengths: as `_read_codes` leaves them.
    symbols: (largest block + 100,) uint16, filled.
    """
    codes, alphabet = lengths.shape
    # An entry is a symbol and, in 5 bits, its length. Long codes are searched for in `entries`.
    table = np.zeros((codes, 1 << _TABLE_BITS), np.uint16)
    entries = np.zeros((codes, alphabet + 1), np.uint16)
    limits = np.zeros((codes, alphabet + 1), np.uint32)
    for code in range(codes):
        limit, listed = 0, 0
        for length in range(1, _MAX_CODE_BITS + 1):
            for symbol in range(alphabet):
                if lengths[code, symbol] != length:
                    continue
                first, limit = limit, limit + (1 << _MAX_CODE_BITS - length)
                if limit > 1 << _MAX_CODE_BITS:
                    return 0
                if length > _TABLE_BITS:
                    entries[code, listed], limits[code, listed] = symbol << 5 | length, limit
                    listed += 1
                    continue
                spare = _MAX_CODE_BITS - _TABLE_BITS
                for prefix in range(first >> spare, limit >> spare):
                    table[code, prefix] = symbol << 5 | length
        limits[code, listed] = 1 << _MAX_CODE_BITS
    count = 0
    for code in selectors:
        if position > end or count > _MAX_BLOCK:
            return 0
        for _ in range(_GROUP_SYMBOLS):
            entry = table[code, u64(_peek(bits, position, _TABLE_BITS))]
            if not entry:
                value, listed = _peek(bits, position, _MAX_CODE_BITS), 0
                while value >= limits[code, listed]:
                    listed += 1
                entry = entries[code, listed]
                if not entry:
                    return 0
            position += entry & 31
            if entry >> 5 == alphabet - 1:
                return count if position == end else 0
            symbols[u64(count)] = entry >> 5
            count += 1
    return 0


@kernel
def _undo_move_to_front(symbols: np.ndarray, order: np.ndarray, column: np.ndarray) -> int:
    """Write the last column of the sorted rows. Return its length, or 0 if that is too great.

    symbols: (count,) uint16. 0 and 1 are the digits of a run of the front byte; any other is a
        place in `order` plus one.
    order: (32,) uint64, the bytes by recency, eight to a word. It is changed.
    column: (largest block + 8,) uint8, filled.
    """
    size, digit = 0, 1
    front = order[0]
    for symbol in symbols:
        place = max(i64(symbol) - 1, 0)
        shift = u64(8 * (place & 7))
        moved = u64(0xFFFFFFFFFFFFFFFF) >> (u64(56) - shift)
        if place < 8:
            byte = front >> shift & u64(255)
            front = (front << u64(8) | byte) & moved | front & ~moved
        else:
            last = u64(place >> 3)
            word = order[last]
            byte, carry = word >> shift & u64(255), front >> u64(56)
            front = front << u64(8) | byte
            for index in range(u64(1), last):
                order[index], carry = order[index] << u64(8) | carry, order[index] >> u64(56)
            order[last] = (word << u64(8) | carry) & moved | word & ~moved
        run = 1 if place else digit << (symbol & 1)
        digit = 1 if place else 2 * digit
        if size + run > _MAX_BLOCK:
            return 0
        for index in range(8):  # One store, and no branch, serves nearly every run.
            column[u64(size) + u64(index)] = byte
        if run > 8:
            for index in range(8, run):
                column[u64(size + index)] = byte
        size += run
    return size


@kernel
def _link_rows(column: np.ndarray, links: np.ndarray) -> None:
    """Give each sorted row its first byte and, above that, the row that follows it in the text.

    The column is taken in four parts side by side: it has runs, and in a run every step would wait
    for the counter that the step before changed.

    column: (size,) uint8, the rows' last bytes.
    links: (size,) uint32, filled.
    """
    part = (len(column) + 3) // 4
    places = np.zeros((4, 256), np.uint32)
    for offset in range(part):
        for quarter in range(4):
            row = quarter * part + offset
            if row < len(column):
                places[quarter, column[u64(row)]] += 1
    total = 0
    for byte in range(256):
        for quarter in range(4):
            places[quarter, byte], total = total, total + places[quarter, byte]
    for offset in range(part):
        for quarter in range(4):
            row = quarter * part + offset
            if row < len(column):
                first = column[u64(row)]
                place = places[quarter, first]
                links[place], places[quarter, first] = row << 8 | first, place + 1


@kernel
def _undo_sort(links: np.ndarray, origin: int, lanes: np.ndarray, text: np.ndarray) -> None:
    """Walk the links from evenly spaced rows, each to the next such row, and join the stretches.

    links: (size,) uint32, from `_link_rows`. The text starts at row `origin`.
    lanes: (largest block × 16,) uint8, working memory for the interleaved stretches.
    text: (size,) uint8, filled.
    """
    mask = (1 << _STRETCH_BITS) - 1
    phase = origin & mask
    count = (len(links) - phase + mask) >> _STRETCH_BITS
    # For each stretch: its bounds in `lanes`, and the stretch that follows it.
    stretches = np.zeros((count, 3), np.uint32)
    rows, walking = np.zeros(_LANES, np.uint32), np.zeros(_LANES, np.int64)
    for lane in range(_LANES):
        walking[lane] = lane if lane < count else -1
        if lane < count:
            rows[lane], stretches[lane, 0] = lane << _STRETCH_BITS | phase, lane
    started, finished, at = min(_LANES, count), 0, 0
    while finished < count:
        for lane in range(_LANES):
            link = links[rows[lane]]
            lanes[u64(at)], row = link & 255, link >> 8
            if row & mask == phase and walking[lane] >= 0:
                stretch = walking[lane]
                stretches[stretch, 1], stretches[stretch, 2] = at + 1, row >> _STRETCH_BITS
                finished += 1
                walking[lane] = started if started < count else -1
                if started < count:
                    row, stretches[started, 0] = started << _STRETCH_BITS | phase, at + _LANES
                    started += 1
            rows[lane] = row
            at += 1
    # A text that repeats itself makes a short cycle, which is then walked more than once.
    size, stretch = 0, origin >> _STRETCH_BITS
    while size < len(text):
        start = i64(stretches[stretch, 0])
        steps = (i64(stretches[stretch, 1]) - start + _LANES - 1) // _LANES
        for step in range(min(steps, len(text) - size)):
            text[u64(size + step)] = lanes[u64(start + step * _LANES)]
        size, stretch = size + steps, i64(stretches[stretch, 2])


@kernel
def _undo_runs(text: np.ndarray, out: np.ndarray) -> int:
    """After four equal bytes comes the number of further ones. Return the size unpacked.

    text: (size,) uint8. out: (largest unpacked block,) uint8, filled.
    """
    size, previous, repeats = 0, -1, 0
    for byte in text:
        if repeats == 3:
            for index in range(byte):
                out[u64(size + index)] = previous
            size, previous, repeats = size + i64(byte), -1, 0
        else:
            out[u64(size)] = byte
            repeats = (repeats + 1) * (i64(byte) == previous)
            size, previous = size + 1, i64(byte)
    return size
