"""Plan and fill blocks of dense vectors, for words and for n-grams alike."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipeline.engine.stage import MB, Result
from pipeline.settings import Settings
from pipeline.steps.blocks import plan_blocks
from vectors.store.arrays import save_arrays
from vectors.store.matrices import CountMatrix
from vectors.store.parts import Parts

if TYPE_CHECKING:
    from vectors.weighting.weighter import Weighted

_BLOCK_BYTES = 128 * MB
_CELL_BYTES = 16
_LEAST_CELLS = 1 << 17


def projecting_memory(settings: Settings) -> int:
    # Beside the block: one tile of the matrix, or a few dense rows.
    return _BLOCK_BYTES + 96 * MB + 512 * settings.most_columns


def plan_vectors(counts: CountMatrix, dim: int, out: Path) -> Result:
    cells = counts.row_sizes()
    # A row that is full enough goes to BLAS, and then costs no more for being fuller.
    work = np.minimum(cells, counts.width // 4 + cells // 8)
    return plan_blocks(out, work, _LEAST_CELLS, (_CELL_BYTES * cells + 4 * dim) / _BLOCK_BYTES)


def weighted_block(parts: Parts, counts: CountMatrix, start: int, stop: int) -> "Weighted":
    from vectors.projection.products import stacked

    return stacked(map(parts.weighter.weigh, counts.slabs(start, stop)))


def write_vectors(parts: Parts, counts: CountMatrix, start: int, stop: int, out: Path) -> None:
    vectors = parts.project(weighted_block(parts, counts, start, stop))
    save_arrays(out, vectors=vectors, norms=np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
