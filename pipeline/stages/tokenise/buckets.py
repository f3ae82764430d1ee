"""Work across shards is divided by hash, so that equal things meet in one unit."""

from pathlib import Path

import numpy as np

from corpora.store.arrays import map_array
from corpora.text.packed import offsets_of
from pipeline.stages.base import Job

_BUCKETS = 64


def shard_count(job: Job) -> int:
    return len(job.result("plan")["shards"])


def stretch(bucket_starts: np.ndarray, partition: int, partitions: int) -> slice:
    """Where a partition lies among a shard's items, which are sorted by bucket."""
    width = _BUCKETS // partitions
    return slice(*bucket_starts[[partition * width, (partition + 1) * width]].tolist())


def shard_part(folder: Path, name: str, shard: int) -> np.ndarray:
    """One shard's share of an array that a partition wrote for all shards."""
    start, stop = map_array(folder, "shard_starts")[shard : shard + 2]
    return map_array(folder, name)[start:stop].copy()


def scanned_total(job: Job, name: str) -> int:
    return sum(job.result("scan", shard)[name] for shard in range(shard_count(job)))


def partition_count(items: int, items_a_unit: int) -> int:
    """A power of two, which shares the buckets evenly."""
    return min(_BUCKETS, 1 << (items // items_a_unit).bit_length())


def by_bucket(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that groups hashes by bucket, and where each bucket starts in it."""
    buckets = (hashes % _BUCKETS).astype(np.uint8)
    order = np.argsort(buckets, kind="stable").astype(np.int32)
    return order, offsets_of(np.bincount(buckets, minlength=_BUCKETS))
