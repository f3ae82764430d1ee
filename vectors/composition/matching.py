"""Methods that weigh words by their rarity, and in which an unknown word still matches itself."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from vectors.composition.batches import Batch
from vectors.composition.options import Options

SIF_SMOOTHING = 1e-3


def lexical_overlap(left: list[str], right: list[str]) -> float:
    """The cosine of two bags of words."""
    first, second = Counter(left), Counter(right)
    shared = sum(count * second[word] for word, count in first.items())
    squares = sum(n * n for n in first.values()) * sum(n * n for n in second.values())
    return shared / math.sqrt(squares) if shared else 0.0


def rarities(batch: Batch, smoothing: float) -> np.ndarray:
    """a / (a + p) for each term: the smooth inverse frequency of Arora, Liang and Ma (2017)."""
    return smoothing / (smoothing + batch.probabilities)


def sif(batch: Batch, options: Options) -> np.ndarray:
    return batch.weighted_sums(batch.counts * rarities(batch, SIF_SMOOTHING))


def pair_cosines(batch: Batch, pairs: np.ndarray) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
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


def dynamax(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """The fuzzy Jaccard index over both texts' words (Zhelezniak and others 2019)."""
    weights = rarities(batch, SIF_SMOOTHING).astype(np.float32)
    scores = np.zeros(len(pairs))
    for index, (places, cut, products) in enumerate(pair_cosines(batch, pairs)):
        products *= weights[places, None]
        ours, theirs = products[:cut].max(axis=0), products[cut:].max(axis=0)
        columns = weights[places] * batch.counts[places]
        scores[index] = np.minimum(ours, theirs) @ columns / (np.maximum(ours, theirs) @ columns)
    return scores


def align(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest in the other text, averaged by rarity, both ways."""
    weights = batch.counts * rarities(batch, SIF_SMOOTHING)
    scores = np.zeros(len(pairs))
    for index, (places, cut, cosines) in enumerate(pair_cosines(batch, pairs)):
        ours, theirs, across = weights[places[:cut]], weights[places[cut:]], cosines[:cut, cut:]
        covered = across.max(axis=1) @ ours / ours.sum(), across.max(axis=0) @ theirs / theirs.sum()
        scores[index] = min(1, sum(covered) / 2)
    return scores
