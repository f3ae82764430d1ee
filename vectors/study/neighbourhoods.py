"""How crowded an item's neighbourhood is, and where in it another item stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from vectors.rows import unit
from vectors.study.items import Items

DENSITY_NEIGHBOURS = 20
_ITEMS_AT_ONCE = 2048
_WORDS_AT_ONCE = 2048


@dataclass
class Neighbourhoods:
    """Among the words, in the view that `neighbours` searches. A zero vector gets no entry.

    A density is the mean cosine of an item's nearest words. The rank of (a, b) is 1 more than the
    number of other words that are nearer to a than b is, or 0 if both are the same.
    """

    densities: dict[str, float] = field(default_factory=dict)
    ranks: dict[tuple[str, str], int] = field(default_factory=dict)

    @classmethod
    def measure(cls, items: Items, pairs: Iterable[tuple[str, str]]) -> "Neighbourhoods":
        found = cls()
        partners: dict[str, dict[str, None]] = {
            key: {} for key in items.frequencies if items.has_vector(key)
        }
        for first, second in pairs:
            if first in partners and second in partners:
                partners[first][second] = None
        keys = list(partners)
        for start in range(0, len(keys), _ITEMS_AT_ONCE):
            block = keys[start : start + _ITEMS_AT_ONCE]
            asked = [(at, other) for at, key in enumerate(block) for other in partners[key]]
            found._add(items, block, asked)
        return found

    def _add(self, items: Items, keys: Sequence[str], asked: Sequence[tuple[int, str]]) -> None:
        """One pass over the words' vectors. `asked` holds a place in `keys`, and a key to rank."""
        rows, view = items.space, items.space.vectors.search_view("words")
        vectors = items.unit_vectors(keys, view, np.float32)
        own_rows = np.array([items.stored.get(key, -1) for key in keys])
        askers = np.array([at for at, _ in asked], np.int64)
        other_rows = np.array([items.stored.get(other, -1) for _, other in asked], np.int64)
        groups = [slice(at, at + _ITEMS_AT_ONCE) for at in range(0, len(asked), _ITEMS_AT_ONCE)]
        to_beat, defined = np.zeros(len(asked), np.float32), np.zeros(len(asked), bool)
        for group in groups:
            others = items.unit_vectors([other for _, other in asked[group]], view, np.float32)
            to_beat[group] = np.vecdot(vectors[askers[group]], others)
            defined[group] = others.any(axis=1)

        nearest, nearer = np.zeros((len(keys), 0), np.float32), np.zeros(len(asked), np.int64)
        for start in range(0, rows.keys.word_count, _WORDS_AT_ONCE):
            words = np.arange(start, min(start + _WORDS_AT_ONCE, rows.keys.word_count))
            cosines = vectors @ unit(rows.vectors.matrix(words, view)).T
            _strike_out(cosines, own_rows - start)
            nearest = np.hstack([nearest, cosines])
            cut = max(nearest.shape[1] - DENSITY_NEIGHBOURS, 0)
            nearest = np.partition(nearest, cut)[:, cut:]
            for group in groups:
                rivals = cosines[askers[group]]
                # Rounding could put a word just ahead of itself.
                _strike_out(rivals, other_rows[group] - start)
                nearer[group] += np.count_nonzero(rivals > to_beat[group, None], axis=1)

        has_direction = np.count_nonzero(vectors, axis=1) > 0
        for key, best, is_known in zip(keys, nearest, has_direction, strict=True):
            if is_known and len(best := best[best > -np.inf]):
                self.densities[key] = float(best.clip(-1, 1).mean(dtype=float))
        for (at, other), count, is_known in zip(asked, nearer.tolist(), defined, strict=True):
            if is_known and has_direction[at]:
                self.ranks[keys[at], other] = 0 if keys[at] == other else count + 1


def _strike_out(cosines: np.ndarray, columns: np.ndarray) -> None:
    """One column of each row, where it lies inside the block."""
    inside = np.flatnonzero((columns >= 0) & (columns < cosines.shape[1]))
    cosines[inside, columns[inside]] = -np.inf
