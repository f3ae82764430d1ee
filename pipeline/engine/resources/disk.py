"""The disk that the stages from `count` on will take, estimated once the tokens are known."""

import shutil

from pipeline.console import readable_size, say
from pipeline.engine.stage import Job

# Bytes for each token, measured on English Wikipedia with the paper's settings.
_WORD_COUNTS = 3.8
_NGRAM_COUNTS = 13.8
_INDEX = 6.0
_CANDIDATES = 5.5
_MEASURED_THRESHOLD = 51
_TOKENS_AN_NGRAM = 6.2  # times the threshold
_CELL = 4


def disk_needed(job: Job, last_stage: str = "export") -> int:
    """The most that the stages from `count` to the last one hold at once, scratch included."""
    settings, parts = job.settings, job.parts()
    tokens, words = parts.tokens.statistics.tokens, parts.vocabulary.word_count
    block_tokens, vector = tokens * len(settings.blocks), _CELL * settings.dim
    by_svd, with_ngrams = settings.projection == "svd", settings.max_n > 1

    ngrams = with_ngrams * tokens / (_TOKENS_AN_NGRAM * settings.ngram_threshold)
    word_counts = min(_WORD_COUNTS * block_tokens, _CELL * words * parts.width)
    # A lower threshold adds many rows, but short ones.
    rarer = (_MEASURED_THRESHOLD / settings.ngram_threshold) ** 0.3
    ngram_counts = min(_NGRAM_COUNTS * block_tokens * rarer, _CELL * ngrams * parts.width)
    svd_scratch = 2 * word_counts + 3 * settings.svd_rounds * parts.width * vector
    kept_and_scratch = {
        "count": (word_counts, _INDEX * block_tokens),
        "reweight": (0, 0),
        "project": (vector * (words + parts.width), by_svd * svd_scratch),
        "ngrams": (ngram_counts, with_ngrams * (_CANDIDATES * tokens + _INDEX * block_tokens)),
        "export": (by_svd * vector * ngrams, 0),
    }
    total = peak = 0.0
    for stage, (kept, scratch) in kept_and_scratch.items():
        total += kept
        peak = max(peak, total + scratch)
        if stage == last_stage:
            break
    return int(peak)


def warn_of_disk(job: Job, last_stage: str) -> None:
    """Speaks only before the `count` stage."""
    if job.stage != "count":
        return
    needed, free = disk_needed(job, last_stage), shutil.disk_usage(job.root).free
    if needed > free:
        say(
            f"warning: the rest of the build needs about {readable_size(needed)} of disk, but "
            f"{job.root} has {readable_size(free)} free. Free some, or lower --max-n or --dim, or "
            "raise --min-count. If the disk fills, finished work is kept."
        )
