"""Which rows to take, and what to call them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from corpora.errors import InputError, UnknownKeyError
from corpora.given import distinct_keys
from corpora.log import log
from vectors.parts import Parts, Text
from vectors.rows import VIEWS

AMONG = ("words", "ngrams", "all")
_BLOCK_VALUES = 1 << 23


class RowOptions(TypedDict, total=False):
    """The keywords of `select`."""

    view: str
    among: str
    keys: Iterable[str] | None
    forms: bool


@dataclass(frozen=True)
class Selection:
    """Rows of a space in one view. `keys` are to be written; `own_keys` are the space's."""

    space: Parts
    view: str
    numbers: np.ndarray
    keys: list[str]
    own_keys: list[str]
    form_rows: int = 0
    on_progress: Callable[[int], object] | None = None

    @property
    def width(self) -> int:
        return self.space.vectors.width(self.view)

    @property
    def columns(self) -> list[str]:
        """The columns' names. Projected dimensions have none."""
        return [] if self.view == "projected" else self.space.vectors.contexts

    def matrix(self, span: slice) -> np.ndarray:
        return self.space.vectors.matrix(self.numbers[span], self.view)

    def blocks(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Keys and their vectors, as many at a time as take a fixed amount of memory."""
        step = max(1, _BLOCK_VALUES // max(self.width, self.space.vectors.width("weighted")))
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
        return Selection(self.space, self.view, self.numbers[chosen], keys, own_keys)


def select(
    space: Parts,
    view: str = "projected",
    among: str = "words",
    keys: Iterable[str] | None = None,
    forms: bool = False,
) -> Selection:
    if forms:
        return _with_forms(select(space, view, among, keys))
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
    if keys is not None:
        found = _find_listed(space, distinct_keys(keys))
        numbers = list(found.values())
        return Selection(
            space, view, np.array(numbers), list(found), list(map(space.keys.key, numbers))
        )
    span = rows_among(space, among)
    own_keys = (
        list(map(space.keys.key, span)) if among == "words" else space.keys.tolist()[span.start :]
    )
    form_rows = (
        space.keys.word_count - len(space.keys.words(space.keys.word_count))
        if among == "words"
        else 0
    )
    return Selection(space, view, np.arange(span.start, span.stop), own_keys, own_keys, form_rows)


def _with_forms(chosen: Selection) -> Selection:
    """The words' other spellings come last, so that every row keeps its number."""
    space = chosen.space
    key_of = dict(zip(chosen.numbers.tolist(), chosen.own_keys, strict=True))
    lemma_of = corpus_forms(space, chosen.numbers[chosen.numbers < space.keys.word_count])
    if not lemma_of:
        raise InputError("Only words have forms, and none is chosen. Add words, or omit --forms.")
    # Many programs put their tokens in lower case, names too.
    for form, lemma in list(lemma_of.items()):
        lemma_of.setdefault(form.lower(), lemma)
    taken = set(chosen.keys)
    forms = [form for form in lemma_of if form not in taken]
    added = {}
    for form in forms:
        found = Text(space, form).row, lemma_of[form]
        if (row := next(row for row in found if row is not None)) in key_of:
            added[form] = row
    numbers = np.array([*chosen.numbers, *added.values()])
    own_keys = [*chosen.own_keys, *map(key_of.__getitem__, added.values())]
    return Selection(space, chosen.view, numbers, [*chosen.keys, *added], own_keys, len(added))


def corpus_forms(space: Parts, numbers: np.ndarray) -> dict[str, int]:
    """The forms of the words with these numbers, the commonest first, each with its word's."""
    lexicon = space.require_built("--forms").corpus.lexicon
    # A form may have other lemmas than its commonest.
    forms = np.r_[np.arange(len(lexicon.forms)), lexicon.word_forms]
    lemmas = np.r_[lexicon.form_lemmas, lexicon.word_lemmas]
    kept = np.flatnonzero(np.isin(lemmas, numbers))
    kept = kept[np.argsort(-lexicon.form_counts[forms[kept]], kind="stable")]
    found: dict[str, int] = {}
    for form, lemma in zip(forms[kept].tolist(), lemmas[kept].tolist(), strict=True):
        found.setdefault(lexicon.forms[form], lemma)
    return {form: lemma for form, lemma in found.items() if form.split() == [form]}


def rows_among(space: Parts, among: str) -> range:
    if among not in AMONG:
        raise InputError(f"among must be one of {', '.join(AMONG)}, not {among!r}.")
    first = space.keys.word_count if among == "ngrams" else 0
    span = range(first, space.keys.word_count if among == "words" else space.keys.row_count)
    if not span:
        kind, other = ("n-grams", "words") if among == "ngrams" else ("words", "ngrams")
        raise InputError(f"{space.name} has no {kind}. Look among {other}.")
    return span


def _find_listed(space: Parts, keys: list[str]) -> dict[str, int]:
    """The rows of the keys that have one. The others are named in a warning."""
    found = {key: row for key in keys if (row := Text(space, key).row) is not None}
    if not found:
        raise UnknownKeyError(
            f"None of the {len(keys):,} keys has a vector in {space.name}. "
            "List one word or n-gram a line."
        )
    if missing := [key for key in keys if key not in found]:
        warn_of_missing(missing, len(keys))
    return found


def warn_of_missing(missing: list[str], asked: int) -> None:
    shown = ", ".join(repr(str(key)[:40]) for key in missing[:10])
    log.warning(
        f"Left out {len(missing):,} of {asked:,} keys, which have no vector: "
        f"{shown}{', ...' if len(missing) > 10 else '.'}"
    )
