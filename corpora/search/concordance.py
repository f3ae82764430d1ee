"""A word or phrase as it was written, in its sentences."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.fields import Value
from corpora.search.occurrences import asked
from corpora.search.queries import Query
from corpora.store.corpus import Corpus
from corpora.store.spelling import Passages


class Hit(NamedTuple):
    """`left + match + right` is the sentence. `document` has `number`, `title` and its fields."""

    left: str
    match: str
    right: str
    document: dict[str, Value]


def concordance(
    corpus: Corpus,
    text: str,
    k: int | None = None,
    context: str | None = None,
    reach: int | None = None,
) -> Iterator[Hit]:
    """In the corpus's order. With a `context`, only where that stands within `reach`."""
    if k is not None and (isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 0):
        raise InputError(f"k cannot be {k!r:.40}. Give a whole number of hits, or None for all.")
    corpus.require_documents("A concordance")
    if not corpus.documents.has_text:
        raise InputError(
            f"A concordance needs the text, which {corpus.name} does not hold: it was built with "
            "--no-text, or cleaned. Build it from its inputs again, in a new directory."
        )
    query = asked(text, corpus)
    found = query.places()
    if context is not None:
        found = _near(corpus, found, len(query), asked(context, corpus), reach)
    return islice(_hits(corpus, found, len(query)), k)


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


def _hits(corpus: Corpus, found: Iterator[np.ndarray], size: int) -> Iterator[Hit]:
    passages = Passages(corpus)
    for sites in (each for places in found for each in corpus.tokens.sites(places)):
        numbers = corpus.tokens.sentence_documents(sites.chunk, sites.sentences)
        for sentence, offset, number in zip(sites.sentences, sites.offsets, numbers, strict=True):
            parts = passages.around(sites.chunk, int(sentence), int(offset), size)
            yield Hit(*parts, corpus.documents[int(number)])
