"""Methods that weigh words by their rarity, and in which an unknown word still matches itself."""

import math
from collections import Counter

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


def dynamax(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """The fuzzy Jaccard index over both texts' words (Zhelezniak and others 2019)."""
    weights = rarities(batch, SIF_SMOOTHING).astype(np.float32)
    scores = np.zeros(len(pairs))
    for index, (first, second) in enumerate(pairs):
        left, right = batch.span(first), batch.span(second)
        places = np.r_[left, right]
        words = batch.table[batch.slots[places]] * weights[places, None]
        products = words @ words.T
        cut = left.stop - left.start
        ours, theirs = products[:cut].max(axis=0, initial=0), products[cut:].max(axis=0, initial=0)
        union = np.maximum(ours, theirs) @ batch.counts[places]
        scores[index] = np.minimum(ours, theirs) @ batch.counts[places] / union if union else 0
    return scores


def align(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest in the other text, averaged by rarity, both ways."""
    weights = batch.counts * rarities(batch, SIF_SMOOTHING)
    scores = np.zeros(len(pairs))
    for index, (first, second) in enumerate(pairs):
        left, right = batch.span(first), batch.span(second)
        cosines = (batch.table[batch.slots[left]] @ batch.table[batch.slots[right]].T).clip(0, 1)
        ours = cosines.max(axis=1) @ weights[left] / weights[left].sum()
        theirs = cosines.max(axis=0) @ weights[right] / weights[right].sum()
        scores[index] = (ours + theirs) / 2
    return scores
