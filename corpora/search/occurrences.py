"""How often any word or phrase occurs, and in which documents: all from the index."""

import logging
from collections.abc import Callable

import numpy as np

from corpora.fields import Value
from corpora.given import require_text
from corpora.log import log
from corpora.search.queries import Query
from corpora.store.corpus import Corpus
from corpora.text import split_words


def asked(text: str, corpus: Corpus) -> Query:
    """The log says which forms it counts."""
    query = Query(require_text(text), corpus)
    if query and log.isEnabledFor(logging.INFO):
        log.info(f"Counted as {text[:60]!r}: {query.forms()}")
    return query


def frequency_of(query: Query, stored: Callable[[str], int | None] = lambda key: None) -> int:
    """`stored` may know the count of a run of lemmas already."""
    return (query.key and stored(query.key)) or query.count()


def occurrences(
    corpus: Corpus,
    text: str,
    by: str | None = None,
    stored: Callable[[str], int | None] = lambda key: None,
) -> int | dict[Value | None, int]:
    """`by` a field, for each of its values in the space's documents. None is for those without."""
    query = asked(text, corpus.require_documents("Counting any phrase"))
    if by is None:
        return frequency_of(query, stored)
    documents, totals = query.corpus.documents, dict[Value | None, int]()
    field, counts = documents.require_field(require_text(by)), np.zeros(len(documents), np.int64)
    for numbers in query.documents():
        np.add.at(counts, documents.numbers.searchsorted(numbers), 1)
    for codes, values in documents.column(field):
        sums, counts = np.bincount(codes % len(values), counts[: len(codes)]), counts[len(codes) :]
        for code in (np.unique(codes) % len(values)).tolist():
            totals[values[code]] = totals.get(values[code], 0) + int(sums[code])
    return totals


def documents_holding(query: Query) -> int:
    """Its contextual diversity."""
    found, last = 0, -1
    for numbers in query.documents():
        found, last = found + int(np.count_nonzero(np.diff(numbers, prepend=last))), numbers[-1]
    return found


def written_frequency(corpus: Corpus, text: str) -> int:
    """Of just these forms, in this case."""
    rules, texts = corpus.lexicon.rules, [require_text(text)]
    (forms,) = corpus.analyser.forms(texts) if rules.splitter else split_words(texts, rules)
    ids = [id for form in forms if (id := corpus.lexicon.forms.find(form)) is not None]
    if not forms or len(ids) < len(forms):
        return 0
    if len(ids) == 1:
        return int(corpus.lexicon.form_counts[ids[0]])
    # A form can have several lemmas, so go by the rarest form, under each of its own.
    rarest = int(np.argmin(corpus.lexicon.form_counts[ids]))
    found = 0
    for lemma in corpus.lexicon.word_lemmas[list(corpus.lexicon.words_of(ids[rarest]))].tolist():
        for sites in (
            each for places in corpus.matches([lemma]) for each in corpus.tokens.sites(places)
        ):
            starts = sites._replace(offsets=sites.offsets - rarest)
            fits = (starts.offsets >= 0) & (
                starts.offsets + len(ids) <= corpus.tokens.sentence_sizes(sites)
            )
            found += int(
                (fits & (corpus.tokens.forms_at(starts, len(ids)) == ids).all(axis=1)).sum()
            )
    return found
