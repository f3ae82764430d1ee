"""What each word of a query stands for: the one rule by which a text is found and counted.

A word finds every token that is written so, in any case, and the other forms of the lemma that the
corpus mostly gives it: `saw` finds saws that cut, and all the forms of `see`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from corpora.search.patterns import STAR, TAG, Alternative, fault
from corpora.search.wildcards import fitting, forms_fitting
from corpora.store.corpus import Corpus
from corpora.text.rules import find_words, lower_case, normalise

_BEFORE_NOT = re.compile(
    "(?i)(do|does|did|is|are|was|were|has|have|had|[cw]ould|should|must|need)n"
)
_LIKE_A_TAG = re.compile(f"[A-Z][A-Z0-9${STAR}]+")
_CLOSING_SIGNS = "\"'”’“»)].,;:!?"
_STAND_IN = "ꙮ"  # a letter, which holds a star's place while the tokeniser runs
_TAGS_NAMED = 40
_NONE = np.zeros(0, np.int64)


class Choice(NamedTuple):
    """All tokens of some lemmas, and those of some words of other lemmas; or else `any` token.

    With `tags`, only those that have one of them.
    """

    lemmas: np.ndarray = _NONE
    words: np.ndarray = _NONE
    any: bool = False
    tags: tuple[int, ...] = ()

    @property
    def is_whole_lemmas(self) -> bool:
        return not (self.any or self.tags or len(self.words))


# One word of a hit meets any of its choices.
Term = list[Choice]
# From a word to the keys of its nearest neighbours.
Near = Callable[[str], Sequence[str]]


class TermReader:
    """A `plain` text is never refused: what is no tag in it is punctuation."""

    def __init__(
        self, query: str, corpus: Corpus, exact: bool, near: Near | None, plain: bool
    ) -> None:
        self._query, self._corpus, self._lexicon = query, corpus, corpus.lexicon
        self._exact, self._near, self._plain = exact, near, plain

    def terms(self, pieces: list[list[Alternative]]) -> Iterator[Term]:
        for is_ordinary, run in groupby(pieces, self._is_ordinary):
            if is_ordinary:  # together, as a word splitter needs them
                text = " ".join(piece[0].typed for piece in run)
                yield from ([self._word(form)] for form in self._corpus.analyser.forms([text])[0])
                continue
            for piece in run:
                read = [self._choices(each) for each in piece]
                for each, choices in zip(piece, read, strict=True):
                    if len(choices) != 1 and (len(piece) > 1 or each.near):
                        problem = (
                            f"{each.typed[:40]!r} is {len(choices)} words in this corpus, and | "
                            "and ~ take one. Ask for it in a query of its own."
                        )
                        raise fault(self._query, each.at, problem)
                yield from map(list, zip(*read, strict=True))

    def _is_ordinary(self, piece: list[Alternative]) -> bool:
        (first, *others), lemmas = piece, self._lexicon.lemmas
        if others or first.near or first.escaped or STAR in first.text:
            return False
        return TAG not in first.text or not (first.typed in lemmas or self._untagged(first)[1])

    def _untagged(self, asked: Alternative) -> tuple[str, tuple[int, ...]]:
        """The text before its tag, and the tags that fit."""
        text, _, tag = asked.text.rpartition(TAG)
        names = self._lexicon.tags
        for wanted in (tag, tag.rstrip(_CLOSING_SIGNS)) if text else ():
            fits = fitting(wanted.lower().split(STAR))
            found = [at for at, name in enumerate(names) if name == wanted]
            found = found or [at for at, name in enumerate(names) if fits(name.lower())]
            if tags := tuple(filter(None, found)):
                return text.replace(TAG, "_"), tags
        whole = asked.text.replace(TAG, "_")
        is_meant = text and not self._plain and _LIKE_A_TAG.fullmatch(tag)
        if is_meant and not len(self._written(whole)):
            known = ", ".join(sorted(filter(None, names))[:_TAGS_NAMED])
            problem = f"no word has that tag. The corpus's tags are {known}."
            if not known:
                problem = "the corpus has no tags. Build it from tagged CoNLL-U, VRT or TEI."
            raise fault(self._query, asked.at + asked.near + len(text), problem)
        return whole, ()

    def _choices(self, asked: Alternative) -> list[Choice]:
        """One for each of its words."""
        (text, tags), rules = self._untagged(asked), self._lexicon.rules
        if asked.escaped or ("_" in text and text in self._lexicon.lemmas):
            forms = [STAR.join(normalise(part, rules) for part in text.split(STAR))]
        elif STAR in text:
            normal = normalise(text.replace(STAR, _STAND_IN), rules)
            forms = find_words(normal, rules)
            if "".join(forms).replace("-", "") != normal.replace("-", ""):
                problem = (
                    "beside *, punctuation cannot be matched. Write it as in econom* or *ness."
                )
                raise fault(self._query, asked.at, problem)
            forms = [form.replace(_STAND_IN, STAR) for form in forms]
        else:
            forms = self._corpus.analyser.forms([text])[0]
        choices = [self._word(form, tags * (at == len(forms))) for at, form in enumerate(forms, 1)]
        if asked.near and len(choices) == 1:
            if self._near is None:
                raise fault(self._query, asked.at, "~ needs a space's vectors. Leave it out.")
            found = (self._lexicon.lemmas.find(key) for key in self._near(asked.typed))
            lemmas = np.union1d(choices[0].lemmas, [id for id in found if id is not None])
            return [self._with(lemmas.astype(np.int64), choices[0].words, tags)]
        return choices

    def _word(self, form: str, tags: tuple[int, ...] = ()) -> Choice:
        if not form.strip(STAR):
            return Choice(any=True, tags=tags)
        words = self._written(form)
        if self._exact or STAR in form:
            return Choice(words=words, tags=tags)
        lemma = self._usual_lemma(form, words, tags)
        return self._with(_NONE if lemma is None else np.array([lemma]), words, tags)

    def _with(self, lemmas: np.ndarray, words: np.ndarray, tags: tuple[int, ...]) -> Choice:
        is_other = (self._lexicon.word_lemmas[words, None] != lemmas).all(axis=1)
        return Choice(lemmas, words[is_other], tags=tags)

    def _usual_lemma(self, form: str, words: np.ndarray, tags: tuple[int, ...]) -> int | None:
        lexicon, counts = self._lexicon, Counter[int]()
        if tags:  # saw_NOUN is no form of see
            tokens = self._corpus.tokens
            for places in self._corpus.places_of({0: np.unique(lexicon.word_lemmas[words])}):
                own = tokens.words_around(places, [0])
                own = own[np.isin(own, words) & np.isin(tokens.tags_around(places, [0]), tags)]
                counts.update(lexicon.word_lemmas[own].tolist())
        for word in words.tolist() if not tags else ():
            counts[int(lexicon.word_lemmas[word])] += int(lexicon.word_counts[word])
        if counts:
            return min(counts, key=lambda id: (-counts[id], id))
        # The lemmatiser takes half a contraction, such as `doesn`, for a form of its verb.
        guess = self._small(form) if _BEFORE_NOT.fullmatch(form) else None
        keys = [f"{it}_{lexicon.tags[tag]}" for tag in tags for it in (form, self._small(form))]
        found = map(lexicon.lemmas.find, (*keys, form, guess or self._corpus.analyser.key(form)))
        return next((id for id in found if id is not None), None)

    def _written(self, form: str) -> np.ndarray:
        """Its words in any case. Under --keep-case, a form that the corpus has is only itself."""
        lexicon, small = self._lexicon, self._small(form)
        if STAR in form:
            return lexicon.words_of(forms_fitting(lexicon, form.split(STAR)))
        if lexicon.rules.keep_case and (own := lexicon.forms.find(form)) is not None:
            return lexicon.words_of(np.array([own]))
        cases = [{it, it.upper(), it.title(), *{"i": "İ", "ß": "ẞ"}.get(it, "")} for it in small]
        ids = [
            id for id in lexicon.forms.find_any(cases) if self._small(lexicon.forms[id]) == small
        ]
        return lexicon.words_of(np.array(ids, np.int64))

    def _small(self, form: str) -> str:
        return lower_case(form, self._lexicon.rules.language)
