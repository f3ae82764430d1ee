"""A hash table that numbers byte strings in the order in which they first come."""

import numpy as np

from corpora.jit import kernel
from corpora.text.packed import PackedStrings, read_only

_AT_ONCE = 2**16
_EMPTY = -1


class Interner:
    def __init__(self) -> None:
        self._slots = np.full(1, _EMPTY, np.int32)
        self._data = np.empty(0, np.uint8)
        self._offsets = np.zeros(1, np.int64)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def strings(self) -> PackedStrings:
        offsets = self._offsets[: self._count + 1]
        return PackedStrings(self._data[: offsets[-1]], offsets)

    def add(self, strings: PackedStrings) -> np.ndarray:
        """The number of each string."""
        data, offsets = read_only(strings.data), read_only(strings.offsets)
        ids = np.empty(len(strings), np.int32)
        for start in range(0, len(strings), _AT_ONCE):
            some = offsets[start : start + _AT_ONCE + 1]
            self._make_room(len(some), int(some[-1] - some[0]))
            self._count = _intern(
                data, some, ids[start:], self._slots, self._data, self._offsets, self._count
            )
        return ids

    def _make_room(self, strings: int, size: int) -> None:
        self._data = _grown(self._data, int(self._offsets[self._count]) + size)
        self._offsets = _grown(self._offsets, self._count + strings)
        needed = (self._count + strings) * 3 // 2
        if len(self._slots) < needed:
            self._slots = np.full(1 << needed.bit_length(), _EMPTY, np.int32)
            _fill_slots(self._slots, hash_strings(self.strings()))


def hash_strings(strings: PackedStrings) -> np.ndarray:
    return _hash_all(read_only(strings.data), read_only(strings.offsets))


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    if len(array) >= size:
        return array
    larger = np.empty(size * 3 // 2, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel(inline="always")
def _hash(data: np.ndarray, start: int, end: int) -> np.uint32:
    """FNV-1a of `data[start:end]`, with its better high half folded into the low one."""
    value = np.uint64(0xCBF29CE484222325)
    for i in range(start, end):
        value = (value ^ np.uint64(data[np.uint64(i)])) * np.uint64(0x100000001B3)
    return np.uint32(value ^ (value >> np.uint64(32)))


@kernel
def _hash_all(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The hash of each string packed in `data` (bytes,) by `offsets` (strings + 1,)."""
    hashes = np.empty(len(offsets) - 1, np.uint32)
    for i in range(len(hashes)):
        hashes[i] = _hash(data, offsets[i], offsets[i + 1])
    return hashes


@kernel(inline="always")
def _first_slot(value: np.uint32, slots: np.ndarray) -> np.int64:
    """A place in `slots` by the high bits: the strings of one partition share their low ones."""
    return np.int64((np.uint64(value) * np.uint64(len(slots))) >> np.uint64(32))


@kernel
def _fill_slots(slots: np.ndarray, hashes: np.ndarray) -> None:
    """Enter each string's number in the empty `slots` (2^k,), by its `hashes` (strings,)."""
    for number in range(len(hashes)):
        slot = _first_slot(hashes[number], slots)
        while slots[slot] != _EMPTY:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = number


@kernel
def _intern(
    data: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    slots: np.ndarray,
    known: np.ndarray,
    known_offsets: np.ndarray,
    count: int,
) -> int:
    """Set `ids` (strings,) for the strings packed in `data` (bytes,) by `offsets` (strings + 1,).

    `slots` (2^k,) holds the numbers of the `count` strings packed in `known` by `known_offsets`.
    All three have room for the new ones. Returns the new count.
    """
    for i in range(len(offsets) - 1):
        start, size = offsets[i], offsets[i + 1] - offsets[i]
        slot = _first_slot(_hash(data, start, start + size), slots)
        while slots[slot] != _EMPTY:
            other = known_offsets[slots[slot]]
            if known_offsets[slots[slot] + 1] - other == size:
                same = 0
                while same < size and known[other + same] == data[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == _EMPTY:
            for j in range(size):
                known[known_offsets[count] + j] = data[start + j]
            known_offsets[count + 1] = known_offsets[count] + size
            slots[slot] = count
            count += 1
        ids[i] = slots[slot]
    return count
