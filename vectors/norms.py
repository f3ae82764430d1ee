"""Frequencies and similarities for a user's stimuli, however rare they are in the corpus."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import Any

import numpy as np

from vectors.built_rows import StoredRows
from vectors.composition import coverage, default_method, explain, similarities
from vectors.composition.batches import unit
from vectors.composition.scoring import checked_texts
from vectors.rows import Rows

_PAIRS_AT_ONCE = 1000

Column = list[str | int | float | None]


@dataclass
class _Items:
    """Keys' frequencies, and their own vectors: stored, or counted in one pass over the tokens."""

    rows: Rows
    frequencies: dict[str, int | None] = field(default_factory=dict)
    stored: dict[str, int] = field(default_factory=dict)
    counted: dict[str, int] = field(default_factory=dict)
    counts: Any = None

    @classmethod
    def gather(cls, rows: Rows, keys: Iterable[str]) -> "_Items":
        items = cls(rows)
        for key in filter(None, dict.fromkeys(keys)):
            items.frequencies[key] = rows.frequency(key)
            if (row := rows.find(key)) is not None:
                items.stored[key] = row
            elif any(rows.frequency(word) == 0 for word in key.split(" ")):
                items.frequencies[key] = 0
        rare = [key for key, n in items.frequencies.items() if n != 0 and key not in items.stored]
        if rare and isinstance(rows, StoredRows):
            found, items.counts = rows.count_phrases([key.split(" ") for key in rare])
            items.frequencies.update(zip(rare, map(int, found), strict=True))
            has_context = np.diff(items.counts.indptr) > 0
            items.counted = {key: place for place, key in enumerate(rare) if has_context[place]}
        return items

    def has_vector(self, key: str) -> bool:
        return key in self.stored or key in self.counted

    def unit_vectors(self, keys: Sequence[str], view: str) -> np.ndarray:
        vectors = np.zeros((len(keys), self.rows.width(view)))
        if stored := [place for place, key in enumerate(keys) if key in self.stored]:
            vectors[stored] = self.rows.matrix(
                np.array([self.stored[keys[p]] for p in stored]), view
            )
        if counted := [place for place, key in enumerate(keys) if key in self.counted]:
            assert isinstance(self.rows, StoredRows)
            counts = self.counts[[self.counted[keys[place]] for place in counted]]
            vectors[counted] = self.rows.transform(counts, view)
        return unit(vectors)

    def note(self, text: str, key: str) -> str:
        """Why cells of this item are empty, or should be read with care."""
        if not key:
            return "no word in it" if text.strip() else "empty"
        frequency = self.frequencies[key]
        if not isinstance(self.rows, StoredRows):
            if key not in self.stored:
                return "not in the vector file"
            return "" if frequency else "the vector file has no frequencies"
        if frequency == 0:
            unseen = [word for word in key.split(" ") if self.rows.frequency(word) == 0]
            detail = f": {', '.join(dict.fromkeys(unseen))}" if unseen else " as a phrase"
            return "not in the corpus" + (detail if " " in key else "")
        if not self.has_vector(key):
            return "never occurs with a context word"
        return "" if key in self.stored else "counted on demand: the space stores no row for it"


def norms(
    rows: Rows, columns: Mapping[str, Sequence[str]], method: str | None = None, **options: Any
) -> dict[str, Column]:
    """New columns for named columns of texts. What is unknown is None, with a reason in a note.

    Each column gets lemmas and frequencies. Each two get the cosine of the items' own vectors
    and, if an item has several words or `method` is given, the similarity of their composed words.
    """
    texts = {name: list(checked_texts(column)) for name, column in columns.items()}
    keys = {name: list(map(" ".join, rows.analyse(column))) for name, column in texts.items()}
    composing = method is not None or any(" " in key for key in chain(*keys.values()))
    method = method or default_method(rows)
    # A wrong method or option should fail before the corpus is read.
    similarities(rows, [], method, **options)
    items = _Items.gather(rows, chain(*keys.values()))
    added: dict[str, Column] = {}
    for name in columns:
        for title, cells in _item_columns(items, texts[name], keys[name]).items():
            added[f"{name}_{title}"] = cells
    for first, second in combinations(columns, 2):
        cosines = _own_cosines(items, list(zip(keys[first], keys[second], strict=True)))
        added[f"{first}_{second}_similarity"] = cosines
        notes: list[list[str]] = []
        for place, cosine in enumerate(cosines):
            lacking = [name for name in (first, second) if not items.has_vector(keys[name][place])]
            reason = f"no own vector for {' or '.join(lacking)}" if lacking else "a vector is zero"
            notes.append([reason] if cosine is None else [])
        if composing:
            sides = {name: texts[name] for name in (first, second)}
            added[f"{first}_{second}_composed"] = _composed(rows, sides, notes, method, options)
        added[f"{first}_{second}_note"] = ["; ".join(reasons) for reasons in notes]
    return added


def _item_columns(items: _Items, texts: list[str], keys: list[str]) -> dict[str, Column]:
    counts = [items.frequencies.get(key) or None for key in keys]
    tokens = items.rows.token_count
    rates = [count * 1e6 / tokens if count and tokens else None for count in counts]
    return {
        "lemmas": [*keys],
        "frequency": [*counts],
        "per_million": [*rates],
        # The Zipf scale of van Heuven and others (2014), with no smoothing.
        "zipf": [None if rate is None else math.log10(rate) + 3 for rate in rates],
        "note": [items.note(text, key) for text, key in zip(texts, keys, strict=True)],
    }


def _own_cosines(items: _Items, pairs: list[tuple[str, str]]) -> Column:
    # The weighted view under random indexing, which would only add noise.
    view = items.rows.search_view("all")
    cosines: Column = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        block = pairs[start : start + _PAIRS_AT_ONCE]
        left, right = (items.unit_vectors(side, view) for side in zip(*block, strict=True))
        products = np.einsum("ij,ij->i", left, right).clip(-1, 1).tolist()
        defined = np.logical_and(left.any(axis=1), right.any(axis=1)).tolist()
        cosines += [value if ok else None for value, ok in zip(products, defined, strict=True)]
    return cosines


def _composed(
    rows: Rows,
    sides: dict[str, list[str]],
    notes: list[list[str]],
    method: str,
    options: Mapping[str, Any],
) -> Column:
    """The method's scores. Adds to each row's notes why it has none, or which words had no say."""
    left, right = sides.values()
    scores: Column = similarities(rows, zip(left, right, strict=True), method, **options).tolist()
    for name, texts in sides.items():
        covered = coverage(rows, texts, method, **options)
        for place in np.flatnonzero((covered.known < covered.words) | (covered.used == 0)):
            used = [each for each in explain(rows, texts[place], method, **options) if each.used]
            if not any(each.has_vector or method == "lex" for each in used):
                scores[place] = None
                notes[place].append(f"{method} can use no word of {name}")
            elif method != "lex":
                words = rows.analyse([texts[place]])[0]
                unknown = dict.fromkeys(word for word in words if rows.find(word) is None)
                notes[place].append(f"{method} has no vector for {', '.join(unknown)}")
    return scores
