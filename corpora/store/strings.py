"""A list of strings on disk that opens at once, whatever its length."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from corpora.store.arrays import StageFiles, are_below, are_offsets, map_array, save_arrays
from corpora.text.packed import PackedStrings

_BLOCK = 2**16
_MOST_SIGNPOSTS = 2**16


def write_strings(
    folder: Path,
    name: str,
    strings: Iterable[str] | PackedStrings,
    order: np.ndarray | None = None,
) -> None:
    """Write what a StringTable reads. `order` is the strings' sorted order, if already known."""
    packed = strings if isinstance(strings, PackedStrings) else PackedStrings.of(strings)
    save_packed(folder, name, packed)
    save_arrays(folder, **{f"{name}_order": packed.sorted_order() if order is None else order})


def save_packed(folder: Path, name: str, strings: PackedStrings) -> None:
    save_arrays(folder, **{f"{name}_text": strings.data, f"{name}_offsets": strings.offsets})


def map_packed(folder: Path, name: str) -> PackedStrings:
    return PackedStrings(map_array(folder, f"{name}_text"), map_array(folder, f"{name}_offsets"))


def checked_packed(files: StageFiles, unit: str, name: str) -> PackedStrings:
    text = files.array(unit, f"{name}_text", dtype=np.uint8)
    offsets = files.array(unit, f"{name}_offsets", holds=lambda at: are_offsets(at, len(text)))
    return PackedStrings(text, offsets)


class StringTable(Sequence[str]):
    """Memory-mapped strings. `find` is a binary search over their stored order."""

    def __init__(self, files: StageFiles, unit: str, name: str) -> None:
        self.packed = checked_packed(files, unit, name)
        size = len(self.packed)
        order = files.array(unit, f"{name}_order", (size,), holds=lambda ids: are_below(ids, size))
        # A memoryview is indexed several times as fast as an array.
        self._text, self._offsets = self.packed.data.data, self.packed.offsets.data
        self._order = order.data
        self._searches, self._stride = 0, size // _MOST_SIGNPOSTS + 1

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and index >= 0:
            return self._bytes(index).decode()
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self._bytes(i).decode() for i in chosen]
        return self._bytes(chosen).decode()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _BLOCK):
            yield from self.packed.between(start, start + _BLOCK).tolist()

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and self.find(text) is not None

    def find(self, text: str) -> int | None:
        wanted = text.encode(errors="surrogatepass")
        place = self._place(wanted)
        if place < len(self) and self._bytes(self._order[place]) == wanted:
            return self._order[place]
        return None

    def _place(self, wanted: bytes) -> int:
        low, high = 0, len(self._order)
        self._searches += 1
        if self._searches > _MOST_SIGNPOSTS // 64:  # by then they would have paid for themselves
            passed = bisect_left(self._signposts, wanted) * self._stride
            low, high = max(passed - self._stride + 1, 0), min(passed, high)
        return bisect_left(self._order, wanted, min(low, high), high, key=self._bytes)

    def find_any(self, choices: Sequence[Iterable[str]]) -> list[int]:
        """The strings that are spelt with one of each of these, in turn."""
        begun = {b""}
        for letters in choices:
            endings = [letter.encode(errors="surrogatepass") for letter in letters]
            begun = set(filter(self._begins_any, (each + end for each in begun for end in endings)))
        found = (self.find(each.decode()) for each in sorted(begun))
        return [id for id in found if id is not None]

    def _begins_any(self, prefix: bytes) -> bool:
        place = self._place(prefix)
        return place < len(self) and self._bytes(self._order[place]).startswith(prefix)

    def tolist(self) -> list[str]:
        return self.packed.tolist()

    @cached_property
    def _signposts(self) -> list[bytes]:
        """Evenly spaced strings, in order, which are searched without a call into Python."""
        return list(self.packed.take(np.asarray(self._order)[:: self._stride]).each_encoded())

    def _bytes(self, index: int) -> bytes:
        return self._text[self._offsets[index] : self._offsets[index + 1]].tobytes()
