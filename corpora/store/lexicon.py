"""A corpus's forms and lemmas, as they are stored."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from corpora.store.arrays import StageFiles, are_below, save_arrays
from corpora.store.strings import StringTable, checked_packed, save_packed, write_strings
from corpora.text import TextRules
from corpora.text.packed import PackedStrings, ranges

if TYPE_CHECKING:
    from corpora.text.lexicon import WordTables

LEXICON_STEP = "lexicon"


class _Names(Struct):
    """By number. The first of each is the empty one."""

    tags: list[str] = []
    relations: list[str] = []


class _Recorded(Struct):
    """The rules as stored. Those that are silent on `signs` were applied without them."""

    rules: dict[str, object]


class Lexicon:
    """A word is a form with one of its lemmas and cases. Each file is opened when first needed."""

    def __init__(self, files: StageFiles, rules: TextRules) -> None:
        self._files = self._tables = files
        self._rules = rules

    @cached_property
    def rules(self) -> TextRules:
        """With the user's lemmas, which are too many for a record."""
        lemmas = tuple((row[0], row[-1]) for row in self.pairs("own_lemmas"))
        recorded = self._files.result("index", _Recorded).rules
        return replace(self._rules, lemmas=lemmas, signs=bool(recorded.get("signs")))

    @cached_property
    def forms(self) -> StringTable:
        """As they are written."""
        return StringTable(self._tables, LEXICON_STEP, "forms")

    @cached_property
    def lemmas(self) -> StringTable:
        """By falling frequency, ties by code point."""
        return StringTable(self._tables, LEXICON_STEP, "lemmas")

    @cached_property
    def form_counts(self) -> np.ndarray:
        return self._tables.array(LEXICON_STEP, "form_counts", (len(self.forms),))

    @cached_property
    def lemma_counts(self) -> np.ndarray:
        """In a sealed space they go on past the lemmas that have names."""
        return self._tables.array(
            LEXICON_STEP, "lemma_counts", holds=lambda counts: len(counts) >= len(self.lemmas)
        )

    @cached_property
    def form_lemmas(self) -> np.ndarray:
        """Each form's commonest lemma id."""
        return self._tables.array(
            LEXICON_STEP, "form_lemmas", (len(self.forms),), holds=self._are_lemmas
        )

    @cached_property
    def lemma_forms(self) -> np.ndarray:
        """Each lemma's commonest form id. Where none is kept, it is one past the last."""
        shape, limit = (len(self.lemmas),), len(self.forms) + 1
        return self._tables.array(
            LEXICON_STEP, "lemma_forms", shape, holds=lambda ids: are_below(ids, limit)
        )

    @cached_property
    def word_counts(self) -> np.ndarray:
        return self._tables.array(LEXICON_STEP, "word_counts", self.word_lemmas.shape)

    @cached_property
    def word_forms(self) -> np.ndarray:
        shape = self.word_lemmas.shape
        return self._tables.array(LEXICON_STEP, "word_forms", shape, holds=self._are_forms)

    @cached_property
    def word_lemmas(self) -> np.ndarray:
        return self._tables.array(LEXICON_STEP, "word_lemmas", (None,), np.int32, self._are_lemmas)

    @cached_property
    def word_cases(self) -> np.ndarray:
        """A corpus that kept none has lemmas that are settled for good."""
        shape = self.word_lemmas.shape
        if not self._tables.has(f"{LEXICON_STEP}/word_cases.npy"):
            return np.zeros(shape, np.uint8)
        return self._tables.array(
            LEXICON_STEP, "word_cases", shape, np.uint8, lambda a: are_below(a, 8)
        )

    @property
    def tags(self) -> list[str]:
        return self._names.tags

    @property
    def relations(self) -> list[str]:
        return self._names.relations

    def form_entry(self, form: str) -> tuple[str, int] | None:
        if (id := self.forms.find(form)) is None:
            return None
        return self.lemmas[int(self.form_lemmas[id])], int(self.form_counts[id])

    def form_entries(self, lemmas: Set[str]) -> Iterable[tuple[str, tuple[str, int]]]:
        lemma_of = {id: lemma for lemma in lemmas if (id := self.lemmas.find(lemma)) is not None}
        kept = np.flatnonzero(np.isin(self.form_lemmas, list(lemma_of)))
        own = map(lemma_of.__getitem__, self.form_lemmas[kept].tolist())
        entries = zip(own, self.form_counts[kept].tolist(), strict=True)
        return zip(self.forms.packed.take(kept).tolist(), entries, strict=True)

    def words_of(self, forms: np.ndarray) -> np.ndarray:
        """The forms' word ids."""
        forms = forms.astype(self.word_forms.dtype)
        return ranges(*(self.word_forms.searchsorted(forms, side) for side in ("left", "right")))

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


def save_lexicon(folder: Path, lexicon: "WordTables") -> None:
    arrays = lexicon._asdict()
    for kind in ("form", "lemma"):
        packed, arrays[f"{kind}_counts"], order = arrays.pop(f"{kind}s")
        write_strings(folder, f"{kind}s", packed, order)
    save_arrays(folder, **arrays)


def save_pairs(folder: Path, name: str, rows: Iterable[Sequence[str]]) -> None:
    save_packed(folder, name, PackedStrings.of(map("\t".join, rows)))
