"""The outputs of a space's stages, each opened when first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vectors.counting.blocks import ContextBlock, column_edges
from vectors.counting.targets import WORD_BITS, WORD_MASK, Ngrams
from vectors.store.arrays import StageFiles, are_below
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

    stages: Mapping[str, StageFiles]
    blocks: Sequence[ContextBlock]
    weighting: WeightingRule
    max_n: int
    dim: int
    by_svd: bool

    @cached_property
    def tokens(self) -> TokenStore:
        return TokenStore(self.stages["tokenise"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.stages["vocabulary"], self.tokens)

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
        return CountMatrix(self.stages["count"], self.vocabulary.word_count, self.width)

    @cached_property
    def weighter(self) -> "Weighter":
        from vectors.weighting.weighter import Weighter

        totals = self.stages["reweight"].array(TOTALS_STEP, "columns", (self.width,))
        return Weighter(self.weighting, totals, self.edges)

    @cached_property
    def projection(self) -> np.ndarray:
        return self.stages["project"].array(
            MATRIX_STEP, "matrix", (self.width, self.dim), np.float32
        )

    @cached_property
    def permutation(self) -> np.ndarray:
        files, dim = self.stages["project"], self.dim
        return files.array(
            MATRIX_STEP, "permutation", (dim,), holds=lambda at: are_below(at, dim)
        ).copy()

    @cached_property
    def word_vectors(self) -> DenseMatrix:
        return DenseMatrix(self.stages["project"], self.vocabulary.word_count, self.dim)

    def ngrams_up_to(self, length: int) -> Ngrams:
        files, lemmas = self.stages["ngrams"], len(self.tokens.lemma_counts)
        levels: list[np.ndarray] = []
        for step in map(table_step, range(2, length + 1)):
            codes = files.array(step, "codes", dtype=np.int64)
            prefixes, words = codes >> WORD_BITS, codes & WORD_MASK
            if not are_below(words, lemmas) or not are_below(
                prefixes, len(levels[-1]) if levels else lemmas
            ):
                raise files.damage(step, "codes")
            levels.append(codes)
        return Ngrams(levels)

    @cached_property
    def ngrams(self) -> Ngrams:
        return self.ngrams_up_to(self.max_n)

    @cached_property
    def ngram_frequencies(self) -> np.ndarray:
        frequencies = [
            self.stages["ngrams"].array(table_step(length), "frequencies", codes.shape)
            for length, codes in enumerate(self.ngrams.codes, start=2)
        ]
        return np.concatenate([np.zeros(0, np.int64), *frequencies])

    @cached_property
    def ngram_counts(self) -> CountMatrix:
        return CountMatrix(self.stages["ngrams"], len(self.ngrams), self.width)

    @cached_property
    def search_table(self) -> DenseMatrix:
        """Under SVD, the n-grams' vectors. Under random indexing, all weighted rows' norms."""
        words = 0 if self.by_svd else self.vocabulary.word_count
        return DenseMatrix(self.stages["export"], words + len(self.ngrams), self.dim)

    def project(self, rows: "Weighted") -> np.ndarray:
        from vectors.projection.products import project

        return project(rows, self.projection, self._term_offsets)

    @cached_property
    def _term_offsets(self) -> np.ndarray:
        shape = (len(self.weighter.column_terms), self.dim)
        return self.stages["project"].array(MATRIX_STEP, "offsets", shape, np.float32).copy()
