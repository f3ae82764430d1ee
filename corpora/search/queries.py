"""A query, and the places at which it is found."""

import logging
from collections import Counter
from collections.abc import Iterator

import numpy as np

from corpora.given import require_text
from corpora.log import log
from corpora.search.patterns import parse, plain_pieces
from corpora.search.terms import Choice, Near, Term, TermReader
from corpora.store.corpus import Corpus
from corpora.text import MAX_SENTENCE_TOKENS
from corpora.text.rules import lower_case

_FORMS_NAMED = 12
# The index must merge the lists of a term's lemmas. Past so many, its tokens are read instead.
_FEW_LEMMAS = 8
_CELLS_AT_ONCE = 1 << 20


class Query:
    """Words that follow one another in a sentence. It has no terms if one of them never occurs.

    A `plain` text, such as a stimulus, is not read as the query language.
    """

    def __init__(
        self,
        text: str,
        corpus: Corpus,
        exact: bool = False,
        near: Near | None = None,
        plain: bool = False,
    ) -> None:
        self.text, self.corpus = require_text(text), corpus
        pieces = plain_pieces(text) if plain else parse(text)
        terms = list(TermReader(text, corpus, exact, near, plain).terms(pieces))
        occurs = len(terms) <= MAX_SENTENCE_TOKENS and all(map(self._size, terms))
        self._terms = terms if occurs else []

    def __len__(self) -> int:
        return len(self._terms)

    def told(self) -> "Query":
        """The log says which forms it counts."""
        if self and log.isEnabledFor(logging.INFO):
            log.info(f"Counted as {self.text[:60]!r}: {self.forms()}")
        return self

    @property
    def key(self) -> str | None:
        """The lemmas, if it finds just their tokens."""
        if not all(
            not others and first.is_whole_lemmas and len(first.lemmas) == 1
            for first, *others in self._terms
        ):
            return None
        return " ".join(self.corpus.lexicon.lemmas[term[0].lemmas[0]] for term in self._terms)

    def count(self) -> int:
        if len(self) == 1 and len(term := self._terms[0]) == 1 and not term[0].tags:
            return self._size(term)
        return sum(map(len, self.places()))

    def places(self) -> Iterator[np.ndarray]:
        """Where each hit starts, in order, some at a time. Hits may overlap."""
        if not self:
            return
        listed = self._listed()
        lead = min(listed, default=0)
        unsure = [
            at
            for at, term in enumerate(self._terms)
            if at not in listed or not all(choice.is_whole_lemmas for choice in term)
        ]
        step = _CELLS_AT_ONCE // len(self)
        for found in self.corpus.places_of({at - lead: ids for at, ids in listed.items()}):
            found = found[found >= lead] - lead if lead else found
            for start in range(0, len(found), step):
                places = found[start : start + step]
                if len(places := places[self._fit(places, unsure)] if unsure else places):
                    yield places

    def places_with(self, forms: dict[int, str]) -> np.ndarray:
        """Of the hits whose words at these positions are written just so."""
        lexicon = self.corpus.lexicon
        wanted = [-1 if (id := lexicon.forms.find(form)) is None else id for form in forms.values()]
        kept = [np.zeros(0, np.int64)]
        for places in self.places() if -1 not in wanted else ():
            if forms:
                ids = lexicon.word_forms[self.corpus.tokens.words_around(places, list(forms))]
                places = places[(ids == wanted).all(axis=1)]
            kept.append(places)
        return np.concatenate(kept)

    def forms(self) -> str:
        """What it counts, the commonest first, such as `cold|colder war|wars`."""
        return " ".join(map(self._forms_of, self._terms))

    def _size(self, term: Term) -> int:
        """The most tokens that it can find."""
        lexicon, tokens = self.corpus.lexicon, self.corpus.statistics.tokens
        return sum(
            int(lexicon.lemma_counts[it.lemmas].sum() + lexicon.word_counts[it.words].sum())
            + tokens * it.any
            for it in term
        )

    def _listed(self) -> dict[int, np.ndarray]:
        """The lemmas of the terms that the index is asked for: the rarest, and the simple ones."""
        lexicon = self.corpus.lexicon
        lemmas = {
            at: np.unique(
                np.concatenate([ids for it in term for ids in self._lemmas_of(it)]).astype(np.int64)
            )
            for at, term in enumerate(self._terms)
            if not any(choice.any for choice in term)
        }
        rarest = min(lemmas, key=lambda at: lexicon.lemma_counts[lemmas[at]].sum(), default=None)
        return {at: ids for at, ids in lemmas.items() if at == rarest or len(ids) <= _FEW_LEMMAS}

    def _lemmas_of(self, choice: Choice) -> tuple[np.ndarray, np.ndarray]:
        return choice.lemmas, self.corpus.lexicon.word_lemmas[choice.words]

    def _fit(self, places: np.ndarray, positions: list[int]) -> np.ndarray:
        tokens = self.corpus.tokens
        words = tokens.words_around(places, range(len(self)))
        fits = words.min(axis=1) >= 0
        for at in positions:
            own, meets = words[:, at], np.zeros(len(places), bool)
            for choice in self._terms[at]:
                found: np.ndarray | bool = choice.any
                if not choice.any:
                    lemmas = self.corpus.lexicon.word_lemmas[own]
                    found = np.isin(lemmas, choice.lemmas) | np.isin(own, choice.words)
                if choice.tags:
                    found &= np.isin(tokens.tags_around(places, [at])[:, 0], choice.tags)
                meets |= found
            fits &= meets
        return fits

    def _forms_of(self, term: Term) -> str:
        lexicon, counts = self.corpus.lexicon, Counter[str]()
        rules = lexicon.rules
        for choice in term:
            tag = "_" * bool(choice.tags) + "/".join(lexicon.tags[at] for at in choice.tags)
            if choice.any:
                counts[f"*{tag}"] = self.corpus.statistics.tokens
            words = np.flatnonzero(np.isin(lexicon.word_lemmas, choice.lemmas))
            words = np.append(words, choice.words)
            for word in words[np.argsort(-lexicon.word_counts[words], kind="stable")[:1000]]:
                form = lexicon.forms[lexicon.word_forms[word]]
                form = form if rules.keep_case else lower_case(form, rules.language)
                counts[form + tag] += lexicon.word_counts[word]
        # Each of the neighbours that ~ stands for needs room.
        most = _FORMS_NAMED + 3 * sum(max(len(choice.lemmas) - 1, 0) for choice in term)
        named = [form for form, _ in counts.most_common(most + 3 * (len(term) - 1))]
        return "|".join(named + ["…"] * (len(counts) > len(named)))
