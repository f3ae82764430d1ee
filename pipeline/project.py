"""Stage 5: the words' dense vectors, by random indexing or by SVD."""

import sys
from pathlib import Path

import numpy as np

from pipeline.engine.entry import stage_main
from pipeline.engine.stage import MB, Job, Result, Stage, Step
from pipeline.settings import Settings
from pipeline.steps.blocks import block_bounds, block_count
from pipeline.steps.decomposing import decomposing_steps, decomposition, merging_memory
from pipeline.steps.projecting import plan_vectors, projecting_memory, write_vectors
from vectors.projection.random_indexing import random_matrix, random_permutation
from vectors.store.arrays import save_arrays
from vectors.store.parts import MATRIX_STEP


def _plan(job: Job, _: int, out: Path) -> Result:
    return plan_vectors(job.parts().word_counts, job.settings.dim, out)


def _matrix(job: Job, _: int, out: Path) -> None:
    settings, parts = job.settings, job.parts()
    if settings.projection == "svd":
        matrix, singular_values = decomposition(job)
        save_arrays(out, singular_values=singular_values)
    else:
        matrix = random_matrix(parts.width, settings.dim, settings.seed)
    save_arrays(
        out,
        matrix=matrix,
        offsets=parts.weighter.column_terms.astype(np.float32) @ matrix,
        permutation=random_permutation(settings.dim, settings.seed),
    )


def _rows(job: Job, index: int, out: Path) -> None:
    parts = job.parts()
    write_vectors(parts, parts.word_counts, *block_bounds(job, index), out)


def _steps(settings: Settings) -> list[Step]:
    by_svd = settings.projection == "svd"
    random_memory = 64 * MB + 4 * settings.most_columns * settings.dim
    return [
        Step("plan", _plan, keep=True),
        *(decomposing_steps(settings) if by_svd else []),
        Step(
            MATRIX_STEP,
            _matrix,
            memory=merging_memory(settings) if by_svd else random_memory,
            keep=True,
        ),
        Step("rows", _rows, block_count, memory=projecting_memory(settings), keep=True),
    ]


STAGE = Stage(
    name="project",
    version=1,
    settings=("svd_rule", "dim", "seed"),
    needs=("reweight",),
    steps=_steps,
)

if __name__ == "__main__":
    sys.exit(stage_main("project"))
