"""Stage 7: what searches and methods need beside the rows. The engine then publishes the space."""

from pathlib import Path

import numpy as np

from corpora.store.arrays import save_arrays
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
from pipeline.stages.ngrams import expected_ngrams
from pipeline.stages.project import plan_vectors, projecting_memory, write_vectors
from vectors.built import FIT_STEP
from vectors.composition.whitening import WHITENING, WIDEST_FITTED, fit_whitening

LEAST_WORK = 1 << 22
_MOST_CELLS = 1 << 27


def _plan_norms(job: Job, _: int, out: Path) -> Result:
    built = job.built()
    cells = np.concatenate([built.word_counts.row_sizes(), built.ngram_counts.row_sizes()])
    return plan_blocks(out, cells, LEAST_WORK, cells / _MOST_CELLS)


def _norms(job: Job, index: int, out: Path) -> None:
    built = job.built()
    start, stop = block_bounds(job, index)
    norms = [
        built.weighter.weigh(slab).norms()
        for counts, first in ((built.word_counts, 0), (built.ngram_counts, len(built.word_counts)))
        for slab in counts.slabs(start - first, stop - first)
    ]
    save_arrays(out, norms=np.concatenate(norms))


def _plan_folding(job: Job, _: int, out: Path) -> Result:
    return plan_vectors(job.built().ngram_counts, job.settings.dim, out)


def _fold_in(job: Job, index: int, out: Path) -> None:
    built = job.built()
    write_vectors(built, built.ngram_counts, *block_bounds(job, index), out)


def _fit(job: Job, _: int, out: Path) -> None:
    """What methods would otherwise fit again in every process."""
    built = job.built()
    counts = built.corpus.lexicon.lemma_counts[: built.vocabulary.word_count]
    save_arrays(out, **{WHITENING: fit_whitening(built.word_vectors.take, counts)})


def _steps(settings: Settings) -> list[Step]:
    """Short SVD vectors are stored for every n-gram. Random ones would fill the disk."""
    plan, rows = (
        (_plan_folding, _fold_in) if settings.projection == "svd" else (_plan_norms, _norms)
    )
    fit = Step(
        FIT_STEP, _fit, memory=96 * MB + 8 * settings.dim * (16_384 + 8 * settings.dim), keep=True
    )
    return [
        Step("plan", plan, keep=True),
        Step("rows", rows, block_count, memory=projecting_memory(settings), keep=True),
        *[fit] * (settings.projection == "svd" and settings.dim <= WIDEST_FITTED),
    ]


STAGE = Stage(
    name="export",
    version=1,
    settings=(),
    needs=("project", "ngrams"),
    steps=_steps,
    disk=lambda job: Disk(job.built().by_svd * 2 * job.settings.dim * expected_ngrams(job)),
)
