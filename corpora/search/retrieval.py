"""A space's own documents, searched by words and by meaning together.

A score is the sum of two z-scores over all the documents: that of BM25, and that of the cosine with
the query in a latent semantic space. There the query is first moved towards its best few documents.
A name that its terms would lose, such as "vitamin A" or "IT", is one more term of BM25. So is
a pattern, and a phrase in quotation marks, which a document must hold as well.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError, UnknownKeyError
from corpora.fields import Value
from corpora.given import checked_texts, require_count
from corpora.search.groups import grouped
from corpora.search.queries import Query
from corpora.search.retrieval_tables import BLOCK, K1, SIGNS, name_hash, tables_of, term_name, unit
from corpora.search.terms import Near
from corpora.store.corpus import Corpus
from corpora.store.spelling import Passages
from corpora.text.written import Span

_FEEDBACK_DOCUMENTS, _FEEDBACK_WEIGHT = 5, 1.5
_NAME_WEIGHT = 2
_KEYWORDS = 5  # a query of more words is a sentence, whose "a" is an article
_SENTENCE = 30  # one of more is a text, which no single name should outweigh
_NOISE = 1e-4  # a smaller cosine, or spread, is none
_BEFORE, _AFTER = 60, 140  # characters of a passage, around its word
# What is left of a word that was cut. Some languages have no space nearby.
_PART_WORD, _END_PART = re.compile(r"^\S{0,20} "), re.compile(r" \S{0,20}$")
# econom*, crisis|crash and ~crisis, but not *this* or ~5, as people write in questions.
_PATTERN = re.compile(r"(?<![^\s\"“])(?!\*+\w+\*)(?:~[^\W\d]\w*|[\w*]*(?:\w\*|\*\w|\w\|\w)[\w*|]*)")
_PATTERN_OR_PHRASE = re.compile(
    rf"(?<![^\s(])[\"“„«](?P<phrase>(?=[^\"“”«»]*\w)[^\"“”«»]+)[\"“”»]|{_PATTERN.pattern}"
)


class Passage(str):
    """`marks` are the start and the end of each matched word in it."""

    marks: tuple[Span, ...] = ()

    def parts(self) -> list[tuple[str, bool]]:
        """Its stretches, each with whether it is marked."""
        cuts = accumulate((0, *chain(*self.marks), len(self)), max)
        return [(self[a:b], at % 2 == 1) for at, (a, b) in enumerate(pairwise(cuts)) if a < b]


class Retrieved(NamedTuple):
    """`document` has `number`, `title` and its fields. `passage` is None unless asked for."""

    score: float
    document: dict[str, Value]
    passage: Passage | None = None


def retrieve(
    corpus: Corpus,
    queries: Iterable[str],
    k: int,
    passages: bool,
    where: str | None = None,
    near: Near | None = None,
) -> list[list[Retrieved]]:
    """For each query, its `k` best documents; of equals, the earlier. `where` changes no score."""
    require_count("k", k)
    if not isinstance(queries, Iterable):
        raise InputError(f"Expected a query or a list of them, not {queries!r:.60}.")
    corpus.require_documents("Retrieval")
    texts = list(checked_texts(queries))
    chosen = grouped(corpus, where).codes >= 0 if where else None
    searcher, documents = _searcher(corpus), corpus.documents
    passages = passages and documents.has_text
    results = []
    for asked in (searcher.read(text, near) for text in texts):
        found, scores = searcher.search(asked, int(k), chosen)
        results.append(
            [
                Retrieved(score, documents[at], searcher.passage(at, asked) if passages else None)
                for at, score in zip(
                    documents.numbers[found].tolist(), scores.tolist(), strict=True
                )
            ]
        )
    return results


class _Name(NamedTuple):
    places: np.ndarray
    documents: np.ndarray  # the number of each one's
    size: int
    is_required: bool = False


class _Asked(NamedTuple):
    terms: Counter[int]
    names: list[_Name]


class _Words(NamedTuple):
    """Every row's BM25, the rows that have any with theirs, and what makes z-scores of them."""

    bm25: np.ndarray
    matched: np.ndarray
    values: np.ndarray
    mean: float
    scale: float

    @classmethod
    def of(cls, bm25: np.ndarray) -> "_Words":
        matched = np.flatnonzero(bm25 > 0)
        values, size = bm25[matched], len(bm25)
        mean = float(values.sum()) / size
        apart = values - mean
        spread = ((float(apart @ apart) + (size - len(values)) * mean**2) / size) ** 0.5
        return cls(bm25, matched, values, mean, 1 / spread if spread > _NOISE * mean else 0)


class _Searcher:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._stop_words, self._tables = (
            corpus,
            corpus.analyser.stop_words,
            tables_of(corpus),
        )
        self._term, self._passages = lru_cache(1 << 16)(self._find_term), Passages(corpus)

    def read(self, text: str, near: Near | None) -> _Asked:
        """Stop words are terms only in a query that has nothing else."""
        corpus, analyser, names = self._corpus, self._corpus.analyser, []
        if len(text.split()) <= _SENTENCE and corpus.has_index:  # a text's signs are punctuation
            for part in _PATTERN_OR_PHRASE.finditer(text):
                try:
                    query = Query(part["phrase"] or part[0], corpus, near=near)
                except (InputError, UnknownKeyError):  # people's texts hold such signs too
                    query = Query(part["phrase"] or part[0], corpus, plain=True)
                places = np.concatenate([np.zeros(0, np.int64), *query.places()])
                names.append(self._name(places, len(query))._replace(is_required=bool(part[1])))
            text = _PATTERN.sub(" ", text)
        (forms,) = analyser.forms([text])
        keys = analyser.keys_of(forms)
        found = self._names(forms, [key in self._stop_words for key in keys])
        names += [name for name in found if len(name.places)]
        keys = analyser.analyse([text])[0] if analyser.tagging else keys
        keys = [key for key in keys if key not in self._stop_words] or ([] if names else keys)
        return _Asked(Counter(term for term in map(self._term, keys) if term is not None), names)

    def _names(self, forms: list[str], is_stop: list[bool]) -> Iterator[_Name]:
        """Each part of the query that means more than its terms."""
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

    def _places(self, forms: list[str], in_any_case: bool = True) -> _Name:
        """With the capitals that were typed, if the corpus has them so. A first one may be idle."""
        if not forms or not self._corpus.has_index:
            return self._name(np.zeros(0, np.int64), 0)
        query = Query(" ".join(forms), self._corpus, plain=True)
        first = len(forms) > 1 and forms[0].istitle()
        cased = {at: it for at, it in enumerate(forms) if it != it.lower() and (at or not first)}
        cased = cased if len(query) == len(forms) and forms[0][0] not in SIGNS else {}
        places = query.places_with(cased)
        is_lost = cased and in_any_case and not len(places)
        return self._name(query.places_with({}) if is_lost else places, len(query))

    def _name(self, places: np.ndarray, size: int) -> _Name:
        return _Name(places, self._corpus.tokens.documents_at(places), size)

    def search(
        self, asked: _Asked, k: int, chosen: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best rows among those `chosen`, and their scores."""
        tables, terms = self._tables, asked.terms
        bm25 = np.zeros(len(tables.vectors), np.float32)
        for term, count in sorted(terms.items()):
            own = slice(tables.starts[term], tables.starts[term + 1])
            np.add.at(bm25, tables.holders[own], tables.weights[own] * count)
        for name in asked.names:
            numbers, counts = np.unique(name.documents, return_counts=True)
            idf = np.log1p((len(bm25) - len(numbers) + 0.5) / (len(numbers) + 0.5))
            rows = self._corpus.documents.numbers.searchsorted(numbers)
            bm25[rows] += _NAME_WEIGHT * idf * counts / (counts + K1)
            if name.is_required:
                holds = np.bincount(rows, minlength=len(bm25)) > 0
                chosen = holds if chosen is None else chosen & holds
        words = _Words.of(bm25)
        if not len(words.matched):
            return words.matched, np.zeros(0)
        likely = _highest(words.values, words.matched, 4 * max(k, _FEEDBACK_DOCUMENTS))
        query = unit(np.log1p(list(terms.values())) @ tables.axes[tables.term_axes[list(terms)]])
        first, _ = self._best(words, likely, query, _FEEDBACK_DOCUMENTS, only_matched=True)
        shares = 1 / np.arange(1, len(first) + 1)
        query = unit(query + _FEEDBACK_WEIGHT * shares @ tables.vectors[first] / shares.sum())
        if chosen is not None:
            own = chosen[words.matched]
            likely = _highest(words.values[own], words.matched[own], 4 * k)
        return self._best(words, likely, query, k, chosen)

    def _best(
        self,
        words: _Words,
        likely: np.ndarray,
        query: np.ndarray,
        k: int,
        allowed: np.ndarray | None = None,
        only_matched: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Exactly the best `k`, mostly without reading many vectors.

        The `likely` rows set a floor. No cosine is above 1, so a row whose z-score by `words` is
        too far below that floor cannot reach it.
        """
        tables, query = self._tables, query.astype(np.float32)
        mean, variance = float(tables.mean @ query), float(query @ tables.covariance @ query)
        scale = variance**-0.5 if variance > _NOISE**2 else 0.0

        def scored(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            cosines, bm25 = _dots(tables.vectors, rows, query), words.bm25[rows]
            scores = (bm25 - words.mean) * words.scale + (cosines - mean) * scale
            is_hit = (bm25 > 0) | (cosines > _NOISE)
            return rows[is_hit], scores[is_hit]

        floor = _kth(scored(likely)[1], k) - (1 + _NOISE - mean) * scale - _NOISE
        least = words.mean + floor / words.scale if words.scale else 0
        if least > 0 or only_matched:
            rows = words.matched[words.values >= least]
        else:
            rows = np.arange(len(words.bm25))
        rows, scores = scored(rows if allowed is None else rows[allowed[rows]])
        kept = np.flatnonzero(scores >= _kth(scores, k))
        kept = kept[np.argsort(-scores[kept], kind="stable")[:k]]
        return rows[kept], scores[kept]

    def passage(self, number: int, asked: _Asked) -> Passage:
        if (site := self._site(number, asked)) is None:
            return Passage()
        (chunk, sentence, offset), tokens = site, self._corpus.tokens
        text, spans = self._passages.spanned(chunk, sentence)
        lemmas = self._corpus.lexicon.word_lemmas[tokens.sentence(chunk, sentence)]
        marked = [term in asked.terms for term in self._tables.lemma_terms[lemmas].tolist()]
        for places, _, size, _ in asked.names:
            first = int(tokens.sentence_starts(chunk, np.array(sentence))[0])
            for place in places[slice(*places.searchsorted([first, first + len(spans)]))].tolist():
                marked[place - first : place - first + size] = [True] * size
        return _clipped(text, spans[offset][0], list(compress(spans, marked)))

    def _site(self, number: int, asked: _Asked) -> tuple[int, int, int] | None:
        """A name; or else in the document's sentence that has most of the query, or its first."""
        for name in asked.names:
            if len(places := name.places[name.documents == number][:1]):
                index, line, offset, _ = self._corpus.tokens.located(places)[0].tolist()
                return index, line, offset
        tokens, tables, most, best = self._corpus.tokens, self._tables, -1.0, None
        wanted = np.array([*asked.terms, -1])[:, None]
        weights = np.append(tables.idf[wanted[:-1, 0]], 0.0)
        for index, own in tokens.sentences_of(number):
            lemmas, starts = tokens.lemmas_of(index, own)
            holds = wanted == tables.lemma_terms[lemmas]
            scores = weights @ np.logical_or.reduceat(holds, starts[:-1], axis=1)
            if scores[at := scores.argmax()] > most:
                rarest = (weights @ holds[:, starts[at] : starts[at + 1]]).argmax()
                most, best = scores[at], (index, own[at], int(rarest))
        return best

    def _find_term(self, key: str) -> int | None:
        term = self._named(key)
        return self._named(term_name(key, self._corpus)) if term is None else term

    def _named(self, name: str) -> int | None:
        names, wanted = self._tables.names, np.uint64(name_hash(name))
        at = names.searchsorted(wanted)
        return int(self._tables.name_terms[at]) if wanted in names[at : at + 1] else None


@derived
def _searcher(corpus: Corpus) -> _Searcher:
    return _Searcher(corpus)


def _clipped(text: str, at: int, marks: list[Span]) -> Passage:
    """A line of the text, around one of its characters."""
    left, rest = text[:at].lstrip(), text[at:].rstrip()
    left = left if len(left) <= _BEFORE else "…" + _PART_WORD.sub("", left[-_BEFORE:])
    rest = rest if len(rest) <= _AFTER else _END_PART.sub("", rest[:_AFTER]) + "…"
    passage, shift = Passage(left + rest), len(left) - at
    moved = dict.fromkeys((start + shift, stop + shift) for start, stop in marks)
    passage.marks = tuple(
        (a, b) for a, b in moved if a >= 0 and passage[a:b] == text[a - shift : b - shift]
    )
    return passage


def _highest(scores: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    return rows if len(rows) <= count else rows[np.argpartition(scores, -count)[-count:]]


def _dots(vectors: np.ndarray, rows: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Not by BLAS, which rounds a row by its place, and so would part equal documents."""
    if len(rows) <= BLOCK:
        return np.einsum("ij,j->i", vectors.take(rows, 0), query)
    if 3 * len(rows) > len(vectors):
        return np.einsum("ij,j->i", vectors, query)[rows]
    starts = range(0, len(rows), BLOCK)
    return np.concatenate([_dots(vectors, rows[at : at + BLOCK], query) for at in starts])


def _kth(scores: np.ndarray, k: int) -> float:
    return float(np.partition(scores, -k)[-k]) if len(scores) >= k else -np.inf
