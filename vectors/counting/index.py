"""The first pass: where in a chunk each target occurs."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpora.jit import kernel, prefetch
from corpora.store.arrays import map_together, save_together
from corpora.store.tokens import Chunk
from vectors.counting.contexts import SPAN_BITS, Columns, ContextKind, Stream
from vectors.counting.occurrences import Occurrences, locate
from vectors.counting.targets import Targets

_LONGEST_STREAM = 1 << (32 - SPAN_BITS)
_AHEAD = 24  # positions: the tables of a million n-grams miss the cache

# Each (positions,): the target that starts there or -1, and where its span begins and ends.
_Spans = tuple[np.ndarray, np.ndarray, np.ndarray]


class ChunkIndex(NamedTuple):
    """`rows[i]` occurs at `sites[starts[i]:starts[i + 1]]`, beside at most `loads[i]` contexts."""

    contexts: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    sites: np.ndarray
    loads: np.ndarray

    @classmethod
    def mapped(cls, folder: Path, number: int) -> "ChunkIndex":
        return cls(*map_together(folder, f"index_{number}", len(cls._fields)))

    def save(self, folder: Path, number: int) -> None:
        save_together(folder, f"index_{number}", self)


def index_chunk(chunk: Chunk, targets: Targets, columns: Columns) -> Iterator[ChunkIndex]:
    """One index for each block of contexts."""
    return index_occurrences(chunk, list(locate(targets, chunk.tokens, chunk.sentences)), columns)


def index_occurrences(
    chunk: Chunk, by_length: list[Occurrences], columns: Columns
) -> Iterator[ChunkIndex]:
    for kind in columns.kinds:
        stream = kind.stream(chunk)
        assert stream.end[-1:].sum() <= _LONGEST_STREAM
        parts = zip(*(_sites(each, stream, kind) for each in by_length), strict=True)
        sizes, loads, sites = (np.concatenate(part) for part in parts)
        rows = np.flatnonzero(sizes)
        starts = np.append(0, np.cumsum(sizes[rows]))
        yield ChunkIndex(stream.contexts, rows, starts, sites, loads[rows])


def _sites(occurrences: Occurrences, stream: Stream, kind: ContextKind) -> tuple[np.ndarray, ...]:
    """A counting sort by target: how many sites each has, its load, and the sites."""
    spans = kind.counted(occurrences, stream), stream.begin, stream.end[occurrences.length - 1 :]
    sizes, spanned = np.zeros((2, occurrences.targets + 1), np.int64)
    if (before := stream.before) is None:
        _measure(spans, sizes, spanned)
    else:
        _measure((spans[0], before, before[occurrences.length :]), sizes, spanned)
    sizes, spanned = sizes[1:], spanned[1:]
    sites = np.empty(sizes.sum(), np.uint32)
    _scatter(spans, np.cumsum(sizes) - sizes, sites)
    return sizes, kind.loads(sizes, spanned), sites


@kernel
def _measure(spans: _Spans, sizes: np.ndarray, spanned: np.ndarray) -> None:
    """Count each target's sites in `sizes`, and their length in `spanned`: both (targets + 1,)."""
    starting_at, begin, end = spans
    # Entry 0 takes the positions where nothing starts, which saves a branch.
    for position in range(len(end)):
        coming = starting_at[min(position + _AHEAD, len(end) - 1)] + 1
        prefetch(sizes, coming)
        prefetch(spanned, coming)
        entry = np.uint32(starting_at[position] + 1)
        sizes[entry] += 1
        spanned[entry] += end[position] - begin[position]


@kernel
def _scatter(spans: _Spans, cursors: np.ndarray, sites: np.ndarray) -> None:
    """Write each target's sites to `sites` (occurrences,), starting at `cursors` (targets,)."""
    starting_at, begin, end = spans
    for position in range(len(end)):
        prefetch(cursors, np.int64(starting_at[min(position + 2 * _AHEAD, len(end) - 1)]))
        coming = starting_at[min(position + _AHEAD, len(end) - 1)]
        if coming >= 0:
            prefetch(sites, cursors[np.uint32(coming)])
        if starting_at[position] >= 0:
            target = np.uint32(starting_at[position])
            site = begin[position] << SPAN_BITS | end[position] - begin[position]
            sites[np.uint64(cursors[target])] = site
            cursors[target] += 1
