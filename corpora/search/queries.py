"""The one rule by which a text is found and counted in a corpus.

A word finds every token that is written so, in any case, and the other forms of the lemma that the
corpus mostly gives it: `saw` finds saws that cut, and all the forms of `see`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corpora.store.corpus import Corpus
from corpora.text.rules import lower_case

_FORMS_NAMED = 12
_BEFORE_NOT = re.compile(
    "(?i)(do|does|did|is|are|was|were|has|have|had|[cw]ould|should|must|need)n"
)


class _Term(NamedTuple):
    """All tokens of a lemma, and those of some words of other lemmas, with their counts."""

    lemma: int
    others: dict[int, int]


class Query:
    """Words that follow one another in a sentence. It has no terms if one of them never occurs."""

    def __init__(self, text: str, corpus: Corpus) -> None:
        self.corpus = corpus
        terms = [self._term(word) for word in self._words(text)]
        self._terms = [term for term in terms if term] if all(terms) else []

    def __len__(self) -> int:
        return len(self._terms)

    @property
    def key(self) -> str | None:
        """The lemmas, if it finds just their tokens."""
        is_plain = not any(term.others for term in self._terms)
        return (
            " ".join(self.corpus.lexicon.lemmas[term.lemma] for term in self._terms)
            if is_plain
            else None
        )

    def count(self) -> int:
        if len(self) == 1:
            ((lemma, others),) = self._terms
            return int(self.corpus.lexicon.lemma_counts[lemma]) + sum(others.values())
        return sum(map(len, self.places()))

    def places(self) -> Iterator[np.ndarray]:
        """Where each hit starts, in order, some at a time."""
        corpus, terms = self.corpus, self._terms
        choices = [
            sorted({lemma, *corpus.lexicon.word_lemmas[list(more)].tolist()})
            for lemma, more in terms
        ]
        for places in corpus.matches_of_any(choices) if terms else ():
            if any(term.others for term in terms):
                words = np.concatenate(
                    [corpus.tokens.words_at(at, len(self)) for at in corpus.tokens.sites(places)]
                )
                fits = [
                    (corpus.lexicon.word_lemmas[own] == lemma) | np.isin(own, list(others))
                    for own, (lemma, others) in zip(words.T, terms, strict=True)
                ]
                places = places[np.all(fits, axis=0)]
            if len(places):
                yield places

    def places_with(self, forms: dict[int, str]) -> np.ndarray:
        """Of the hits whose words at these positions are written just so."""
        tokens, find = self.corpus.tokens, self.corpus.lexicon.forms.find
        wanted = [-1 if (id := find(form)) is None else id for form in forms.values()]
        kept = [np.zeros(0, np.int64)]
        for places in self.places() if -1 not in wanted else ():
            if forms:
                ids = np.concatenate(
                    [tokens.forms_at(at, len(self)) for at in tokens.sites(places)]
                )
                places = places[(ids[:, list(forms)] == wanted).all(axis=1)]
            kept.append(places)
        return np.concatenate(kept)

    def documents(self) -> Iterator[np.ndarray]:
        """The number of each hit's document."""
        return map(self.corpus.tokens.documents_at, self.places())

    def forms(self) -> str:
        """What it counts, the commonest first, such as `cold|colder war|wars`."""
        return " ".join(map(self._forms_of, self._terms))

    def _forms_of(self, term: _Term) -> str:
        corpus, counts = self.corpus, Counter[str]()
        for word in [*np.flatnonzero(corpus.lexicon.word_lemmas == term.lemma), *term.others]:
            form = corpus.lexicon.forms[corpus.lexicon.word_forms[word]]
            counts[form if corpus.lexicon.rules.keep_case else self._small(form)] += (
                corpus.lexicon.word_counts[word]
            )
        named = [form for form, _ in counts.most_common(_FORMS_NAMED)]
        return "|".join(named + ["…"] * (len(counts) > len(named)))

    def _words(self, text: str) -> list[str]:
        """Forms; and keys that the tokeniser would cut in two, such as work_NOUN."""
        corpus, pieces = self.corpus, text.split()

        def as_key(piece: str) -> list[str] | None:
            if corpus.analyser.tagging and corpus.analyser.tagging.stated(piece):
                return corpus.analyser.analyse([piece])[0]
            return [piece] if "_" in piece and piece in corpus.lexicon.lemmas else None

        if not any(map(as_key, pieces)):
            return corpus.analyser.forms([text])[0]
        return [word for it in pieces for word in as_key(it) or corpus.analyser.forms([it])[0]]

    def _term(self, word: str) -> _Term | None:
        corpus, by_lemma = self.corpus, Counter[int]()
        words = {
            id: n for form in self._written(word) for id, n in corpus.lexicon.words_of(form).items()
        }
        for id, count in words.items():
            by_lemma[int(corpus.lexicon.word_lemmas[id])] += count
        if by_lemma:
            lemma = min(by_lemma, key=lambda id: (-by_lemma[id], id))
            return _Term(
                lemma, {id: n for id, n in words.items() if corpus.lexicon.word_lemmas[id] != lemma}
            )
        # The lemmatiser takes half a contraction, such as `doesn`, for a form of its verb.
        guess = self._small(word) if _BEFORE_NOT.fullmatch(word) else None
        found = map(corpus.lexicon.lemmas.find, (word, guess or corpus.analyser.key(word)))
        return next((_Term(id, {}) for id in found if id is not None), None)

    def _written(self, word: str) -> list[int]:
        """Its forms in any case. Under --keep-case, a form that the corpus has is only itself."""
        forms, small = self.corpus.lexicon.forms, self._small(word)
        if self.corpus.lexicon.rules.keep_case and (own := forms.find(word)) is not None:
            return [own]
        cases = [{it, it.upper(), it.title(), *{"i": "İ", "ß": "ẞ"}.get(it, "")} for it in small]
        return [id for id in forms.find_any(cases) if self._small(forms[id]) == small]

    def _small(self, form: str) -> str:
        return lower_case(form, self.corpus.lexicon.rules.language)
