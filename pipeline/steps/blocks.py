"""Steps that make a matrix in blocks of rows: `plan` sets the bounds, and `rows` fills them."""

from pathlib import Path

import numpy as np

from pipeline.engine.stage import Job, Result
from vectors.store.arrays import map_array, save_arrays
from vectors.store.matrices import split_rows

# Enough blocks to keep many workers level, once there is enough work to share.
_EVEN_BLOCKS = 16


def plan_blocks(out: Path, work: np.ndarray, least_work: float, memory: np.ndarray) -> Result:
    """Even out the rows' `work`. `memory` is each row's share of what one block may take."""
    work_share = work / max(work.sum() / _EVEN_BLOCKS, least_work)
    # Just under, so that rounding adds no odd block.
    bounds = split_rows(np.maximum(0.999 * work_share, memory))
    save_arrays(out, bounds=bounds)
    return {"blocks": len(bounds) - 1}


def block_count(job: Job) -> int:
    return job.result("plan")["blocks"]


def block_bounds(job: Job, index: int) -> tuple[int, int]:
    start, stop = map_array(job.output("plan"), "bounds")[index : index + 2].tolist()
    return start, stop


def chunk_count(job: Job) -> int:
    return job.parts().tokens.chunk_count
