"""The tokenised corpus: its forms and lemmas, and its tokens as lemma ids."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.text import TextRules, lemmatise, split_words
from vectors.store.layout import map_array, read_unit, unit_folder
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


class TokenStore:
    """What the `tokenise` stage wrote. Each file is opened when first needed."""

    def __init__(self, stage_folder: Path) -> None:
        self.folder = Path(stage_folder)
        self._lexicon = unit_folder(self.folder, LEXICON_STEP)

    @cached_property
    def rules(self) -> TextRules:
        return TextRules(**self._index["rules"])

    @property
    def statistics(self) -> dict[str, Any]:
        return self._index["statistics"]

    @cached_property
    def forms(self) -> StringTable:
        return StringTable(self._lexicon, "forms")

    @cached_property
    def lemmas(self) -> StringTable:
        """By falling frequency, ties by code point."""
        return StringTable(self._lexicon, "lemmas")

    @cached_property
    def form_counts(self) -> np.ndarray:
        return map_array(self._lexicon, "form_counts")

    @cached_property
    def lemma_counts(self) -> np.ndarray:
        return map_array(self._lexicon, "lemma_counts")

    @cached_property
    def form_lemmas(self) -> np.ndarray:
        """Each form's lemma id: the commonest, where the corpus brought its own lemmas."""
        return map_array(self._lexicon, "form_lemmas")

    def analyse(self, texts: Iterable[str]) -> list[list[str]]:
        """The lemmas of each text, as the corpus would have had them."""
        split = split_words(texts, self.rules)
        lemmas = {form: self._stored_lemma(form) for form in set().union(*split)}
        unseen = [form for form, lemma in lemmas.items() if not lemma]
        lemmas.update(zip(unseen, self._new_lemmas(unseen), strict=True))
        return [[lemmas[form] for form in forms] for forms in split]

    @property
    def chunk_count(self) -> int:
        return len(self._index["chunks"])

    def chunk(self, index: int, relabel: np.ndarray | None = None) -> Chunk:
        """The chunk's lemma ids, or `relabel` of them, in arrays of their own."""
        shard, part, first_token = self._index["chunks"][index]
        folder = unit_folder(self.folder, STREAM_STEP, shard)
        if not (folder / f"tokens_{part}.npy").exists():
            raise InputError(
                f"The tokens in {self.folder} were removed, and this job needs them. "
                "Build the space again from its inputs."
            )
        tokens = map_array(folder, f"tokens_{part}")
        tokens = tokens.astype(np.int32) if relabel is None else relabel.take(tokens)
        return Chunk(tokens, map_array(folder, f"sentences_{part}").astype(np.int64), first_token)

    @cached_property
    def _index(self) -> dict[str, Any]:
        return read_unit(unit_folder(self.folder, INDEX_STEP))["result"]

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
