"""The tokenised corpus: its forms and lemmas, its tokens, and how new text is read by them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from corpora.errors import InputError
from corpora.text import MAX_SENTENCE_TOKENS, TextRules, lemmatise, split_words
from corpora.text.lemmas import Place, likeliest_lemma, places_of
from corpora.text.packed import PackedStrings
from corpora.text.rules import lower_case
from vectors.store.arrays import StageFiles, are_below, are_offsets
from vectors.store.layout import unit_name
from vectors.store.records import CorpusStatistics, Count, gone
from vectors.store.strings import StringTable, checked_packed, save_packed

LEXICON_STEP = "lexicon"
STREAM_STEP = "stream"
INDEX_STEP = "index"
TOKEN_STEPS = (STREAM_STEP,)

CHUNK_SIZE = 4_000_000  # the most tokens and sentences, together, in a chunk
# A query in lower case means a form with capitals if that is so many times as frequent.
_FAR_COMMONER = 20


class Chunk(NamedTuple):
    """Whole sentences. Sentence i is `tokens[sentences[i] : sentences[i + 1]]`, never empty."""

    tokens: np.ndarray
    sentences: np.ndarray
    first_token: int


class TokenIndex(Struct):
    """A chunk is its shard, its number there, and the place of its first token in the corpus."""

    rules: TextRules
    statistics: CorpusStatistics
    chunks: list[tuple[Count, Count, Count]]


class TokenStore:
    """What the `tokenise` stage wrote. Each file is opened when first needed."""

    def __init__(self, files: StageFiles) -> None:
        self._files = files
        self._lemma_of = lru_cache(1 << 16)(self._read_form)

    @cached_property
    def rules(self) -> TextRules:
        rules = self._index.rules
        if rules.version == 1:
            return rules
        return replace(rules, lemmas=tuple((row[0], row[-1]) for row in self._rows("own_lemmas")))

    @property
    def statistics(self) -> CorpusStatistics:
        return self._index.statistics

    @cached_property
    def forms(self) -> StringTable:
        """As they are written; in format 1, with their case folded."""
        return StringTable(self._files, LEXICON_STEP, "forms")

    @cached_property
    def lemmas(self) -> StringTable:
        """By falling frequency, ties by code point."""
        return StringTable(self._files, LEXICON_STEP, "lemmas")

    @cached_property
    def form_counts(self) -> np.ndarray:
        return self._files.array(LEXICON_STEP, "form_counts", (len(self.forms),))

    @cached_property
    def lemma_counts(self) -> np.ndarray:
        return self._files.array(LEXICON_STEP, "lemma_counts")

    @cached_property
    def form_lemmas(self) -> np.ndarray:
        """Each form's commonest lemma id."""
        return self._files.array(
            LEXICON_STEP, "form_lemmas", (len(self.forms),), holds=self._are_lemmas
        )

    def analyse(self, texts: Iterable[str]) -> list[list[str]]:
        """The lemmas of each text, as the corpus would have had them."""
        split = split_words(texts, self.rules)
        if self.rules.version > 1 and self._contractions:
            split = [[part for form in forms for part in self._words_in(form)] for forms in split]
        return [
            [
                self._lemma_of(form, place)
                for form, place in zip(forms, places_of(forms), strict=True)
            ]
            for forms in split
        ]

    def stored_lemma(self, form: str, place: Place = Place.INSIDE) -> str | None:
        """The lemma of a form that the corpus holds, in this case or in another."""
        if self.rules.version == 1 and self.rules.folds_case:
            spellings = [form]
        else:
            small = lower_case(form, self.rules.language)
            spellings = list(dict.fromkeys([form, small, small.capitalize(), small.upper()]))
        found = (id for spelt in spellings if (id := self.forms.find(spelt)) is not None)
        if (first := next(found, None)) is None:
            return None
        is_as_written = self.forms[first] == form
        is_telling = is_as_written and place is Place.INSIDE and not form.islower()
        if self.rules.folds_case and not is_telling:
            lead = _FAR_COMMONER if is_as_written and form.islower() else 1
            other = max(found, key=self.form_counts.__getitem__, default=first)
            first = other if self.form_counts[other] > lead * self.form_counts[first] else first
        return self.lemmas[self.form_lemmas[first]]

    @property
    def chunk_count(self) -> int:
        return len(self._index.chunks)

    def chunk(self, index: int) -> Chunk:
        """The chunk's lemma ids, in arrays of their own."""
        shard, part, first_token = self._index.chunks[index]
        unit, folder = unit_name(STREAM_STEP, shard), self._files.folder
        if not folder.exists():
            raise gone(folder)
        if not (folder / STREAM_STEP).exists():
            raise InputError(
                f"The tokens in {folder} were removed, and this job needs them. "
                "Build the space again from its inputs."
            )
        # Format 1 stores lemma ids, and later ones word ids.
        words = None if self._index.rules.version == 1 else self._word_lemmas
        limit = len(self.lemma_counts if words is None else words)
        tokens = self._files.array(unit, f"tokens_{part}", holds=lambda ids: are_below(ids, limit))
        sentences = self._files.array(
            unit, f"sentences_{part}", holds=lambda starts: _are_sentences(starts, len(tokens))
        )
        lemmas = tokens.astype(np.int32) if words is None else words.take(tokens, mode="clip")
        return Chunk(lemmas, sentences.astype(np.int64), first_token)

    @cached_property
    def _index(self) -> TokenIndex:
        return self._files.result(INDEX_STEP, TokenIndex)

    @cached_property
    def _word_lemmas(self) -> np.ndarray:
        return self._files.array(LEXICON_STEP, "word_lemmas", (None,), np.int32, self._are_lemmas)

    @cached_property
    def _contractions(self) -> dict[str, list[str]]:
        """The words of each form that the source mostly splits."""
        rows = (row for row in self._rows("contractions") if len(row) == 3 and row[2].isdecimal())
        return {form: words.split() for form, words, n in rows if int(n) > self._count(form)}

    def _rows(self, name: str) -> list[list[str]]:
        return [row.split("\t") for row in checked_packed(self._files, LEXICON_STEP, name).tolist()]

    def _are_lemmas(self, ids: np.ndarray) -> bool:
        return are_below(ids, len(self.lemma_counts))

    def _count(self, form: str) -> int:
        return 0 if (id := self.forms.find(form)) is None else int(self.form_counts[id])

    def _words_in(self, form: str) -> list[str]:
        return self._contractions.get(lower_case(form, self.rules.language), [form])

    def _read_form(self, form: str, place: Place) -> str:
        rules = self.rules
        is_users = form in rules.own_lemmas or form.lower() in rules.own_lemmas
        if not is_users and (stored := self.stored_lemma(form, place)):
            return stored
        if rules.version > 1 and (rules.folds_case or is_users):
            return likeliest_lemma(form, place, rules, self._frequency)
        lemmas = lemmatise([form] if rules.folds_case else [form, form.lower()], rules)
        # A corpus that keeps case may hold the lemma in another.
        cases = () if rules.folds_case else (str, str.lower, str.capitalize, str.upper)
        spellings = (case(lemma) for lemma in lemmas for case in cases)
        return next(filter(self._frequency, spellings), lemmas[0])

    def _frequency(self, lemma: str) -> int:
        return 0 if (id := self.lemmas.find(lemma)) is None else int(self.lemma_counts[id])


def save_pairs(folder: Path, name: str, rows: Iterable[Sequence[str]]) -> None:
    save_packed(folder, name, PackedStrings.of(map("\t".join, rows)))


def _are_sentences(starts: np.ndarray, tokens: int) -> bool:
    fit = are_offsets(starts, tokens) and tokens + len(starts) - 1 <= CHUNK_SIZE
    return fit and are_below(np.diff(starts) - 1, MAX_SENTENCE_TOKENS)
