"""Stage 5: the words' dense vectors, by random indexing or by SVD."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpora.decomposition import first_basis, orthonormalised, projection_matrix
from corpora.store.arrays import map_array, save_arrays
from pipeline.settings import Settings
from pipeline.stages.base import (
    MB,
    Disk,
    Job,
    Result,
    Stage,
    Step,
    block_bounds,
    block_count,
    plan_blocks,
)
from pipeline.stages.count import count_disk
from vectors.built import MATRIX_STEP, Built
from vectors.continuity import keep_coordinates
from vectors.parts import open_built
from vectors.projection import (
    EXACT_SIZE,
    SplitRows,
    basis_size,
    compilations,
    gram_times,
    random_matrix,
    random_permutation,
    row_work,
    stacked,
)
from vectors.store.matrices import CountMatrix, save_vectors

if TYPE_CHECKING:
    from vectors.weighting import Weighted

_BLOCK_BYTES = 128 * MB
_CELL_BYTES = 16
LEAST_WORK = 1 << 17

_TILE_VECTORS = 64


def projecting_memory(settings: Settings) -> int:
    # Beside the block: one tile of the matrix, or a few dense rows.
    return _BLOCK_BYTES + 96 * MB + 512 * settings.most_columns


def plan_vectors(counts: CountMatrix, dim: int, out: Path) -> Result:
    cells = counts.row_sizes()
    work = row_work(cells, counts.width)
    return plan_blocks(out, work, LEAST_WORK, (_CELL_BYTES * cells + 4 * dim) / _BLOCK_BYTES)


def _weighted_block(built: Built, counts: CountMatrix, start: int, stop: int) -> "Weighted":
    return stacked(map(built.weighter.weigh, counts.slabs(start, stop)))


def write_vectors(built: Built, counts: CountMatrix, start: int, stop: int, out: Path) -> None:
    vectors = built.project(_weighted_block(built, counts, start, stop))
    save_vectors(out, vectors, np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _decomposing_steps(settings: Settings) -> list[Step]:
    """Weigh the words once, then multiply and merge, in rounds."""
    steps = [Step("split", _split, block_count, memory=projecting_memory(settings) + _BLOCK_BYTES)]
    for round in range(settings.svd_rounds):
        if round:
            steps.append(
                Step(f"basis{round}", partial(_basis, round), memory=_merging_memory(settings))
            )
        memory = 96 * MB + 16 * _TILE_VECTORS * settings.most_columns
        steps.append(Step(f"multiply{round}", partial(_multiply, round), _tiles, memory=memory))
    return steps


def _merging_memory(settings: Settings) -> int:
    columns = settings.most_columns
    vectors = max(basis_size(settings.dim, columns, columns), min(columns, EXACT_SIZE))
    return 96 * MB + 4 * columns * (vectors + settings.dim) + 48 * vectors**2


def _decomposition(job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The projection matrix, and the singular values."""
    settings, last = job.settings, job.settings.svd_rounds - 1
    basis = map_array(job.output(f"basis{last}"), "basis")
    image = _image(last, job)
    return projection_matrix(basis, image, settings.dim, settings.singular_power, job.cores)


def _basis_size(job: Job) -> int:
    built = job.built()
    return basis_size(job.settings.dim, built.vocabulary.word_count, built.width)


def _tiles(job: Job) -> int:
    return math.ceil(_basis_size(job) / _TILE_VECTORS)


def _split(job: Job, index: int, out: Path) -> None:
    built = job.built()
    rows = _weighted_block(built, built.word_counts, *block_bounds(job, index))
    save_arrays(out, **SplitRows.of(rows)._asdict())


def _split_blocks(job: Job) -> Iterator[SplitRows]:
    for folder in (job.output("split", index) for index in range(block_count(job))):
        yield SplitRows(*(map_array(folder, name) for name in SplitRows._fields))


def _multiply(round: int, job: Job, tile: int, out: Path) -> None:
    start = tile * _TILE_VECTORS
    stop = min(start + _TILE_VECTORS, _basis_size(job))
    if round:
        basis = map_array(job.output(f"basis{round}"), "basis")[start:stop]
    else:
        basis = first_basis(start, stop, job.built().width, job.settings.seed)
    save_arrays(out, image=gram_times(_split_blocks(job), job.built().weighter.column_terms, basis))


def _image(round: int, job: Job) -> np.ndarray:
    image = np.empty((_basis_size(job), job.built().width), np.float32)
    for tile, start in enumerate(range(0, len(image), _TILE_VECTORS)):
        image[start : start + _TILE_VECTORS] = map_array(
            job.output(f"multiply{round}", tile), "image"
        )
    return image


def _basis(round: int, job: Job, _: int, out: Path) -> None:
    save_arrays(out, basis=orthonormalised(_image(round - 1, job), job.cores))


def _plan(job: Job, _: int, out: Path) -> Result:
    return plan_vectors(job.built().word_counts, job.settings.dim, out)


def _matrix(job: Job, _: int, out: Path) -> Result:
    settings, built = job.settings, job.built()
    if settings.projection == "svd":
        matrix, singular_values = _decomposition(job)
        save_arrays(out, singular_values=singular_values)
    else:
        matrix = random_matrix(built.context_names(), settings.dim, settings.seed, job.cores)
    result = {}
    if job.revision:  # the space that it changes is still the published one
        result["kept"] = keep_coordinates(matrix, built, open_built(job.root).require_built("This"))
    save_arrays(
        out,
        matrix=matrix,
        offsets=built.weighter.column_terms.astype(np.float32) @ matrix,
        permutation=random_permutation(settings.dim, settings.seed),
    )
    return result


def _rows(job: Job, index: int, out: Path) -> None:
    built = job.built()
    write_vectors(built, built.word_counts, *block_bounds(job, index), out)


def _steps(settings: Settings) -> list[Step]:
    by_svd = settings.projection == "svd"
    random_memory = 160 * MB + 4 * settings.most_columns * settings.dim
    return [
        Step("plan", _plan, keep=True),
        *(_decomposing_steps(settings) if by_svd else []),
        Step(
            MATRIX_STEP,
            _matrix,
            memory=_merging_memory(settings) if by_svd else random_memory,
            keep=True,
        ),
        Step("rows", _rows, block_count, memory=projecting_memory(settings), keep=True),
    ]


def _disk(job: Job) -> Disk:
    settings, built = job.settings, job.built()
    matrix = 4 * settings.dim * built.width
    scratch = 16 * count_disk(job).kept + 3 * settings.svd_rounds * matrix
    return Disk(2 * settings.dim * built.vocabulary.word_count + matrix, built.by_svd * scratch)


def _movement(built: Built) -> Iterator[str]:
    if kept := built.stages["project"].result(MATRIX_STEP, dict[str, float | None]).get("kept"):
        yield f"The frequent words' vectors have a mean cosine of {kept:.3f} with their old ones."


STAGE = Stage(
    name="project",
    version=2,
    settings=("svd_rule", "dim", "seed"),
    needs=("reweight",),
    steps=_steps,
    disk=_disk,
    remarks=_movement,
    compilations=compilations,
)
