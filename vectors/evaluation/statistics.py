"""Correlations, and how far they move when the pairs are drawn again.

A resample is a column of weights: how often each pair was drawn. The values keep their order
whatever the weights, so they are sorted once, and a resample's ranks are a running sum.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

MEASURES = ("spearman", "pearson")
CONFIDENCE = 0.95
_FEWEST_PAIRS = 3
_BLOCK_CELLS = 100_000
# Single-precision vectors give a text a cosine with itself that is only this near to 1.
_ROUNDING = 1e-6


def why_undefined(similarities: np.ndarray, gold: np.ndarray, pair_count: int) -> str | None:
    if pair_count < _FEWEST_PAIRS:
        return f"a correlation needs {_FEWEST_PAIRS} pairs, and {pair_count} could be scored"
    if gold.min() == gold.max():
        return f"every gold score is {gold[0]:g}"
    if np.ptp(similarities) <= _ROUNDING * np.abs(similarities).max():
        return f"every similarity is {similarities[0]:.4g}"
    return None


def _scaled(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / np.ptp(values)


def mean_squared_error(similarities: np.ndarray, gold: np.ndarray) -> float:
    """After each side is scaled to run from 0 to 1."""
    return float(np.mean(np.square(_scaled(similarities) - _scaled(gold))))


class _Column:
    """Values that vary, ready to be correlated under any weights."""

    def __init__(self, values: np.ndarray) -> None:
        self.scaled = _scaled(values.astype(np.float64))[:, None]
        self._order = np.argsort(values)
        _, self._tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
        self._ends = np.append(0, sizes.cumsum())

    def centred(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ranks and the values, each less its weighted mean. Ties share their mean rank."""
        below = np.zeros((len(weights) + 1, weights.shape[1]))
        np.cumsum(weights[self._order], axis=0, out=below[1:])
        total, edges = below[-1], below[self._ends]
        ranks = (edges[:-1] + edges[1:] - total) / 2
        return ranks[self._tie], self.scaled - self.scaled.T @ weights / total


def _correlate(columns: Sequence[_Column], gold: _Column, weights: np.ndarray) -> np.ndarray:
    """Indexed by column, measure and resample. NaN where a resample has a constant side."""
    found = np.empty((len(columns), len(MEASURES), weights.shape[1]))
    sides = [(weights * side, _spread(side, weights)) for side in gold.centred(weights)]
    for place, column in enumerate(columns):
        for measure, values in enumerate(column.centred(weights)):
            weighted, spread = sides[measure]
            covariance = np.einsum("ij,ij->j", weighted, values)
            found[place, measure] = covariance / (spread * _spread(values, weights))
    return found.clip(-1, 1)


def _spread(centred: np.ndarray, weights: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij,ij->j", weights, centred, centred)
    return np.sqrt(np.where(squares > 1e-20, squares, np.nan))


def draw_weights(
    gold: np.ndarray, rated: np.ndarray, count: int, seed: int
) -> Iterator[np.ndarray]:
    """`count` resamples, in blocks of shape (ratings, resamples).

    Pairs are drawn with all their ratings: ratings of one pair are not independent.
    """
    generator = np.random.default_rng((seed, zlib.crc32(gold.astype("<f8").tobytes())))
    pairs, pair_of = np.unique(rated, return_inverse=True)
    step = max(1, _BLOCK_CELLS // len(rated))
    for start in range(0, count, step):
        size = min(step, count - start)
        cells = generator.integers(len(pairs), size=(size, len(pairs))).T * size + np.arange(size)
        drawn = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        yield drawn.astype(np.float64)[pair_of]


def correlations(
    similarities: Sequence[np.ndarray],
    gold: np.ndarray,
    rated: np.ndarray,
    resamples: int = 0,
    seed: int = 0,
) -> np.ndarray:
    """Indexed by system, measure and sample. Sample 0 is the data; the rest are the bootstrap.

    `rated` names the pair of each gold score. All systems meet the same resamples, so that their
    differences are paired. The resamples depend on the seed and the gold scores alone.
    """
    columns, judged = [_Column(values) for values in similarities], _Column(gold)
    blocks = chain([np.ones((len(gold), 1))], draw_weights(gold, rated, resamples, seed))
    return np.concatenate([_correlate(columns, judged, block) for block in blocks], axis=2)


def kendall(similarities: np.ndarray, gold: np.ndarray) -> float:
    """Tau-b, which allows for ties."""
    from scipy.stats import kendalltau

    return float(kendalltau(similarities, gold).statistic)


def average_precision(scores: np.ndarray, is_relevant: np.ndarray) -> float:
    """Items that tie all take the last of their ranks, so that their order does not matter."""
    as_high = scores >= scores[is_relevant, None]
    return float(np.mean(as_high[:, is_relevant].sum(axis=1) / as_high.sum(axis=1)))


def resampled_means(
    values: np.ndarray, resamples: int, seed: int, parts: np.ndarray | None = None
) -> np.ndarray:
    """The means over the last axis, whose place is taken by samples as in `correlations`.

    Items that share `parts` (items, parts of each) are not independent. Then the parts are drawn,
    and an item counts once for each way to make it of those (Owen 2007, the pigeonhole bootstrap).
    """
    count = values.shape[-1]
    named = np.arange(count) if parts is None else parts.ravel()
    drawn = draw_weights(np.zeros(len(named)), named, resamples, seed)
    weights = (block.reshape(count, len(named) // count, -1).prod(axis=1) for block in drawn)
    with np.errstate(invalid="ignore"):  # a resample may make no item
        means = [values @ it / it.sum(axis=0) for it in chain([np.ones((count, 1))], weights)]
    return np.concatenate(means, axis=-1)


def _defined(bootstrap: np.ndarray) -> np.ndarray | None:
    kept = bootstrap[~np.isnan(bootstrap)]
    return kept if 2 * len(kept) > len(bootstrap) else None


def interval(bootstrap: np.ndarray) -> tuple[float, float] | None:
    """The percentile interval. None with no resamples, or if half of them were constant."""
    if (kept := _defined(bootstrap)) is None:
        return None
    low, high = np.quantile(kept, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def p_value(differences: np.ndarray) -> float | None:
    """Twice the share of resampled differences on the rarer side of 0, and never 0 itself."""
    if (kept := _defined(differences)) is None:
        return None
    rarer = min(np.count_nonzero(kept <= 1e-12), np.count_nonzero(kept >= -1e-12))
    return min(1.0, 2 * (int(rarer) + 1) / (len(kept) + 1))
