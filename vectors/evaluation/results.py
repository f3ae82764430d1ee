"""From systems and sets of pairs to results, their means, and paired tests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from corpora.datasets import Pairs
from vectors.evaluation.statistics import (
    MEASURES,
    average_precision,
    correlations,
    interval,
    kendall,
    mean_squared_error,
    p_value,
    resampled_means,
    why_undefined,
)
from vectors.evaluation.systems import Scores, System

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class Result:
    """One system on one set, or the mean over a group of sets.

    Of a set's `pairs`, `scored` went into the figures. `coverage` is the share of all its pairs
    for which the system had something of both texts, and `known_words` the share of their words
    that have a vector. With no figures, `undefined` says why.

    A task that is no correlation has other `measures`, and counts its terms, questions or queries
    as pairs.
    """

    dataset: str
    space: str
    method: str
    pairs: int
    scored: int
    coverage: float
    known_words: float | None
    zero_share: float | None
    spearman: float | None = None
    spearman_interval: Interval = None
    pearson: float | None = None
    pearson_interval: Interval = None
    mse: float | None = None
    undefined: str | None = None
    kendall: float | None = None
    # By measure, then sample, as `statistics.correlations` gives them.
    samples: np.ndarray | None = field(default=None, repr=False, compare=False)
    measures: tuple[str, ...] = MEASURES

    def record(self) -> dict[str, Any]:
        plain = {key: x for key, x in vars(self).items() if key not in ("samples", "measures")}
        return plain if self.measures == MEASURES else plain | _figures(self.samples, self.measures)


@dataclass(frozen=True)
class Comparison:
    """How far a system is above another on one measure, by the paired bootstrap."""

    dataset: str
    space: str
    method: str
    against_space: str
    against_method: str
    measure: str
    difference: float
    interval: Interval
    p_value: float | None


@dataclass(frozen=True)
class Evaluation:
    """Each set's results and scores, in the order of the systems that apply to it."""

    results: dict[str, list[Result]]
    scores: dict[str, list[Scores]]

    def comparisons(self) -> list[Comparison]:
        """Every system against the first."""
        return [
            comparison
            for results in self.results.values()
            for result in results[1:]
            for measure in result.measures
            if (comparison := compare(result, results[0], measure))
        ]

    def records(self, datasets: Iterable[str] | None = None) -> list[dict[str, Any]]:
        """The results of these sets, or of all, as plain data."""
        results = (result for name in datasets or self.results for result in self.results[name])
        return [result.record() for result in results]

    def find(self, dataset: str, space: str, method: str) -> Result | None:
        matching = (r for r in self.results[dataset] if (r.space, r.method) == (space, method))
        return next(matching, None)


def compare(result: Result, against: Result, measure: str) -> Comparison | None:
    """None if either is undefined. Both must be of the same pairs, resamples and seed."""
    if result.samples is None or against.samples is None:
        return None
    differences = (result.samples - against.samples)[result.measures.index(measure)]
    return Comparison(
        *(result.dataset, result.space, result.method, against.space, against.method, measure),
        float(differences[0]),
        interval(differences[1:]),
        p_value(differences[1:]),
    )


def score_systems(
    systems: Sequence[System],
    sets: Sequence[Pairs],
    means: Mapping[str, Sequence[str]] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Evaluation:
    """Score every system on the sets of its kind. `means` names groups of sets to average.

    A set keeps all its pairs for systems that read texts, and for others those that all cover.
    """
    scores: dict[str, list[Scores]] = {pairs.name: [] for pairs in sets}
    # A system meets all its sets at once: it fetches each row once, and then frees them.
    for system in systems:
        own = [pairs for pairs in sets if pairs.kind in system.kinds]
        for pairs, part in zip(own, _score_together(system, own), strict=True):
            scores[pairs.name].append(part)
    results = {}
    for pairs in sets:
        own_systems = [system for system in systems if pairs.kind in system.kinds]
        results[pairs.name] = _results(pairs, own_systems, scores[pairs.name], resamples, seed)
    for name, members in (means or {}).items():
        by_system = zip(*(results[member] for member in members), strict=True)
        results[name] = [_mean(name, parts) for parts in by_system]
    return Evaluation(results, scores)


def _score_together(system: System, sets: Sequence[Pairs]) -> Iterator[Scores]:
    if not sets:
        return
    whole, start = system.score([pair for pairs in sets for pair in pairs.pairs]), 0
    for pairs in sets:
        span = slice(start, start := start + len(pairs))
        parts: list[Any] = [None if array is None else array[span] for array in whole]
        yield Scores(*parts)


def _results(
    pairs: Pairs, systems: Sequence[System], scores: Sequence[Scores], resamples: int, seed: int
) -> list[Result]:
    kept = np.ones(len(pairs), bool)
    for system, each in zip(systems, scores, strict=True):
        kept &= each.covered | system.reads_texts
    if pairs.kind in ("properties", "analogies"):
        return [
            _task_result(pairs, system, each, kept, resamples, seed)
            for system, each in zip(systems, scores, strict=True)
        ]
    gold, rated = pairs.judgements()
    gold, rated, scored = gold[kept[rated]], rated[kept[rated]], int(kept.sum())
    columns = [each.similarities[rated] for each in scores]
    reasons = [why_undefined(column, gold, scored) for column in columns]
    defined = [column for column, reason in zip(columns, reasons, strict=True) if reason is None]
    samples = iter(correlations(defined, gold, rated, resamples, seed) if defined else ())
    return [
        Result(
            *(pairs.name, system.space, system.method, len(pairs), scored),
            coverage=float(each.covered.mean()),
            known_words=_known_share(each),
            zero_share=float(np.mean(each.similarities[kept] == 0)) if scored else None,
            mse=None if reason else mean_squared_error(column, gold),
            undefined=reason,
            kendall=None if reason else kendall(column, gold),
            **({} if reason else _correlation_figures(next(samples))),
        )
        for system, each, column, reason in zip(systems, scores, columns, reasons, strict=True)
    ]


def _task_result(
    pairs: Pairs, system: System, scores: Scores, kept: np.ndarray, resamples: int, seed: int
) -> Result:
    measure, values, count = "accuracy", scores.similarities[kept], len(pairs)
    halves = None
    if pairs.kind == "properties":
        measure, count = "map", len({term for term, _ in pairs.pairs})
        by_term = (each.reshape(count, -1) for each in (values, pairs.judgements()[0] > 0))
        values = np.array(list(map(average_precision, *by_term)))
    else:  # thousands of questions are made of a few hundred pairs of words
        halves = np.unique(pairs.pairs, return_inverse=True)[1].reshape(-1, 2)[kept]
    names, coverage = (pairs.name, system.space, system.method), float(scores.covered.mean())
    result = Result(*names, count, len(values), coverage, _known_share(scores), None)
    return with_means(result, {measure: values}, resamples, seed, halves)


def with_means(
    result: Result,
    values: Mapping[str, np.ndarray],
    resamples: int,
    seed: int,
    parts: np.ndarray | None = None,
) -> Result:
    """Each measure is the mean of its `values`, of which each scored item has one."""
    result = replace(result, measures=tuple(values))
    if not result.scored:
        return replace(result, undefined="no question has four different known words")
    samples = resampled_means(np.array([*values.values()]), resamples, seed, parts)
    return replace(result, samples=samples)


def _known_share(scores: Scores) -> float | None:
    if scores.words is None or scores.known is None or not scores.words.any():
        return None
    return float(scores.known.sum() / scores.words.sum())


def _figures(samples: np.ndarray | None, measures: Sequence[str]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for place, measure in enumerate(measures):
        figures[measure] = None if samples is None else float(samples[place, 0])
        figures[f"{measure}_interval"] = None if samples is None else interval(samples[place, 1:])
    return figures


def _correlation_figures(samples: np.ndarray) -> dict[str, Any]:
    return {"samples": samples, **_figures(samples, MEASURES)}


def _mean(name: str, parts: Sequence[Result]) -> Result:
    """Every set counts the same, as in the literature. Each is resampled on its own."""

    def mean(figure: str) -> Any:
        values = [getattr(part, figure) for part in parts]
        return None if any(value is None for value in values) else np.mean(values, axis=0)

    shares = {
        figure: mean(figure)
        for figure in ("coverage", "known_words", "zero_share", "mse", "kendall")
    }
    figures: dict[str, Any] = {key: None if x is None else float(x) for key, x in shares.items()}
    if undefined := [part.dataset for part in parts if part.undefined]:
        figures["undefined"] = f"it includes {undefined[0]}, which is undefined"
    else:
        figures |= _correlation_figures(mean("samples"))
    pairs, scored = sum(part.pairs for part in parts), sum(part.scored for part in parts)
    return Result(name, parts[0].space, parts[0].method, pairs, scored, **figures)
