"""Merge one partition of all shards' pieces, and find the words and lemmas of each, once."""

from pathlib import Path

import numpy as np

from corpora.text.interning import Interner
from corpora.text.packed import PackedStrings, offsets_of
from corpora.text.pieces import analyse_pieces
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.dedupe import kept_output
from pipeline.tokenising.partitions import piece_partitions, stretch
from pipeline.tokenising.plan import planned_rules, shard_count
from vectors.store.arrays import map_array, save_arrays
from vectors.store.strings import map_packed, save_packed


def analyse(job: Job, index: int, out: Path) -> Result:
    partitions = piece_partitions(job)
    pieces, counts = _merge(job, index, partitions, out)
    texts = pieces.tolist()
    for unused in np.flatnonzero(counts == 0):  # seen only in a repeated paragraph
        texts[unused] = ""
    sizes, forms, lemmas = analyse_pieces(texts, planned_rules(job))
    save_packed(out, "forms", PackedStrings.of(forms))
    save_packed(out, "lemmas", PackedStrings.of(lemmas))
    save_arrays(out, word_starts=offsets_of(sizes), word_counts=np.repeat(counts, sizes))
    return {"partitions": partitions}


def _merge(job: Job, index: int, partitions: int, out: Path) -> tuple[PackedStrings, np.ndarray]:
    """The distinct pieces and their counts. Saves which of them each shard's pieces are."""
    interner = Interner()
    counts = np.zeros(0, np.int64)
    ids = []
    for shard in range(shard_count(job)):
        folder = job.output("scan", shard)
        part = stretch(map_array(folder, "piece_buckets"), index, partitions)
        ids.append(interner.add(map_packed(folder, "pieces").between(part.start, part.stop)))
        if len(counts) < len(interner):
            counts = np.append(counts, np.zeros(len(interner), np.int64))
        counts[ids[-1]] += map_array(kept_output(job, shard), "piece_counts")[part]
    save_arrays(
        out,
        piece_ids=np.concatenate([np.empty(0, np.int32), *ids]),
        shard_starts=offsets_of(list(map(len, ids))),
    )
    return interner.strings(), counts[: len(interner)]


def analysed_folders(job: Job) -> list[Path]:
    return [job.output("analyse", i) for i in range(job.result("analyse", 0)["partitions"])]
