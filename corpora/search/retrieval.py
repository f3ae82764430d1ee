"""A space's own documents, searched by words and by meaning together.

A score is the sum of two z-scores over all the documents: that of BM25, and that of the cosine with
the query in a latent semantic space. There the query is first moved towards its best few documents.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError
from corpora.fields import Value
from corpora.given import checked_texts, require_count
from corpora.search.retrieval_tables import BLOCK, name_hash, tables_of, term_name, unit
from corpora.store.corpus import Corpus
from corpora.store.spelling import Passages

_FEEDBACK_DOCUMENTS, _FEEDBACK_WEIGHT = 5, 1.5
_NOISE = 1e-4  # a smaller cosine, or spread, is none
_BEFORE, _AFTER = 60, 140  # characters of a passage, around its word


class Retrieved(NamedTuple):
    """`document` has `number`, `title` and its fields. `passage` is None unless asked for."""

    score: float
    document: dict[str, Value]
    passage: str | None = None


def retrieve(
    corpus: Corpus, queries: Iterable[str], k: int, passages: bool
) -> list[list[Retrieved]]:
    """For each query, its `k` best documents; of equals, the earlier."""
    require_count("k", k)
    if not isinstance(queries, Iterable):
        raise InputError(f"Expected a query or a list of them, not {queries!r:.60}.")
    corpus.require_documents("Retrieval")
    asked = corpus.analyser.analyse(list(checked_texts(queries)))
    searcher, documents = _searcher(corpus), corpus.documents
    passages = passages and documents.has_text
    results = []
    for terms in map(searcher.terms, asked):
        found, scores = searcher.search(terms, int(k))
        results.append(
            [
                Retrieved(score, documents[at], searcher.passage(at, terms) if passages else None)
                for at, score in zip(
                    documents.numbers[found].tolist(), scores.tolist(), strict=True
                )
            ]
        )
    return results


class _Searcher:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._stop_words, self._tables = (
            corpus,
            corpus.analyser.stop_words,
            tables_of(corpus),
        )
        self._term = lru_cache(1 << 16)(self._find_term)

    def terms(self, keys: list[str]) -> Counter[int]:
        """Stop words count only in a query that has nothing else."""
        keys = [key for key in keys if key not in self._stop_words] or keys
        return Counter(term for term in map(self._term, keys) if term is not None)

    def search(self, terms: Counter[int], k: int) -> tuple[np.ndarray, np.ndarray]:
        """The best rows, and their scores."""
        tables = self._tables
        bm25 = np.zeros(len(tables.vectors), np.float32)
        for term, count in sorted(terms.items()):
            own = slice(tables.starts[term], tables.starts[term + 1])
            np.add.at(bm25, tables.holders[own], tables.weights[own] * count)
        matched = np.flatnonzero(bm25 > 0)
        if not len(matched):
            return matched, np.zeros(0)
        mean = float(bm25.mean())
        words = bm25 - mean
        spread = float(np.sqrt(np.einsum("i,i", words, words) / len(words)))
        words *= 1 / spread if spread > _NOISE * mean else 0
        count = min(4 * max(k, _FEEDBACK_DOCUMENTS), len(matched))
        likely = matched[np.argpartition(-bm25[matched], count - 1)[:count]]

        query = unit(np.log1p(list(terms.values())) @ tables.axes[tables.term_axes[list(terms)]])
        first, _ = self._best(bm25, words, likely, query, _FEEDBACK_DOCUMENTS, must_match=True)
        shares = 1 / np.arange(1, len(first) + 1)
        query = unit(query + _FEEDBACK_WEIGHT * shares @ tables.vectors[first] / shares.sum())
        return self._best(bm25, words, likely, query, k)

    def _best(
        self,
        bm25: np.ndarray,
        words: np.ndarray,
        likely: np.ndarray,
        query: np.ndarray,
        k: int,
        must_match: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Exactly the best `k`, mostly without reading many vectors.

        The `likely` rows set a floor. No cosine is above 1, so a row whose z-score by `words` is
        too far below that floor cannot reach it.
        """
        tables, query = self._tables, query.astype(np.float32)
        mean, variance = float(tables.mean @ query), float(query @ tables.covariance @ query)
        scale = variance**-0.5 if variance > _NOISE**2 else 0.0

        def scored(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            cosines = _dots(tables.vectors, rows, query)
            scores = words[rows] + (cosines - mean) * scale
            is_hit = (bm25[rows] > 0) | (cosines > _NOISE)
            return rows[is_hit], scores[is_hit]

        floor = _kth(scored(likely)[1], k)
        is_hopeful = words >= floor - (1 + _NOISE - mean) * scale - _NOISE
        rows, scores = scored(np.flatnonzero(is_hopeful & (bm25 > 0) if must_match else is_hopeful))
        kept = np.flatnonzero(scores >= _kth(scores, k))
        kept = kept[np.argsort(-scores[kept], kind="stable")[:k]]
        return rows[kept], scores[kept]

    def passage(self, number: int, terms: Counter[int]) -> str:
        """From the document's sentence that has most of the query, or else from its first."""
        corpus, tables, most, best = self._corpus, self._tables, -1.0, None
        for index, sentences in corpus.tokens.sentences_of(number):
            chunk = corpus.tokens.read(index, sentences)
            own, starts = tables.lemma_terms[chunk.tokens], chunk.sentences
            scores = np.zeros(len(sentences))
            for term in terms:
                scores += tables.idf[term] * np.logical_or.reduceat(own == term, starts[:-1])
            if scores[at := scores.argmax()] > most:
                own = own[starts[at] : starts[at + 1]]
                rarest = (tables.idf[own] * np.isin(own, list(terms))).argmax()
                most, best = scores[at], (index, int(sentences[at]), int(rarest))
        if best is None:
            return ""
        left, word, right = Passages(corpus).around(*best, 1)
        left = left if len(left) <= _BEFORE else "…" + left[-_BEFORE:].split(" ", 1)[-1]
        rest = word + right
        return left + (rest if len(rest) <= _AFTER else rest[:_AFTER].rsplit(" ", 1)[0] + "…")

    def _find_term(self, key: str) -> int | None:
        term = self._named(key)
        return self._named(term_name(key, self._corpus, self._stop_words)) if term is None else term

    def _named(self, name: str) -> int | None:
        names, wanted = self._tables.names, np.uint64(name_hash(name))
        at = names.searchsorted(wanted)
        return int(self._tables.name_terms[at]) if wanted in names[at : at + 1] else None


@derived
def _searcher(corpus: Corpus) -> _Searcher:
    return _Searcher(corpus)


def _dots(vectors: np.ndarray, rows: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Not by BLAS, which rounds a row by its place, and so would part equal documents."""
    if 3 * len(rows) > len(vectors):
        return np.einsum("ij,j->i", vectors, query)[rows]
    blocks = (vectors.take(rows[at : at + BLOCK], 0) for at in range(0, len(rows), BLOCK))
    return np.concatenate([np.einsum("ij,j->i", block, query) for block in blocks])


def _kth(scores: np.ndarray, k: int) -> float:
    return float(np.partition(scores, -k)[-k]) if len(scores) >= k else -np.inf
