"""Which rows to take, and what to call them."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpora.errors import InputError, UnknownKeyError
from vectors.formats.file_rows import is_of_a_file
from vectors.rows import VIEWS, Rows

AMONG = ("words", "ngrams", "all")
_BLOCK_VALUES = 1 << 23


@dataclass(frozen=True)
class Selection:
    """Rows of a space in one view. `keys` are to be written; `own_keys` are the space's."""

    rows: Rows
    view: str
    numbers: np.ndarray
    keys: list[str]
    own_keys: list[str]
    form_rows: int = 0
    on_progress: Callable[[int], object] | None = None

    @property
    def width(self) -> int:
        return self.rows.width(self.view)

    @property
    def columns(self) -> list[str]:
        """The columns' names. Projected dimensions have none."""
        return [] if self.view == "projected" else self.rows.contexts

    def matrix(self, span: slice) -> np.ndarray:
        return self.rows.matrix(self.numbers[span], self.view)

    def blocks(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Keys and their vectors, as many at a time as take a fixed amount of memory."""
        step = max(1, _BLOCK_VALUES // max(self.width, self.rows.width("weighted")))
        for start in range(0, len(self.keys), step):
            block = self.matrix(slice(start, start + step))
            yield self.keys[start : start + step], np.ascontiguousarray(block)
            if self.on_progress:
                self.on_progress(len(block))

    def sample(self, count: int = 200) -> "Selection":
        """The middle row of each of about `count` equal runs."""
        step = max(1, len(self.keys) // count)
        chosen = slice(step // 2, None, step)
        keys, own_keys = self.keys[chosen], self.own_keys[chosen]
        return Selection(self.rows, self.view, self.numbers[chosen], keys, own_keys)


def select(
    rows: Rows, view: str, among: str, keys: Iterable[str] | None, forms: bool = False
) -> Selection:
    if forms:
        return _with_forms(select(rows, view, among, keys))
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
    if keys is not None:
        found = _find_listed(rows, distinct_keys(keys))
        numbers = list(found.values())
        return Selection(rows, view, np.array(numbers), list(found), list(map(rows.key, numbers)))
    span = rows_among(rows, among)
    own_keys = list(map(rows.key, span)) if among == "words" else rows.keys[span.start :]
    form_rows = rows.word_count - len(rows.words(rows.word_count)) if among == "words" else 0
    return Selection(rows, view, np.arange(span.start, span.stop), own_keys, own_keys, form_rows)


def _with_forms(chosen: Selection) -> Selection:
    """The words' other spellings come last, so that every row keeps its number."""
    rows = chosen.rows
    key_of = dict(zip(chosen.numbers.tolist(), chosen.own_keys, strict=True))
    row_of = {key: row for row, key in key_of.items()}
    lemma_of = corpus_forms(rows, chosen.numbers[chosen.numbers < rows.word_count])
    if not lemma_of:
        raise InputError("Only words have forms, and none is chosen. Add words, or omit --forms.")
    # Many programs put their tokens in lower case, names too.
    for form, lemma in list(lemma_of.items()):
        lemma_of.setdefault(form.lower(), lemma)
    taken = set(chosen.keys)
    forms = [form for form in lemma_of if form not in taken]
    added = {}
    for form, words in zip(forms, rows.analyse(forms), strict=True):
        # As `resolve` does, but for many at once.
        key = " ".join(words)
        found = (rows.find(form), row_of[key] if key in row_of else rows.find(key), lemma_of[form])
        if (row := next(row for row in found if row is not None)) in key_of:
            added[form] = row
    numbers = np.array([*chosen.numbers, *added.values()])
    own_keys = [*chosen.own_keys, *map(key_of.__getitem__, added.values())]
    return Selection(rows, chosen.view, numbers, [*chosen.keys, *added], own_keys, len(added))


def corpus_forms(rows: Any, numbers: np.ndarray) -> dict[str, int]:
    """The forms of the words with these numbers, the commonest first, each with its word's."""
    if is_of_a_file(rows):
        raise InputError(
            f"{rows.name} is a vector file, with no forms. Export from the space, or omit --forms."
        )
    tokens = rows.tokens
    forms, lemmas = np.arange(len(tokens.forms)), tokens.form_lemmas
    if tokens.rules.version > 1:  # a form may have other lemmas than its commonest
        forms, lemmas = np.r_[forms, tokens.word_forms], np.r_[lemmas, tokens.word_lemmas]
    kept = np.flatnonzero(np.isin(lemmas, numbers))
    kept = kept[np.argsort(-tokens.form_counts[forms[kept]], kind="stable")]
    found: dict[str, int] = {}
    for form, lemma in zip(forms[kept].tolist(), lemmas[kept].tolist(), strict=True):
        found.setdefault(tokens.forms[form], lemma)
    return {form: lemma for form, lemma in found.items() if form.split() == [form]}


def rows_among(rows: Rows, among: str) -> range:
    if among not in AMONG:
        raise InputError(f"among must be one of {', '.join(AMONG)}, not {among!r}.")
    first = rows.word_count if among == "ngrams" else 0
    span = range(first, rows.word_count if among == "words" else rows.row_count)
    if not span:
        kind, other = ("n-grams", "words") if among == "ngrams" else ("words", "ngrams")
        raise InputError(f"{rows.name} has no {kind}. Look among {other}.")
    return span


def distinct_keys(keys: Iterable[str]) -> list[str]:
    if isinstance(keys, str | bytes | os.PathLike):
        raise InputError(f"Expected a list of keys, but got {keys!r:.60}. Put it in a list.")
    listed = list(keys)
    for index, key in enumerate(listed):
        if not isinstance(key, str):
            raise InputError(f"Key {index} is {key!r:.60}, not a string. Remove it.")
    return list(dict.fromkeys(map(str, listed)))


def _find_listed(rows: Rows, keys: list[str]) -> dict[str, int]:
    """The rows of the keys that have one. The others are named in a warning."""
    row_of = {key: rows.find(key) for key in keys}
    inflected = [key for key, row in row_of.items() if row is None]
    for key, words in zip(inflected, rows.analyse(inflected), strict=True):
        row_of[key] = rows.find(" ".join(words))
    found = {key: row for key, row in row_of.items() if row is not None}
    if not found:
        raise UnknownKeyError(
            f"None of the {len(keys):,} keys has a vector in {rows.name}. "
            "List one word or n-gram a line."
        )
    if missing := [key for key in keys if key not in found]:
        warn_of_missing(missing, len(keys))
    return found


def warn_of_missing(missing: list[str], asked: int) -> None:
    shown = ", ".join(repr(str(key)[:40]) for key in missing[:10])
    logging.getLogger("phrasespace").warning(
        f"Left out {len(missing):,} of {asked:,} keys, which have no vector: "
        f"{shown}{', ...' if len(missing) > 10 else '.'}"
    )
