"""The first pass: where in a chunk each target occurs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpora.jit import kernel
from vectors.counting import streams
from vectors.counting.blocks import ContextBlock, column_edges
from vectors.counting.targets import Occurrences, Targets, positions_of
from vectors.store.tokens import Chunk, TokenStore

# A site is a span of the stream, `start << SPAN_BITS | length`, in 32 bits.
SPAN_BITS = 10
_LONGEST_STREAM = 1 << (32 - SPAN_BITS)


@dataclass(frozen=True)
class Columns:
    """The context words of a corpus, and the blocks in which they are counted."""

    tokens: TokenStore
    contexts: np.ndarray
    blocks: Sequence[ContextBlock]

    @cached_property
    def context_of(self) -> np.ndarray:
        return positions_of(self.contexts)

    @property
    def edges(self) -> list[int]:
        return column_edges(self.blocks, len(self.contexts))

    @property
    def heaviest(self) -> int:
        """The most that one context can add to a count."""
        return max(block.window if block.distance_weights else 1 for block in self.blocks)

    def stream(self, chunk: Chunk, block: ContextBlock) -> streams.Stream:
        if not block.window:
            return streams.sentence_stream(chunk.tokens, chunk.sentences, self.context_of)
        chances = streams.keep_chances(
            self.tokens.lemma_counts, self.tokens.statistics.tokens, block.subsample
        )
        kept = streams.survivors(chunk.tokens, chunk.first_token, chances, block.seed)
        return streams.window_stream(chunk.tokens, chunk.sentences, self.context_of, kept)


class ChunkIndex(NamedTuple):
    """`rows[i]` occurs at `sites[starts[i]:starts[i + 1]]`, beside at most `loads[i]` contexts."""

    contexts: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    sites: np.ndarray
    loads: np.ndarray


def index_chunk(chunk: Chunk, targets: Targets, columns: Columns) -> Iterator[ChunkIndex]:
    """One index for each block of contexts."""
    by_length = list(targets.occurrences(chunk.tokens, chunk.sentences))
    for block in columns.blocks:
        stream = columns.stream(chunk, block)
        assert len(stream.contexts) <= _LONGEST_STREAM
        parts = zip(*(_sites(each, stream, block) for each in by_length), strict=True)
        sizes, loads, sites = (np.concatenate(part) for part in parts)
        rows = np.flatnonzero(sizes)
        starts = np.append(0, np.cumsum(sizes[rows]))
        yield ChunkIndex(stream.contexts, rows, starts, sites, loads[rows])


def _sites(
    occurrences: Occurrences, stream: streams.Stream, block: ContextBlock
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort of the sites by target."""
    starting_at, length, count = occurrences
    if block.window and length == 1:
        # A subsampled word is gone as a target too. An n-gram is rare, and always stays.
        starting_at = np.where(stream.end > stream.begin, starting_at, np.int32(-1))
    sizes, loads = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    _measure(starting_at, stream.begin, stream.end[length - 1 :], sizes, loads)
    sizes, loads = sizes[1:], loads[1:]
    sites = np.empty(sizes.sum(), np.uint32)
    cursors = np.cumsum(sizes) - sizes
    _scatter(starting_at, stream.begin, stream.end[length - 1 :], cursors, sites)
    return sizes, 2 * block.window * sizes if block.window else loads, sites


@kernel
def _measure(
    starting_at: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    sizes: np.ndarray,
    loads: np.ndarray,
) -> None:
    # Entry 0 takes the positions where nothing starts, which saves a branch.
    for position in range(len(end)):
        entry = np.uint32(starting_at[position] + 1)
        sizes[entry] += 1
        loads[entry] += end[position] - begin[position]


@kernel
def _scatter(
    starting_at: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    cursors: np.ndarray,
    sites: np.ndarray,
) -> None:
    for position in range(len(end)):
        if starting_at[position] >= 0:
            target = np.uint32(starting_at[position])
            site = begin[position] << SPAN_BITS | end[position] - begin[position]
            sites[np.uint64(cursors[target])] = site
            cursors[target] += 1
