"""The nearest texts in a collection, which is read once, in blocks."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from corpora.given import checked_texts, require_count
from vectors.composition.composer import CHUNK_ITEMS, Composer, chunks
from vectors.composition.methods import default_vector_method
from vectors.composition.terms import Finder
from vectors.parts import Parts
from vectors.rows import unit

_QUERIES_AT_ONCE = 512


class Match(NamedTuple):
    """A text of the collection, its place there from 0, and its similarity to the query."""

    position: int
    score: float
    text: str


def nearest_texts(
    space: Parts,
    queries: Iterable[str],
    texts: Iterable[str],
    k: int = 10,
    method: str | None = None,
    **options: Any,
) -> list[list[Match]]:
    """For each query, its `k` most similar texts, best first; of equals, the earlier.

    A text that scores exactly 0, as one with no known word does, is no match. The default method
    is the preset's for vectors, which needs only one matrix product for each block.
    """
    require_count("k", k)
    composer = Composer(space, method or default_vector_method(space, options), options)
    asked = composer.terms(list(checked_texts(queries)), Finder(space))
    blocks = _VectorScores(composer, asked) if composer.method.gives_vector else None
    best: list[list[Match]] = [[] for _ in asked]
    floors = np.full(len(asked), -np.inf)
    seen = 0
    for chunk in chunks(checked_texts(texts)):
        finder = Finder(space)
        terms = composer.terms(chunk, finder)
        scored = blocks(terms, finder) if blocks else _pair_scores(composer, asked, terms, finder)
        for first_query, first_text, scores in scored:
            hopeful = (scores > floors[first_query : first_query + len(scores), None]) & (
                scores != 0
            )
            for offset in np.flatnonzero(hopeful.any(axis=1)).tolist():
                query, places = first_query + offset, np.flatnonzero(hopeful[offset])
                places = places[np.argsort(-scores[offset, places], kind="stable")[:k]]
                best[query] += [
                    Match(seen + first_text + at, float(scores[offset, at]), chunk[first_text + at])
                    for at in places.tolist()
                ]
                best[query] = sorted(best[query], key=lambda match: -match.score)[:k]
                if len(best[query]) == k:
                    floors[query] = best[query][-1].score
        seen += len(chunk)
    return best


# The first query, the first text, and the scores of some queries (rows) with some texts.
_Block = tuple[int, int, np.ndarray]


class _VectorScores:
    def __init__(self, composer: Composer, asked: list[list[str]]) -> None:
        self.composer, self.asked = composer, asked
        blocks = self._unit_vectors(asked, Finder(composer.space))
        self.vectors = np.concatenate([np.empty((0, *composer.shape), np.float32), *blocks])

    def _unit_vectors(self, terms: list[list[str]], finder: Finder) -> Iterator[np.ndarray]:
        compose = self.composer.method.compose
        assert compose is not None
        for batch in self.composer.batches(terms, finder):
            yield unit(compose(batch, self.composer.options)).astype(np.float32, copy=False)

    def __call__(self, terms: list[list[str]], finder: Finder) -> Iterator[_Block]:
        first_text = 0
        for vectors in self._unit_vectors(terms, finder):
            block = terms[first_text : first_text + len(vectors)]
            for first in range(0, len(self.asked), _QUERIES_AT_ONCE):
                span = slice(first, first + _QUERIES_AT_ONCE)
                scores = np.clip(self.vectors[span] @ vectors.T, -1, 1)
                pairs = _every_pair(*scores.shape)
                live = self.composer.comparable(self.asked[span] + block, pairs, finder)
                yield first, first_text, scores * live.reshape(scores.shape)
            first_text += len(vectors)


def _every_pair(queries: int, texts: int) -> np.ndarray:
    return np.indices((queries, texts)).reshape(2, -1).T + (0, queries)


def _pair_scores(
    composer: Composer, asked: list[list[str]], terms: list[list[str]], finder: Finder
) -> Iterator[_Block]:
    step = max(1, CHUNK_ITEMS // len(terms))
    for first in range(0, len(asked), step):
        some = asked[first : first + step]
        scores = composer.score(some + terms, _every_pair(len(some), len(terms)), finder)
        yield first, 0, scores.reshape(len(some), len(terms))
