"""Find the paragraphs that came before, in any shard."""

from pathlib import Path

import numpy as np

from corpora.text.packed import offsets_of
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.partitions import paragraph_partitions, stretch
from pipeline.tokenising.plan import shard_count
from vectors.store.arrays import map_array, save_arrays


def repeats(job: Job, index: int, out: Path) -> Result:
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
