"""Which words are used differently in two spaces, allowing for their frequency."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from corpora.errors import AnyPath, InputError
from corpora.given import distinct_keys, require_count
from corpora.log import log
from corpora.search.groups import grouped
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
from vectors.study.contrasts import (
    MOST_CONTEXTS,
    STOP_WORD_WEIGHT,
    Contrast,
    Reader,
    Side,
    context_table,
    evenly_weighted,
    main_directions,
)
from vectors.study.portions import lemmas_of

# Rarer contexts add more noise than meaning.
_CONTEXTS = 1000
_ANCHORS = 2400
# With fewer anchors to a dimension, a rotation fits the changed words too.
_ANCHORS_A_DIMENSION = 8
_FEWEST_DIMENSIONS = 10
_PEERS = 101
# Below this frequency, sampling noise governs a word's distance, and grows as 1/√f.
_WELL_ATTESTED = 1000
_BLOCK_ROWS = 2048
_MOST_PLOTTED_WORDS = 12
_MOST_PLOTTED = 100


def compare(
    first: Parts,
    second: Parts,
    k: int | None = 20,
    words: Iterable[str] | None = None,
    plot: AnyPath | None = None,
    force: bool = False,
    where: str | None = None,
) -> list[dict[str, Any]]:
    """The k most changed words; or the given `words`, each with k neighbours in both spaces."""
    if k is not None or words is not None:
        require_count("k", k)
    texts = None if words is None else distinct_keys(words)
    asked = [_rows_of(first, second, text) for text in texts or ()]
    require_drawable(plot, [first, second], k, texts)
    changes = Changes(first, second, where)
    if texts is None:
        every = changes.of_shared()
        found = sorted(every, key=lambda row: -row["change"])[:k]
        for row, label in zip(found, changes.labels([row["key"] for row in found]), strict=True):
            row["label"] = label
    else:
        found = changes.of_words(texts, asked, k or 0)
    if plot is not None:
        from vectors.study import change_plots

        if texts is None:
            change_plots.overview(first, every, found).write(plot, force)
        else:
            change_plots.side_by_side(first, second, found).write(plot, force)
    return found


class Changes:
    """Every shared word's distance, most frequent first.

    Where both spaces have their documents, those give the change and its test. Otherwise the change
    is how far the distance lies above what is usual at the word's frequency.
    """

    def __init__(self, first: Parts, second: Parts, where: str | None) -> None:
        from scipy.ndimage import median_filter

        self.spaces = first, second
        self.space, self.frequencies = shared_words(first, second)
        self._columns = _columns_alike(first, second)
        self._readers = (
            _by_rotation(first, second, self.space)
            if self._columns is None
            else list(map(_by_contexts, self.spaces, self._columns))
        )
        starts = range(0, len(self.frequencies), _BLOCK_ROWS)
        self.distances = np.concatenate(
            [self._distances(self.space[:, start : start + _BLOCK_ROWS]) for start in starts]
        )
        self.usual = median_filter(self.distances, min(_PEERS, len(self.distances)))
        self._contrast = self._contrast_of(where)

    def of_shared(self) -> list[dict[str, Any]]:
        keys = list(map(self.spaces[0].keys.key, self.space[0].tolist()))
        changes = self._excess(keys, self.distances, self.frequencies).tolist()
        entries = list(map(self._entry, keys, keys, changes, self.distances.tolist()))
        return self._tested(entries, [[[one], [other]] for one, other in self.space.T.tolist()])

    def of_words(
        self, texts: list[str], rows: list[tuple[int | None, int | None]], k: int
    ) -> list[dict[str, Any]]:
        entries = [self._of_word(*word, k) for word in zip(texts, rows, strict=True)]
        items = [
            [
                () if row is None or not self._contrast else lemmas_of(it, it.keys.key(row))
                for it, row in zip(self.spaces, own, strict=True)
            ]
            for own in rows
        ]
        return self._tested(entries, items)

    def _of_word(self, text: str, rows: tuple[int | None, int | None], k: int) -> dict[str, Any]:
        """A word or n-gram. One that a space lacks has no change, and no neighbours there."""
        sides = list(zip(self.spaces, rows, strict=True))
        keys = [None if row is None else space.keys.key(row) for space, row in sides]
        key = keys[0] or keys[1] or ""
        change = distance = None
        if None not in rows:
            distances = self._distances(np.array(rows)[:, None])
            frequency = joint_frequency(*(_occurrences(space, row or 0) for space, row in sides))
            change, distance = self._excess([key], distances, frequency).item(), distances.item()
        entry = self._entry(key, as_asked(text, key, self.labels([key])[0]), change, distance)
        for side, space, own in zip(("", "other_"), self.spaces, keys, strict=True):
            entry[f"{side}frequency"] = space.keys.frequency(own or key)
            entry[f"{side}neighbours"] = [] if own is None else neighbours(space, own, k)
        return entry

    def _tested(self, entries: list[dict[str, Any]], items: list[Any]) -> list[dict[str, Any]]:
        """A word of both spaces that is too rare to judge shows no change."""
        keys = [entry["key"] for entry in entries]
        tested = self._contrast.tested(keys, items) if self._contrast else []
        for entry, figures in zip(entries, tested, strict=False):
            is_shared = entry["distance"] is not None
            entry |= {**figures, "change": figures["change"] or (0.0 if is_shared else None)}
        return entries

    def _contrast_of(self, where: str | None) -> Contrast | None:
        """The contexts' vectors are from both spaces, or one's own text would fit them better."""
        try:
            corpora = [space.require_corpus("Testing the changes") for space in self.spaces]
        except InputError as why:
            if where:
                raise
            log.warning(f"There is no p or q, so this may rank mere noise. {why}")
            return None
        shared, sides = self.space[:, :MOST_CONTEXTS], []
        for code, (corpus, lemmas) in enumerate(zip(corpora, shared, strict=True)):
            rows = np.full(len(corpus.lexicon.lemma_counts), -1, np.int32)
            rows[lemmas] = np.arange(len(lemmas))
            units = grouped(corpus, where).units
            sides.append(Side(corpus, units._replace(codes=np.where(units.codes, -1, code)), rows))
        tokens = np.array([corpus.statistics.tokens for corpus in corpora])

        readers = self._readers
        if self._columns is not None:
            built = (space.require_built("Comparing") for space in self.spaces)
            readers = list(map(evenly_weighted, built, self._columns))

        def joint(ranks: np.ndarray) -> np.ndarray:
            each = zip(readers, shared, (tokens / tokens.sum()).tolist(), strict=True)
            return np.add(*(share * unit(read(rows[ranks])) for read, rows, share in each))

        return Contrast(sides, context_table(joint, self.frequencies))

    def _excess(
        self, keys: list[str], distances: np.ndarray, frequencies: np.ndarray
    ) -> np.ndarray:
        """How far distances lie above the usual, discounted for rare words and stop words."""
        usual = np.interp(frequencies, self.frequencies[::-1], self.usual[::-1])
        stop_words = self.spaces[0].analyser.stop_words | self.spaces[1].analyser.stop_words
        weights = [STOP_WORD_WEIGHT if key in stop_words else 1.0 for key in keys]
        return (distances - usual) * np.sqrt(np.minimum(frequencies / _WELL_ATTESTED, 1)) * weights

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        one, other = (unit(read(each)) for read, each in zip(self._readers, rows, strict=True))
        # Rounded, so that equal rows have no change, and ties keep the order of frequency.
        return (1 - np.vecdot(one, other).astype(np.float64)).round(5).clip(0, 2) + 0.0

    def labels(self, keys: list[str]) -> list[str]:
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
            "p": None,
            "q": None,
            "note": "",
            "distance": distance,
            "frequency": self.spaces[0].keys.frequency(key),
            "other_frequency": self.spaces[1].keys.frequency(key),
        }


def _columns_alike(first: Parts, second: Parts) -> np.ndarray | None:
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
    if first.path is None or second.path is None:  # an aligned space has another's columns
        return None
    columns = shared_contexts(first.vectors, second.vectors)
    if columns.shape[1] < min(one.width, other.width, _CONTEXTS) / 2:
        return None
    totals = np.minimum(one.context_totals[columns[0]], other.context_totals[columns[1]])
    return columns[:, np.argsort(-totals, kind="stable")[:_CONTEXTS]]


def _by_contexts(space: Parts, chosen: np.ndarray) -> Reader:
    def read(rows: np.ndarray) -> np.ndarray:
        counts = space.vectors.sparse(rows)
        counts.sort_indices()
        whole = space.require_built("Comparing").weighter.weigh(counts)
        cells, terms = whole.cells[:, chosen], whole.column_terms[:, chosen]
        return whole._replace(cells=cells, column_terms=terms).dense()

    return read


def _by_rotation(first: Parts, second: Parts, shared: np.ndarray) -> tuple[Reader, Reader]:
    anchors = shared[:, :_ANCHORS]
    one, other = _reduced(first, anchors[0]), _reduced(second, anchors[1])
    turn = rotation(unit(one(anchors[0])), unit(other(anchors[1])))
    # The narrower goes into the wider, which loses nothing.
    if turn.shape[0] > turn.shape[1]:
        return one, lambda rows: other(rows) @ turn.T
    return lambda rows: one(rows) @ turn, other


def _reduced(space: Parts, anchors: np.ndarray) -> Reader:
    """Along as many main directions as the anchors can fix."""
    most = max(len(anchors) // _ANCHORS_A_DIMENSION, _FEWEST_DIMENSIONS)
    return main_directions(lambda rows: space.vectors.matrix(rows, "projected"), anchors, most)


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


def require_drawable(
    plot: AnyPath | None, spaces: list[Parts], k: int | None, asked: list[str] | None
) -> None:
    if plot is None:
        return
    from vectors.explore.pictures import require_picture_path

    require_picture_path(plot, [space.name for space in spaces])
    if k is None or k > _MOST_PLOTTED:
        raise InputError(f"A picture has room for a k of up to {_MOST_PLOTTED}. Give a lower one.")
    if asked is not None and not 1 <= len(asked) <= _MOST_PLOTTED_WORDS:
        raise InputError(f"A picture takes 1 to {_MOST_PLOTTED_WORDS} words, not {len(asked):,}.")
