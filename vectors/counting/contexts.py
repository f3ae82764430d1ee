"""The kinds of context. Each is a class, with a line in `KINDS`.

A kind lays a chunk out as a stream of context numbers. Each occurrence of a target has a site
there, a span that is packed into 32 bits as `start << SPAN_BITS | length`.

In the kernels, `tokens` (tokens,) are a chunk's lemma ids, `sentences` (sentences + 1,) its bounds,
and `context_of` (ids,) each lemma's context number or -1.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpora.jit import kernel, prefetch
from corpora.store.corpus import Corpus
from corpora.store.tokens import Chunk
from vectors.counting import ContextBlock, column_edges
from vectors.counting.dependencies import lay_out_links, outward_column
from vectors.counting.occurrences import Occurrences
from vectors.counting.targets import positions_of

SPAN_BITS = 10
COLUMN_BITS = 24
_SPAN_MASK = (1 << SPAN_BITS) - 1
_SITES_AHEAD = 12
_SENTENCE_END = -2
# However small the corpus, subsampling spares a word that occurs no more often than this.
_NEVER_THINNED = 100
# What stands for 1 in harmonic counts. Each distance up to 16 divides it.
HARMONIC_UNIT = 720_720

# rows (found,), starts (found + 1,), sites, contexts: as in `index.ChunkIndex`.
Found = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# dense_row (rows,), dense (dense rows, width), cursors (rows,), listed (entries,).
# Row i is `dense[dense_row[i]]`, or if that is -1 a list that ends at `listed[cursors[i]]`.
# An entry is `(weight - 1) << COLUMN_BITS | column`, and adds `Columns.worths[weight - 1]`.
Bins = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


class Stream(NamedTuple):
    """The tokens from position p to q span `contexts[begin[p]:end[q]]`.

    Where a span's length is not the most contexts that it gives, `before[q + 1] - before[p]` is.
    """

    contexts: np.ndarray
    begin: np.ndarray
    end: np.ndarray
    before: np.ndarray | None = None


@dataclass(frozen=True)
class Columns:
    """The context words of a corpus, the blocks, and the `ids` of each block's contexts.

    If `harmonic`, all blocks are windows, in which a word adds `HARMONIC_UNIT` / its distance.
    """

    corpus: Corpus
    contexts: np.ndarray
    blocks: Sequence[ContextBlock]
    ids: Sequence[np.ndarray]
    harmonic: bool = False

    @cached_property
    def worths(self) -> np.ndarray:
        """What each weight adds to a count, from weight 1 on."""
        weights = np.arange(1 << 32 - COLUMN_BITS) + 1
        return HARMONIC_UNIT // weights if self.harmonic else weights

    @cached_property
    def context_of(self) -> np.ndarray:
        return positions_of(self.contexts)

    @property
    def edges(self) -> list[int]:
        return column_edges(self.blocks, map(len, self.ids))

    @cached_property
    def kinds(self) -> list["ContextKind"]:
        blocks = zip(self.blocks, self.ids, strict=True)
        return [KINDS[block.kind](block, ids, self) for block, ids in blocks]


class ContextKind(ABC):
    """How one block is counted. By default, each context in a site's span counts once."""

    # Whether a span holds the occurrence's own words, which are then taken off its row.
    holds_target = True
    # The most that one context can add to a count.
    heaviest = 1

    def __init__(self, block: ContextBlock, ids: np.ndarray, columns: Columns) -> None:
        self.block, self.ids = block, ids
        self.corpus, self.context_of = columns.corpus, columns.context_of

    @abstractmethod
    def stream(self, chunk: Chunk) -> Stream: ...

    def counted(self, occurrences: Occurrences, stream: Stream) -> np.ndarray:
        """`occurrences.starting_at`, less the occurrences that get no site."""
        return occurrences.starting_at

    def loads(self, sites: np.ndarray, spanned: np.ndarray) -> np.ndarray:
        """The most contexts that `add` gives each target, from its sites and their total length."""
        return spanned

    def add(self, found: Found, first_column: int, bins: Bins) -> None:
        _add_spans(found, first_column, bins)


class _Sentence(ContextKind):
    def stream(self, chunk: Chunk) -> Stream:
        """The context words alone. A token spans its whole sentence."""
        contexts, begin, end = out = tuple(np.empty(len(chunk.tokens), np.int32) for _ in range(3))
        size = _fill_sentences(chunk.tokens, chunk.sentences, self.context_of, out)
        is_narrow = self.context_of.max() <= np.iinfo(np.uint16).max
        return Stream(contexts[:size].astype(np.uint16 if is_narrow else np.int32), begin, end)


class _Window(ContextKind):
    holds_target = False

    def __init__(self, block: ContextBlock, ids: np.ndarray, columns: Columns) -> None:
        super().__init__(block, ids, columns)
        distances = np.arange(1, block.window + 1)
        weights = distances if columns.harmonic else distances[::-1] ** int(block.distance_weights)
        self._weights = np.array([weights, columns.worths[weights - 1]])
        self.heaviest = int(self._weights[1, 0])

    def stream(self, chunk: Chunk) -> Stream:
        """Every kept token, -1 if it is no context, and the sentences' ends. Each spans itself."""
        block, corpus = self.block, self.corpus
        chances = keep_chances(
            corpus.lexicon.lemma_counts, corpus.statistics.tokens, block.subsample
        )
        kept = survivors(chunk.tokens, chunk.first_token, chances, block.seed, chunk.positions)
        contexts = np.empty(len(kept) + len(chunk.sentences), np.int32)
        begin = np.empty(len(kept), np.int32)
        size = _fill_windows(chunk.tokens, chunk.sentences, self.context_of, kept, contexts, begin)
        return Stream(contexts[:size], begin, begin + kept)

    def counted(self, occurrences: Occurrences, stream: Stream) -> np.ndarray:
        """A subsampled word is gone as a target too. An n-gram is rare, and always stays."""
        if occurrences.length > 1:
            return occurrences.starting_at
        return np.where(stream.end > stream.begin, occurrences.starting_at, np.int32(-1))

    def loads(self, sites: np.ndarray, spanned: np.ndarray) -> np.ndarray:
        return 2 * self.block.window * sites

    def add(self, found: Found, first_column: int, bins: Bins) -> None:
        right_column = first_column + len(self.ids) * self.block.directional
        _add_windows(found, first_column, right_column, self._weights, bins)


class _Document(ContextKind):
    holds_target = False

    def stream(self, chunk: Chunk) -> Stream:
        """The column of each sentence's document. A token spans that of its own."""
        assert chunk.documents is not None
        columns = self.ids.searchsorted(chunk.documents).astype(np.int32)
        begin = np.repeat(np.arange(len(columns), dtype=np.int32), np.diff(chunk.sentences))
        return Stream(columns.clip(max=len(self.ids) - 1), begin, begin + 1)


class _Dependency(ContextKind):
    holds_target = False

    def stream(self, chunk: Chunk) -> Stream:
        """Each token spans itself, where the stream says at which place its links are."""
        links, size = lay_out_links(chunk, self.context_of, self.ids), len(chunk.tokens)
        places = np.arange(size + 1, dtype=np.int32)
        return Stream(links, places[:-1], places[1:], links[: size + 1])

    def add(self, found: Found, first_column: int, bins: Bins) -> None:
        _add_links(found, first_column, bins)


KINDS: dict[str, type[ContextKind]] = {
    "sentence": _Sentence,
    "window": _Window,
    "document": _Document,
    "dependency": _Dependency,
}


def keep_chances(frequencies: np.ndarray, token_count: int, subsample: float) -> np.ndarray:
    """√(subsample / share) for the words above that share (Mikolov et al. 2013), then one 1.

    `frequencies` are in falling order.
    """
    threshold = max(subsample * token_count, _NEVER_THINNED) if subsample else np.inf
    return np.append(np.sqrt(threshold / frequencies[frequencies > threshold]), 1.0)


def survivors(
    tokens: np.ndarray,
    first_token: int,
    chances: np.ndarray,
    seed: int,
    positions: np.ndarray | None = None,
) -> np.ndarray:
    """Which tokens subsampling keeps. It hashes the position, so any split of the work agrees."""
    kept = np.empty(len(tokens), np.bool_)
    positions = np.arange(len(tokens)) if positions is None else positions
    _draw(tokens, positions + first_token, chances, np.uint64(seed), kept)
    return kept


@kernel(inline="always")
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _draw(
    tokens: np.ndarray,
    positions: np.ndarray,
    chances: np.ndarray,
    seed: np.uint64,
    kept: np.ndarray,
) -> None:
    """Set `kept` by `positions`, both (tokens,), and `chances` (ids,): the last is for the rest."""
    start = _mix(seed + np.uint64(1))
    for token in range(len(tokens)):
        uniform = np.int64(_mix(start + np.uint64(positions[token])) >> np.uint64(11)) * 2.0**-53
        kept[token] = uniform < chances[min(tokens[token], len(chances) - 1)]


@kernel
def _fill_sentences(
    tokens: np.ndarray, sentences: np.ndarray, context_of: np.ndarray, out: tuple[np.ndarray, ...]
) -> int:
    """Fill a `Stream`'s three arrays, each (tokens,). Returns how much of `contexts` is used."""
    contexts, begin, end = out
    size = 0
    for sentence in range(len(sentences) - 1):
        first = size
        positions = range(np.uint64(sentences[sentence]), np.uint64(sentences[sentence + 1]))
        for position in positions:
            context = context_of[np.uint32(min(tokens[position], len(context_of) - 1))]
            contexts[np.uint32(size)] = context
            size += context >= 0
        for position in positions:
            begin[position] = first
            end[position] = size
    return size


@kernel
def _fill_windows(
    tokens: np.ndarray,
    sentences: np.ndarray,
    context_of: np.ndarray,
    kept: np.ndarray,
    contexts: np.ndarray,
    begin: np.ndarray,
) -> int:
    """Fill `contexts` (tokens + sentences,) and `begin` (tokens,). Returns the stream's length."""
    size = 0
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1]):
            begin[position] = size
            contexts[size] = context_of[min(tokens[position], len(context_of) - 1)]
            size += kept[position]
        contexts[size] = _SENTENCE_END
        size += 1
    return size


@kernel(inline="always")
def _span(sites: np.ndarray, number: int, contexts: np.ndarray) -> tuple[np.uint64, np.uint64]:
    """The start and length of `sites[number]`. Sites lie far apart, so a later one is sent for."""
    later = sites[np.uint64(min(number + _SITES_AHEAD, len(sites) - 1))]
    prefetch(contexts, later >> SPAN_BITS)
    prefetch(contexts, (later >> SPAN_BITS) + (later & _SPAN_MASK))
    site = sites[np.uint64(number)]
    return np.uint64(site >> SPAN_BITS), np.uint64(site & _SPAN_MASK)


@kernel
def _add_spans(found: Found, first_column: int, bins: Bins) -> None:
    """Add the contexts within each site to its row. `Found` and `Bins` give the shapes."""
    rows, starts, sites, contexts = found
    dense_row, dense, cursors, listed = bins
    # Unsigned indices spare numba its test for negative ones.
    for entry in range(len(rows)):
        row = rows[entry]
        if dense_row[row] >= 0:
            cells = dense[dense_row[row], first_column:]
            # Reading the row in order is faster than missing the cache all over it.
            for column in range(0, min(len(cells), 256 * (starts[entry + 1] - starts[entry])), 16):
                prefetch(cells, column)
            for number in range(starts[entry], starts[entry + 1]):
                start, length = _span(sites, number, contexts)
                for place in range(start, start + length):
                    cells[np.uint32(contexts[place])] += 1
        else:
            cursor = np.uint64(cursors[row])
            for number in range(starts[entry], starts[entry + 1]):
                start, length = _span(sites, number, contexts)
                for step in range(length):
                    listed[cursor + step] = first_column + contexts[start + step]
                cursor += length
            cursors[row] = cursor


@kernel
def _add_windows(
    found: Found, left_column: int, right_column: int, weights: np.ndarray, bins: Bins
) -> None:
    """Add the contexts on each side of each site.

    `weights` (2, window) has each distance's weight, from the nearest on, and then its worth.
    """
    rows, starts, sites, contexts = found
    dense_row, dense, cursors, listed = bins
    for entry in range(len(rows)):
        row = rows[entry]
        cells, cursor = dense_row[row], cursors[row]
        for number in range(starts[entry], starts[entry + 1]):
            span = _span(sites, number, contexts)
            start, stop = np.int64(span[0]), np.int64(span[0] + span[1])
            # Left of the stream's start, index -1 finds the last sentence's end.
            sides = (start - 1, -1, left_column), (stop, 1, right_column)
            for place, step, first_column in sides:
                for distance in range(weights.shape[1]):
                    context = contexts[place + step * distance]
                    if context == _SENTENCE_END:
                        break
                    column = first_column + context
                    if context >= 0 and cells >= 0:
                        dense[cells, column] += weights[1, distance]
                    elif context >= 0:
                        listed[cursor] = weights[0, distance] - 1 << COLUMN_BITS | column
                        cursor += 1
        cursors[row] = cursor


@kernel
def _add_links(found: Found, first_column: int, bins: Bins) -> None:
    """Add the links that cross each site's edge. `dependencies.py` says how they are laid out."""
    rows, starts, sites, links = found
    dense_row, dense, cursors, listed = bins
    for entry in range(len(rows)):
        row = rows[entry]
        cells, cursor = dense_row[row], cursors[row]
        for number in range(starts[entry], starts[entry + 1]):
            span = _span(sites, number, links)
            start, stop = int(np.int64(span[0])), int(np.int64(span[0] + span[1]))
            for position in range(start, stop):
                for place in range(links[position], links[position + 1]):
                    column = outward_column(links[place], position, start, stop)
                    if column >= 0 and cells >= 0:
                        dense[cells, first_column + column] += 1
                    elif column >= 0:
                        listed[cursor] = first_column + column
                        cursor += 1
        cursors[row] = cursor
