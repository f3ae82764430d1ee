"""Take the repeated paragraphs out of one shard."""

from pathlib import Path

import numpy as np

from corpora.text.packed import offsets_of
from corpora.text.scanning import SENTENCE_END, count_pieces
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.partitions import shard_part
from vectors.store.arrays import map_array, save_arrays


def dedupe(job: Job, index: int, out: Path) -> Result:
    """Write a shard's stream and counts again, without its repeated paragraphs."""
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
    starts = sentence_starts[offsets_of(map_array(scanned, "paragraph_sizes"))]
    stream = stream[np.repeat(~repeated, np.diff(starts))]
    pieces = map_array(scanned, "piece_order")
    save_arrays(out, stream=stream, piece_counts=count_pieces(stream, len(pieces))[pieces])
    return {"repeated": int(repeated.sum())}


def kept_output(job: Job, shard: int) -> Path:
    """The folder with the shard's final `stream` and `piece_counts`."""
    return job.output("dedupe" if job.settings.dedupe else "scan", shard)
