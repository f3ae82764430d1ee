"""Stage 6: find the frequent n-grams, and count their contexts."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from corpora.store.arrays import map_array, map_together, save_arrays, save_together
from pipeline.settings import Settings
from pipeline.stages.base import Disk, Job, Result, Stage, Step, chunk_count
from pipeline.stages.count import block_tokens, counting_steps, index_bytes
from vectors.built import table_step
from vectors.counting.targets import Ngrams
from vectors.store.vocabulary import count_frequent

SHARE_CANDIDATES = 1 << 21
# Measured on English Wikipedia with the paper's settings. The bytes are for each token.
_MEASURED_THRESHOLD = 51
_TOKENS_AN_NGRAM = 6.2  # times the threshold
_COUNT_BYTES = 2.8
_CANDIDATE_BYTES = 5.5


def _mining_steps(length: int) -> list[Step]:
    return [
        Step(f"candidates{length}", partial(_candidates, length), chunk_count),
        Step(f"shares{length}", partial(_plan_shares, length)),
        Step(f"frequent{length}", partial(_frequent, length), partial(_shares, length)),
        Step(table_step(length), partial(_table, length), keep=True),
        Step(f"slots{length}", partial(_slots, length)),
    ]


def _found(length: int, job: Job) -> Ngrams:
    """The n-grams of up to that length, with the hash tables that every chunk's unit needs."""
    lengths = range(2, length + 1)
    codes = [map_array(job.output(table_step(each)), "codes") for each in lengths]
    return Ngrams(codes, [map_array(job.output(f"slots{each}"), "slots") for each in lengths])


def _candidates(length: int, job: Job, index: int, out: Path) -> Result:
    from vectors.counting.occurrences import count_candidates

    built = job.built()
    tokens, sentences = built.corpus.chunk(index)[:2]
    frequent_words = count_frequent(built.corpus.lexicon.lemma_counts, job.settings.ngram_threshold)
    codes, counts = count_candidates(tokens, sentences, frequent_words, _found(length - 1, job))
    save_together(out, "tallies", [codes, counts])
    return {"candidates": len(codes)}


def _plan_shares(length: int, job: Job, _: int, out: Path) -> Result:
    results = (job.result(f"candidates{length}", index) for index in range(chunk_count(job)))
    candidates = sum(result["candidates"] for result in results)
    return {"shares": max(math.ceil(candidates / SHARE_CANDIDATES), 1)}


def _shares(length: int, job: Job) -> int:
    return job.result(f"shares{length}")["shares"]


def _frequent(length: int, job: Job, share: int, out: Path) -> None:
    from vectors.counting.occurrences import frequent_in_share

    folders = (job.output(f"candidates{length}", index) for index in range(chunk_count(job)))
    chunks = (map_together(folder, "tallies", 2) for folder in folders)
    least = job.settings.ngram_threshold
    codes, totals = frequent_in_share(chunks, share, _shares(length, job), least)
    save_arrays(out, pairs=np.column_stack([codes, totals]))


def _table(length: int, job: Job, _: int, out: Path) -> None:
    folders = (job.output(f"frequent{length}", share) for share in range(_shares(length, job)))
    pairs = np.concatenate([np.array(map_array(folder, "pairs")) for folder in folders])
    codes, frequencies = pairs[pairs[:, 0].argsort()].T
    save_arrays(out, codes=codes, frequencies=frequencies)


def _slots(length: int, job: Job, _: int, out: Path) -> None:
    from vectors.counting.occurrences import slots_for

    save_arrays(out, slots=slots_for(map_array(job.output(table_step(length)), "codes")))


def _steps(settings: Settings) -> list[Step]:
    mining = [step for length in range(2, settings.max_n + 1) for step in _mining_steps(length)]
    return [*mining, *counting_steps(lambda job: _found(job.settings.max_n, job))]


def expected_ngrams(job: Job) -> float:
    tokens = job.built().corpus.statistics.tokens
    return (job.settings.max_n > 1) * tokens / (_TOKENS_AN_NGRAM * job.settings.ngram_threshold)


def _disk(job: Job) -> Disk:
    settings, built = job.settings, job.built()
    # A lower threshold adds many rows, but short ones.
    rarer = (_MEASURED_THRESHOLD / settings.ngram_threshold) ** 0.3
    kept = min(_COUNT_BYTES * block_tokens(job) * rarer, 4 * expected_ngrams(job) * built.width)
    scratch = _CANDIDATE_BYTES * built.corpus.statistics.tokens + index_bytes(job)
    return Disk(kept, (settings.max_n > 1) * scratch)


STAGE = Stage(
    name="ngrams",
    version=1,
    settings=("blocks", "max_n", "ngram_threshold"),
    needs=("tokenise", "vocabulary"),
    steps=_steps,
    reads_tokens=True,
    disk=_disk,
    tally=lambda built: {"n-grams": len(built.ngrams)},
)
