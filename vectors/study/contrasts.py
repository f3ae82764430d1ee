"""How differently groups of documents use a word, and whether chance could explain it.

An occurrence's *use* is the sum of the whitened vectors of the words near it. `change` is the
cosine distance between the groups' mean uses, less what it is when the documents are shuffled.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from corpora.search.rates import q_values
from corpora.search.units import Units
from corpora.store.corpus import Corpus
from corpora.text.packed import offsets_of, ranges
from vectors.built import Built
from vectors.composition.whitening import fit_whitening
from vectors.rows import unit
from vectors.weighting import Weighter, WeightingRule

FEWEST_OCCURRENCES = 10  # in all
MOST_CONTEXTS = 50_000
# Stop words follow the style of a corpus more than they change their meaning.
STOP_WORD_WEIGHT = 0.5
_WINDOW = 5
_DIMENSIONS, _ANCHORS = 128, 1024
_FEWEST_UNITS = 3  # in a group
# More would add time, and hardly change a figure.
_MOST_UNITS, _MOST_OCCURRENCES = 500, 20_000  # in a group, and in all
_OCCURRENCES_AT_ONCE, _WORDS_AT_ONCE = 1 << 17, 2048

Reader = Callable[[np.ndarray], np.ndarray]
TOO_RARE = (
    f"too rare to judge: it needs {FEWEST_OCCURRENCES} occurrences, and {_FEWEST_UNITS} documents "
    "in each of two groups"
)


def main_directions(read: Reader, anchors: np.ndarray, most: int) -> Reader:
    """Unit vectors, centred on the anchors, along at most so many of their main directions."""
    table = unit(read(anchors))
    mean, directions = table.mean(axis=0), None
    if table.shape[1] > most:
        table -= mean
        is_wide = table.shape[1] > len(table)
        variances, axes = np.linalg.eigh(table @ table.T if is_wide else table.T @ table)
        kept = axes[:, variances >= 1e-5 * variances[-1]][:, -most:]
        directions = unit(kept.T @ table).T if is_wide else kept

    def reduced(rows: np.ndarray) -> np.ndarray:
        vectors = unit(read(rows)) - mean
        return vectors if directions is None else vectors @ directions

    return reduced


def evenly_weighted(built: Built, columns: np.ndarray) -> Reader:
    """Rows under root CCA, in which no single large count drowns the rest, as under tTest."""
    rule = WeightingRule("root-cca", 1.0, block_weights=built.weighting.block_weights)
    weighter = Weighter(rule, built.context_totals, built.edges)

    def read(rows: np.ndarray) -> np.ndarray:
        counts = built.word_counts.take(rows)
        counts.sort_indices()
        return weighter.weigh(counts).cells[:, columns].astype(np.float32).toarray()

    return read


def context_table(read: Reader, frequencies: np.ndarray) -> np.ndarray:
    """The whitened vectors of the most frequent words, which `read` gives by their ranks."""
    size = min(len(frequencies), MOST_CONTEXTS)
    reduced = main_directions(read, np.arange(min(size, _ANCHORS)), _DIMENSIONS)
    blocks = np.array_split(np.arange(size), size // _WORDS_AT_ONCE + 1)
    table = unit(np.vstack(list(map(reduced, blocks))))
    fitted = fit_whitening(table.__getitem__, frequencies[:size])
    return ((table - fitted[-1]) @ fitted[:-1]).astype(np.float32)


class Side(NamedTuple):
    """A corpus, its units with their groups, and each lemma's row of the contexts or -1."""

    corpus: Corpus
    units: Units
    rows: np.ndarray


class Found(NamedTuple):
    """The occurrences of a word or phrase that stand for it on one side."""

    places: np.ndarray
    units: np.ndarray
    size: int


class Contrast:
    def __init__(self, sides: Sequence[Side], table: np.ndarray) -> None:
        self.sides, self._table = sides, table
        rng = np.random.default_rng(0)
        self._priorities = [rng.permutation(len(side.units.codes)) for side in sides]

    def tested(
        self, keys: Sequence[str], items: Sequence[Sequence[Sequence[int]]]
    ) -> list[dict[str, Any]]:
        """The change, p and q of each key, whose item is its lemma ids on each side."""
        from corpora.jit import threads

        changes, p = np.full((2, len(items)), np.nan)

        def run(first: int) -> None:
            for numbers, found in self._batches(items, range(first, len(items), threads())):
                changes[numbers], p[numbers] = self._shuffled(found)

        with ThreadPoolExecutor() as pool:
            list(pool.map(run, range(threads())))
        stop_words = {word for side in self.sides for word in side.corpus.analyser.stop_words}
        changes *= [STOP_WORD_WEIGHT if key in stop_words else 1 for key in keys]
        q, is_judged = p.copy(), ~np.isnan(p)
        q[is_judged] = q_values(p[is_judged], p[is_judged])
        return [
            {"change": round(change, 5) + 0.0, "p": p, "q": q, "note": ""}
            if p == p
            else {"change": None, "p": None, "q": None, "note": TOO_RARE}
            for change, p, q in zip(changes.tolist(), p.tolist(), q.tolist(), strict=True)
        ]

    def found(self, at: int, lemmas: Sequence[int]) -> Found:
        """On side `at`, in the groups where enough units have it."""
        corpus, units, _ = self.sides[at]
        places = np.concatenate(
            [np.zeros(0, np.int64), *(corpus.matches(lemmas) if lemmas else ())]
        )
        holders = units.at(places)
        firsts = np.flatnonzero(np.diff(holders, prepend=-1))
        codes, counts = units.codes[holders[firsts]], np.diff(firsts, append=len(places))
        sizes = np.bincount(codes + 1)
        is_kept = (codes >= 0) & (sizes[codes + 1] >= _FEWEST_UNITS)
        if sizes.max(initial=0) > _MOST_UNITS:
            order = np.lexsort((self._priorities[at][holders[firsts]], codes))
            is_kept &= order.argsort() - offsets_of(sizes)[codes + 1] < _MOST_UNITS
        firsts, counts = firsts[is_kept], counts[is_kept]
        if counts.sum() > _MOST_OCCURRENCES:
            counts = counts.clip(max=max(_MOST_OCCURRENCES // len(counts), 1))
        kept = ranges(firsts, firsts + counts)
        return Found(places[kept], holders[kept], len(lemmas))

    def uses(self, at: int, places: np.ndarray, size: int, bounds: np.ndarray) -> np.ndarray:
        """The sum of the uses between each two `bounds`."""
        from scipy.sparse import csr_array

        corpus, _, rows = self.sides[at]
        order, steps = places.argsort(), [*range(-_WINDOW, 0), *range(size, size + _WINDOW)]
        words = np.empty((len(places), len(steps)), np.int32)
        words[order] = corpus.tokens.words_around(places[order], steps)
        near = np.where(words < 0, -1, rows[corpus.lexicon.word_lemmas[words]])
        ends = offsets_of(np.count_nonzero(near >= 0, axis=1))[bounds]
        cells = np.ones(ends[-1], np.float32), near[near >= 0], ends
        return csr_array(cells, (len(bounds) - 1, len(self._table))) @ self._table

    def _batches(
        self, items: Sequence[Sequence[Sequence[int]]], numbers: range
    ) -> Iterator[tuple[list[int], list[list[Found]]]]:
        """Of the items that can be judged. Those of a batch have as many words."""
        batch, held = dict[int, list[Found]](), 0
        for number in numbers:
            found = [self.found(at, lemmas) for at, lemmas in enumerate(items[number])]
            codes = [side.units.codes[it.units] for side, it in zip(self.sides, found, strict=True)]
            if len(own := np.concatenate(codes)) < FEWEST_OCCURRENCES or own.min() == own.max():
                continue
            sizes = [
                [it.size for it in each] for each in (found, next(iter(batch.values()), found))
            ]
            if held > _OCCURRENCES_AT_ONCE or sizes[0] != sizes[1]:
                yield list(batch), list(batch.values())
                batch, held = {}, 0
            batch[number], held = found, held + len(own)
        if batch:
            yield list(batch), list(batch.values())

    def _shuffled(self, batch: list[list[Found]]) -> tuple[np.ndarray, np.ndarray]:
        from vectors.study.shuffling import shuffled

        parts = []
        for at, found in enumerate(zip(*batch, strict=True)):
            places, units = (np.concatenate([it[column] for it in found]) for column in (0, 1))
            words = np.arange(len(found)).repeat([len(it.places) for it in found])
            firsts = np.flatnonzero(np.diff(words << 40 | units, prepend=-1))
            bounds = np.append(firsts, len(places))
            sums = self.uses(at, places, found[0].size, bounds)
            labels = self.sides[at].units.codes[units[firsts]].astype(np.int32)
            parts.append((words[firsts], sums, np.diff(bounds), labels))
        words, sums, counts, labels = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(words, kind="stable")
        return shuffled(sums[order], counts[order], labels[order], offsets_of(np.bincount(words)))
