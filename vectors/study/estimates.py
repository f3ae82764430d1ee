"""Similarities and places on an axis, with intervals by a jackknife over folds of documents."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from corpora.errors import InputError
from corpora.given import checked_pairs, distinct_keys
from corpora.search.groups import Groups
from corpora.search.rates import LEVEL
from vectors.parts import Parts, Text
from vectors.study.portions import Portion, Portions

Row = dict[str, Any]
_MOST_IN_A_POLE = 100


def estimates(space: Parts, pairs: Iterable[tuple[str, str]], groups: Groups) -> Iterator[Row]:
    portions = Portions(space, groups)
    for a, b in checked_pairs(pairs):
        for name, one, other in zip(groups.names, portions.of(a), portions.of(b), strict=True):
            doubt = one.doubt(a) or other.doubt(b)
            trials = None if doubt else _cosines(one, other)
            figures = _figures("similarity", trials, [one, other], doubt)
            counted = {"a_frequency": one.frequency, "b_frequency": other.frequency}
            yield {"a": a, "b": b, "group": name, **figures, **counted}


def axis(
    space: Parts, words: Iterable[str], poles: Sequence[Iterable[str]], groups: Groups
) -> Iterator[Row]:
    """The cosine with the first pole's mean unit vector less the second's (An and others 2018)."""
    given = [] if isinstance(poles, str) or not isinstance(poles, Iterable) else list(poles)
    ends = [[end] if isinstance(end, str) else distinct_keys(end) for end in given]
    keys = [{Text(space, text).key for text in end} for end in ends]
    if (
        len(ends) != 2
        or keys[0] == keys[1]
        or not all(0 < len(it) <= _MOST_IN_A_POLE for it in ends)
    ):
        raise InputError(
            f"An axis needs two different poles of 1 to {_MOST_IN_A_POLE} words, as in "
            '--poles he,man she,woman, or poles=(["he", "man"], ["she", "woman"]).'
        )
    portions, named = Portions(space, groups), [*ends[0], *ends[1]]
    signs = [sign / len(end) for sign, end in zip((1, -1), ends, strict=True) for _ in end]
    by_group = [
        list(zip(signs, own, strict=True)) for own in zip(*map(portions.of, named), strict=True)
    ]
    doubts = [
        next(filter(None, (it.doubt(text) for (_, it), text in zip(own, named, strict=True))), "")
        for own in by_group
    ]
    lengths = {code: _length(own) for code, own in enumerate(by_group) if not doubts[code]}
    for word in distinct_keys(words):
        for code, portion in enumerate(portions.of(word)):
            doubt = portion.doubt(word) or doubts[code]
            trials: Any = None
            if not doubt:
                trials = sum(sign * _cosines(portion, it) for sign, it in by_group[code])
                trials = trials / lengths[code]
            named_row = {"key": Text(space, word).key, "label": word, "group": groups.names[code]}
            figures = _figures("score", trials, [portion], doubt)
            yield {**named_row, **figures, "frequency": portion.frequency}


def _length(signed: list[tuple[float, Portion]]) -> np.ndarray:
    pairs = product(signed, repeat=2)
    return _root(sum(sign * other * _cosines(a, b) for (sign, a), (other, b) in pairs))


def _cosines(one: Portion, other: Portion) -> np.ndarray:
    return _products(one, other) / (_root(_products(one, one)) * _root(_products(other, other)))


def _root(squares: Any) -> np.ndarray:
    """NaN where the noise is all that there is."""
    return np.sqrt(np.where(squares > 0, squares, np.nan))


def _products(one: Portion, other: Portion) -> np.ndarray:
    """With all folds, and then without each: the dot product, less the noise of being a part.

    Noise makes a small sample's vector longer, and so its cosines smaller. Its variance is
    estimated from the folds, and what the whole corpus would not have is taken off.
    """
    dots = (one.vectors @ other.vectors.T).astype(float)
    kept = np.vstack([np.ones(len(dots)), 1 - np.eye(len(dots))])
    ours, theirs = (kept * it.weights / (kept @ it.weights)[:, None] for it in (one, other))
    total, overlap = np.vecdot(kept @ dots, kept), np.vecdot(ours, theirs)
    noise = kept @ dots.diagonal() - np.vecdot(ours, kept @ dots) - np.vecdot(theirs, kept @ dots.T)
    noise = (noise + total * overlap) / (1 - overlap)
    return total - (1 - np.sqrt(one.share * other.share)) * noise


def _figures(name: str, trials: np.ndarray | None, portions: list[Portion], doubt: str) -> Row:
    from scipy.special import stdtrit

    if trials is None or np.isnan(trials).any():
        note = doubt or "the documents differ too much for so few occurrences"
        return {name: None, "low": None, "high": None, "note": note}
    changes = trials[1:] - trials[1:].mean()
    # A word that lies mostly in a few folds has as few degrees of freedom.
    folds = min(it.share**2 / (it.weights @ it.weights) for it in portions)
    deviation = np.sqrt(changes @ changes * (1 - 1 / len(changes)))
    reach = -stdtrit(max(folds - 1, 1), LEVEL / 2) * deviation
    value, low, high = (
        (np.clip(trials[0], -1, 1) + reach * np.array([0, -1, 1])).clip(-1, 1).tolist()
    )
    return {name: value, "low": low, "high": high, "note": ""}
