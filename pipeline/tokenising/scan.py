"""Read one shard into a stream of piece numbers, with its own table of pieces."""

import os
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.readers import ReadReport, read_shard
from corpora.readers.shards import Shard
from corpora.text.interning import hash_strings
from corpora.text.packed import PackedStrings, offsets_of
from corpora.text.scanning import count_pieces, scan_documents
from pipeline.engine.requests.inputs import unchanging
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.partitions import BUCKETS
from pipeline.tokenising.plan import planned_rules, read_options
from vectors.store.arrays import save_arrays
from vectors.store.layout import UNIT_RECORD, require_inside
from vectors.store.records import InputFile
from vectors.store.strings import save_packed


def scan(job: Job, index: int, out: Path) -> Result:
    report = ReadReport()
    shard = job.result("plan")["shards"][index]
    with unchanging(_files_of(shard, job)):
        documents = read_shard(shard, read_options(job.settings), job.output("plan"), report)
        scanned = scan_documents(documents, planned_rules(job), hashed=job.settings.dedupe)
    _save_pieces(out, scanned.pieces, scanned.stream)
    if job.settings.dedupe:
        order, starts = _by_bucket(scanned.paragraph_hashes)
        save_arrays(
            out,
            paragraph_sizes=scanned.paragraph_sizes,
            paragraph_order=order,
            paragraph_hashes=scanned.paragraph_hashes[order],
            paragraph_buckets=starts,
        )
    return {
        "pieces": len(scanned.pieces),
        "paragraphs": len(scanned.paragraph_sizes),
        "report": report.to_json(),
    }


def _files_of(shard: Shard, job: Job) -> list[InputFile]:
    """The plan may be a stranger's, so it may name only the build's own inputs."""
    plan, pieces = job.output("plan") / UNIT_RECORD, shard["pieces"]
    require_inside(plan, (piece["staged"] for piece in pieces if "staged" in piece))
    named = {piece["file"] for piece in pieces}
    files = [file for file in job.inputs if os.path.abspath(file.path) in named]
    if len(files) != len(named):
        raise InputError(
            f"{plan} names files that are not this build's inputs: the directory was moved, or is "
            f"someone else's. Delete {job.folder()}, then run the same command again."
        )
    return files


def _save_pieces(out: Path, pieces: PackedStrings, stream: np.ndarray) -> None:
    """The table is saved by bucket, so that a partition reads one stretch of it."""
    order, starts = _by_bucket(hash_strings(pieces))
    save_packed(out, "pieces", pieces.take(order))
    counts = count_pieces(stream, len(pieces))[order]
    save_arrays(out, stream=stream, piece_order=order, piece_buckets=starts, piece_counts=counts)


def _by_bucket(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that groups hashes by bucket, and where each bucket starts in it."""
    buckets = (hashes % BUCKETS).astype(np.uint8)
    order = np.argsort(buckets, kind="stable").astype(np.int32)
    return order, offsets_of(np.bincount(buckets, minlength=BUCKETS))
