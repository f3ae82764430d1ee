"""Which documents of the sources are kept, under which numbers, and in which shards."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.search.selection import chosen_by, none_meets
from corpora.store.arrays import map_array, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.documents import Documents
from pipeline.stages.base import Job, Result

# Smaller shards are joined, so that many small additions leave few files.
SMALL_SHARD = 1 << 20  # tokens
_WHEREABOUTS = ("file", "folder")


def _shards(sources: list[Corpus]) -> list[tuple[int, int]]:
    counts = (source.documents.shard_count for source in sources)
    return [(at, shard) for at, count in enumerate(counts) for shard in range(count)]


def hashed_shards(job: Job) -> int:
    return len(_shards(sources)) if len(sources := job.sources()) > 1 else 0


def hash_texts(job: Job, index: int, out: Path) -> None:
    at, shard = _shards(sources := job.sources())[index]
    save_arrays(out, hashes=sources[at].documents.text_hashes(shard))


def staying(documents: Documents, removed: str) -> np.ndarray:
    """Whether each document outlasts a `remove`."""
    if (going := chosen_by(documents, removed)).all():
        raise InputError(
            f"Every document meets --where {removed[:200]!r}, and a space cannot be empty. Narrow "
            "the condition, or delete the space's folder."
        )
    return ~going


def match(job: Job, _: int, out: Path) -> Result:
    """`kept` has an entry for each stored document of each source, end to end."""
    sources, where = job.sources(), job.settings.where
    first = sources[0].require_documents("--where")
    chosen = np.ones(len(first.documents), bool)
    if where and not (chosen := chosen_by(first.documents, where)).any():
        raise InputError(none_meets(first.documents, where))
    if job.revision and job.revision.removed:
        chosen = staying(first.documents, job.revision.removed)
    numbers = first.documents.numbers[chosen]
    own = [numbers, *(source.documents.numbers for source in sources[1:])]
    shards = _shards(sources)
    kept = [_are_among(sources[at].documents.shard_numbers(it), own[at]) for at, it in shards]
    held = 0
    if len(sources) > 1:
        for index, place in _held_already(job, sources, kept):
            kept[index][place], held = False, held + 1
    given = max(first.index.numbers_given, first.index.documents[-1])
    added = sum(map(np.count_nonzero, kept)) - len(numbers)
    save_arrays(
        out, kept=np.concatenate(kept), numbers=np.append(numbers, given + np.arange(added))
    )
    return {
        "shards": list(_gathered(sources, kept)),
        "numbers_given": int(given + added),
        "added": int(added),
        "held": held,
        "left_out": len(first.documents) - len(numbers),
    }


def _are_among(numbers: np.ndarray, rising: np.ndarray) -> np.ndarray:
    return rising.take(rising.searchsorted(numbers), mode="clip") == numbers


def _held_already(job: Job, sources: list[Corpus], kept: list[np.ndarray]) -> list[tuple[int, int]]:
    """The documents that an earlier source has as often, with the same text and the same fields."""
    shards, seen, found = _shards(sources), Counter[object](), []
    hashes = [map_array(job.output("hash", index), "hashes").copy() for index in range(len(shards))]
    by_source = (
        np.unique(
            np.concatenate([it for it, (at, _) in zip(hashes, shards, strict=True) if at == own])
        )
        for own in range(len(sources))
    )
    distinct, counts = np.unique(np.concatenate(list(by_source)), return_counts=True)
    for own, source in enumerate(sources if (counts > 1).any() else ()):
        met = Counter[object]()
        for index in (index for index, (at, _) in enumerate(shards) if at == own):
            is_shared = kept[index] & _are_among(hashes[index], distinct[counts > 1])
            for place in np.flatnonzero(is_shared).tolist():
                fields = source.documents.written(shards[index][1], place)
                named = sorted((k, str(v)) for k, v in fields.items() if k not in _WHEREABOUTS)
                met[key := hash((int(hashes[index][place]), *named))] += 1
                if met[key] <= seen[key]:
                    found.append((index, place))
        seen |= met
    return found


def _gathered(sources: list[Corpus], kept: list[np.ndarray]) -> Iterator[list[list[int]]]:
    """Each new shard's parts: a source, a shard of it, and where its entries start in `kept`."""
    parts, size, start = list[list[int]](), 0, 0
    for (at, shard), own in zip(_shards(sources), kept, strict=True):
        chunks, places = sources[at].tokens.chunks_of(shard), sources[at].index.places
        tokens = sum(places[chunk + 1] - places[chunk] for chunk in chunks)
        if own.any():
            if parts and size + tokens > SMALL_SHARD:
                yield parts
                parts, size = [], 0
            parts.append([at, shard, start])
            size += tokens
        start += len(own)
    yield parts


def shard_count(job: Job) -> int:
    return len(job.result("match")["shards"])


def parts_of(job: Job, index: int) -> Iterator[tuple[int, Corpus, int, np.ndarray]]:
    """Of a new shard: each source's number, the source, its shard, and which of that are kept."""
    sources, kept = job.sources(), map_array(job.output("match"), "kept")
    for at, shard, start in job.result("match")["shards"][index]:
        size = len(sources[at].documents.shard_numbers(shard))
        yield at, sources[at], shard, kept[start : start + size]
