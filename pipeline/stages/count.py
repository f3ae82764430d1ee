"""Stage 3: count each word's contexts. The n-grams are counted by the same steps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from corpora.store.arrays import map_array, save_arrays
from pipeline.stages.annotations import require_contexts
from pipeline.stages.base import (
    MB,
    Disk,
    Job,
    Result,
    Stage,
    Step,
    block_bounds,
    block_count,
    chunk_count,
    plan_blocks,
)
from vectors.counting.targets import Targets, Words

_BLOCK_ENTRIES = 1 << 24
LEAST_LOAD = 1 << 24
# What a row costs beside its contexts, in list entries.
_ROW_OVERHEAD = 32

# For each token and block of contexts, measured on English Wikipedia with the paper's settings.
_INDEX_BYTES = 6.0
_COUNT_BYTES = 1.0
_LINK_BYTES = 16.0  # the most: a site, a place and two links

TargetsOf = Callable[[Job], Targets]


def counting_steps(targets_of: TargetsOf) -> list[Step]:
    return [
        Step("index", partial(_index, targets_of), partial(_chunks, targets_of), memory=256 * MB),
        Step("plan", partial(_plan, targets_of), keep=True),
        Step("rows", partial(_rows, targets_of), block_count, memory=384 * MB, keep=True),
    ]


def _chunks(targets_of: TargetsOf, job: Job) -> int:
    require_contexts(job.built().corpus, job.settings)
    return chunk_count(job) if len(targets_of(job)) else 0


def _index(targets_of: TargetsOf, job: Job, chunk: int, out: Path) -> None:
    from vectors.counting.index import index_chunk

    built = job.built()
    indexes = index_chunk(built.corpus.chunk(chunk), targets_of(job), built.columns)
    for block, index in enumerate(indexes):
        index.save(out, block)


def _plan(targets_of: TargetsOf, job: Job, _: int, out: Path) -> Result:
    from vectors.counting.index import ChunkIndex
    from vectors.counting.tally import list_sizes

    loads = np.zeros(len(targets_of(job)), np.int64)
    for chunk in range(_chunks(targets_of, job)):
        folder = job.output("index", chunk)
        for block in range(len(job.settings.blocks)):
            index = ChunkIndex.mapped(folder, block)
            loads[index.rows] += index.loads
    save_arrays(out, loads=loads)
    loads += _ROW_OVERHEAD
    entries = list_sizes(loads, job.built().width)
    return plan_blocks(out, loads, LEAST_LOAD, entries / _BLOCK_ENTRIES)


def _rows(targets_of: TargetsOf, job: Job, index: int, out: Path) -> Result:
    from vectors.counting.index import ChunkIndex
    from vectors.counting.tally import Tally

    built = job.built()
    start, stop = block_bounds(job, index)
    tally = Tally(built.columns, start, map_array(job.output("plan"), "loads")[start:stop])
    for chunk in range(built.corpus.chunk_count):
        folder = job.output("index", chunk)
        for block in range(len(built.blocks)):
            tally.add(block, ChunkIndex.mapped(folder, block))
    rows = tally.finish(targets_of(job).spell(np.arange(start, stop)))
    rows.save(out, built.width)
    return {"cells": len(rows.data)}


def _words(job: Job) -> Words:
    return Words(np.arange(job.built().vocabulary.word_count))


def block_tokens(job: Job) -> int:
    return job.built().corpus.statistics.tokens * len(job.settings.blocks)


def index_bytes(job: Job) -> float:
    sizes = (_LINK_BYTES if b.kind == "dependency" else _INDEX_BYTES for b in job.settings.blocks)
    return job.built().corpus.statistics.tokens * sum(sizes)


def count_disk(job: Job) -> Disk:
    require_contexts(job.built().corpus, job.settings)
    dense = 4 * job.built().vocabulary.word_count * job.built().width
    return Disk(min(_COUNT_BYTES * block_tokens(job), dense), index_bytes(job))


def _compilations() -> list[Callable[[], object]]:
    from vectors.counting.tally import compilations

    return compilations()


STAGE = Stage(
    name="count",
    version=1,
    settings=("blocks",),
    needs=("tokenise", "vocabulary"),
    steps=lambda settings: counting_steps(_words),
    reads_tokens=True,
    disk=count_disk,
    compilations=_compilations,
)
