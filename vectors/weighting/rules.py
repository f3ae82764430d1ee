"""The weightings, each a formula for one cell.

With f a count, r its row's total, c its column's and T the whole's, every formula is
`cell(f, row_factor(r) * column_factor(c))`, less a baseline for the one that is not 0 at f = 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Array = np.ndarray


@dataclass(frozen=True)
class WeightingRule:
    name: str = "ttest"
    smoothing: float = 0.75
    shift: float = 1.0
    top_contexts: int = 0
    block_weights: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        in_range = 0 <= self.smoothing <= 1 and self.shift >= 1 and self.top_contexts >= 0
        if self.name not in WEIGHTINGS or not in_range:
            raise ValueError("the weighting is not one that this release knows")


@dataclass(frozen=True)
class Weighting:
    """The row factor is r to `row_power`. The baseline is √(r·c) / T."""

    row_power: float
    column_factor: Callable[[Array, WeightingRule], Array]
    cell: Callable[[Array, Array], Array] = np.multiply
    baseline: bool = False
    positive: bool = False


def power(totals: Array, exponent: float) -> Array:
    """A total of zero gives zero, whatever the exponent."""
    return np.power(totals, exponent, out=np.zeros(totals.shape), where=totals > 0, dtype=float)


def _ttest_columns(totals: Array, rule: WeightingRule) -> Array:
    """tTest = (p(w,c) − p(w)p(c)) / √(p(w)p(c)) = f / √(r·c) − √(r·c) / T (Curran 2004)."""
    return power(totals, -0.5)


def _ppmi_columns(totals: Array, rule: WeightingRule) -> Array:
    """PPMI = max(0, ln(f / (r · p(c))) − ln shift), with p(c) ∝ c^smoothing (Levy et al. 2015)."""
    return power(totals, rule.smoothing).sum() / rule.shift * power(totals, -rule.smoothing)


def _lmi_columns(totals: Array, rule: WeightingRule) -> Array:
    """LMI = f · ln(f·T / (r·c)) (Evert 2005)."""
    return float(totals.sum()) * power(totals, -1.0)


def _root_cca_columns(totals: Array, rule: WeightingRule) -> Array:
    """Root CCA = √f / (r · c^smoothing)^¼ (after Stratos, Collins and Hsu 2015)."""
    return power(totals, -rule.smoothing / 4)


def _log_ratio(counts: Array, factors: Array) -> Array:
    return np.log(counts * factors, out=np.zeros_like(factors), where=factors > 0)


WEIGHTINGS = {
    "ttest": Weighting(-0.5, _ttest_columns, baseline=True),
    "ttest-positive": Weighting(-0.5, _ttest_columns, baseline=True, positive=True),
    "ppmi": Weighting(-1.0, _ppmi_columns, _log_ratio, positive=True),
    "lmi": Weighting(-1.0, _lmi_columns, lambda f, factors: f * _log_ratio(f, factors)),
    "root-cca": Weighting(-0.25, _root_cca_columns, lambda f, k: np.sqrt(f, dtype=float) * k),
    "none": Weighting(0.0, lambda totals, rule: np.ones(len(totals))),
}
