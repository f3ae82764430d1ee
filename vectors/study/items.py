"""Words and phrases with their own vectors, whether or not the space has rows for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vectors.parts import Parts
from vectors.rows import unit


@dataclass
class Items:
    """Keys' frequencies, and their own vectors: stored, or counted from the tokens, all at once."""

    space: Parts
    frequencies: dict[str, int | None] = field(default_factory=dict)
    stored: dict[str, int] = field(default_factory=dict)
    counted: dict[str, int] = field(default_factory=dict)
    counts: Any = None

    @classmethod
    def gather(cls, space: Parts, keys: Iterable[str]) -> "Items":
        items = cls(space)
        for key in filter(None, dict.fromkeys(keys)):
            items.frequencies[key] = space.keys.frequency(key)
            if (row := space.keys.find(key)) is not None:
                items.stored[key] = row
            elif any(space.keys.frequency(word) == 0 for word in key.split(" ")):
                items.frequencies[key] = 0
        rare = [key for key, n in items.frequencies.items() if n != 0 and key not in items.stored]
        if rare and space.built and space.built.corpus.has_tokens:
            found, items.counts = space.built.count_phrases([key.split(" ") for key in rare])
            items.frequencies.update(zip(rare, map(int, found), strict=True))
            has_context = np.diff(items.counts.indptr) > 0
            items.counted = {key: place for place, key in enumerate(rare) if has_context[place]}
        return items

    def has_vector(self, key: str) -> bool:
        return key in self.stored or key in self.counted

    def unit_vectors(self, keys: Sequence[str], view: str, dtype: type = float) -> np.ndarray:
        vectors: np.ndarray = np.zeros((len(keys), self.space.vectors.width(view)), dtype)
        if stored := [place for place, key in enumerate(keys) if key in self.stored]:
            vectors[stored] = self.space.vectors.matrix(
                np.array([self.stored[keys[p]] for p in stored]), view
            )
        if counted := [place for place, key in enumerate(keys) if key in self.counted]:
            counts = self.counts[[self.counted[keys[place]] for place in counted]]
            vectors[counted] = self.space.vectors.transform(counts, view)
        return unit(vectors, out=vectors)

    def note(self, text: str, key: str) -> str:
        """Why cells of this item are empty, or should be read with care."""
        if not key:
            return "no word in it" if text.strip() else "empty"
        frequency = self.frequencies[key]
        if self.space.corpus is None:
            if key not in self.stored:
                return "not in the vector file"
            return "" if frequency else "the vector file has no frequencies"
        if key not in self.stored and not self.space.corpus.has_tokens:
            return "no row, and the space holds no tokens to count"
        if frequency == 0:
            unseen = [word for word in key.split(" ") if self.space.keys.frequency(word) == 0]
            detail = f": {', '.join(dict.fromkeys(unseen))}" if unseen else " as a phrase"
            return "not in the corpus" + (detail if " " in key else "")
        if not self.has_vector(key):
            return "never occurs with a context word"
        return "" if key in self.stored else "counted on demand: the space stores no row for it"
