"""Which words are used differently in two spaces, allowing for their frequency."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from corpora.errors import InputError
from corpora.given import distinct_keys, require_count
from corpora.log import log
from vectors.explore.aligned import (
    corpus_size,
    joint_frequency,
    rotation,
    shared_contexts,
    shared_words,
)
from vectors.explore.labels import shown_keys
from vectors.explore.lookup import unknown_key
from vectors.explore.maps import as_asked
from vectors.explore.nearest import neighbours
from vectors.parts import Parts, Text
from vectors.rows import unit

# Rarer contexts add more noise than meaning.
_CONTEXTS = 1000
_ANCHORS = 2400
# With fewer anchors to a dimension, a rotation fits the changed words too.
_ANCHORS_A_DIMENSION = 8
_FEWEST_DIMENSIONS = 10
_PEERS = 101
# Below this frequency, sampling noise governs a word's distance, and grows as 1/√f.
_WELL_ATTESTED = 1000
# Stop words follow the style of a corpus more than they change their meaning.
_STOP_WORD_WEIGHT = 0.5
_BLOCK_ROWS = 2048
_MOST_PLOTTED_WORDS = 12
_MOST_PLOTTED = 100

# From row numbers to their vectors, in coordinates that both spaces share.
_Reader = Callable[[np.ndarray], np.ndarray]


def compare(
    first: Parts,
    second: Parts,
    k: int | None = 20,
    words: Iterable[str] | None = None,
    plot: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """The k most changed words; or the given `words`, each with k neighbours in both spaces."""
    if k is not None or words is not None:
        require_count("k", k)
    texts = [] if words is None else distinct_keys(words)
    asked = None if words is None else [_rows_of(first, second, text) for text in texts]
    if plot is not None:
        from vectors.explore import pictures
        from vectors.study import change_plots

        pictures.require_picture_path(plot, [first.name, second.name])
        _require_drawable(k, asked)
    changes = Changes(first, second)
    if asked is None:
        best = np.argsort(-changes.changes, kind="stable")[:k]
        found = changes.of_shared(best)
    else:
        found = [changes.of_word(*word, k or 0) for word in zip(texts, asked, strict=True)]
    if plot is not None:
        if asked is None:
            curves = changes.frequencies, changes.distances, changes.usual
            picture = change_plots.overview(first, second, *curves, best, found)
        else:
            picture = change_plots.side_by_side(first, second, found)
        picture.write(plot, force)
    return found


class Changes:
    """Every shared word's distance, and what is usual at its frequency. Most frequent first."""

    def __init__(self, first: Parts, second: Parts) -> None:
        from scipy.ndimage import median_filter

        self.spaces = first, second
        self.space, self.frequencies = shared_words(first, second)
        self._readers = _by_contexts(first, second) or _by_rotation(first, second, self.space)
        starts = range(0, len(self.frequencies), _BLOCK_ROWS)
        self.distances = np.concatenate(
            [self._distances(self.space[:, start : start + _BLOCK_ROWS]) for start in starts]
        )
        self.usual = median_filter(self.distances, min(_PEERS, len(self.distances)))
        self._keys = list(map(first.keys.key, self.space[0].tolist()))
        self.changes = self._excess(self._keys, self.distances, self.frequencies)

    def of_shared(self, places: np.ndarray) -> list[dict[str, Any]]:
        keys = [self._keys[place] for place in places.tolist()]
        scores = self.changes[places].tolist(), self.distances[places].tolist()
        return list(map(self._entry, keys, self._labels(keys), *scores))

    def of_word(self, text: str, rows: tuple[int | None, int | None], k: int) -> dict[str, Any]:
        """A word or n-gram. One that a space lacks has no change, and no neighbours there."""
        sides = list(zip(self.spaces, rows, strict=True))
        keys = [None if row is None else space.keys.key(row) for space, row in sides]
        key = keys[0] or keys[1] or ""
        change = distance = None
        if None not in rows:
            distances = self._distances(np.array(rows)[:, None])
            frequency = joint_frequency(*(_occurrences(space, row or 0) for space, row in sides))
            change, distance = self._excess([key], distances, frequency).item(), distances.item()
        entry = self._entry(key, as_asked(text, key, self._labels([key])[0]), change, distance)
        for side, space, own in zip(("", "other_"), self.spaces, keys, strict=True):
            entry[f"{side}frequency"] = space.keys.frequency(own or key)
            entry[f"{side}neighbours"] = [] if own is None else neighbours(space, own, k)
        return entry

    def _excess(
        self, keys: list[str], distances: np.ndarray, frequencies: np.ndarray
    ) -> np.ndarray:
        """How far distances lie above the usual, discounted for rare words and stop words."""
        usual = np.interp(frequencies, self.frequencies[::-1], self.usual[::-1])
        stop_words = self.spaces[0].analyser.stop_words | self.spaces[1].analyser.stop_words
        weights = [_STOP_WORD_WEIGHT if key in stop_words else 1.0 for key in keys]
        return (distances - usual) * np.sqrt(np.minimum(frequencies / _WELL_ATTESTED, 1)) * weights

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        one, other = (unit(read(each)) for read, each in zip(self._readers, rows, strict=True))
        # Rounded, so that equal rows have no change, and ties keep the order of frequency.
        return (1 - np.vecdot(one, other).astype(np.float64)).round(5).clip(0, 2) + 0.0

    def _labels(self, keys: list[str]) -> list[str]:
        """As the first space that has them spells them."""
        first, second = self.spaces
        return [
            label if first.keys.find(key) is not None else shown_keys(second, [key])[0]
            for key, label in zip(keys, shown_keys(first, keys), strict=True)
        ]

    def _entry(
        self, key: str, label: str, change: float | None, distance: float | None
    ) -> dict[str, Any]:
        return {
            "key": key,
            "label": label,
            "change": change,
            "distance": distance,
            "frequency": self.spaces[0].keys.frequency(key),
            "other_frequency": self.spaces[1].keys.frequency(key),
        }


def _by_contexts(first: Parts, second: Parts) -> tuple[_Reader, _Reader] | None:
    """Spaces that are counted and weighted alike are aligned already, by their contexts' names."""
    if not (first.built and second.built):
        return None
    one, other = first.built, second.built
    blocks = [[block.normalised(seed=0) for block in parts.blocks] for parts in (one, other)]
    if blocks[0] != blocks[1] or one.weighting != other.weighting:
        return None
    # Two corpora's documents are not the same contexts, whatever they are called.
    if any(block.kind == "document" for block in one.blocks):
        return None
    columns = shared_contexts(first.vectors, second.vectors)
    if columns.shape[1] < min(one.width, other.width, _CONTEXTS) / 2:
        return None
    totals = np.minimum(one.context_totals[columns[0]], other.context_totals[columns[1]])
    columns = columns[:, np.argsort(-totals, kind="stable")[:_CONTEXTS]]

    def reader(space: Parts, chosen: np.ndarray) -> _Reader:
        def read(rows: np.ndarray) -> np.ndarray:
            counts = space.vectors.sparse(rows)
            counts.sort_indices()
            whole = space.require_built("Comparing").weighter.weigh(counts)
            cells, terms = whole.cells[:, chosen], whole.column_terms[:, chosen]
            return whole._replace(cells=cells, column_terms=terms).dense()

        return read

    return reader(first, columns[0]), reader(second, columns[1])


def _by_rotation(first: Parts, second: Parts, shared: np.ndarray) -> tuple[_Reader, _Reader]:
    anchors = shared[:, :_ANCHORS]
    one, other = _reduced(first, anchors[0]), _reduced(second, anchors[1])
    turn = rotation(unit(one(anchors[0])), unit(other(anchors[1])))
    # The narrower goes into the wider, which loses nothing.
    if turn.shape[0] > turn.shape[1]:
        return one, lambda rows: other(rows) @ turn.T
    return lambda rows: one(rows) @ turn, other


def _reduced(space: Parts, anchors: np.ndarray) -> _Reader:
    """Unit vectors, centred on the anchors, along as many main directions as those can fix."""
    table = unit(space.vectors.matrix(anchors, "projected"))
    mean, directions = table.mean(axis=0), None
    most = max(len(anchors) // _ANCHORS_A_DIMENSION, _FEWEST_DIMENSIONS)
    if table.shape[1] > most:
        table -= mean
        is_wide = table.shape[1] > len(table)
        variances, axes = np.linalg.eigh(table @ table.T if is_wide else table.T @ table)
        kept = axes[:, variances >= 1e-5 * variances[-1]][:, -most:]
        directions = unit(kept.T @ table).T if is_wide else kept

    def read(rows: np.ndarray) -> np.ndarray:
        vectors = unit(space.vectors.matrix(rows, "projected")) - mean
        return vectors if directions is None else vectors @ directions

    return read


def _occurrences(space: Parts, row: int) -> np.ndarray:
    """Counted, or else estimated from the rank, as `shared_words` does."""
    share = space.keys.word_probabilities()[min(row, space.keys.word_count - 1)]
    return np.array(
        [space.keys.frequency(space.keys.key(row)) or share * corpus_size(space)], np.float64
    )


def _rows_of(first: Parts, second: Parts, word: str) -> tuple[int | None, int | None]:
    """The same key in both if it can be: two corpora may give one form different lemmas."""
    one, other = Text(first, word).row, Text(second, word).row
    if one is not None and (same := second.keys.find(first.keys.key(one))) is not None:
        return one, same
    if other is not None and (same := first.keys.find(second.keys.key(other))) is not None:
        return same, other
    if one is None and other is None:
        raise unknown_key(first, Text(first, word))
    if one is None or other is None:
        lacking = first if one is None else second
        log.warning(f"{word[:80]!r} has no vector in {lacking.name}, so its change is unknown.")
    return one, other


def _require_drawable(k: int | None, asked: list[Any] | None) -> None:
    if k is None or k > _MOST_PLOTTED:
        raise InputError(f"A picture has room for a k of up to {_MOST_PLOTTED}. Give a lower one.")
    if asked is not None and not 1 <= len(asked) <= _MOST_PLOTTED_WORDS:
        raise InputError(f"A picture takes 1 to {_MOST_PLOTTED_WORDS} words, not {len(asked):,}.")
