"""Vectors for what has no row: from its occurrences, and from words that can stand in for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.derived import derived
from vectors.composition.spelling import plain, spellings
from vectors.parts import Parts
from vectors.rows import unit

# So many occurrences count for as much as the spelling does.
_SPELLING_WORTH = 20
# A stem tells only part of a word's meaning. The rest is guessed to be that of any rare word.
_GUESSED = 0.3
_RAREST_WORDS = 1000


class Inferred(NamedTuple):
    """A unit vector or zeros, the occurrences behind it, and the words that stood in for it."""

    vector: np.ndarray
    occurrences: int
    alike: tuple[str, ...]

    @property
    def source(self) -> str:
        """In words. Empty if nothing could be inferred."""
        counted = f"{self.occurrences:,} occurrence{'s' * (self.occurrences > 1)}"
        spelt = f"its likeness to {', '.join(self.alike)}"
        return " and ".join([counted] * bool(self.occurrences) + [spelt] * bool(self.alike))


def infer(space: Parts, words: Sequence[str]) -> list[Inferred]:
    """For analysed words that have no row. No result depends on the other words."""
    found = []
    frequencies, counted = space.counted([[word] for word in words])
    for word, frequency, own in zip(words, frequencies.tolist(), unit(counted), strict=True):
        alike = tuple(map(space.keys.key, _stand_in_rows(space, word)))[:3]
        spelt = from_spelling(space, word)
        if alike and not spellings(space).meant(plain(word)):
            spelt = unit(spelt + _GUESSED * _typical_rare_word(space))
        vector = unit(frequency * own + _SPELLING_WORTH * spelt)
        found.append(Inferred(vector.astype(np.float32), frequency * bool(own.any()), alike))
    return found


def from_spelling(space: Parts, word: str) -> np.ndarray:
    """The unit vector of the words that can stand in for this one, or zeros."""
    if not (found := _stand_in_rows(space, word)):
        return np.zeros(space.vectors.width("projected"), np.float32)
    weights = np.fromiter(found.values(), np.float32)
    return unit(weights @ unit(space.vectors.matrix(np.array(list(found)), "projected")))


def _stand_in_rows(space: Parts, word: str) -> dict[int, float]:
    known = spellings(space)
    return {known.row_of[each]: weight for each, weight in known.stand_ins(plain(word)).items()}


@derived
def _typical_rare_word(space: Parts) -> np.ndarray:
    rarest = np.arange(max(space.keys.word_count - _RAREST_WORDS, 0), space.keys.word_count)
    return unit(unit(space.vectors.matrix(rarest, "projected")).sum(axis=0))
