"""How scores change with the length of the sentences.

"Samples" are a figure on the data, and then on each bootstrap resample. NaN is undefined.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from corpora.datasets import Pairs
from vectors.composition.composer import coverage
from vectors.evaluation.report import papers
from vectors.evaluation.report.projections import mean_of_projections
from vectors.evaluation.statistics import (
    MEASURES,
    correlations,
    interval,
    mean_squared_error,
    resampled_means,
    why_undefined,
)
from vectors.evaluation.systems import distinct_texts
from vectors.parts import Parts


@dataclass(frozen=True)
class LengthCurve:
    """Point i scores the `pairs[i]` shortest pairs, the last of which has the length `words[i]`.

    The pairs that it adds take `operations[i]` compositions a sentence, on average. The rest are
    samples. `fall` is Spearman on the shorter half of the pairs, less that on the longer half, and
    `zeros_rise` the opposite for the share of zeros. `short` and `long` are Spearman on the pairs
    of up to ten words and on the others. `error` is the MSE on them all.
    """

    pairs: list[int]
    words: list[float]
    operations: list[float]
    spearman: np.ndarray
    mse: np.ndarray
    fall: np.ndarray
    zeros_rise: np.ndarray
    short: np.ndarray
    long: np.ndarray
    error: np.ndarray

    def record(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("pairs", "words", "operations")}
        plain |= {"spearman": plain_numbers(self.spearman), "mse": plain_numbers(self.mse)}
        return plain | {
            "fall": plain_numbers(self.fall[0]),
            "fall_interval": interval(self.fall[1:]),
        }


def plain_numbers(values: np.ndarray) -> Any:
    """For JSON: None in place of NaN."""
    return np.where(np.isnan(values), np.array(None), values).tolist()


def pair_lengths(space: Parts, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's mean number of words, and of the operations that compose them."""
    texts, numbered = distinct_texts(pairs.pairs)
    words, _, used = coverage(space, texts, "sum")
    return words[numbered].mean(axis=1), (used - 1).clip(0)[numbered].mean(axis=1)


def _scaled(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / np.ptp(values)


def _halves(lengths: np.ndarray) -> list[np.ndarray]:
    return np.array_split(np.argsort(lengths, kind="stable"), 2)


def _correlation(
    found: np.ndarray, gold: np.ndarray, chosen: np.ndarray, resamples: int, measure: str
) -> np.ndarray:
    """Samples. `found` has a row of similarities for each projection."""
    if any(why_undefined(row[chosen], gold[chosen], len(chosen)) for row in found):
        return np.full(1 + resamples, np.nan)
    samples = correlations(list(found[:, chosen]), gold[chosen], chosen, resamples)
    return mean_of_projections(samples)[MEASURES.index(measure)]


def pearson_by_half(
    found: np.ndarray, gold: np.ndarray, lengths: np.ndarray, resamples: int
) -> np.ndarray:
    """Samples for the shorter half of the pairs, and for the longer."""
    halves = _halves(lengths)
    return np.array([_correlation(found[None], gold, h, resamples, "pearson") for h in halves])


def length_curve(
    found: np.ndarray, gold: np.ndarray, words: np.ndarray, operations: np.ndarray, resamples: int
) -> LengthCurve:
    """How the similarities that a method `found` score as longer sentences are let in."""
    found = np.atleast_2d(found)

    def spearman(chosen: np.ndarray, resamples: int = resamples) -> np.ndarray:
        return _correlation(found, gold, chosen, resamples, "spearman")

    order = np.argsort(words, kind="stable")
    sizes = [*range(papers.FIRST_PAIRS, len(order), papers.STEP_PAIRS), len(order)]
    scores = np.array([spearman(order[:size], 0)[0] for size in sizes])
    errors = np.full(len(sizes), np.nan)
    for point in np.flatnonzero(~np.isnan(scores)):
        chosen = order[: sizes[point]]
        errors[point] = np.mean([mean_squared_error(row[chosen], gold[chosen]) for row in found])
    squares = np.full(len(gold), np.nan)
    if not np.isnan(scores[-1]):
        squares = np.mean([np.square(_scaled(row) - _scaled(gold)) for row in found], axis=0)
    # Without a score, every similarity may be zero for want of known words.
    zeros = np.where(np.isnan(squares), np.nan, (found == 0).mean(axis=0))
    shorter, longer = _halves(words)
    return LengthCurve(
        sizes,
        [float(words[order[size - 1]]) for size in sizes],
        [float(operations[added].mean()) for added in np.split(order, sizes[:-1])],
        scores,
        errors,
        fall=spearman(shorter) - spearman(longer),
        zeros_rise=resampled_means(zeros[longer], resamples, 0)
        - resampled_means(zeros[shorter], resamples, 1),
        short=spearman(np.flatnonzero(words <= papers.CROSSOVER)),
        long=spearman(np.flatnonzero(words > papers.CROSSOVER)),
        error=resampled_means(squares, resamples, 0),
    )
