"""Analyse each distinct piece once, and number the corpus's forms, lemmas and words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpora.store.arrays import map_array, save_arrays
from corpora.store.lexicon import save_lexicon, save_pairs
from corpora.store.strings import map_packed, save_packed
from corpora.text.packed import PackedStrings, offsets_of
from pipeline.stages.annotations import merged_names
from pipeline.stages.base import Job, Result
from pipeline.stages.tokenise.buckets import partition_count, scanned_total, shard_count, stretch
from pipeline.stages.tokenise.repeats import kept_output
from pipeline.stages.tokenise.scanning import named_inputs, planned_rules

if TYPE_CHECKING:
    from corpora.text.lexicon import Analysis

PIECES_A_UNIT = 400_000
FEW_PIECES = 30_000  # less work than loading a second lemmatiser


def piece_partitions(job: Job) -> int:
    pieces = scanned_total(job, "pieces")
    return 1 if pieces <= FEW_PIECES else max(2, partition_count(pieces, PIECES_A_UNIT))


def analyse(job: Job, index: int, out: Path) -> Result:
    """Merge one partition of all shards' pieces, and find the words and lemmas of each, once."""
    from corpora.text.pieces import analyse_pieces

    partitions = piece_partitions(job)
    pieces, counts = _merge_pieces(job, index, partitions, out)
    sizes, analysis = analyse_pieces(pieces.tolist(), counts, planned_rules(job))
    save_analysis(out, analysis)
    save_arrays(out, word_starts=offsets_of(sizes))
    return {"partitions": partitions}


def save_analysis(out: Path, analysis: "Analysis") -> None:
    arrays = analysis._asdict()
    for name in ("forms", "lemmas"):
        save_packed(out, name, arrays.pop(name))
    save_arrays(out, **arrays)


def _merge_pieces(
    job: Job, index: int, partitions: int, out: Path
) -> tuple[PackedStrings, np.ndarray]:
    """The distinct pieces and their counts. Saves which of them each shard's pieces are."""
    from corpora.text.interner import Interner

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


def save_merged(job: Job, analysed: list[Path], out: Path) -> None:
    """Settle the lemmas by the whole corpus's frequencies, and number forms, lemmas and words."""
    from corpora.text.lexicon import Analysis, merge_analyses
    from corpora.text.spilled import Room

    parts = [
        Analysis(
            map_packed(folder, "forms"),
            map_packed(folder, "lemmas"),
            *(map_array(folder, name) for name in Analysis._fields[2:]),
        )
        for folder in analysed
    ]
    save_lexicon(out, merge_analyses(parts, Room(job.folder())))
    save_arrays(out, partition_starts=offsets_of([len(part.counts) for part in parts]))


def number_all(job: Job, index: int, out: Path) -> Result:
    save_merged(job, analysed_folders(job), out)
    save_pairs(out, "own_lemmas", job.settings.lemmas or ())
    save_pairs(out, "contractions", _contractions(job))
    names = [job.result("scan", shard)["names"] for shard in range(shard_count(job))]
    return merged_names(names, job.settings, named_inputs(job.inputs))


def _contractions(job: Job) -> Iterator[Sequence[str]]:
    """Each that a source splits, with its words and its frequency, the commonest last."""
    counts = Counter[str]()
    for folder in (job.output("scan", shard) for shard in range(shard_count(job))):
        found = map_packed(folder, "contractions").tolist()
        counts.update(
            dict(zip(found, map_array(folder, "contraction_counts").tolist(), strict=True))
        )
    return ([*pair.split("\t"), str(count)] for pair, count in reversed(counts.most_common()))
