"""How often any word or phrase occurs, and in which documents: all from the index."""

from collections.abc import Iterator

import numpy as np

from corpora.errors import InputError
from corpora.text import split_words
from vectors.built_rows import StoredRows
from vectors.explore.lookup import require_text, warn_of_namesake
from vectors.rows import Rows, resolve
from vectors.store.documents import Value
from vectors.store.tokens import TokenStore


def indexed(rows: Rows, job: str) -> TokenStore:
    if not isinstance(rows, StoredRows):
        raise InputError(f"{job} needs a corpus, and {rows.name} is a vector file. Build a space.")
    rows.tokens.require_documents(job)
    return rows.tokens


def lemmas_of(rows: Rows, tokens: TokenStore, text: str) -> list[int]:
    """The lemma ids that a query means, as a look-up reads it. Empty if they never occur."""
    if (row := resolve(rows, require_text(text))) is not None:
        readings = [rows.key(row).split(" ")]
    else:
        readings = [rows.analyse([text])[0], text.split(), rows.analyse([text.title()])[0]]
    for words in filter(None, readings):
        ids = [id for word in words if (id := tokens.lemmas.find(word)) is not None]
        if len(ids) == len(words) and (row is not None or any(map(len, tokens.matches(ids)))):
            return ids
    return []


def matches(tokens: TokenStore, lemmas: list[int]) -> Iterator[np.ndarray]:
    return tokens.matches(lemmas) if lemmas else iter(())


def occurrences(rows: Rows, text: str, by: str | None = None) -> int | dict[Value | None, int]:
    """`by` a field, for each of its values in the space's documents. None is for those without."""
    tokens = indexed(rows, "Counting any phrase")
    lemmas = lemmas_of(rows, tokens, text)
    warn_of_namesake(rows, text)
    if by is None:
        stored = rows.frequency(" ".join(tokens.lemmas[id] for id in lemmas))
        return stored or sum(map(len, matches(tokens, lemmas)))
    documents, totals = tokens.documents, dict[Value | None, int]()
    counts = _by_document(tokens, lemmas)
    for first, codes, values in documents.column(documents.require_field(require_text(by))):
        own = slice(first, first + len(codes))
        kept = slice(None) if documents.selected is None else documents.selected[own]
        codes, labels = codes[kept] + 1, [None, *values]
        sums = np.bincount(codes, counts[own][kept])
        for code in np.unique(codes).tolist():
            totals[labels[code]] = totals.get(labels[code], 0) + int(sums[code])
    return totals


def documents_holding(tokens: TokenStore, lemmas: list[int]) -> int:
    """Their contextual diversity."""
    found, last = 0, -1
    for places in matches(tokens, lemmas):
        numbers = tokens.documents_at(places)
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
    words = slice(*tokens.word_forms.searchsorted(np.arange(2, dtype=np.int32) + ids[rarest]))
    found = 0
    for lemma in tokens.word_lemmas[words].tolist():
        for sites in (each for places in tokens.matches([lemma]) for each in tokens.sites(places)):
            starts = sites._replace(offsets=sites.offsets - rarest)
            fits = (starts.offsets >= 0) & (
                starts.offsets + len(ids) <= tokens.sentence_sizes(sites)
            )
            found += int((fits & (tokens.forms_at(starts, len(ids)) == ids).all(axis=1)).sum())
    return found


def _by_document(tokens: TokenStore, lemmas: list[int]) -> np.ndarray:
    counts = np.zeros(len(tokens.documents), np.int64)
    for places in matches(tokens, lemmas):
        np.add.at(counts, tokens.documents_at(places), 1)
    return counts
