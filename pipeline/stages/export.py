"""Stage 7: what a search among all rows needs. The engine then publishes the finished space."""

from pathlib import Path

import numpy as np

from pipeline.settings import Settings
from pipeline.stages.base import (
    Disk,
    Job,
    Result,
    Stage,
    Step,
    block_bounds,
    block_count,
    plan_blocks,
)
from pipeline.stages.ngrams import expected_ngrams
from pipeline.stages.project import plan_vectors, projecting_memory, write_vectors
from vectors.store.arrays import save_arrays

LEAST_WORK = 1 << 22
_MOST_CELLS = 1 << 27


def _plan_norms(job: Job, _: int, out: Path) -> Result:
    parts = job.parts()
    cells = np.concatenate([parts.word_counts.row_sizes(), parts.ngram_counts.row_sizes()])
    return plan_blocks(out, cells, LEAST_WORK, cells / _MOST_CELLS)


def _norms(job: Job, index: int, out: Path) -> None:
    parts = job.parts()
    start, stop = block_bounds(job, index)
    norms = [
        parts.weighter.weigh(slab).norms()
        for counts, first in ((parts.word_counts, 0), (parts.ngram_counts, len(parts.word_counts)))
        for slab in counts.slabs(start - first, stop - first)
    ]
    save_arrays(out, norms=np.concatenate(norms))


def _plan_folding(job: Job, _: int, out: Path) -> Result:
    return plan_vectors(job.parts().ngram_counts, job.settings.dim, out)


def _fold_in(job: Job, index: int, out: Path) -> None:
    parts = job.parts()
    write_vectors(parts, parts.ngram_counts, *block_bounds(job, index), out)


def _steps(settings: Settings) -> list[Step]:
    """Short SVD vectors are stored for every n-gram. Random ones would fill the disk."""
    plan, rows = (
        (_plan_folding, _fold_in) if settings.projection == "svd" else (_plan_norms, _norms)
    )
    return [
        Step("plan", plan, keep=True),
        Step("rows", rows, block_count, memory=projecting_memory(settings), keep=True),
    ]


STAGE = Stage(
    name="export",
    version=1,
    settings=(),
    needs=("project", "ngrams"),
    steps=_steps,
    disk=lambda job: Disk(job.parts().by_svd * 4 * job.settings.dim * expected_ngrams(job)),
)
