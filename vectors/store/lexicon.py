"""A corpus's forms and lemmas, as they are stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from corpora.text import TextRules
from corpora.text.analyser import Analyser
from corpora.text.lemmas import Place
from corpora.text.packed import PackedStrings
from corpora.text.tags import Tagging
from vectors.store.arrays import StageFiles, are_below, save_arrays
from vectors.store.strings import StringTable, checked_packed, save_packed, write_strings

if TYPE_CHECKING:
    from corpora.text.lexicon import Lexicon

LEXICON_STEP = "lexicon"


class _Names(Struct):
    """By number. The first of each is the empty one."""

    tags: list[str] = []
    relations: list[str] = []


class StoredLexicon(ABC):
    """Each file is opened when first needed."""

    def __init__(self, files: StageFiles) -> None:
        self._files = self.lexicon_files = files

    @property
    @abstractmethod
    def _stored_rules(self) -> TextRules:
        """Without the user's lemmas, which are too many for a record."""

    @cached_property
    def rules(self) -> TextRules:
        lemmas = tuple((row[0], row[-1]) for row in self.pairs("own_lemmas"))
        return replace(self._stored_rules, lemmas=lemmas)

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser(self.rules, self)

    @cached_property
    def forms(self) -> StringTable:
        """As they are written."""
        return StringTable(self.lexicon_files, LEXICON_STEP, "forms")

    @cached_property
    def lemmas(self) -> StringTable:
        """By falling frequency, ties by code point."""
        return StringTable(self.lexicon_files, LEXICON_STEP, "lemmas")

    @cached_property
    def form_counts(self) -> np.ndarray:
        return self.lexicon_files.array(LEXICON_STEP, "form_counts", (len(self.forms),))

    @cached_property
    def lemma_counts(self) -> np.ndarray:
        """In a sealed space they go on past the lemmas that have names."""
        return self.lexicon_files.array(
            LEXICON_STEP, "lemma_counts", holds=lambda counts: len(counts) >= len(self.lemmas)
        )

    @cached_property
    def form_lemmas(self) -> np.ndarray:
        """Each form's commonest lemma id."""
        return self.lexicon_files.array(
            LEXICON_STEP, "form_lemmas", (len(self.forms),), holds=self._are_lemmas
        )

    @cached_property
    def lemma_forms(self) -> np.ndarray:
        """Each lemma's commonest form id. Where none is kept, it is one past the last."""
        shape, limit = (len(self.lemmas),), len(self.forms) + 1
        return self.lexicon_files.array(
            LEXICON_STEP, "lemma_forms", shape, holds=lambda ids: are_below(ids, limit)
        )

    @cached_property
    def word_counts(self) -> np.ndarray:
        return self.lexicon_files.array(LEXICON_STEP, "word_counts", self.word_lemmas.shape)

    @cached_property
    def word_forms(self) -> np.ndarray:
        shape = self.word_lemmas.shape
        return self.lexicon_files.array(LEXICON_STEP, "word_forms", shape, holds=self._are_forms)

    @cached_property
    def word_lemmas(self) -> np.ndarray:
        return self.lexicon_files.array(
            LEXICON_STEP, "word_lemmas", (None,), np.int32, self._are_lemmas
        )

    @property
    def tagging(self) -> Tagging | None:
        return self.analyser.tagging

    @property
    def tags(self) -> list[str]:
        return self._names.tags

    @property
    def relations(self) -> list[str]:
        return self._names.relations

    def analyse(self, texts: Iterable[str]) -> list[list[str]]:
        return self.analyser.analyse(texts)

    def stored_lemma(self, form: str, place: Place = Place.INSIDE) -> str | None:
        return self.analyser.stored_lemma(form, place)

    def plain_frequency(self, lemma: str) -> int:
        return self.analyser.plain_frequency(lemma)

    def form_entry(self, form: str) -> tuple[str, int] | None:
        if (id := self.forms.find(form)) is None:
            return None
        return self.lemmas[int(self.form_lemmas[id])], int(self.form_counts[id])

    def words_of(self, form: int) -> dict[int, int]:
        """The form's word ids, one for each of its lemmas, with their counts."""
        ids = range(*self.word_forms.searchsorted(np.array([form, form + 1], np.int32)))
        return {id: int(self.word_counts[id]) for id in ids}

    def lemma_frequency(self, lemma: str) -> int:
        return 0 if (id := self.lemmas.find(lemma)) is None else int(self.lemma_counts[id])

    @cached_property
    def _names(self) -> _Names:
        return self._files.result(LEXICON_STEP, _Names)

    @cached_property
    def contractions(self) -> dict[str, list[str]]:
        """The words of each form that the source mostly splits."""
        rows = (row for row in self.pairs("contractions") if len(row) == 3 and row[2].isdecimal())
        return {form: words.split() for form, words, n in rows if int(n) > self._count(form)}

    def pairs(self, name: str) -> list[list[str]]:
        return [row.split("\t") for row in checked_packed(self._files, LEXICON_STEP, name).tolist()]

    def _are_lemmas(self, ids: np.ndarray) -> bool:
        return are_below(ids, len(self.lemmas))

    def _are_forms(self, ids: np.ndarray) -> bool:
        return are_below(ids, len(self.forms))

    def _count(self, form: str) -> int:
        return 0 if (id := self.forms.find(form)) is None else int(self.form_counts[id])


def save_lexicon(folder: Path, lexicon: "Lexicon") -> None:
    arrays = lexicon._asdict()
    for kind in ("form", "lemma"):
        packed, arrays[f"{kind}_counts"], order = arrays.pop(f"{kind}s")
        write_strings(folder, f"{kind}s", packed, order)
    save_arrays(folder, **arrays)


def save_pairs(folder: Path, name: str, rows: Iterable[Sequence[str]]) -> None:
    save_packed(folder, name, PackedStrings.of(map("\t".join, rows)))
