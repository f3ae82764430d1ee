"""A query's hits as they were written, in their sentences."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, islice
from numbers import Integral
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.fields import Value
from corpora.given import require_count
from corpora.search.groups import grouped
from corpora.search.queries import Query
from corpora.store.corpus import Corpus
from corpora.store.spelling import Passages
from corpora.text.rules import lower_case

_SIDES = ("left", "right", "match")
_HITS_AT_ONCE = 1 << 12


class Hit(NamedTuple):
    """`left + match + right` is the sentence. `document` has `number`, `title` and its fields."""

    left: str
    match: str
    right: str
    document: dict[str, Value]


def require_text_of(corpus: Corpus, job: str) -> None:
    if not corpus.documents.has_text:
        raise InputError(
            f"{job} needs the text, which {corpus.name} does not hold: it was built with "
            "--no-text, or cleaned. Build it from its inputs again, in a new directory."
        )


def concordance(
    query: Query,
    k: int | None = None,
    *,
    where: str | None = None,
    context: Query | None = None,
    reach: int | None = None,
    sort: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    skip: int = 0,
) -> Iterator[Hit]:
    """With a `context`, only the hits that have it within `reach`. A sample is drawn first."""
    corpus = query.corpus
    for name, number in {"k": 0 if k is None else k, "seed": seed, "skip": skip}.items():
        if isinstance(number, bool) or not isinstance(number, int | np.integer) or number < 0:
            raise InputError(f"{name} cannot be {number!r:.40}. Give a whole number, from 0 up.")
    require_text_of(corpus, "A concordance")
    found = grouped(corpus, where).within(query.places()) if where else query.places()
    if context is not None:
        found = _near(corpus, found, len(query), context, reach)
    if sort is not None or sample is not None or skip:
        places = np.concatenate([np.zeros(0, np.int64), *found])
        if sample is not None:
            require_count("sample", sample)
            drawn = np.random.default_rng(seed).choice(places, min(sample, len(places)), False)
            places = np.sort(drawn)
        found = iter([(places if sort is None else _sorted(query, places, sort))[skip:][:k]])
    return islice(hits_at(corpus, found, len(query)), k if k is None else min(k, 1 << 62))


def whole_document(corpus: Corpus, number: int) -> dict[str, object]:
    require_text_of(corpus, "Showing a document")
    if not isinstance(number, Integral) or number not in corpus.documents.numbers:
        raise InputError(f"No document has the number {number!r:.40}. A hit gives its document's.")
    documents = corpus.documents
    return {"document": documents[int(number)], "sentences": documents.sentences(number)}


def hits_at(corpus: Corpus, found: Iterable[np.ndarray], size: int) -> Iterator[Hit]:
    """Of places in any order."""
    passages, document = Passages(corpus), lru_cache(256)(corpus.documents.__getitem__)
    step = _HITS_AT_ONCE
    for places in (it[at : at + step] for it in found for at in range(0, len(it), step)):
        for site in corpus.tokens.located(places):
            chunk, sentence, offset, number = site.tolist()
            yield Hit(*passages.around(chunk, sentence, offset, size), dict(document(number)))


def _near(
    corpus: Corpus, found: Iterator[np.ndarray], size: int, other: Query, reach: int | None
) -> Iterator[np.ndarray]:
    others = np.concatenate([np.zeros(0, np.int64), *other.places()])

    def any_within(first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return others.searchsorted(stop - len(other), "right") > others.searchsorted(first)

    for places in found:
        sites = list(corpus.tokens.sites(places))
        before = np.concatenate([each.offsets for each in sites])
        after = (
            np.concatenate([corpus.tokens.sentence_sizes(each) for each in sites]) - before - size
        )
        before, after, ends = before.clip(0, reach), after.clip(0, reach), places + size
        yield places[any_within(places - before, places) | any_within(ends, ends + after)]


def _sorted(query: Query, places: np.ndarray, sort: str) -> np.ndarray:
    """By a field, or word by word away from the hit, in any case. Ties keep the corpus's order."""
    corpus, side = query.corpus, str(sort).lower()
    if side not in _SIDES:
        try:
            codes = grouped(corpus, by=sort).codes_at(places)
        except InputError as error:
            raise InputError(f"Sort by left, right, match or a field. {error}") from None
        return places[np.argsort(codes, kind="stable")]
    steps = {"left": count(-1, -1), "right": count(len(query)), "match": iter(range(len(query)))}
    # A hit's rank is the number of hits that are known to come before it.
    ranks, tied = np.zeros(len(places), np.int64), np.arange(len(places))
    while len(tied) and (step := next(steps[side], None)) is not None:
        words = corpus.tokens.words_around(places[tied], [step])[:, 0]
        keys = ranks[tied] << 32 | _alphabetical(corpus, words)
        ordered = np.sort(keys)
        first, stop = ordered.searchsorted(keys), ordered.searchsorted(keys, "right")
        ranks[tied] += first - ordered.searchsorted(ranks[tied] << 32)
        tied = tied[(stop - first > 1) & (words >= 0)]
    return places[np.argsort(ranks, kind="stable")]


def _alphabetical(corpus: Corpus, words: np.ndarray) -> np.ndarray:
    """Each word's place in that order, where é follows e. No word comes first."""
    lexicon, (ids, inverse) = corpus.lexicon, np.unique(words, return_inverse=True)
    keys = [
        unicodedata.normalize("NFD", lower_case(form, lexicon.rules.language))
        for form in lexicon.forms.packed.take(lexicon.word_forms[ids]).tolist()
    ]
    places = {key: at for at, key in enumerate(sorted(set(keys)), 1)}
    return np.where(ids < 0, 0, list(map(places.__getitem__, keys)))[inverse]
