"""Apply a weighting to rows of counts."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vectors.weighting.rules import WEIGHTINGS, WeightingRule, power


class Weighted(NamedTuple):
    """The matrix `cells - row_terms @ column_terms`, which is never made whole.

    There is one term for each block of contexts under tTest, and none under other weightings.
    """

    cells: sparse.csr_array
    row_terms: np.ndarray
    column_terms: np.ndarray

    def dense(self) -> np.ndarray:
        dense = self.cells.toarray()
        if len(self.column_terms):
            dense -= self.row_terms @ self.column_terms
        return dense

    def norms(self) -> np.ndarray:
        squares = _segment_sums(np.square(self.cells.data), self.cells.indptr)
        # The terms of different blocks share no column.
        for rows, columns in zip(self.row_terms.T, self.column_terms, strict=True):
            squares += rows * (rows * (columns @ columns) - 2 * (self.cells @ columns))
        return np.sqrt(squares.clip(min=0))


class Weighter:
    """Each block of contexts, between two `edges`, has totals of its own."""

    def __init__(self, rule: WeightingRule, column_totals: np.ndarray, edges: Sequence[int]):
        self._rule, self._edges = rule, edges
        self._weighting = WEIGHTINGS[rule.name]
        blocks = [column_totals[start:stop] for start, stop in pairwise(edges)]
        self._column_factors = np.concatenate(
            [self._weighting.column_factor(totals, rule) for totals in blocks]
        )
        self._baselines = np.concatenate(
            [np.sqrt(totals) / max(totals.sum(), 1) for totals in blocks]
        )
        self._scales = np.repeat(rule.block_weights, np.diff(edges))
        self._clips = self._weighting.positive or rule.top_contexts > 0
        in_block = np.repeat(np.eye(len(blocks)), np.diff(edges), axis=1)
        has_terms = self._weighting.baseline and not self._clips
        self.column_terms = (in_block * self._baselines * self._scales)[: len(blocks) * has_terms]

    def weigh(self, counts: sparse.csr_array) -> Weighted:
        """`counts` has its columns in order."""
        segments = self._segments(counts)
        sizes, totals = np.diff(segments), _segment_sums(counts.data, segments)
        factors = self._column_factors.take(counts.indices)
        factors *= power(totals, self._weighting.row_power).repeat(sizes)
        values = self._weighting.cell(counts.data, factors)
        if self._weighting.baseline and self._clips:
            values -= np.sqrt(totals).repeat(sizes) * self._baselines.take(counts.indices)
        if len(self._edges) > 2:
            values *= self._scales.take(counts.indices)
        cells = sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
        if self._clips:
            cells = _largest_positive(cells, self._rule.top_contexts)
        row_terms = np.sqrt(totals).reshape(-1, len(self._edges) - 1)[:, : len(self.column_terms)]
        return Weighted(cells, row_terms, self.column_terms)

    def dotting(self, query: np.ndarray) -> Callable[[sparse.csr_array], np.ndarray]:
        """A function from rows of counts to the weighted rows' products with the query."""
        offsets, scaled_query = self.column_terms @ query, self._column_factors * query

        def by_cells(counts: sparse.csr_array) -> np.ndarray:
            weighted = self.weigh(counts)
            return weighted.cells @ query - weighted.row_terms @ offsets

        def by_factors(counts: sparse.csr_array) -> np.ndarray:
            totals = _segment_sums(counts.data, counts.indptr)
            dots = power(totals, self._weighting.row_power) * (counts @ scaled_query)
            return dots - np.sqrt(totals) * offsets.sum()

        linear = self._weighting.cell is np.multiply and not self._clips and len(self._edges) == 2
        return by_factors if linear else by_cells

    def _segments(self, counts: sparse.csr_array) -> np.ndarray:
        """Like `indptr`, with an entry for each block of each row."""
        firsts = counts.indptr[:-1]
        inner = [
            firsts + _segment_sums(counts.indices < edge, counts.indptr)
            for edge in self._edges[1:-1]
        ]
        return np.append(np.column_stack([firsts, *inner]), counts.indptr[-1])


def _segment_sums(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(bounds) - 1, float if values.dtype.kind == "f" else np.int64)
    filled = np.flatnonzero(np.diff(bounds))
    sums[filled] = np.add.reduceat(values, bounds[filled], dtype=sums.dtype)
    return sums


def _largest_positive(cells: sparse.csr_array, most: int) -> sparse.csr_array:
    """The positive cells; at most `most` a row, unless that is 0. Ties go to the first column."""
    keep = cells.data > 0
    if most:
        for row in np.flatnonzero(_segment_sums(keep, cells.indptr) > most):
            span = slice(cells.indptr[row], cells.indptr[row + 1])
            values = cells.data[span]
            least = np.partition(values, -most)[-most]
            keep[span] = values > least
            keep[span][np.flatnonzero(values == least)[: most - keep[span].sum()]] = True
    indptr = np.append(0, np.cumsum(_segment_sums(keep, cells.indptr))).astype(cells.indptr.dtype)
    return sparse.csr_array((cells.data[keep], cells.indices[keep], indptr), shape=cells.shape)
