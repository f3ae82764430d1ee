"""The `best` preset's methods, which compare words by meaning and by spelling.

scripts/tune_sentences.py chooses the values of both recipes.
"""

import math
from collections.abc import Iterable, KeysView
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vectors.composition.batches import Batch, hashed_vector, unit
from vectors.composition.matching import pair_cosines, rarities
from vectors.composition.options import Options

_SPELLING_WIDTH = 512
# Hashing gives unrelated spellings cosines of 0 ± 0.044.
_CHANCE_LIKENESS = 0.2
# An unknown word is taken to be this rare.
_LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Recipe:
    """A word of probability p that a text has k times weighs

        k^repeats * (-ln p)^surprisal * smoothing / (smoothing + p).

    `spelling` is how much spelling counts, from 0 to 1.
    """

    smoothing: float
    surprisal: float
    repeats: float
    spelling: float


@dataclass(frozen=True)
class PairRecipe(Recipe):
    """`weaker` is the share of the less well covered text in the alignment, and `whole` the
    share of the soft cosine in the score. With `exact_numbers`, 1998 is nothing like 1999."""

    exact_numbers: bool
    weaker: float
    whole: float


FOR_PAIRS = PairRecipe(
    smoothing=0.01, surprisal=1, repeats=0, spelling=1, exact_numbers=True, weaker=1, whole=0.5
)
FOR_VECTORS = Recipe(smoothing=0.01, surprisal=0.5, repeats=0, spelling=0.5)


def blend(batch: Batch, pairs: np.ndarray, recipe: PairRecipe = FOR_PAIRS) -> np.ndarray:
    """A mixture of word alignment and the soft cosine (Sidorov and others 2014)."""
    weights = _weights(batch, recipe).astype(np.float32)
    slots, word_of_term = np.unique(batch.slots, return_inverse=True)
    words = [batch.cache.term_of_slot[slot] for slot in slots.tolist()]
    spellings = _spellings(words, _SPELLING_WIDTH)
    numbers = np.array([recipe.exact_numbers and _is_number(word) for word in words])
    scores = np.zeros(len(pairs))
    for index, (places, cut, likeness) in enumerate(pair_cosines(batch, pairs)):
        own = word_of_term[places]
        if np.count_nonzero(is_number := numbers[own]) > 1:
            likeness[np.outer(is_number, is_number) & (own[:, None] != own)] = 0
        spelled = spellings[own]
        letters = spelled @ spelled.T
        letters *= letters > _CHANCE_LIKENESS
        letters *= recipe.spelling
        np.maximum(likeness, letters, out=likeness)

        ours, theirs, across = weights[places[:cut]], weights[places[cut:]], likeness[:cut, cut:]
        weak, strong = sorted(
            (across.max(axis=1) @ ours / ours.sum(), across.max(axis=0) @ theirs / theirs.sum())
        )
        aligned = recipe.weaker * weak + (1 - recipe.weaker) * strong
        squares = (ours @ likeness[:cut, :cut] @ ours) * (theirs @ likeness[cut:, cut:] @ theirs)
        whole = min(1, ours @ across @ theirs / np.sqrt(squares)) if squares else 0
        scores[index] = recipe.whole * whole + (1 - recipe.whole) * aligned
    return scores.clip(0, 1)


def blend_sum(batch: Batch, options: Options, recipe: Recipe = FOR_VECTORS) -> np.ndarray:
    """The weighted sum of each word's unit vector and of its spelling's."""
    weights = _weights(batch, recipe)
    slots, word_of_term = np.unique(batch.slots, return_inverse=True)
    words = [batch.cache.term_of_slot[slot] for slot in slots.tolist()]
    table = _spellings(words, batch.cache.width) * np.float32(recipe.spelling**0.5)
    table += batch.table[slots] * np.float32((1 - recipe.spelling) ** 0.5)
    return batch.weighted_sums(weights, table, word_of_term)


def _weights(batch: Batch, recipe: Recipe) -> np.ndarray:
    # The only word of a corpus has p = 1, and must still weigh something.
    surprisals = -np.log(batch.probabilities.clip(_LEAST_PROBABILITY, 0.5))
    counts = batch.counts**recipe.repeats
    return counts * surprisals**recipe.surprisal * rarities(batch, recipe.smoothing)


def _is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


@lru_cache(1 << 16)
def _trigrams(word: str) -> KeysView[str]:
    """A number is one piece: its digits say little of its likeness to another."""
    marked = f"<{word}>"
    pieces = [marked] if _is_number(word) else (marked[at : at + 3] for at in range(len(word)))
    return dict.fromkeys(pieces).keys()


def spelt_alike(left: Iterable[str], right: Iterable[str]) -> bool:
    """Whether two of their words have more letters in common than hashing gives by chance."""
    theirs = [_trigrams(word) for word in set(right)]
    return any(
        len(ours & other) > _CHANCE_LIKENESS * math.sqrt(len(ours) * len(other))
        for ours in map(_trigrams, set(left))
        for other in theirs
        if not ours.isdisjoint(other)
    )


def _spellings(words: list[str], width: int) -> np.ndarray:
    """Unit vectors whose cosines estimate the overlap of the words' letter trigrams."""
    hashed: dict[str, np.ndarray] = {}
    table = np.zeros((len(words), width), np.float32)
    for row, word in zip(table, words, strict=True):
        for piece in _trigrams(word):
            if piece not in hashed:
                hashed[piece] = hashed_vector(piece, width)
            row += hashed[piece]
    return unit(table, out=table)
