"""Reading a text for a vector file that says nothing of its corpus."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from corpora.text import TextRules, lemmatise, split_words
from corpora.text.analyser import REMEMBERED_WORDS, Analyser, word_spans
from corpora.text.lemmas import CaseCue
from vectors.formats.file_usage import FileUsage


class ForeignAnalyser(Analyser):
    """Each word as written, else in another case, else its English lemma: whichever is a key."""

    knows_its_corpus = False

    def __init__(self, frequencies: Mapping[str, int]) -> None:
        # `_split` keeps the sign of #tag or -5 where the file has that key.
        super().__init__(TextRules(keep_case=True, signs=False), FileUsage(frequencies, None, "en"))
        self._frequencies = frequencies
        self._forms_in = lru_cache(REMEMBERED_WORDS)(self._split)

    def forms(self, texts: Iterable[str]) -> list[list[str]]:
        return [
            pieces
            if len(pieces) == 1 and pieces[0] in self._frequencies
            else [form for piece in pieces for form in self._forms_in(piece)]
            for pieces in map(str.split, texts)
        ]

    def _split(self, piece: str) -> list[str]:
        """By the token rule, unless that would tear a key: e-mail, Mr., new_york."""
        (words,) = split_words([piece], self.rules)
        spans = [piece[start:end] for start, end in word_spans(piece)]
        # The commonest, since a large file has "dog." as well as "dog".
        whole = max(spans, key=self._frequency_in_any_case)
        if not words or not self._frequency_in_any_case(whole):
            return words
        is_contraction = "'" in whole and all(map(self._frequency_in_any_case, words))
        return words if is_contraction else [whole]

    def keys_of(self, forms: list[str]) -> list[str]:
        words = super().keys_of(forms)
        # "Dogs bark" has its capital by position, but "Paris burns" and "New York" do not.
        if len(words) > 1 and words[0].istitle() and not words[1].istitle():
            words[0] = max(words[0], words[0].lower(), key=self.usage.lemma_frequency)
        return words

    def _lemma(self, form: str, cue: CaseCue) -> str:
        small = form.lower()
        return (
            self._in_any_case(form) or self._in_any_case(*lemmatise([small], TextRules())) or small
        )

    def _in_any_case(self, word: str) -> str:
        found = (spelt for spelt in (word, word.lower()) if spelt in self._frequencies)
        return next(found, "") or self._cased_keys.get(word.lower(), "")

    def _frequency_in_any_case(self, word: str) -> int:
        return self.usage.lemma_frequency(self._in_any_case(word))

    @cached_property
    def _cased_keys(self) -> dict[str, str]:
        keys = reversed(list(self._frequencies))
        return {lower: key for key in keys if (lower := key.lower()) != key}
