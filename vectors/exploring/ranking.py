"""The highest scores first, without sorting them all."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from corpora.errors import InputError


def require_k(k: int) -> int:
    if not isinstance(k, Integral) or k < 1:
        raise InputError(f"k must be a whole number of 1 or more, not {k!r}.")
    return min(int(k), 2**62)


def ranked(scores: np.ndarray) -> Iterator[int]:
    """Indices by falling score. Ties go to the lower index."""
    given, wanted = 0, 256
    while given < len(scores):
        cut = max(len(scores) - wanted, 0)
        best = np.flatnonzero(~(scores < np.partition(scores, cut)[cut]))
        yield from best[np.argsort(-scores[best], kind="stable")][given:].tolist()
        given, wanted = len(best), 16 * len(best)
