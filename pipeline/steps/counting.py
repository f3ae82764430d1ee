"""The steps that count contexts, for words and for n-grams alike."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from pipeline.engine.stage import MB, Job, Result, Step
from pipeline.steps.blocks import block_bounds, block_count, chunk_count, plan_blocks
from vectors.counting.targets import Targets
from vectors.store.arrays import map_array, save_arrays
from vectors.store.parts import Parts

_BLOCK_ENTRIES = 1 << 24
_LEAST_LOAD = 1 << 24
# What a row costs beside its contexts, in list entries.
_ROW_OVERHEAD = 32

TargetsOf = Callable[[Parts], Targets]


def counting_steps(targets_of: TargetsOf) -> list[Step]:
    return [
        Step("index", partial(_index, targets_of), partial(_chunks, targets_of), memory=256 * MB),
        Step("plan", partial(_plan, targets_of), keep=True),
        Step("rows", partial(_rows, targets_of), block_count, memory=384 * MB, keep=True),
    ]


def _chunks(targets_of: TargetsOf, job: Job) -> int:
    return chunk_count(job) if len(targets_of(job.parts())) else 0


def _index(targets_of: TargetsOf, job: Job, chunk: int, out: Path) -> None:
    from vectors.counting.index import index_chunk

    parts = job.parts()
    indexes = index_chunk(parts.tokens.chunk(chunk), targets_of(parts), parts.columns)
    for block, index in enumerate(indexes):
        save_arrays(out, **{f"{name}_{block}": array for name, array in index._asdict().items()})


def _plan(targets_of: TargetsOf, job: Job, _: int, out: Path) -> Result:
    from vectors.counting.tally import list_sizes

    loads = np.zeros(len(targets_of(job.parts())), np.int64)
    for chunk in range(_chunks(targets_of, job)):
        folder = job.output("index", chunk)
        for block in range(len(job.settings.blocks)):
            loads[map_array(folder, f"rows_{block}")] += map_array(folder, f"loads_{block}")
    save_arrays(out, loads=loads)
    loads += _ROW_OVERHEAD
    entries = list_sizes(loads, job.parts().width)
    return plan_blocks(out, loads, _LEAST_LOAD, entries / _BLOCK_ENTRIES)


def _rows(targets_of: TargetsOf, job: Job, index: int, out: Path) -> Result:
    from vectors.counting.index import ChunkIndex
    from vectors.counting.tally import Tally

    parts = job.parts()
    start, stop = block_bounds(job, index)
    tally = Tally(parts.columns, start, map_array(job.output("plan"), "loads")[start:stop])
    for chunk in range(parts.tokens.chunk_count):
        folder = job.output("index", chunk)
        for block in range(len(parts.blocks)):
            arrays = (map_array(folder, f"{name}_{block}") for name in ChunkIndex._fields)
            tally.add(block, ChunkIndex(*arrays))
    rows = tally.finish(targets_of(parts).spell(np.arange(start, stop)))
    rows.save(out, parts.width)
    return {"cells": len(rows.data)}
