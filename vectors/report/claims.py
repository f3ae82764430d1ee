"""The papers' findings, each with the rule that decides whether it holds here."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from vectors.evaluation.results import Interval, Result, compare
from vectors.evaluation.statistics import CONFIDENCE
from vectors.report import papers
from vectors.report.experiments import OPERATORS, Measurements
from vectors.report.papers import CLIPPED, OWN, method_label, set_label

_PROJECTION_LOSS = 0.02
_ENERGY_MARGIN = 0.05
_MULTIPLYING = ("prod", "pconv", "conv")


@dataclass(frozen=True)
class Check:
    """`holds` is None where the interval includes zero."""

    label: str
    value: float
    interval: Interval
    holds: bool | None
    is_share: bool = False


@dataclass(frozen=True)
class Claim:
    paper: str
    statement: str
    rule: str
    checks: list[Check]

    @property
    def verdict(self) -> str:
        outcomes = {check.holds for check in self.checks}
        if not outcomes:
            return "not tested"
        if True in outcomes:
            return "holds" if len(outcomes) == 1 else "holds in part"
        return "does not hold" if False in outcomes else "inconclusive"

    def record(self) -> dict[str, Any]:
        return asdict(self) | {"verdict": self.verdict}


def _positive(label: str, value: float, interval: Interval) -> Check:
    clear = interval is not None and (interval[0] > 0 or interval[1] < 0)
    return Check(label, value, interval, value > 0 if clear else None)


def _above(
    label: str, result: Result | None, other: Result | None, measure: str = "spearman"
) -> Iterator[Check]:
    if result and other and (found := compare(result, other, measure)):
        yield _positive(label, found.difference, found.interval)


def _highest(results: Iterable[Result | None]) -> Result | None:
    defined = [result for result in results if result and result.spearman is not None]
    return max(defined, key=lambda result: result.spearman or 0, default=None)


def _name(result: Result | None) -> str:
    return method_label(result.space, result.method) if result else ""


def _variants(methods: Iterable[str]) -> list[tuple[str, str]]:
    """Prod comes in two forms."""
    return [*((OWN, method) for method in methods), (CLIPPED, "prod")]


def _best(measured: Measurements, dataset: str, methods: Iterable[str]) -> Result | None:
    return _highest(
        result
        for space, method in _variants(methods)
        for result in measured.by_max_n(dataset, space, method).values()
    )


def _random_indexing(measured: Measurements) -> Iterator[Check]:
    if measured.spaces[OWN]["settings"].get("projection") != "random":
        return
    for name in papers.WORD_SETS:
        after, before = (measured.polajnar.find(name, OWN, v) for v in ("projected", "weighted"))
        for check in _above(f"{set_label(name)}: projected − weighted", after, before):
            yield Check(check.label, check.value, check.interval, check.value >= -_PROJECTION_LOSS)


def _sum_wins(measured: Measurements, names: Iterable[str]) -> Iterator[Check]:
    for name in names:
        added = _highest(measured.by_max_n(name, OWN, "sum").values())
        rival = _best(measured, name, _MULTIPLYING)
        yield from _above(f"{set_label(name)}: {_name(added)} − {_name(rival)}", added, rival)


def _sum_beats_bigram(measured: Measurements) -> Iterator[Check]:
    added, counted = (measured.polajnar.find("ml2010-all", OWN, m) for m in ("sum", "bigram"))
    yield from _above("All phrases: Sum − the bigram’s own vector", added, counted)


def _lex_wins(measured: Measurements) -> Iterator[Check]:
    for name in papers.SENTENCE_SETS:
        lex, rival = measured.polajnar.find(name, OWN, "lex"), _best(measured, name, OPERATORS)
        yield from _above(f"{set_label(name)}: Lex − {_name(rival)}", lex, rival)


def _segments_help(measured: Measurements) -> Iterator[Check]:
    for name in papers.SENTENCE_SETS:
        for space, method in _variants(_MULTIPLYING):
            results = measured.by_max_n(name, space, method)
            max_n = papers.SENTENCES[method][name][1] or 1
            label = f"{set_label(name)}: {method_label(space, method)}, maxN {max_n} − maxN 1"
            yield from _above(label, results.get(max_n), results.get(1))


def _zero_products(measured: Measurements) -> Iterator[Check]:
    low, high = papers.ZERO_SHARES
    for name in papers.SENTENCE_SETS:
        results = measured.by_max_n(name, CLIPPED, "prod") or measured.by_max_n(name, OWN, "prod")
        for max_n in (1, papers.SENTENCES["prod"][name][1] or 1):
            result = results.get(max_n)
            if result and result.coverage and (share := result.zero_share) is not None:
                label = f"{set_label(name)}: {method_label(result.space, 'prod')}, maxN {max_n}"
                yield Check(label, share, None, low <= share <= high, is_share=True)


def _length_hurts(measured: Measurements) -> Iterator[Check]:
    for name, curves in measured.lengths.items():
        for (space, method), curve in curves.items():
            if method != "lex" and curve.fall is not None:
                label = f"{set_label(name)}: {method_label(space, method)}"
                yield _positive(label, curve.fall, curve.fall_interval)


def _low_rank(measured: Measurements) -> Iterator[Check]:
    for name, (real, _) in measured.energies.items():
        share = float(real[:, 3].mean())
        yield Check(name, share, None, share >= papers.ENERGY[4] - _ENERGY_MARGIN, is_share=True)


def _real_beats_random(measured: Measurements) -> Iterator[Check]:
    for name, (real, random) in measured.energies.items():
        gains = real[:, 3] - random[:, 3]
        margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * gains.std() / np.sqrt(len(gains))
        mean = float(gains.mean())
        yield _positive(name, mean, (mean - float(margin), mean + float(margin)))


def _subspace_beats_average(measured: Measurements) -> Iterator[Check]:
    for name in measured.word_spaces:
        subspace, average = (
            measured.mu.find(papers.STS_MEAN, name, method) for method in ("subspace", "average")
        )
        yield from _above(name, subspace, average, "pearson")


def _subspace_beats_networks(measured: Measurements) -> Iterator[Check]:
    means = measured.mu.results[papers.STS_MEAN]
    networks = ("skip-thought", "siamese-cbow", "doc2vec")
    figure, network = max((papers.STS[name][papers.STS_MEAN], name) for name in networks)
    for result in (result for result in means if result.method == "subspace"):
        if result.pearson is not None and (ends := result.pearson_interval):
            label = f"{result.space} − {method_label(OWN, network)} (published)"
            yield _positive(label, result.pearson - figure, (ends[0] - figure, ends[1] - figure))
        for other in (other for other in means if other.method == "doc2vec"):
            yield from _above(
                f"{result.space} − {other.space} (measured)", result, other, "pearson"
            )


def judge(measured: Measurements) -> list[Claim]:
    polajnar = [
        (
            "Random indexing keeps word similarity.",
            f"Projection loses at most {_PROJECTION_LOSS} of Spearman on each set.",
            _random_indexing(measured),
        ),
        (
            "Sum is the best operator on phrases.",
            "Over all phrase types, Sum is above the best other operator.",
            _sum_wins(measured, ["ml2010-all"]),
        ),
        (
            "Adding two words does better than the bigram’s own vector.",
            "Over all phrase types, Sum is above the vectors counted for the bigrams.",
            _sum_beats_bigram(measured),
        ),
        (
            "Sum is the best operator on sentences.",
            "Sum is above the best other operator, each at its best maxN.",
            _sum_wins(measured, papers.SENTENCE_SETS),
        ),
        (
            "Every operator loses to word overlap on sentences.",
            "Lex is above the best operator at its best maxN.",
            _lex_wins(measured),
        ),
        (
            "Longer segments help the operators that multiply.",
            "Each scores more at the maxN that the paper found best than on single words.",
            _segments_help(measured),
        ),
        (
            "Products give a similarity of zero for 30–60% of sentence pairs.",
            "The share lies in that range, on single words and at the paper’s best maxN.",
            _zero_products(measured),
        ),
        (
            "The operators do worse on longer sentences.",
            "Spearman on the shorter half of the pairs is above that on the longer half.",
            _length_hurts(measured),
        ),
    ]
    mu = [
        (
            "Four directions hold about 80% of a sentence’s energy.",
            f"The mean share is at least {papers.ENERGY[4] - _ENERGY_MARGIN:.0%}.",
            _low_rank(measured),
        ),
        (
            "Real sentences lie nearer to a subspace than random ones.",
            "Their share of energy in four directions is above that of random sentences.",
            _real_beats_random(measured),
        ),
        (
            "The subspace beats the average of the same word vectors.",
            "Its mean Pearson over the 19 sets is higher.",
            _subspace_beats_average(measured),
        ),
        (
            "The subspace beats the neural sentence models of 2017.",
            "Its mean Pearson is above the best published one, and any doc2vec measured here.",
            _subspace_beats_networks(measured),
        ),
    ]
    return [
        Claim(paper, statement, rule, list(checks))
        for paper, claims in ((papers.POLAJNAR, polajnar), (papers.MU, mu))
        for statement, rule, checks in claims
    ]
