"""The steps of the truncated SVD: weigh the words once, then multiply and merge, in rounds."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipeline.engine.stage import MB, Job, Step
from pipeline.settings import Settings
from pipeline.steps.blocks import block_bounds, block_count
from pipeline.steps.projecting import projecting_memory, weighted_block
from vectors.projection import svd
from vectors.store.arrays import map_array, save_arrays
from vectors.store.matrices import CountRows

if TYPE_CHECKING:
    from vectors.weighting.weighter import Weighted

_TILE_VECTORS = 64


def decomposing_steps(settings: Settings) -> list[Step]:
    """They leave what `decomposition` reads."""
    steps = [Step("weigh", _weigh, block_count, memory=projecting_memory(settings))]
    for round in range(settings.svd_rounds):
        if round:
            steps.append(
                Step(f"basis{round}", partial(_basis, round), memory=merging_memory(settings))
            )
        memory = 96 * MB + 16 * _TILE_VECTORS * settings.most_columns
        steps.append(Step(f"multiply{round}", partial(_multiply, round), _tiles, memory=memory))
    return steps


def merging_memory(settings: Settings) -> int:
    columns = settings.most_columns
    vectors = max(svd.basis_size(settings.dim, columns, columns), min(columns, svd.EXACT_SIZE))
    return 96 * MB + 4 * columns * (vectors + settings.dim) + 40 * vectors**2


def decomposition(job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The projection matrix, and the singular values."""
    settings, last = job.settings, job.settings.svd_rounds - 1
    basis = map_array(job.output(f"basis{last}"), "basis")
    return svd.projection_matrix(basis, _image(last, job), settings.dim, settings.singular_power)


def _basis_size(job: Job) -> int:
    parts = job.parts()
    return svd.basis_size(job.settings.dim, parts.vocabulary.word_count, parts.width)


def _tiles(job: Job) -> int:
    return math.ceil(_basis_size(job) / _TILE_VECTORS)


def _weigh(job: Job, index: int, out: Path) -> None:
    parts = job.parts()
    cells, row_terms, _ = weighted_block(parts, parts.word_counts, *block_bounds(job, index))
    save_arrays(out, indptr=cells.indptr, indices=cells.indices, data=cells.data, terms=row_terms)


def _weighted_blocks(job: Job) -> Iterator["Weighted"]:
    from vectors.weighting.weighter import Weighted

    parts = job.parts()
    for index in range(block_count(job)):
        folder = job.output("weigh", index)
        cells = CountRows(*(map_array(folder, name) for name in CountRows._fields))
        terms = map_array(folder, "terms")
        yield Weighted(cells.as_scipy(parts.width), terms, parts.weighter.column_terms)


def _multiply(round: int, job: Job, tile: int, out: Path) -> None:
    start = tile * _TILE_VECTORS
    stop = min(start + _TILE_VECTORS, _basis_size(job))
    if round:
        basis = map_array(job.output(f"basis{round}"), "basis")[start:stop]
    else:
        basis = svd.first_basis(start, stop, job.parts().width, job.settings.seed)
    save_arrays(out, image=svd.gram_times(_weighted_blocks(job), basis))


def _image(round: int, job: Job) -> np.ndarray:
    image = np.empty((_basis_size(job), job.parts().width), np.float32)
    for tile, start in enumerate(range(0, len(image), _TILE_VECTORS)):
        image[start : start + _TILE_VECTORS] = map_array(
            job.output(f"multiply{round}", tile), "image"
        )
    return image


def _basis(round: int, job: Job, _: int, out: Path) -> None:
    save_arrays(out, basis=svd.orthonormalised(_image(round - 1, job)))
