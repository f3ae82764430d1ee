"""--dedupe: find the paragraphs that came before, in any shard, and drop them."""

from pathlib import Path

import numpy as np

from corpora.store.arrays import map_array, save_arrays
from corpora.text.packed import offsets_of
from pipeline.stages.base import Job, Result
from pipeline.stages.tokenise.buckets import (
    partition_count,
    scanned_total,
    shard_count,
    shard_part,
    stretch,
)

PARAGRAPHS_A_UNIT = 2_000_000


def paragraph_partitions(job: Job) -> int:
    return partition_count(scanned_total(job, "paragraphs"), PARAGRAPHS_A_UNIT)


def mark_repeats(job: Job, index: int, out: Path) -> Result:
    """Mark each paragraph of one partition whose hash has come before."""
    partitions = paragraph_partitions(job)
    hashes = [np.empty(0, np.uint64)]
    for shard in range(shard_count(job)):
        folder = job.output("scan", shard)
        part = stretch(map_array(folder, "paragraph_buckets"), index, partitions)
        hashes.append(map_array(folder, "paragraph_hashes")[part].copy())
    starts = offsets_of([len(part) for part in hashes[1:]])
    repeated = np.ones(starts[-1], bool)
    repeated[np.unique(np.concatenate(hashes), return_index=True)[1]] = False
    save_arrays(out, repeated=repeated, shard_starts=starts)
    return {"partitions": partitions}


def drop_repeats(job: Job, index: int, out: Path) -> Result:
    """Write a shard's stream and counts again, without its repeated paragraphs."""
    from corpora.text.pieces import SENTENCE_END, count_pieces

    scanned = job.output("scan", index)
    order = map_array(scanned, "paragraph_order")
    repeated = np.empty(len(order), bool)
    repeated[order] = np.concatenate(
        [
            shard_part(job.output("repeats", partition), "repeated", index)
            for partition in range(job.result("repeats", 0)["partitions"])
        ]
    )
    stream = map_array(scanned, "stream")
    sentence_starts = np.append(0, np.flatnonzero(stream == SENTENCE_END) + 1)
    sizes = map_array(scanned, "paragraph_sizes")
    starts = sentence_starts[offsets_of(sizes)]
    save_arrays(out, origins=np.flatnonzero(np.repeat(~repeated, sizes)))
    stream = stream[np.repeat(~repeated, np.diff(starts))]
    pieces = map_array(scanned, "piece_order")
    save_arrays(out, stream=stream, piece_counts=count_pieces(stream, len(pieces))[pieces])
    return {"repeated": int(repeated.sum())}


def kept_output(job: Job, shard: int) -> Path:
    """The folder with the shard's final `stream` and `piece_counts`."""
    return job.output("dedupe" if job.settings.dedupe else "scan", shard)
