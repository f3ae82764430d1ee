"""The tokenised corpus: its forms and lemmas, and its tokens as lemma ids."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from corpora.errors import InputError
from corpora.text import MAX_SENTENCE_TOKENS, TextRules, lemmatise, split_words
from vectors.store.arrays import StageFiles, are_below, are_offsets
from vectors.store.layout import unit_name
from vectors.store.records import CorpusStatistics, Count, gone
from vectors.store.strings import StringTable

LEXICON_STEP = "lexicon"
STREAM_STEP = "stream"
INDEX_STEP = "index"
TOKEN_STEPS = (STREAM_STEP,)

CHUNK_SIZE = 4_000_000  # the most tokens and sentences, together, in a chunk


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

    @property
    def rules(self) -> TextRules:
        return self._index.rules

    @property
    def statistics(self) -> CorpusStatistics:
        return self._index.statistics

    @cached_property
    def forms(self) -> StringTable:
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
        """Each form's lemma id: the commonest, where the corpus brought its own lemmas."""
        return self._files.array(
            LEXICON_STEP, "form_lemmas", (len(self.forms),), holds=self._are_lemmas
        )

    def analyse(self, texts: Iterable[str]) -> list[list[str]]:
        """The lemmas of each text, as the corpus would have had them."""
        split = split_words(texts, self.rules)
        lemmas = {form: self._stored_lemma(form) for form in set().union(*split)}
        unseen = [form for form, lemma in lemmas.items() if not lemma]
        lemmas.update(zip(unseen, self._new_lemmas(unseen), strict=True))
        return [[lemmas[form] for form in forms] for forms in split]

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
        tokens = self._files.array(unit, f"tokens_{part}", holds=self._are_lemmas)
        sentences = self._files.array(
            unit, f"sentences_{part}", holds=lambda starts: _are_sentences(starts, len(tokens))
        )
        return Chunk(tokens.astype(np.int32), sentences.astype(np.int64), first_token)

    @cached_property
    def _index(self) -> TokenIndex:
        return self._files.result(INDEX_STEP, TokenIndex)

    def _are_lemmas(self, ids: np.ndarray) -> bool:
        return are_below(ids, len(self.lemma_counts))

    def _stored_lemma(self, form: str) -> str:
        """The lemma of a form that the corpus holds; else ""."""
        found = self._find(self.forms, form)
        return "" if found is None else self.lemmas[self.form_lemmas[found]]

    def _new_lemmas(self, forms: list[str]) -> list[str]:
        lemmas = lemmatise(forms, self.rules)
        if not self.rules.folds_case:
            for place, small in enumerate(lemmatise(map(str.lower, forms), self.rules)):
                found = self._find(self.lemmas, lemmas[place], small)
                if found is not None:
                    lemmas[place] = self.lemmas[found]
        return lemmas

    def _find(self, table: StringTable, *words: str) -> int | None:
        """The first word that is there. A corpus that keeps case may hold it in another."""
        if not self.rules.folds_case:
            cases = (str, str.lower, str.capitalize, str.upper)
            words = tuple(case(word) for word in words for case in cases)
        return next((found for found in map(table.find, words) if found is not None), None)


def _are_sentences(starts: np.ndarray, tokens: int) -> bool:
    fit = are_offsets(starts, tokens) and tokens + len(starts) - 1 <= CHUNK_SIZE
    return fit and are_below(np.diff(starts) - 1, MAX_SENTENCE_TOKENS)
