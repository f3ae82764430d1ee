"""Many strings in two arrays, with no Python object for each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

_BLOCK = 2**18
_KEY_BYTES = 8


def offsets_of(lengths: np.ndarray | list[int]) -> np.ndarray:
    """Where each of a run of items starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The numbers from each start up to its stop, end to end."""
    sizes = stops - starts
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def read_only(array: np.ndarray) -> np.ndarray:
    """A view like a mapped array: numba would compile a kernel again for a writable one."""
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class PackedStrings:
    """String i is the UTF-8 in `data[offsets[i] : offsets[i + 1]]`."""

    data: np.ndarray
    offsets: np.ndarray

    @staticmethod
    def of(strings: Iterable[str]) -> "PackedStrings":
        encoded = [string.encode() for string in strings]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        return PackedStrings(data, offsets_of(list(map(len, encoded))))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def between(self, start: int, stop: int) -> "PackedStrings":
        return PackedStrings(self.data, self.offsets[start : stop + 1])

    def encoded(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes()

    def each_encoded(self) -> Iterator[bytes]:
        first = self.offsets[0]
        data = self.data[first : self.offsets[-1]].tobytes()
        bounds = (self.offsets - first).tolist()
        return map(data.__getitem__, map(slice, bounds, bounds[1:]))

    def tolist(self) -> list[str]:
        return list(map(bytes.decode, self.each_encoded()))

    def take(self, indices: np.ndarray) -> "PackedStrings":
        offsets = offsets_of(self.offsets[1:][indices] - self.offsets[indices])
        data = np.empty(offsets[-1], np.uint8)
        for start in range(0, len(indices), _BLOCK):
            ends = offsets[start : start + _BLOCK + 1]
            shifts = self.offsets[indices[start : start + _BLOCK]] - ends[:-1]
            sources = np.repeat(shifts, np.diff(ends)) + np.arange(ends[0], ends[-1])
            data[ends[0] : ends[-1]] = self.data[sources]
        return PackedStrings(data, offsets)

    def sorted_order(self) -> np.ndarray:
        """The indices in order of code points, which is the order of UTF-8 bytes.

        Each round sorts the strings that are still tied by their next few bytes.
        """
        order = np.arange(len(self), dtype=np.int32)
        tied = order.copy()
        groups = np.zeros(len(self), np.int32)
        depth = 0
        while len(tied):
            keys = self._sort_keys(order[tied], depth)
            moved = np.lexsort((keys, groups)) if depth else np.argsort(keys)
            order[tied], keys = order[tied[moved]], keys[moved]
            same = (keys[1:] == keys[:-1]) & (groups[1:] == groups[:-1])
            same &= keys[1:] % 256 == _KEY_BYTES
            with_last, with_next = np.append(False, same), np.append(same, False)
            still = with_last | with_next
            tied, groups = tied[still], np.cumsum(~with_last[still], dtype=np.int32)
            depth += _KEY_BYTES - 1
        return order

    def _sort_keys(self, indices: np.ndarray, depth: int) -> np.ndarray:
        """Seven bytes from `depth` on, then how many are left: 8 where the string goes on."""
        keys = np.zeros((len(indices), _KEY_BYTES), np.uint8)
        columns = np.arange(_KEY_BYTES)
        for start in range(0, len(indices) if len(self.data) else 0, _BLOCK):
            some, block = indices[start : start + _BLOCK], keys[start : start + _BLOCK]
            starts = self.offsets[some] + depth
            left = np.minimum(self.offsets[some + 1] - starts, _KEY_BYTES)
            block[:] = self.data.take(starts[:, None] + columns, mode="clip")
            block *= columns < left[:, None]
            block[:, -1] = left
        return keys.view(">u8").ravel().astype(np.uint64)
