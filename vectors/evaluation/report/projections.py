"""Convolution under several random projections, as its scores move with the seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from corpora.datasets import Pairs
from vectors.composition.composer import segment
from vectors.evaluation.report.papers import at_max_n
from vectors.evaluation.results import Evaluation, Result, score_systems
from vectors.evaluation.statistics import MEASURES, interval
from vectors.evaluation.systems import text_system
from vectors.parts import Parts
from vectors.projection import project, random_matrix, random_permutation


@dataclass(frozen=True)
class Averaged(Result):
    """Its figures are means over projections, each of which has one of the `spearmans`."""

    spearmans: tuple[float, ...] = ()


def _projections(space: Parts, texts: set[str], max_n: int, count: int) -> Iterator[Parts]:
    """The space as `count` seeds, from its own upwards, would have built it for these texts."""
    if not space.built or space.built.by_svd:
        yield space
        return
    keys = {key for n in range(1, max_n + 1) for text in texts for key in segment(space, text, n)}
    needed = np.unique([space.keys.find(key) or 0 for key in keys])
    counts = space.vectors.sparse(needed)
    counts.sort_indices()
    weighted, first = space.built.weighter.weigh(counts), space.settings["seed"]
    matrix, permutation = space.built.projection, space.vectors.permutation
    for seed in range(first, first + count):
        if seed != first:
            matrix = random_matrix(space.built.context_names(), matrix.shape[1], seed)
            permutation = random_permutation(len(permutation), seed)
        table = project(weighted, matrix, weighted.column_terms.astype(np.float32) @ matrix)
        projected = space.with_matrix(lambda rows, view: table[needed.searchsorted(rows)])  # noqa: B023
        projected.vectors.permutation = permutation
        yield projected
        vars(projected).clear()  # the composers that it keeps would hold it, and its table, alive


def score_projections(
    name: str,
    space: Parts,
    methods: Sequence[str],
    runs: Sequence[tuple[Sequence[Pairs], int]],
    count: int,
    resamples: int,
) -> Evaluation:
    """Each run is some sets and their highest maxN. Similarities have a row a projection."""
    texts = {text for sets, _ in runs for pairs in sets for pair in pairs.pairs for text in pair}
    rounds = []
    for projected in _projections(space, texts, max(max_n for _, max_n in runs), count):
        rounds.append(Evaluation({}, {}))
        for sets, max_n in runs:
            named = [at_max_n(method, n) for method in methods for n in range(1, max_n + 1)]
            systems = [replace(text_system(projected, each), space=name) for each in named]
            evaluation = score_systems(systems, sets, resamples=resamples)
            rounds[-1].results.update(evaluation.results)
            rounds[-1].scores.update(evaluation.scores)
    merged = Evaluation({}, {})
    for dataset in rounds[0].results:
        results = zip(*(each.results[dataset] for each in rounds), strict=True)
        merged.results[dataset] = [_averaged(parts) for parts in results]
        merged.scores[dataset] = [
            parts[0]._replace(similarities=np.array([part.similarities for part in parts]))
            for parts in zip(*(each.scores[dataset] for each in rounds), strict=True)
        ]
    return merged


def mean_of_projections(samples: np.ndarray) -> np.ndarray:
    """From (projections, measures, samples). Each resample draws the projections again, too."""
    count = len(samples)
    drawn = np.random.default_rng(0).integers(count, size=(count, 1, samples.shape[2]))
    drawn[:, 0, 0] = np.arange(count)
    return np.take_along_axis(samples, drawn, axis=0).mean(axis=0)


def _averaged(parts: Sequence[Result]) -> Result:
    if len(parts) == 1 or any(part.undefined for part in parts):
        return max(parts, key=lambda part: bool(part.undefined))
    samples = mean_of_projections(np.array([part.samples for part in parts]))
    figures: dict[str, Any] = {
        figure: float(np.mean([getattr(part, figure) for part in parts]))
        for figure in (*MEASURES, "kendall", "mse", "zero_share")
    }
    for measure, own in zip(MEASURES, samples, strict=True):
        figures[f"{measure}_interval"] = interval(own[1:])
    figures |= {"samples": samples, "spearmans": tuple(part.spearman for part in parts)}
    return Averaged(**vars(parts[0]) | figures)
