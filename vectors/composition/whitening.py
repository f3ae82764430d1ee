"""Zipfian whitening (Yokoi and others 2024) of a space's unit word vectors.

Each word counts by its probability. What frequent words share is then taken out, and a word's new
length says how much it tells. The map is symmetric, so it keeps the space's own axes.
A wide space is whitened only along its strongest directions, which its frequent words show at once.
"""

from collections.abc import Callable

import numpy as np

from corpora.derived import derived
from vectors.parts import Parts
from vectors.rows import unit

WHITENING = "whitening"
# Rarer words have too little weight to matter.
_MOST_WORDS = 200_000
_BLOCK_WORDS = 4096
# Of the mean variance. A small vocabulary leaves some directions empty.
_LEAST_VARIANCE = 0.01
WIDEST_FITTED = 1024
_FREQUENT_WORDS, _STRONG_DIRECTIONS = 512, 256


def fit_whitening(vectors: Callable[[np.ndarray], np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The matrix, and below it the mean: (dim + 1, dim). `vectors` fetches words by their rows."""
    shares = weights[:_MOST_WORDS] / weights[:_MOST_WORDS].sum()
    dim = vectors(np.arange(1)).shape[1]
    mean, moments = np.zeros(dim), np.zeros((dim, dim))
    for block in np.array_split(np.arange(len(shares)), len(shares) // _BLOCK_WORDS + 1):
        roots = np.sqrt(shares[block])
        scaled = unit(vectors(block).astype(float)) * roots[:, None]
        mean += roots @ scaled
        moments += scaled.T @ scaled
    variances, axes = np.linalg.eigh(moments - np.outer(mean, mean))
    scales = variances.clip(max(_LEAST_VARIANCE * variances.mean(), 1e-6)) ** -0.5
    return np.vstack([(axes * scales) @ axes.T, mean]).astype(np.float32)


@derived
def _whitening(space: Parts) -> np.ndarray:
    dim = space.vectors.width("projected")
    if (stored := space.vectors.fitted(WHITENING, (dim + 1, dim))) is not None:
        return stored
    return fit_whitening(
        lambda block: space.vectors.matrix(block, "projected"), space.keys.word_probabilities()
    )


@derived
def _strong_directions(space: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, the directions, and the share of each that must go to leave it like the rest."""
    shares = space.keys.word_probabilities()[:_FREQUENT_WORDS]
    shares = shares / shares.sum()
    words = unit(space.vectors.matrix(np.arange(len(shares)), "projected").astype(float))
    mean = shares @ words
    scaled = (words - mean) * np.sqrt(shares)[:, None]
    variances, mixes = np.linalg.eigh(scaled @ scaled.T)
    variances, mixes = variances[-_STRONG_DIRECTIONS:], mixes[:, -_STRONG_DIRECTIONS:]
    least = max(variances[0], _LEAST_VARIANCE * variances.mean(), 1e-12)
    strong = variances > least
    axes, excess = unit(mixes[:, strong].T @ scaled), 1 - np.sqrt(least / variances[strong])
    return mean.astype(np.float32), axes.astype(np.float32), excess.astype(np.float32)


def whiten(space: Parts, vectors: np.ndarray) -> np.ndarray:
    if vectors.shape[1] > WIDEST_FITTED:
        mean, axes, excess = _strong_directions(space)
        centred = unit(vectors) - mean
        return centred - (centred @ axes.T * excess) @ axes
    fitted = _whitening(space)
    return (unit(vectors) - fitted[-1]) @ fitted[:-1]


@derived
def rare_length(space: Parts) -> float:
    """The usual whitened length of the rarest words. It is never 0."""
    count = len(space.keys.words(space.keys.word_count))
    rarest = np.arange(max(count - 100, count // 2), count)
    return (
        float(
            np.linalg.norm(whiten(space, space.vectors.matrix(rarest, "projected")), axis=1).mean()
        )
        or 1
    )
