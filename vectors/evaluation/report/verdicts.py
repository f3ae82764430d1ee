"""A claim, the checks that decide it, and its verdict.

Checks are made of samples: a figure on the data, and then on each bootstrap resample.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from math import isnan
from typing import Any

import numpy as np

from vectors.evaluation.report.experiments import UNKNOWN, Measurements
from vectors.evaluation.results import Interval
from vectors.evaluation.statistics import interval


@dataclass(frozen=True)
class Check:
    """`holds` is None where the interval leaves it open."""

    label: str
    value: float
    interval: Interval
    holds: bool | None
    is_share: bool = False


@dataclass(frozen=True)
class Claim:
    """`remedy` says how to get the vectors that it lacks, if it lacks any."""

    paper: str
    section: str
    statement: str
    rule: str
    remedy: str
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


Checker = Callable[[Measurements], Iterable[Check]]
Need = Callable[[Measurements], str]


class Paper:
    """Collects a paper's claims, each as the decorator of the function that checks it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._claims: list[tuple[str, str, str, Need, Checker]] = []

    def claim(
        self, section: str, statement: str, rule: str, need: Need = lambda _: ""
    ) -> Callable[[Checker], None]:
        """`need` returns a remedy if something is missing."""
        return lambda checker: self._claims.append((section, statement, rule, need, checker))

    def judge(self, measured: Measurements) -> list[Claim]:
        claims = []
        for section, statement, rule, need, checker in self._claims:
            remedy = need(measured)
            checks = [] if remedy else [c for c in checker(measured) if not isnan(c.value)]
            claims.append(Claim(self._name, section, statement, rule, remedy, checks))
        return claims


def positive(label: str, samples: np.ndarray) -> Check:
    value, ends = float(samples[0]), interval(samples[1:])
    is_clear = ends is not None and (ends[0] > 0 or ends[1] < 0)
    return Check(label, value, ends, value > 0 if is_clear else None)


def within(label: str, samples: np.ndarray, low: float, high: float) -> Check:
    """For if all of the interval is in the range, and against if none of it is."""
    value, ends = float(samples[0]), interval(samples[1:])
    if ends is None or low <= ends[0] <= ends[1] <= high:
        return Check(label, value, ends, True if ends else None)
    return Check(label, value, ends, False if ends[1] < low or ends[0] > high else None)


def share(label: str, value: float, low: float, high: float) -> Check:
    return Check(label, float(value), None, bool(low <= value <= high), is_share=True)


def mean(samples: Iterable[np.ndarray]) -> np.ndarray:
    return np.mean(np.broadcast_arrays(*samples) or [UNKNOWN], axis=0)


def highest(named: Iterable[tuple[str, np.ndarray]]) -> tuple[str, np.ndarray]:
    defined = [(name, samples) for name, samples in named if not isnan(samples[0])]
    return max(defined, key=lambda each: each[1][0], default=("", UNKNOWN))
