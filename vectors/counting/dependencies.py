"""Dependency contexts (Levy and Goldberg 2014): `relation/dependant` and `relation⁻¹/head`.

A link is a dependency as one of its two tokens sees it. Its code holds the context number of the
other token, the relation, and whether that token is the head.

A chunk's links lie in one array, `links`. Token p's are `links[links[p] : links[p + 1]]`, and each
is `column << _STEP_BITS | step + _STEP_ZERO`, where the other token is at p + step.
"""

import numpy as np

from corpora.jit import kernel
from corpora.store.tokens import Chunk
from vectors.store.vocabulary import LINK_BITS

_STEP_BITS = 11
_STEP_MASK = (1 << _STEP_BITS) - 1
_STEP_ZERO = 1 << _STEP_BITS - 1

# tokens (tokens,), sentences (sentences + 1,), heads and relations (tokens,), context_of (ids,).
_Parse = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def tally_links(chunk: Chunk, context_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct codes of a chunk's links to context words, and how often each occurs."""
    codes = np.empty(2 * len(chunk.tokens), np.int64)
    codes = codes[: _list_codes(_parse(chunk, context_of), codes)]
    codes.sort()
    is_new = np.ones(len(codes), bool)
    np.not_equal(codes[1:], codes[:-1], out=is_new[1:])
    starts = np.flatnonzero(is_new)
    return codes[starts], np.diff(starts, append=len(codes))


def lay_out_links(chunk: Chunk, context_of: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The `links` of a chunk, where `codes` are those of the columns."""
    parse, size = _parse(chunk, context_of), len(chunk.tokens)
    order = np.argsort(codes)
    columns = np.full((size, 2), -1, np.int32)
    bounds = np.zeros(size + 1, np.int32)
    _find_columns(parse, np.append(codes[order], np.iinfo(np.int64).max), order, columns, bounds)
    bounds[0] = size + 1
    np.cumsum(bounds, out=bounds)
    links = np.empty(bounds[-1], np.int32)
    links[: size + 1] = bounds
    _fill_links(parse[2], columns, bounds, links)
    return links


def _parse(chunk: Chunk, context_of: np.ndarray) -> _Parse:
    assert chunk.heads is not None and chunk.relations is not None
    return chunk.tokens, chunk.sentences, chunk.heads, chunk.relations, context_of


@kernel(inline="always")
def _codes_at(parse: _Parse, sentence: int, position: int) -> tuple[int, int]:
    """A token's dependency as its head sees it, and as the token does. Negative is no context."""
    tokens, sentences, heads, relations, context_of = parse
    head = position + heads[position]
    # Where a long sentence was cut, the head may lie in another part.
    if head == position or not sentences[sentence] <= head < sentences[sentence + 1]:
        return -1, -1
    last, relation = len(context_of) - 1, 2 * np.int64(relations[position])
    below = np.int64(context_of[min(tokens[position], last)])
    above = np.int64(context_of[min(tokens[head], last)])
    return below << LINK_BITS | relation, above << LINK_BITS | relation + 1  # type: ignore[return-value]


@kernel
def _list_codes(parse: _Parse, codes: np.ndarray) -> int:
    """Fill `codes` (2 * tokens,). Returns how many there are."""
    sentences, count = parse[1], 0
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1]):
            for code in _codes_at(parse, sentence, position):
                codes[count] = code
                count += code >= 0
    return count


@kernel
def _find_columns(
    parse: _Parse, ordered: np.ndarray, order: np.ndarray, columns: np.ndarray, sizes: np.ndarray
) -> None:
    """Set `columns` (tokens, 2) for both of `_codes_at`, and count token p's links at p + 1.

    `ordered` (columns + 1,) holds the sorted codes and a stop, `order` (columns,) their columns.
    """
    sentences, heads = parse[1], parse[2]
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1]):
            for side, code in enumerate(_codes_at(parse, sentence, position)):
                place = np.searchsorted(ordered, code) if code >= 0 else 0
                if ordered[place] == code:
                    columns[position, side] = order[place]
                    sizes[position + (0 if side else heads[position]) + 1] += 1


@kernel
def _fill_links(
    heads: np.ndarray, columns: np.ndarray, cursors: np.ndarray, links: np.ndarray
) -> None:
    """Write each of `columns` (tokens, 2) at the cursor of the token whose context it is."""
    for position in range(len(heads)):
        head = position + heads[position]
        for side, (own, other) in enumerate(((head, position), (position, head))):
            if columns[position, side] >= 0:
                step = other - own + _STEP_ZERO
                links[cursors[own]] = columns[position, side] << _STEP_BITS | step
                cursors[own] += 1


@kernel(inline="always")
def outward_column(link: int, position: int, start: int, stop: int) -> int:
    """The column of a link of the token at `position`; -1 if it stays within `start:stop`."""
    other = position + (link & _STEP_MASK) - _STEP_ZERO
    return -1 if start <= other < stop else link >> _STEP_BITS
