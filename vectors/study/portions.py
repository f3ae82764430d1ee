"""A word's vector, divided among the documents that it came from.

Counts add up. Each cell's weight is shared evenly among its counts, so any set of documents has a
portion of the vector, and all portions sum to it. The contexts and the projection stay as built.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.derived import remembering
from corpora.errors import InputError
from corpora.search.groups import Groups
from vectors.built import Built
from vectors.parts import Parts, Text

MOST_GROUPS = 400
_FOLDS = 30  # into which each group's units are dealt
_FEWEST_FOLDS, _FEWEST_OCCURRENCES = 5, 10
_REMEMBERED_CELLS = 1 << 26


class Portion(NamedTuple):
    """One group's. Its folds have `vectors` and `weights`, and it has a `share` of the whole."""

    frequency: int
    vectors: np.ndarray
    weights: np.ndarray
    share: float

    def doubt(self, text: str) -> str:
        """Why it cannot be judged, if so."""
        if not self.frequency:
            return f"{text[:60]!r} never occurs"
        if self.frequency < _FEWEST_OCCURRENCES:
            return f"{text[:60]!r} occurs fewer than {_FEWEST_OCCURRENCES} times"
        return "" if len(self.vectors) else f"{text[:60]!r} occurs in too few documents"


def require_few(groups: Groups) -> Groups:
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"That makes {len(groups):,} groups, and {MOST_GROUPS} can be compared. Bin the field, "
            "as in --by year:10, or choose some with --where."
        )
    return groups


def lemmas_of(space: Parts, text: str) -> tuple[int, ...]:
    """Those of its key. Empty if the corpus lacks any."""
    find = space.require_built("Counting").corpus.lexicon.lemmas.find
    ids = [find(word) for word in Text(space, text).key.split(" ")]
    return () if None in ids else tuple(id for id in ids if id is not None)


def places_of(built: Built, lemmas: Sequence[int]) -> np.ndarray:
    return np.concatenate(
        [np.zeros(0, np.int64), *(built.corpus.matches(lemmas) if lemmas else ())]
    )


class Portions:
    def __init__(self, space: Parts, groups: Groups) -> None:
        self._space, self._built = space, space.require_built("An interval")
        self._units, self._size = require_few(groups).units, len(groups)
        codes = self._units.codes
        order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
        # The units that are not chosen share one last row.
        self._rows = np.where(
            codes < 0, self._size * _FOLDS, codes * _FOLDS + order.argsort() % _FOLDS
        )
        cells = max(self._size, 1) * _FOLDS * self._built.dim
        self.of = remembering(self._of, max(_REMEMBERED_CELLS // cells, 2))

    def _of(self, text: str) -> list[Portion]:
        """One for each group. It has no vectors where the text is too rare."""
        from vectors.counting.tally import count_apart

        built, lemmas, size = self._built, lemmas_of(self._space, text), self._size * _FOLDS
        places = places_of(built, lemmas)
        rows = self._rows[self._units.at(places)]
        counts = count_apart(lemmas, places, rows, size + 1, built.columns)
        frequencies = np.bincount(rows, minlength=size + 1)[:size].reshape(-1, _FOLDS).sum(axis=1)
        totals, whole = counts.sum(axis=1), counts.sum(axis=0)
        shares = totals / max(totals.sum(), 1)
        weights = shares[:size].reshape(-1, _FOLDS)
        is_enough = np.count_nonzero(weights, axis=1) >= _FEWEST_FOLDS
        is_enough &= frequencies >= _FEWEST_OCCURRENCES
        wanted = np.flatnonzero(is_enough.repeat(_FOLDS))
        weighted = built.weighter.weigh(type(counts)(whole[None]))
        cells = counts[wanted].astype(float)
        cells.data *= (weighted.cells.toarray()[0] / whole.clip(1))[cells.indices]
        terms = shares[wanted, None] * weighted.row_terms
        vectors = built.project(weighted._replace(cells=cells, row_terms=terms))
        own = np.split(vectors, (is_enough * _FOLDS).cumsum())[:-1]
        return list(map(Portion, frequencies.tolist(), own, weights, weights.sum(axis=1).tolist()))
