"""The one rule by which a text is found and counted in a corpus.

A word finds every token that is written so, in any case, and the other forms of the lemma that the
corpus mostly gives it: `saw` finds saws that cut, and all the forms of `see`.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corpora.text.rules import lower_case
from vectors.store.tokens import TokenStore

_FORMS_NAMED = 12


class _Term(NamedTuple):
    """All tokens of a lemma, and those of some words of other lemmas, with their counts."""

    lemma: int
    others: dict[int, int]


class Query:
    """Words that follow one another in a sentence. It has no terms if one of them never occurs."""

    def __init__(self, text: str, tokens: TokenStore) -> None:
        self.tokens = tokens
        terms = [self._term(word) for word in self._words(text)]
        self._terms = [term for term in terms if term] if all(terms) else []

    def __len__(self) -> int:
        return len(self._terms)

    @property
    def key(self) -> str | None:
        """The lemmas, if it finds just their tokens."""
        is_plain = not any(term.others for term in self._terms)
        return (
            " ".join(self.tokens.lemmas[term.lemma] for term in self._terms) if is_plain else None
        )

    def count(self) -> int:
        if len(self) == 1:
            ((lemma, others),) = self._terms
            return int(self.tokens.lemma_counts[lemma]) + sum(others.values())
        return sum(map(len, self.places()))

    def places(self) -> Iterator[np.ndarray]:
        """Where each hit starts, in order, some at a time."""
        tokens, terms = self.tokens, self._terms
        choices = [
            sorted({lemma, *tokens.word_lemmas[list(more)].tolist()}) for lemma, more in terms
        ]
        for places in tokens.matches_of_any(choices) if terms else ():
            if any(term.others for term in terms):
                words = np.concatenate(
                    [tokens.words_at(at, len(self)) for at in tokens.sites(places)]
                )
                fits = [
                    (tokens.word_lemmas[own] == lemma) | np.isin(own, list(others))
                    for own, (lemma, others) in zip(words.T, terms, strict=True)
                ]
                places = places[np.all(fits, axis=0)]
            if len(places):
                yield places

    def documents(self) -> Iterator[np.ndarray]:
        """The number of each hit's document."""
        return map(self.tokens.documents_at, self.places())

    def forms(self) -> str:
        """What it counts, the commonest first, such as `cold|colder war|wars`."""
        return " ".join(map(self._forms_of, self._terms))

    def _forms_of(self, term: _Term) -> str:
        tokens, counts = self.tokens, Counter[str]()
        for word in [*np.flatnonzero(tokens.word_lemmas == term.lemma), *term.others]:
            form = tokens.forms[tokens.word_forms[word]]
            counts[form if tokens.rules.keep_case else self._small(form)] += tokens.word_counts[
                word
            ]
        named = [form for form, _ in counts.most_common(_FORMS_NAMED)]
        return "|".join(named + ["…"] * (len(counts) > len(named)))

    def _words(self, text: str) -> list[str]:
        """Forms; and keys that the tokeniser would cut in two, such as work_NOUN."""
        tokens, pieces = self.tokens, text.split()

        def as_key(piece: str) -> list[str] | None:
            if tokens.tagging and tokens.tagging.stated(piece):
                return tokens.analyse([piece])[0]
            return [piece] if "_" in piece and piece in tokens.lemmas else None

        if not any(map(as_key, pieces)):
            return tokens.analyser.forms([text])[0]
        return [word for it in pieces for word in as_key(it) or tokens.analyser.forms([it])[0]]

    def _term(self, word: str) -> _Term | None:
        tokens, by_lemma = self.tokens, Counter[int]()
        words = {id: n for form in self._written(word) for id, n in tokens.words_of(form).items()}
        for id, count in words.items():
            by_lemma[int(tokens.word_lemmas[id])] += count
        if by_lemma:
            lemma = min(by_lemma, key=lambda id: (-by_lemma[id], id))
            return _Term(
                lemma, {id: n for id, n in words.items() if tokens.word_lemmas[id] != lemma}
            )
        found = (tokens.lemmas.find(key) for key in (word, tokens.analyser.key(word)))
        return next((_Term(id, {}) for id in found if id is not None), None)

    def _written(self, word: str) -> list[int]:
        """Its forms in any case. Under --keep-case, a form that the corpus has is only itself."""
        forms, small = self.tokens.forms, self._small(word)
        if self.tokens.rules.keep_case and (own := forms.find(word)) is not None:
            return [own]
        cases = [{it, it.upper(), it.title(), *{"i": "İ", "ß": "ẞ"}.get(it, "")} for it in small]
        return [id for id in forms.find_any(cases) if self._small(forms[id]) == small]

    def _small(self, form: str) -> str:
        return lower_case(form, self.tokens.rules.language)
