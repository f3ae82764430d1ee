"""How a method's score changes as longer sentences are let in."""

from dataclasses import dataclass

import numpy as np

from vectors.evaluation import statistics

FIRST_PAIRS = 100
STEP_PAIRS = 50


@dataclass(frozen=True)
class LengthCurve:
    """Point i scores the `pairs[i]` shortest pairs, the last of which has the length `words[i]`.

    `fall` is Spearman on the shorter half of the pairs, less that on the longer half.
    """

    pairs: list[int]
    words: list[float]
    spearman: list[float | None]
    mse: list[float | None]
    fall: float | None
    fall_interval: tuple[float, float] | None


def length_curve(
    similarities: np.ndarray, gold: np.ndarray, lengths: np.ndarray, resamples: int
) -> LengthCurve:
    order = np.argsort(lengths, kind="stable")

    def spearman(chosen: np.ndarray, resamples: int = 0) -> np.ndarray | None:
        if statistics.why_undefined(similarities[chosen], gold[chosen], len(chosen)):
            return None
        return statistics.correlations([similarities[chosen]], gold[chosen], chosen, resamples)[
            0, 0
        ]

    sizes = [*range(FIRST_PAIRS, len(order), STEP_PAIRS), len(order)]
    correlations: list[float | None] = []
    errors: list[float | None] = []
    for chosen in (order[:size] for size in sizes):
        found = spearman(chosen)
        correlations.append(None if found is None else float(found[0]))
        errors.append(
            None
            if found is None
            else statistics.mean_squared_error(similarities[chosen], gold[chosen])
        )
    words = [float(lengths[order[size - 1]]) for size in sizes]
    short, long = (spearman(half, resamples) for half in np.array_split(order, 2))
    if short is None or long is None:
        return LengthCurve(sizes, words, correlations, errors, None, None)
    fall = short - long
    return LengthCurve(
        sizes, words, correlations, errors, float(fall[0]), statistics.interval(fall[1:])
    )
