"""The part of a tokenised corpus that `--where` keeps, with a lexicon of its own."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from vectors.store.arrays import StageFiles, are_below
from vectors.store.lexicon import LEXICON_STEP
from vectors.store.records import CorpusStatistics, Count
from vectors.store.tokens import Chunk, TokenStore

MATCH_STEP = "match"


class Selection(Struct):
    statistics: CorpusStatistics
    chunks: list[Count]  # those of the whole corpus that hold any of it


class MatchedTokens(TokenStore):
    """The documents that the `selection` matched, still by the whole corpus's lexicon."""

    def __init__(self, files: StageFiles, selection: StageFiles) -> None:
        super().__init__(files)
        self._selection_files = selection

    @cached_property
    def _selected(self) -> np.ndarray:
        shape = (self._index.documents[-1],)
        return self._selection_files.array(MATCH_STEP, "selected", shape, np.bool_)

    def selected_sentences(self, chunk: int) -> np.ndarray:
        return np.flatnonzero(self._selected[self.sentence_documents(chunk)])


class SelectedTokens(MatchedTokens):
    """Reads as a corpus of those documents alone would, but they keep their numbers and places."""

    def __init__(self, files: StageFiles, selection: StageFiles) -> None:
        super().__init__(files, selection)
        self._lexicon = selection

    @property
    def statistics(self) -> CorpusStatistics:
        return self._selection.statistics

    @property
    def chunk_count(self) -> int:
        return len(self._selection.chunks)

    def chunk(self, index: int, as_words: bool = False) -> Chunk:
        stored = self._selection.chunks[index]
        return self.read(stored, self.selected_sentences(stored), as_words)

    def matches(self, lemmas: Sequence[int]) -> Iterator[np.ndarray]:
        for places in super().matches(self._stored_lemmas[list(lemmas)].tolist()):
            if len(kept := places[self._selected[self.documents_at(places)]]):
                yield kept

    def _as_words(self, stored: np.ndarray) -> np.ndarray:
        return self._words.take(stored, mode="clip")

    @cached_property
    def _selection(self) -> Selection:
        selection = self._lexicon.result(LEXICON_STEP, Selection)
        if max(selection.chunks, default=0) >= len(self._index.chunks):
            raise self._lexicon.damage(LEXICON_STEP, "stored_words", "it is of another corpus")
        return selection

    @cached_property
    def _words(self) -> np.ndarray:
        words = len(self.word_lemmas)
        return self._lexicon.array(
            LEXICON_STEP, "stored_words", holds=lambda ids: len(ids) and are_below(ids, words)
        )

    @property
    def _stored_word_count(self) -> int:
        return len(self._words)

    @cached_property
    def _stored_lemmas(self) -> np.ndarray:
        shape = self.lemma_counts.shape
        return self._lexicon.array(
            LEXICON_STEP, "stored_lemmas", shape, holds=lambda ids: are_below(ids, 1 << 31)
        )
