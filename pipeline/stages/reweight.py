"""Stage 4: the column totals, which with a row's own counts define its weights."""

from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.store.arrays import map_array, save_arrays
from pipeline.stages.base import Job, Result, Stage, Step
from vectors.built import TOTALS_STEP


def _block_count(job: Job) -> int:
    return job.built().word_counts.block_count


def _sum_block(job: Job, index: int, out: Path) -> None:
    counts = job.built().word_counts
    totals = np.zeros(counts.width, np.int64)
    for slab in counts.slabs(*counts.bounds[index : index + 2]):
        totals += np.bincount(slab.indices, slab.data, counts.width).astype(np.int64)
    save_arrays(out, columns=totals)


def _totals(job: Job, _: int, out: Path) -> Result:
    totals = np.zeros(job.built().width, np.int64)
    for index in range(_block_count(job)):
        totals += map_array(job.output("sums", index), "columns")
    if not totals.any():
        raise InputError(
            "No word was seen beside a context word, so every vector would be zero. Is the corpus "
            "one word a line? If not, lower --skip-top or --min-count."
        )
    save_arrays(out, columns=totals)
    return {"total": int(totals.sum())}


STAGE = Stage(
    name="reweight",
    version=1,
    settings=("weighting_rule",),
    needs=("count",),
    steps=lambda settings: [
        Step("sums", _sum_block, _block_count),
        Step(TOTALS_STEP, _totals, keep=True),
    ],
)
