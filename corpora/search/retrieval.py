"""A space's own documents, searched by words and by meaning together.

A score is the sum of two z-scores over all the documents: that of BM25, and that of the cosine with
the query in a latent semantic space. There the query is first moved towards its best few documents.
A name that its terms would lose, such as "vitamin A" or "IT", is one more term of BM25.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError
from corpora.fields import Value
from corpora.given import checked_texts, require_count
from corpora.search.queries import Query
from corpora.search.retrieval_tables import BLOCK, K1, SIGNS, name_hash, tables_of, term_name, unit
from corpora.store.corpus import Corpus
from corpora.store.spelling import Passages

_FEEDBACK_DOCUMENTS, _FEEDBACK_WEIGHT = 5, 1.5
_NAME_WEIGHT = 2
_KEYWORDS = 5  # a query of more words is a sentence, whose "a" is an article
_SENTENCE = 30  # one of more is a text, which no single name should outweigh
_NOISE = 1e-4  # a smaller cosine, or spread, is none
_BEFORE, _AFTER = 60, 140  # characters of a passage, around its word
# What is left of a word that was cut. Some languages have no space nearby.
_PART_WORD, _END_PART = re.compile(r"^\S{0,20} "), re.compile(r" \S{0,20}$")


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
    texts = list(checked_texts(queries))
    searcher, documents = _searcher(corpus), corpus.documents
    passages = passages and documents.has_text
    results = []
    for asked in map(searcher.read, texts):
        found, scores = searcher.search(asked, int(k))
        results.append(
            [
                Retrieved(score, documents[at], searcher.passage(at, asked) if passages else None)
                for at, score in zip(
                    documents.numbers[found].tolist(), scores.tolist(), strict=True
                )
            ]
        )
    return results


class _Asked(NamedTuple):
    terms: Counter[int]
    names: list[tuple[np.ndarray, np.ndarray]]  # the places of each, and their documents


class _Searcher:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._stop_words, self._tables = (
            corpus,
            corpus.analyser.stop_words,
            tables_of(corpus),
        )
        self._term = lru_cache(1 << 16)(self._find_term)

    def read(self, text: str) -> _Asked:
        """Stop words are terms only in a query that has nothing else."""
        corpus, analyser = self._corpus, self._corpus.analyser
        (forms,) = analyser.forms([text])
        keys = analyser.keys_of(forms)
        found = self._names(forms, [key in self._stop_words for key in keys])
        names = [(at, corpus.tokens.documents_at(at)) for at in found if len(at)]
        keys = analyser.analyse([text])[0] if analyser.tagging else keys
        keys = [key for key in keys if key not in self._stop_words] or ([] if names else keys)
        return _Asked(Counter(term for term in map(self._term, keys) if term is not None), names)

    def _names(self, forms: list[str], is_stop: list[bool]) -> Iterator[np.ndarray]:
        """The places of each part of the query that means more than its terms."""
        if all(is_stop):  # IT, the Who, to be or not to be
            yield self._places(forms)
            return
        if len(forms) > _SENTENCE:
            return
        is_short, is_shouted = len(forms) <= _KEYWORDS, all(map(str.isupper, forms))
        for at, form in enumerate(forms):
            is_letter, pair = len(form) == 1 and form.isalpha(), forms[max(at - 1, 0) : at + 1]
            if form[0] in SIGNS or (is_stop[at] and form[1:].isupper() and not is_shouted):
                yield self._places([form])  # IT jobs
            elif at and is_letter and not is_stop[at - 1] and (is_short or form.isupper()):
                is_sure = is_short and (form.isupper() or at == len(forms) - 1)  # no article
                yield self._places([pair[0].lower(), form.upper()], in_any_case=is_sure)
            elif at and is_stop[at] and is_short and form.istitle() and not is_letter:
                yield self._places([pair[0].lower(), form], in_any_case=False)  # Doctor Who

    def _places(self, forms: list[str], in_any_case: bool = True) -> np.ndarray:
        """With the capitals that were typed, if the corpus has them so. A first one may be idle."""
        if not forms or not self._corpus.has_index:
            return np.zeros(0, np.int64)
        query, first = Query(" ".join(forms), self._corpus), len(forms) > 1 and forms[0].istitle()
        cased = {at: it for at, it in enumerate(forms) if it != it.lower() and (at or not first)}
        cased = cased if len(query) == len(forms) and forms[0][0] not in SIGNS else {}
        places = query.places_with(cased)
        return query.places_with({}) if cased and in_any_case and not len(places) else places

    def search(self, asked: _Asked, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The best rows, and their scores."""
        tables, terms = self._tables, asked.terms
        bm25 = np.zeros(len(tables.vectors), np.float32)
        for term, count in sorted(terms.items()):
            own = slice(tables.starts[term], tables.starts[term + 1])
            np.add.at(bm25, tables.holders[own], tables.weights[own] * count)
        for _, documents in asked.names:
            numbers, counts = np.unique(documents, return_counts=True)
            idf = np.log1p((len(bm25) - len(numbers) + 0.5) / (len(numbers) + 0.5))
            rows = self._corpus.documents.numbers.searchsorted(numbers)
            bm25[rows] += _NAME_WEIGHT * idf * counts / (counts + K1)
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

    def passage(self, number: int, asked: _Asked) -> str:
        if (site := self._site(number, asked)) is None:
            return ""
        left, word, right = Passages(self._corpus).around(*site, 1)
        left = left if len(left) <= _BEFORE else "…" + _PART_WORD.sub("", left[-_BEFORE:])
        rest = word + right
        return left + (rest if len(rest) <= _AFTER else _END_PART.sub("", rest[:_AFTER]) + "…")

    def _site(self, number: int, asked: _Asked) -> tuple[int, int, int] | None:
        """A name; or else in the document's sentence that has most of the query, or its first."""
        terms = asked.terms
        for places, documents in asked.names:
            for index, lines, offsets in self._corpus.tokens.sites(places[documents == number]):
                return index, int(lines[0]), int(offsets[0])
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
        return best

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
