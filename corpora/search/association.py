"""How strongly two things attract, from how often they occur together and in all."""

from collections.abc import Callable, Sequence

import numpy as np

from corpora.errors import InputError

Counts = np.ndarray


def _logdice(both: Counts, left: Counts, right: Counts, tokens: int) -> np.ndarray:
    """14 + log₂(2 f(xy) / (f(x) + f(y)))."""
    return 14 + np.log2(2 * both / (left + right))


def _pmi(both: Counts, left: Counts, right: Counts, tokens: int) -> np.ndarray:
    """log₂(N f(xy) / (f(x) f(y)))."""
    return np.log2(tokens * both / (left * right))


def log_likelihood(both: Counts, left: Counts, right: Counts, tokens: int) -> np.ndarray:
    """Dunning's G² = 2 Σ O ln(O / E), over the table of x or not, by y or not."""
    total = np.zeros(len(both))
    for observed, row, column in (
        (both, left, right),
        (left - both, left, tokens - right),
        (right - both, tokens - left, right),
        (tokens - left - right + both, tokens - left, tokens - right),
    ):
        expected = row * column / tokens
        filled = (observed > 0) & (expected > 0)
        total[filled] += observed[filled] * np.log(observed[filled] / expected[filled])
    return np.maximum(2 * total, 0)


ASSOCIATIONS: dict[str, Callable[[Counts, Counts, Counts, int], np.ndarray]] = {
    "logdice": _logdice,
    "pmi": _pmi,
    "log_likelihood": log_likelihood,
}


def chosen_sort(sort: str, choices: Sequence[str]) -> str:
    """The column that a sort names."""
    if str(sort).lower().replace("_", "-") not in choices:
        raise InputError(f"Cannot sort by {sort!r:.60}. Choose from {', '.join(choices)}.")
    return sort.lower().replace("-", "_")
