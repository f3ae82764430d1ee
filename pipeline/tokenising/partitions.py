"""How work across shards is divided: by hash, so that equal things meet in one unit."""

from pathlib import Path

import numpy as np

from pipeline.engine.stage import Job
from pipeline.tokenising.plan import shard_count
from vectors.store.arrays import map_array

BUCKETS = 64

_PIECES_A_UNIT = 400_000
_FEW_PIECES = 30_000  # less work than loading a second lemmatiser
_PARAGRAPHS_A_UNIT = 2_000_000


def piece_partitions(job: Job) -> int:
    pieces = _total(job, "pieces")
    return 1 if pieces <= _FEW_PIECES else max(2, _partitions(pieces, _PIECES_A_UNIT))


def paragraph_partitions(job: Job) -> int:
    return _partitions(_total(job, "paragraphs"), _PARAGRAPHS_A_UNIT)


def stretch(bucket_starts: np.ndarray, partition: int, partitions: int) -> slice:
    """Where a partition lies among a shard's items, which are sorted by bucket."""
    width = BUCKETS // partitions
    return slice(*bucket_starts[[partition * width, (partition + 1) * width]].tolist())


def shard_part(folder: Path, name: str, shard: int) -> np.ndarray:
    """One shard's share of an array that a partition wrote for all shards."""
    start, stop = map_array(folder, "shard_starts")[shard : shard + 2]
    return map_array(folder, name)[start:stop].copy()


def _total(job: Job, name: str) -> int:
    return sum(job.result("scan", shard)[name] for shard in range(shard_count(job)))


def _partitions(items: int, items_a_unit: int) -> int:
    """A power of two, which shares the buckets evenly."""
    return min(BUCKETS, 1 << (items // items_a_unit).bit_length())
