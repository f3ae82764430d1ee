"""Methods that weigh words by their rarity, and in which an unknown word still matches itself.

`blend` and `blend_sum` also compare spellings. scripts/tune_sentences.py chooses their recipes.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, KeysView
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vectors.composition.batches import Batch, hashed_vector, unit
from vectors.composition.terms import Options

_SIF_SMOOTHING = 1e-3
_SPELLING_WIDTH = 512
# Hashing gives unrelated spellings cosines of 0 ± 0.044.
_CHANCE_LIKENESS = 0.2
# An unknown word is taken to be this rare.
_LEAST_PROBABILITY = 1e-7


def lexical_overlap(left: list[str], right: list[str]) -> float:
    """The cosine of two bags of words."""
    first, second = Counter(left), Counter(right)
    shared = sum(count * second[word] for word, count in first.items())
    squares = sum(n * n for n in first.values()) * sum(n * n for n in second.values())
    return shared / math.sqrt(squares) if shared else 0.0


def sif(batch: Batch, options: Options) -> np.ndarray:
    return batch.weighted_sums(batch.counts * _rarities(batch, _SIF_SMOOTHING))


def dynamax(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """The fuzzy Jaccard index over both texts' words (Zhelezniak and others 2019)."""
    weights = _rarities(batch, _SIF_SMOOTHING).astype(np.float32)
    scores = np.zeros(len(pairs))
    for index, (places, cut, products) in enumerate(_pair_cosines(batch, pairs)):
        products *= weights[places, None]
        ours, theirs = products[:cut].max(axis=0), products[cut:].max(axis=0)
        columns = weights[places] * batch.counts[places]
        scores[index] = np.minimum(ours, theirs) @ columns / (np.maximum(ours, theirs) @ columns)
    return scores


def align(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest in the other text, averaged by rarity, both ways."""
    weights = batch.counts * _rarities(batch, _SIF_SMOOTHING)
    scores = np.zeros(len(pairs))
    for index, (places, cut, cosines) in enumerate(_pair_cosines(batch, pairs)):
        ours, theirs, across = weights[places[:cut]], weights[places[cut:]], cosines[:cut, cut:]
        covered = across.max(axis=1) @ ours / ours.sum(), across.max(axis=0) @ theirs / theirs.sum()
        scores[index] = min(1, sum(covered) / 2)
    return scores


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
    for index, (places, cut, likeness) in enumerate(_pair_cosines(batch, pairs)):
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


def spelt_alike(left: Iterable[str], right: Iterable[str]) -> bool:
    """Whether two of their words have more letters in common than hashing gives by chance."""
    theirs = [_trigrams(word) for word in set(right)]
    return any(
        len(ours & other) > _CHANCE_LIKENESS * math.sqrt(len(ours) * len(other))
        for ours in map(_trigrams, set(left))
        for other in theirs
        if not ours.isdisjoint(other)
    )


def _rarities(batch: Batch, smoothing: float) -> np.ndarray:
    """a / (a + p) for each term: the smooth inverse frequency of Arora, Liang and Ma (2017)."""
    return smoothing / (smoothing + batch.probabilities)


def _pair_cosines(batch: Batch, pairs: np.ndarray) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
    """For each pair: its terms' places in the batch, the first text's length, and their cosines.

    None is below 0. An unknown word has 1 with itself, and 0 with every other.
    """
    unknown = batch.cache.row_of_slot[batch.slots] < 0
    every, offsets = np.arange(len(batch.slots)), batch.offsets.tolist()
    for first, second in pairs.tolist():
        left = every[offsets[first] : offsets[first + 1]]
        places = np.concatenate((left, every[offsets[second] : offsets[second + 1]]))
        slots = batch.slots[places]
        words = batch.table[slots]
        words[unknown[places]] = 0
        cosines = words @ words.T
        np.maximum(cosines, slots[:, None] == slots, out=cosines)
        yield places, len(left), cosines


def _weights(batch: Batch, recipe: Recipe) -> np.ndarray:
    # The only word of a corpus has p = 1, and must still weigh something.
    surprisals = -np.log(batch.probabilities.clip(_LEAST_PROBABILITY, 0.5))
    counts = batch.counts**recipe.repeats
    return counts * surprisals**recipe.surprisal * _rarities(batch, recipe.smoothing)


def _is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


@lru_cache(1 << 16)
def _trigrams(word: str) -> KeysView[str]:
    """A number stays whole: its digits say little of its likeness to another."""
    marked = f"<{word}>"
    parts = [marked] if _is_number(word) else (marked[at : at + 3] for at in range(len(word)))
    return dict.fromkeys(parts).keys()


def _spellings(words: list[str], width: int) -> np.ndarray:
    """Unit vectors whose cosines estimate the overlap of the words' letter trigrams."""
    hashed: dict[str, np.ndarray] = {}
    table = np.zeros((len(words), width), np.float32)
    for row, word in zip(table, words, strict=True):
        for trigram in _trigrams(word):
            if trigram not in hashed:
                hashed[trigram] = hashed_vector(trigram, width)
            row += hashed[trigram]
    return unit(table, out=table)
