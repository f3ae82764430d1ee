"""How often any query occurs, and in how many documents: all from the index."""

from collections.abc import Callable

import numpy as np

from corpora.given import require_text
from corpora.search.groups import Name, grouped
from corpora.search.queries import Query
from corpora.store.corpus import Corpus
from corpora.text import split_words


def frequency_of(query: Query, stored: Callable[[str], int | None] = lambda key: None) -> int:
    """`stored` may know the count of a run of lemmas already."""
    return (query.key and stored(query.key)) or query.count()


def occurrences(query: Query, where: str | None, by: str | None) -> dict[Name, int]:
    groups = grouped(query.corpus, where, by)
    counts = np.zeros(len(groups) + 1, np.int64)
    for places in query.places():
        np.add.at(counts, groups.codes_at(places), 1)
    return dict(zip(groups.names, counts[:-1].tolist(), strict=True))


def documents_holding(query: Query) -> int:
    """Its contextual diversity."""
    found, last = 0, -1
    for numbers in map(query.corpus.tokens.documents_at, query.places()):
        found, last = found + int(np.count_nonzero(np.diff(numbers, prepend=last))), numbers[-1]
    return found


def written_frequency(corpus: Corpus, text: str) -> int:
    """Of just these forms, in this case."""
    lexicon, texts = corpus.lexicon, [require_text(text)]
    rules = lexicon.rules
    (forms,) = corpus.analyser.forms(texts) if rules.splitter else split_words(texts, rules)
    ids = [id for form in forms if (id := lexicon.forms.find(form)) is not None]
    if not forms or len(ids) < len(forms):
        return 0
    if len(ids) == 1:
        return int(lexicon.form_counts[ids[0]])
    lemmas = (np.unique(lexicon.word_lemmas[lexicon.words_of(np.array([id]))]) for id in ids)
    steps, found = range(len(ids)), 0
    for places in corpus.places_of(dict(enumerate(lemmas))):
        own = lexicon.word_forms[corpus.tokens.words_around(places, steps)]
        found += int((own == ids).all(axis=1).sum())
    return found
