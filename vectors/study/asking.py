"""The door through which a query reaches a space's corpus."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from corpora.given import require_count
from corpora.search.concordance import Hit, concordance
from corpora.search.queries import Query
from corpora.search.terms import Near
from corpora.text import MAX_SENTENCE_TOKENS
from vectors.explore.lookup import require_row, suggest
from vectors.explore.nearest import neighbours
from vectors.parts import Parts

_NEIGHBOURS = 10


def asked(space: Parts, text: str, exact: bool = False) -> Query:
    """The log says which forms it counts, or what may have been meant."""
    query = Query(text, space.require_corpus("A query"), exact, near_in(space)).told()
    if not query:
        suggest(space, text)
    return query


def hits_of(
    space: Parts,
    text: str,
    k: int | None,
    context: str | None,
    window: int | None,
    exact: bool,
    **how: Any,
) -> Iterator[Hit]:
    query, reach = asked(space, text, exact), space.require_built("A concordance").reach
    if window is not None:
        require_count("window", reach := window, MAX_SENTENCE_TOKENS)
    beside = None if context is None else asked(space, context, exact)
    return concordance(query, k, context=beside, reach=reach, **how)


def near_in(space: Parts) -> Near:
    return partial(_nearest, space)


def _nearest(space: Parts, word: str) -> list[str]:
    key = space.keys.key(require_row(space, word))
    return [other for other, _ in neighbours(space, key, _NEIGHBOURS)]
