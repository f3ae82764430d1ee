"""From systems and sets of pairs to results, their means, and paired tests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from corpora.datasets import Pairs
from vectors.evaluation.statistics import (
    MEASURES,
    correlations,
    interval,
    mean_squared_error,
    p_value,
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
    # By measure, then sample, as `statistics.correlations` gives them.
    samples: np.ndarray | None = field(default=None, repr=False, compare=False)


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
            for measure in MEASURES
            if (comparison := compare(result, results[0], measure))
        ]

    def records(self, datasets: Iterable[str] | None = None) -> list[dict[str, Any]]:
        """The results of these sets, or of all, as plain data."""
        results = (result for name in datasets or self.results for result in self.results[name])
        return [{k: x for k, x in vars(result).items() if k != "samples"} for result in results]

    def find(self, dataset: str, space: str, method: str) -> Result | None:
        matching = (r for r in self.results[dataset] if (r.space, r.method) == (space, method))
        return next(matching, None)


def compare(result: Result, against: Result, measure: str) -> Comparison | None:
    """None if either is undefined. Both must be of the same pairs, resamples and seed."""
    if result.samples is None or against.samples is None:
        return None
    differences = (result.samples - against.samples)[MEASURES.index(measure)]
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

    A word set keeps the pairs that every system covers. Other sets keep all their pairs.
    """
    scores: dict[str, list[Scores]] = {pairs.name: [] for pairs in sets}
    # A system meets all its sets at once: it fetches each row once, and then frees them.
    for system in systems:
        own = [pairs for pairs in sets if _applies(system, pairs)]
        for pairs, part in zip(own, _score_together(system, own), strict=True):
            scores[pairs.name].append(part)
    results = {}
    for pairs in sets:
        own_systems = [system for system in systems if _applies(system, pairs)]
        results[pairs.name] = _results(pairs, own_systems, scores[pairs.name], resamples, seed)
    for name, members in (means or {}).items():
        by_system = zip(*(results[member] for member in members), strict=True)
        results[name] = [_mean(name, parts) for parts in by_system]
    return Evaluation(results, scores)


def _applies(system: System, pairs: Pairs) -> bool:
    return system.for_words == (pairs.kind == "words")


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
    if pairs.kind == "words":
        kept = np.logical_and.reduce([kept, *(each.covered for each in scores)])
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
            **({} if reason else _figures(next(samples))),
        )
        for system, each, column, reason in zip(systems, scores, columns, reasons, strict=True)
    ]


def _known_share(scores: Scores) -> float | None:
    if scores.words is None or scores.known is None or not scores.words.any():
        return None
    return float(scores.known.sum() / scores.words.sum())


def _figures(samples: np.ndarray) -> dict[str, Any]:
    figures: dict[str, Any] = {"samples": samples}
    for measure, values in zip(MEASURES, samples, strict=True):
        figures[measure] = float(values[0])
        figures[f"{measure}_interval"] = interval(values[1:])
    return figures


def _mean(name: str, parts: Sequence[Result]) -> Result:
    """Every set counts the same, as in the literature. Each is resampled on its own."""

    def mean(figure: str) -> Any:
        values = [getattr(part, figure) for part in parts]
        return None if any(value is None for value in values) else np.mean(values, axis=0)

    shares = {figure: mean(figure) for figure in ("coverage", "known_words", "zero_share", "mse")}
    figures: dict[str, Any] = {key: None if x is None else float(x) for key, x in shares.items()}
    if undefined := [part.dataset for part in parts if part.undefined]:
        figures["undefined"] = f"it includes {undefined[0]}, which is undefined"
    else:
        figures |= _figures(mean("samples"))
    pairs, scored = sum(part.pairs for part in parts), sum(part.scored for part in parts)
    return Result(name, parts[0].space, parts[0].method, pairs, scored, **figures)
