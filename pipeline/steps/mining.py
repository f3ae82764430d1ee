"""The steps that find the frequent n-grams of one length."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from pipeline.engine.stage import Job, Result, Step
from pipeline.steps.blocks import chunk_count
from vectors.store.arrays import map_array, save_arrays
from vectors.store.parts import table_step
from vectors.store.vocabulary import count_frequent

_SHARE_CANDIDATES = 1 << 21


def mining_steps(length: int) -> list[Step]:
    return [
        Step(f"candidates{length}", partial(_candidates, length), chunk_count),
        Step(f"frequent{length}", partial(_frequent, length), partial(_shares, length)),
        Step(table_step(length), partial(_table, length), keep=True),
    ]


def _candidates(length: int, job: Job, index: int, out: Path) -> Result:
    from vectors.counting.mining import count_candidates

    parts = job.parts()
    tokens, sentences, _ = parts.tokens.chunk(index)
    frequent_words = count_frequent(parts.tokens.lemma_counts, job.settings.ngram_threshold)
    shorter = parts.ngrams_up_to(length - 1)
    codes, counts = count_candidates(tokens, sentences, frequent_words, shorter)
    save_arrays(out, codes=codes, counts=counts)
    return {"candidates": len(codes)}


def _shares(length: int, job: Job) -> int:
    results = (job.result(f"candidates{length}", index) for index in range(chunk_count(job)))
    return max(math.ceil(sum(result["candidates"] for result in results) / _SHARE_CANDIDATES), 1)


def _frequent(length: int, job: Job, share: int, out: Path) -> None:
    from vectors.counting.mining import frequent_in_share

    folders = (job.output(f"candidates{length}", index) for index in range(chunk_count(job)))
    chunks = ((map_array(folder, "codes"), map_array(folder, "counts")) for folder in folders)
    least = job.settings.ngram_threshold
    codes, totals = frequent_in_share(chunks, share, _shares(length, job), least)
    save_arrays(out, pairs=np.column_stack([codes, totals]))


def _table(length: int, job: Job, _: int, out: Path) -> None:
    folders = (job.output(f"frequent{length}", share) for share in range(_shares(length, job)))
    pairs = np.concatenate([np.array(map_array(folder, "pairs")) for folder in folders])
    codes, frequencies = pairs[pairs[:, 0].argsort()].T
    save_arrays(out, codes=codes, frequencies=frequencies)
