"""The outputs of a space's stages, each opened when first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vectors.counting.blocks import ContextBlock, column_edges
from vectors.counting.targets import Ngrams
from vectors.store.layout import map_array, unit_folder
from vectors.store.matrices import CountMatrix, DenseMatrix
from vectors.store.tokens import TokenStore
from vectors.store.vocabulary import Vocabulary
from vectors.weighting.rules import WeightingRule

if TYPE_CHECKING:
    from vectors.counting.index import Columns
    from vectors.weighting.weighter import Weighted, Weighter

TOTALS_STEP = "totals"
MATRIX_STEP = "matrix"


def table_step(length: int) -> str:
    """The step of the `ngrams` stage that holds the n-grams of one length."""
    return f"table{length}"


@dataclass(frozen=True)
class Parts:
    """Stages read the earlier stages through this, as a finished space does."""

    folders: Mapping[str, Path]
    blocks: Sequence[ContextBlock]
    weighting: WeightingRule
    max_n: int
    dim: int

    @cached_property
    def tokens(self) -> TokenStore:
        return TokenStore(self.folders["tokenise"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.folders["vocabulary"])

    @cached_property
    def edges(self) -> list[int]:
        return column_edges(self.blocks, len(self.vocabulary.contexts))

    @property
    def width(self) -> int:
        return self.edges[-1]

    @cached_property
    def columns(self) -> "Columns":
        from vectors.counting.index import Columns

        return Columns(self.tokens, self.vocabulary.contexts, self.blocks)

    @cached_property
    def word_counts(self) -> CountMatrix:
        return CountMatrix(self.folders["count"], self.width)

    @cached_property
    def weighter(self) -> "Weighter":
        from vectors.weighting.weighter import Weighter

        return Weighter(self.weighting, self._map("reweight", TOTALS_STEP, "columns"), self.edges)

    @cached_property
    def projection(self) -> np.ndarray:
        return self._map("project", MATRIX_STEP, "matrix")

    @cached_property
    def permutation(self) -> np.ndarray:
        return np.array(self._map("project", MATRIX_STEP, "permutation"))

    @cached_property
    def word_vectors(self) -> DenseMatrix:
        return DenseMatrix(self.folders["project"], self.dim)

    def ngrams_up_to(self, length: int) -> Ngrams:
        return Ngrams([self._map("ngrams", table_step(n), "codes") for n in range(2, length + 1)])

    @cached_property
    def ngrams(self) -> Ngrams:
        return self.ngrams_up_to(self.max_n)

    @cached_property
    def ngram_frequencies(self) -> np.ndarray:
        steps = map(table_step, range(2, self.max_n + 1))
        frequencies = [self._map("ngrams", step, "frequencies") for step in steps]
        return np.concatenate([np.zeros(0, np.int64), *frequencies])

    @cached_property
    def ngram_counts(self) -> CountMatrix:
        return CountMatrix(self.folders["ngrams"], self.width)

    @cached_property
    def search_table(self) -> DenseMatrix:
        """Under SVD, the n-grams' vectors. Under random indexing, all weighted rows' norms."""
        return DenseMatrix(self.folders["export"], self.dim)

    def project(self, rows: "Weighted") -> np.ndarray:
        from vectors.projection.products import project

        return project(rows, self.projection, self._term_offsets)

    @cached_property
    def _term_offsets(self) -> np.ndarray:
        return np.array(self._map("project", MATRIX_STEP, "offsets"))

    def _map(self, stage: str, step: str, name: str) -> np.ndarray:
        return map_array(unit_folder(self.folders[stage], step), name)
