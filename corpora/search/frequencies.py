"""How often queries occur in each group of documents, or all words: the word list."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from corpora.given import as_rows, require_limit
from corpora.search.groups import Groups
from corpora.search.queries import Query
from corpora.search.rates import Rates
from corpora.store.spelling import named_lemmas

Row = dict[str, Any]


def frequencies(queries: Sequence[Query], groups: Groups) -> Iterator[Row]:
    for query in queries:
        rates = Rates.of_hits(groups.units, query.places())
        named = {"key": query.text, "label": query.text, "group": groups.names}
        yield from as_rows({**named, **_columns(rates), "forms": query.forms()})


def word_list(groups: Groups, k: int | None) -> Iterator[Row]:
    """The `k` most frequent lemmas of each group."""
    require_limit(k)
    for code, name in enumerate(groups.names):
        rates = Rates.of_lemmas(groups.corpus, groups.units, groups.units.codes == code)
        ids = np.argsort(-rates.counts, kind="stable")[: np.count_nonzero(rates.counts)][:k]
        named = {**named_lemmas(groups.corpus, ids), "group": name}
        yield from as_rows({**named, **_columns(rates.picked(ids))})


def _columns(rates: Rates) -> dict[str, np.ndarray]:
    low, high = rates.interval()
    return {
        "frequency": rates.counts.astype(np.int64),
        "per_million": 1e6 * rates.rate,
        "documents": rates.documents.astype(np.int64),
        "low": 1e6 * low,
        "high": 1e6 * high,
        "tokens": np.broadcast_to(rates.tokens, low.shape).astype(np.int64),
    }
