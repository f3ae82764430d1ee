"""Texts in batches, with their terms' vectors at hand, inside a fixed amount of memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise

import numpy as np

from vectors.composition.readings import READINGS, width_of
from vectors.composition.terms import Finder
from vectors.parts import Parts

CACHE_BYTES = 512 * 2**20
BATCH_BYTES = 32 * 2**20
_FETCH_ROWS = 512
# With narrow vectors, most of a batch's memory goes on other things.
_LEAST_WIDTH = 256


class RowCache:
    """Terms' vectors, each fetched once. When it is full, the oldest make way."""

    def __init__(self, space: Parts, reading: str) -> None:
        self.space, self.reading = space, reading
        self.width = width_of(space, reading)
        self.table = np.empty((0, self.width), np.float32)
        self.row_of_slot = np.empty(0, np.int64)
        self._slots: dict[str, int] = {}  # the oldest first
        self.term_of_slot: dict[int, str] = {}
        self.inferred: dict[str, None] = {}  # loaded words without a row, until the user is told

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each word row's share of the corpus, and last, for row -1, an unknown word's."""
        return np.append(self.space.keys.word_probabilities(), 0)

    def load(self, terms: list[str], finder: Finder) -> np.ndarray:
        """Each term's place in `table`, valid until the next call."""
        try:
            slots = np.fromiter(map(self._slots.__getitem__, terms), np.int64, len(terms))
        except KeyError:
            self._add(dict.fromkeys(terms), finder)
            slots = np.fromiter(map(self._slots.__getitem__, terms), np.int64, len(terms))
        if self.reading == "inferred":
            unknown = slots[self.row_of_slot[slots] < 0].tolist()
            self.inferred |= {self.term_of_slot[at]: None for at in unknown if self.table[at].any()}
        return slots

    def _add(self, wanted: dict[str, None], finder: Finder) -> None:
        missing = [term for term in wanted if term not in self._slots]
        self._grow(len(self._slots) + len(missing), len(wanted))
        free = list(range(len(self._slots), len(self.table))[: len(missing)])
        unwanted = (term for term in self._slots if term not in wanted)
        free += map(self._slots.pop, list(islice(unwanted, len(missing) - len(free))))
        self._fetch(missing, np.array(free), finder)
        self._slots.update(zip(missing, free, strict=True))
        self.term_of_slot.update(zip(free, missing, strict=True))

    def _grow(self, welcome: int, needed: int) -> None:
        # Small for one query, then full size: the system gives pages only as they are written.
        size = CACHE_BYTES // (4 * self.width)
        size = max(needed, size if welcome > _FETCH_ROWS else min(size, _FETCH_ROWS))
        if size > len(self.table):
            used = len(self._slots)
            table, row_of_slot = np.empty((size, self.width), np.float32), np.empty(size, np.int64)
            table[:used], row_of_slot[:used] = self.table[:used], self.row_of_slot[:used]
            self.table, self.row_of_slot = table, row_of_slot

    def _fetch(self, terms: list[str], slots: np.ndarray, finder: Finder) -> None:
        rows = np.array([-1 if (row := finder[term]) is None else row for term in terms])
        self.row_of_slot[slots] = rows
        order = np.argsort(rows)
        for start in range(0, len(order), _FETCH_ROWS):
            block = order[start : start + _FETCH_ROWS]
            some = [terms[index] for index in block.tolist()]
            self.table[slots[block]] = READINGS[self.reading](self.space, some, rows[block])


@dataclass(frozen=True)
class Batch:
    """The vectors of text i's terms are `table[slots[offsets[i]:offsets[i + 1]]]`.

    In a bag each distinct term comes once, and `counts` says how often the text has it.
    """

    cache: RowCache
    slots: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray

    @classmethod
    def load(
        cls, texts: Sequence[list[str]], cache: RowCache, finder: Finder, bag: bool
    ) -> "Batch":
        bags = list(map(Counter, texts)) if bag else []
        slots = cache.load(list(chain.from_iterable(bags or texts)), finder)
        offsets = np.array([0, *accumulate(map(len, bags or texts))])
        if not bag:
            return cls(cache, slots, np.ones(len(slots)), offsets)
        counts = np.fromiter(chain.from_iterable(map(dict.values, bags)), float, len(slots))
        return cls(cache, slots, counts, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def table(self) -> np.ndarray:
        return self.cache.table

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def probabilities(self) -> np.ndarray:
        return self.cache.probabilities[self.cache.row_of_slot[self.slots]]

    @property
    def terms(self) -> list[str]:
        return [self.cache.term_of_slot[slot] for slot in self.slots.tolist()]

    def span(self, text: int) -> slice:
        return slice(self.offsets[text], self.offsets[text + 1])

    def weighted_sums(
        self, weights: np.ndarray, table: np.ndarray | None = None, slots: np.ndarray | None = None
    ) -> np.ndarray:
        """Each text's weighted sum of its terms' vectors: its own, or rows `slots` of `table`."""
        if table is None or slots is None:
            table, slots = self.table, self.slots
        weights = weights.astype(np.float32)
        sums = np.empty((len(self), table.shape[1]), np.float32)
        for total, (start, stop) in zip(sums, pairwise(self.offsets.tolist()), strict=True):
            weights[start:stop].dot(table.take(slots[start:stop], 0), total)
        return sums


def batch_spans(sizes: Sequence[int], width: int) -> Iterator[slice]:
    """Runs of items whose vectors, `sizes[i]` of them for item i, fit in one batch."""
    room = max(1, BATCH_BYTES // (4 * max(width, _LEAST_WIDTH)))
    start = filled = 0
    for index, size in enumerate(sizes):
        if filled and filled + size > room:
            yield slice(start, index)
            start, filled = index, 0
        filled += size
    if start < len(sizes):
        yield slice(start, len(sizes))
