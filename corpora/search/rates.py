"""How often something occurs in a group of documents, and how far that would vary in others."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from corpora.search.units import Units
from corpora.store.corpus import Corpus

LEVEL = 0.05


class Rates(NamedTuple):
    """Sums over units, of a unit's count x and its tokens n: Σx, Σx², Σxn, Σn and Σn².

    The rate is Σx / Σn, and its variance is that of a ratio in a cluster sample (Cochran 1977).
    """

    counts: np.ndarray
    squares: np.ndarray
    products: np.ndarray
    documents: np.ndarray
    tokens: np.ndarray
    token_squares: np.ndarray

    @classmethod
    def of_hits(cls, units: Units, found: Iterable[np.ndarray]) -> "Rates":
        """One for each group."""
        counts, sizes = np.zeros(len(units.sizes)), units.sizes.astype(float)
        for places in found:
            np.add.at(counts, units.at(places), 1)
        holding, is_first = np.flatnonzero(counts), np.zeros(len(counts))
        is_first[holding] = np.diff(units.documents[holding], prepend=-1) > 0
        sums = counts, counts**2, counts * sizes, is_first, sizes, sizes**2
        return cls(*map(units.total, sums))

    @classmethod
    def of_lemmas(cls, corpus: Corpus, units: Units, chosen: np.ndarray) -> "Rates":
        """One for each lemma, in the `chosen` units."""
        from corpora.search.lemma_sums import lemma_sums

        sizes = units.sizes[chosen].astype(float)
        counts, squares, products, documents = lemma_sums(corpus, units, np.flatnonzero(chosen))
        return cls(counts, squares, products, documents, sizes.sum(), sizes @ sizes)

    def plus(self, other: "Rates", sign: int = 1) -> "Rates":
        return Rates(*(own + sign * more for own, more in zip(self, other, strict=True)))

    def picked(self, at: np.ndarray) -> "Rates":
        """Of these lemmas, where -1 is one that never occurs."""
        counts, squares, products, documents = (np.where(at < 0, 0, it[at]) for it in self[:4])
        return Rates(counts, squares, products, documents, self.tokens, self.token_squares)

    @property
    def rate(self) -> np.ndarray:
        return self.counts / np.maximum(self.tokens, 1)

    @property
    def freedom(self) -> np.ndarray:
        """The degrees of freedom."""
        return np.maximum(self.tokens**2 / np.maximum(self.token_squares, 1) - 1, 1)

    @property
    def spread(self) -> np.ndarray:
        """The variance of the count, which is never taken for less than that of chance tokens."""
        rate = self.rate
        deviations = self.squares - 2 * rate * self.products + rate**2 * self.token_squares
        return np.maximum(deviations * (1 + 1 / self.freedom), self.counts * (1 - rate))

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Poisson's, for the count that would vary as much (after Korn and Graubard 1998)."""
        from scipy.special import gammaincinv, ndtri, stdtrit

        widening = (stdtrit(self.freedom, LEVEL / 2) / ndtri(LEVEL / 2)) ** 2
        clumping = np.where(self.counts > 0, self.spread / np.maximum(self.counts, 1), 1)
        worth = np.maximum(clumping, 1) * widening
        counts, inverse = np.unique(self.counts / worth, return_inverse=True)
        low = np.nan_to_num(gammaincinv(counts, LEVEL / 2))[inverse]
        high = gammaincinv(counts + 1, 1 - LEVEL / 2)[inverse]
        scale = worth / np.maximum(self.tokens, 1)
        return low * scale, np.minimum(high * scale, 1)


def difference(one: Rates, other: Rates) -> tuple[np.ndarray, np.ndarray]:
    """Student's t for the two rates, and its two-sided p.

    The variance is the larger of Welch's and the pooled one. So neither one long document, nor the
    absence of a rare word from a small group, passes for a difference.
    """
    from scipy.special import stdtr

    both = one.plus(other)
    apart = one.spread / one.tokens**2 + other.spread / other.tokens**2
    pooled = both.spread / both.tokens * (1 / one.tokens + 1 / other.tokens)
    t = (one.rate - other.rate) / np.sqrt(np.maximum(np.maximum(apart, pooled), 1e-300))
    # Welch's degrees of freedom, for a word that is spread alike in both.
    shares = 1 / one.tokens, 1 / other.tokens
    freedom = sum(shares) ** 2 / (shares[0] ** 2 / one.freedom + shares[1] ** 2 / other.freedom)
    sizes, inverse = np.unique(np.abs(t), return_inverse=True)
    return t, 2 * stdtr(freedom, -sizes)[inverse]


def q_values(p: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's (1995), for `some` of all the p."""
    rising = np.sort(p)
    q = np.minimum.accumulate((rising * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q[rising.searchsorted(some)]
