"""How a new text becomes the words of a corpus, in a built space and in a vector file alike."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property, partial
from typing import Protocol

from corpora.derived import remembering
from corpora.text.languages import stop_words
from corpora.text.lemmas import CaseCue, case_cues, lemmatise, likeliest_lemma, read_word
from corpora.text.rules import TextRules, lower_case, normalise, split_words
from corpora.text.tags import Tagging
from corpora.text.variants import with_accents, without_accents

REMEMBERED_WORDS = 1 << 16
# A query in lower case means a form with capitals if that is so many times as frequent.
_FAR_COMMONER = 20
# Unicode calls these punctuation, but they belong to their word: C#, 5%, @name, econom*.
_NOT_CLINGING = "#%&*-/@\\_"
_MOST_SIGNS_KEPT = 4


class Usage(Protocol):
    """What a corpus knows of its words."""

    def form_entry(self, form: str) -> tuple[str, int] | None:
        """The commonest lemma of exactly this form, and the form's count."""

    def form_entries(self, lemmas: Set[str]) -> Iterable[tuple[str, tuple[str, int]]] | None:
        """Each form of these lemmas, with its entry. None if no forms are known."""

    def lemma_frequency(self, lemma: str) -> int:
        """Of exactly this key, with its tag if it has one."""

    @property
    def contractions(self) -> Mapping[str, Sequence[str]]:
        """The words of each form, in lower case, that the source mostly splits."""

    @property
    def tags(self) -> Sequence[str]: ...


class Analyser:
    """The corpus's own usage decides where it can, and the lemmatiser where it cannot."""

    knows_its_corpus = True

    def __init__(self, rules: TextRules, usage: Usage) -> None:
        self.rules, self.usage = rules, usage
        self._key_at = [remembering(self.key, REMEMBERED_WORDS, cue=at) for at in CaseCue]
        self._parted = remembering(self._part, REMEMBERED_WORDS)

    @cached_property
    def tagging(self) -> Tagging | None:
        """None unless the keys have parts of speech."""
        return Tagging(self.usage.tags, self.usage.lemma_frequency) if self.rules.pos else None

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """As keys. They are the language's, unless a space sets its own."""
        return frozenset(stop_words(self.rules.language))

    def forms(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's word forms as they are written, with contractions split."""
        split = (
            list(map(self._split, texts)) if self.rules.splitter else split_words(texts, self.rules)
        )
        if self.rules.pretokenised:
            split = list(map(self._as_tokens, split))
        if not (contractions := self.usage.contractions):
            return split
        small = partial(lower_case, language=self.rules.language)
        return [
            [word for form in forms for word in contractions.get(small(form), [form])]
            for forms in split
        ]

    def analyse(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's keys, as the corpus would have had them."""
        if (tagging := self.tagging) is None:
            return list(map(self.keys_of, self.forms(texts)))
        return [tagging.analyse(text, self._keys_of_text) for text in texts]

    def key(self, form: str, cue: CaseCue = CaseCue.INSIDE) -> str:
        lemma = self._lemma(form, cue)
        return self.tagging.commonest(lemma) if self.tagging else lemma

    def stored_lemma(self, form: str, cue: CaseCue = CaseCue.INSIDE) -> str | None:
        """The lemma of a form that the corpus holds, in this case or in another."""
        own = self.usage.form_entry(form)
        if own and (not self.rules.folds_case or (cue is CaseCue.INSIDE and not form.islower())):
            return own[0]
        others = (each for each in self.in_each_case(form) if each != form)
        found = list(filter(None, [own, *map(self.usage.form_entry, others)]))
        if not found and self.rules.language == "el":
            words = with_accents(form, "el") or [without_accents(form).upper()]
            spellings = (it for word in words for it in (word, word.capitalize()))
            found = list(filter(None, map(self.usage.form_entry, spellings)))
        if len(found) > 1 and self.rules.folds_case:
            lead = _FAR_COMMONER if own and form.islower() else 1
            lemma, count = max(found[1:], key=lambda entry: entry[1])
            if count > lead * found[0][1]:
                return lemma
        return found[0][0] if found else None

    def in_each_case(self, form: str) -> list[str]:
        small = lower_case(form, self.rules.language)
        return list(dict.fromkeys([small, small.capitalize(), small.upper()]))

    def plain_frequency(self, lemma: str) -> int:
        """Under --pos, with any tag."""
        return (self.tagging.frequency if self.tagging else self.usage.lemma_frequency)(lemma)

    def _keys_of_text(self, text: str) -> list[str]:
        return self.keys_of(self.forms([text])[0])

    def keys_of(self, forms: list[str]) -> list[str]:
        if not forms:
            return []
        if self.rules.splitter:
            return list(map(self._split_key, forms))
        cues = case_cues(forms)  # all but the first are alike
        return [self._key_at[cues[0]](forms[0]), *map(self._key_at[cues[-1]], forms[1:])]

    def _split(self, text: str) -> list[str]:
        """A word that the corpus has stays whole, though alone it might be split otherwise."""
        from corpora.text.unspaced import forms_of

        pieces = normalise(text, self.rules).split()
        return pieces if all(map(self._is_known, pieces)) else list(forms_of(text, self.rules))

    def _split_key(self, form: str) -> str:
        if not (given := getattr(form, "lemma", "")):
            return self._key_at[CaseCue.INSIDE](str(form))
        lemma = read_word(form, CaseCue.INSIDE, self.rules, given)[0]
        lemma = lemma if self.plain_frequency(lemma) else self.stored_lemma(form) or lemma
        return self.tagging.commonest(lemma) if self.tagging else lemma

    def _lemma(self, form: str, cue: CaseCue) -> str:
        rules = self.rules
        is_users = form in rules.own_lemmas or form.lower() in rules.own_lemmas
        if not is_users and (stored := self.stored_lemma(form, cue)):
            return stored
        if rules.folds_case or is_users:
            return likeliest_lemma(form, cue, rules, self.plain_frequency)
        # A corpus that keeps case may hold the lemma in another.
        lemmas = lemmatise([form, form.lower()], rules)
        spellings = (spelt for lemma in lemmas for spelt in (lemma, *self.in_each_case(lemma)))
        return next(filter(self.plain_frequency, spellings), lemmas[0])

    def _as_tokens(self, pieces: list[str]) -> list[str]:
        """Nobody types a query pretokenised. Signs that cling to its two ends are its own."""
        tokens: list[str] = []
        for at, piece in enumerate(pieces):
            before, words, after = self._parted(piece)
            tokens += before * (at > 0) + words + after * (at < len(pieces) - 1)
        return tokens

    def _part(self, piece: str) -> tuple[list[str], list[str], list[str]]:
        """The longest token that the corpus has in a piece, between the signs that it has."""
        if piece.isalnum():
            return [], [piece], []
        spans = word_spans(piece)
        start, end = next((at for at in spans if self._is_known(piece[slice(*at)])), spans[-1])
        before, after = (
            [signs] if self._is_known(signs) else list(filter(self._is_known, signs))
            for signs in (piece[:start], piece[end:])
        )
        return before, self._at_apostrophe(piece[start:end]), after

    def _at_apostrophe(self, word: str) -> list[str]:
        """As the corpus has it: `dog 's`, `do n't` or `l' uomo`."""
        plain = word.replace("’", "'")
        if (at := plain.rfind("'")) < 1 or self._is_known(word):
            return [word]
        cuts = ([plain[:cut], plain[cut:]] for cut in (at, at - 1, at + 1))
        bare = [[plain[:at]]] * (plain[at:].lower() == "'s")
        return next((ws for ws in [[plain], *cuts, *bare] if all(map(self._is_known, ws))), [word])

    def _is_known(self, form: str) -> bool:
        return bool(form) and self.usage.lemma_frequency(self._key_at[CaseCue.INSIDE](form)) > 0


def word_spans(piece: str) -> list[tuple[int, int]]:
    """Where the word may lie among the signs that cling to it: the longest first, the bare last."""
    inside = [at for at, sign in enumerate(piece) if not _clings(sign)] or [0, len(piece) - 1]
    first, last = inside[0], inside[-1] + 1
    starts = {0, *range(max(first - _MOST_SIGNS_KEPT, 0), first + 1)}
    ends = {len(piece), *range(last, min(last + _MOST_SIGNS_KEPT, len(piece)))}
    spans = ((start, end) for start in starts for end in ends)
    return sorted(spans, key=lambda span: (span[0] - span[1], span))


def _clings(sign: str) -> bool:
    return sign == "`" or (unicodedata.category(sign)[0] == "P" and sign not in _NOT_CLINGING)
