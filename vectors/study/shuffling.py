"""The permutation test of whether groups of documents use a word differently."""

import numpy as np

from corpora.jit import kernel

SHUFFLES = 300
_SIZED_SHUFFLES = 60  # which are enough for a mean and a variance
# A change is shrunk where chance alone moves it by as much, or rare words would head every list.
_USUAL_CHANGE = 0.1


def shuffled(
    sums: np.ndarray, counts: np.ndarray, labels: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's change and p. Its units lie between two `bounds`, and each has a sum of uses.

    A Pearson III curve through the shuffles' first three moments gives the small p that q needs.
    """
    from scipy.special import gammaincc

    draws = np.random.default_rng(0).integers(1 << 32, size=1 << 16, dtype=np.uint32)
    statistics = np.zeros((len(bounds) - 1, 1 + SHUFFLES))
    distances, ways = np.zeros((len(bounds) - 1, 1 + _SIZED_SHUFFLES)), np.zeros(len(bounds) - 1)
    roots = np.sqrt(counts, dtype=np.float32)
    _shuffle(sums / roots[:, None], roots, labels, bounds, draws, (statistics, distances, ways))
    null = statistics[:, 1:]
    z = (statistics - null.mean(axis=1)[:, None]) / null.std(axis=1).clip(1e-4)[:, None]
    # The skew is raised by twice its standard error, or some tails would be far too thin.
    skew = (z[:, 1:] ** 3).mean(axis=1).clip(0) + 2 * np.sqrt(6 / SHUFFLES)
    shape = 4 / skew**2
    p = gammaincc(shape, (shape + z[:, 0] * np.sqrt(shape)).clip(0))
    trust = _USUAL_CHANGE**2 / (_USUAL_CHANGE**2 + distances[:, 1:].var(axis=1))
    return (distances[:, 0] - distances[:, 1:].mean(axis=1)) * trust, np.maximum(p, np.exp(-ways))


@kernel(fastmath=True)
def _shuffle(
    uses: np.ndarray,
    roots: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    draws: np.ndarray,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """`out` is the statistics and the distances, as found and then shuffled, and ln of the ways.

    The test sees only the direction in which a unit departs from the word's mean use. So a long
    document has no more say than a short one, and groups may differ in their documents' lengths.
    """
    statistics, distances, ways = out
    for word in range(len(bounds) - 1):
        start, stop = bounds[word], bounds[word + 1]
        rows, own = uses[start:stop], labels[start:stop].copy()
        sizes = np.zeros(own.max() + 1, np.int64)
        mean = np.zeros(rows.shape[1], np.float32)
        for at in range(len(own)):
            sizes[own[at]] += 1
            ways[word] += np.log((at + 1) / sizes[own[at]])
            for column in range(len(mean)):
                mean[column] += rows[at, column]
        signs, total = np.empty_like(rows), roots[start:stop].sum()
        for at in range(len(own)):
            for column in range(len(mean)):
                signs[at, column] = rows[at, column] - roots[start + at] / total * mean[column]
            scale = np.float32(1 / max(np.sqrt(_square(signs[at])), 1e-4))
            for column in range(len(mean)):
                signs[at, column] *= scale
        sums, drawn = np.empty((len(sizes), len(mean)), np.float32), 0
        for trial in range(statistics.shape[1]):
            _add_by_label(signs, own, sums)
            for group in range(len(sizes)):
                statistics[word, trial] += _square(sums[group]) / max(sizes[group], 1)
            if trial < distances.shape[1]:
                _add_by_label(rows, own, sums)
                distances[word, trial] = _mean_distance(sums, sizes, mean)
            for at in range(1, len(own)):
                other = np.int64(draws[(drawn + at) & (len(draws) - 1)]) * (at + 1) >> 32
                own[at], own[other] = own[other], own[at]
            drawn += len(own)


@kernel(fastmath=True)
def _square(vector: np.ndarray) -> np.float32:
    total = np.float32(0)
    for column in range(len(vector)):
        total += vector[column] * vector[column]
    return total


@kernel(fastmath=True)
def _add_by_label(rows: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    sums[:] = 0
    for at in range(len(labels)):
        label = np.uint32(labels[at])
        for column in range(rows.shape[1]):
            sums[label, column] += rows[at, column]


@kernel(fastmath=True)
def _mean_distance(sums: np.ndarray, sizes: np.ndarray, room: np.ndarray) -> float:
    """1 - cosine, over all pairs of groups, each of which weighs as the root of its size."""
    room[:] = 0
    weights = 0.0
    for group in range(len(sizes)):
        weights += np.sqrt(sizes[group])
        scale = np.float32(np.sqrt(sizes[group] / max(_square(sums[group]), 1e-12)))
        for column in range(len(room)):
            room[column] += scale * sums[group, column]
    return (weights**2 - _square(room)) / (weights**2 - sizes.sum())
