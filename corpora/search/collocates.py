"""The words that stand near a query's hits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from corpora.given import as_rows, require_count, require_limit
from corpora.search.association import ASSOCIATIONS, chosen_sort
from corpora.search.groups import Groups
from corpora.search.queries import Query
from corpora.search.rates import Rates
from corpora.search.units import document_units
from corpora.store.spelling import named_lemmas

SORTS = ("logdice", "pmi", "log-likelihood", "together")
WIDEST_WINDOW = 100
_CELLS_AT_ONCE = 1 << 21


def collocates(
    query: Query, groups: Groups, window: int, k: int | None, sort: str
) -> Iterator[dict[str, Any]]:
    """Each group's first `k`, scored against that group's own words. Ties go to the commoner."""
    require_count("window", window, WIDEST_WINDOW)
    require_limit(k)
    corpus, sort = query.corpus, chosen_sort(sort, SORTS)
    is_all = groups.is_whole and len(groups) == 1
    units = None if is_all else document_units(corpus, groups.codes, len(groups))
    places = np.concatenate([np.zeros(0, np.int64), *query.places()])
    for code, name in enumerate(groups.names):
        own = places if units is None else places[units.codes[units.at(places)] == code]
        if not len(own):
            continue
        counts = corpus.lexicon.lemma_counts
        if units is not None:
            counts = Rates.of_lemmas(corpus, units, units.codes == code).counts.astype(np.int64)
        together = _together(query, own, window)
        ids = np.flatnonzero(together)
        sides = together[ids].astype(float), np.full(len(ids), float(len(own))), counts[ids] * 1.0
        columns = {"together": together[ids], "frequency": counts[ids]}
        columns |= {it: score(*sides, int(counts.sum())) for it, score in ASSOCIATIONS.items()}
        best = np.lexsort((-together[ids], -columns[sort]))[:k]
        named = {**named_lemmas(corpus, ids[best]), "group": name}
        yield from as_rows(named | {it: cells[best] for it, cells in columns.items()})


def _together(query: Query, places: np.ndarray, window: int) -> np.ndarray:
    """Each token counts once for each hit that it is near."""
    lexicon, step = query.corpus.lexicon, _CELLS_AT_ONCE // (2 * window)
    steps = [*range(-window, 0), *range(len(query), len(query) + window)]
    together = np.zeros(len(lexicon.lemma_counts), np.int64)
    for start in range(0, len(places), step):
        words = query.corpus.tokens.words_around(places[start : start + step], steps)
        together += np.bincount(lexicon.word_lemmas[words[words >= 0]], minlength=len(together))
    return together
