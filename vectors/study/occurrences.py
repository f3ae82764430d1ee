"""How often any word or phrase occurs, and in which documents: all from the index."""

import logging

import numpy as np

from corpora.errors import InputError
from corpora.text import split_words
from vectors.built_rows import is_built
from vectors.explore.lookup import require_text
from vectors.rows import Rows
from vectors.store.documents import Value
from vectors.store.tokens import TokenStore
from vectors.study.queries import Query

_log = logging.getLogger("phrasespace")


def indexed(rows: Rows, job: str) -> TokenStore:
    if not is_built(rows):
        raise InputError(f"{job} needs a corpus, and {rows.name} is a vector file. Build a space.")
    rows.tokens.require_documents(job)
    return rows.tokens


def asked(text: str, tokens: TokenStore) -> Query:
    """The log says which forms it counts."""
    query = Query(require_text(text), tokens)
    if query and _log.isEnabledFor(logging.INFO):
        _log.info(f"Counted as {text[:60]!r}: {query.forms()}")
    return query


def frequency_of(query: Query, rows: Rows) -> int:
    """A phrase with a row has its count stored."""
    return (query.key and rows.frequency(query.key)) or query.count()


def occurrences(rows: Rows, text: str, by: str | None = None) -> int | dict[Value | None, int]:
    """`by` a field, for each of its values in the space's documents. None is for those without."""
    query = asked(text, indexed(rows, "Counting any phrase"))
    if by is None:
        return frequency_of(query, rows)
    documents, totals = query.tokens.documents, dict[Value | None, int]()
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


def written_frequency(rows: Rows, text: str) -> int:
    """Of just these forms, in this case."""
    tokens = indexed(rows, "The frequency of a form")
    forms = split_words([require_text(text)], tokens.rules)[0]
    ids = [id for form in forms if (id := tokens.forms.find(form)) is not None]
    if not forms or len(ids) < len(forms):
        return 0
    if len(ids) == 1:
        return int(tokens.form_counts[ids[0]])
    # A form can have several lemmas, so go by the rarest form, under each of its own.
    rarest = int(np.argmin(tokens.form_counts[ids]))
    found = 0
    for lemma in tokens.word_lemmas[list(tokens.words_of(ids[rarest]))].tolist():
        for sites in (each for places in tokens.matches([lemma]) for each in tokens.sites(places)):
            starts = sites._replace(offsets=sites.offsets - rarest)
            fits = (starts.offsets >= 0) & (
                starts.offsets + len(ids) <= tokens.sentence_sizes(sites)
            )
            found += int((fits & (tokens.forms_at(starts, len(ids)) == ids).all(axis=1)).sum())
    return found
