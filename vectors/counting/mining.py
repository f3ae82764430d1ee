"""Find the frequent n-grams, one length a round.

An n-gram can be frequent only if both of its (n-1)-grams are. Each chunk counts such candidates
under scrambled codes, sorted, so that any range of codes is an even share to add up.
"""

from collections.abc import Iterable

import numpy as np

from corpora.jit import kernel
from vectors.counting.matching import SCRAMBLE
from vectors.counting.targets import WORD_BITS, Ngrams

_UNSCRAMBLE = np.uint64(pow(SCRAMBLE, -1, 1 << 64))

Tallies = tuple[np.ndarray, np.ndarray]


def count_candidates(
    tokens: np.ndarray, sentences: np.ndarray, frequent_words: int, shorter: Ngrams
) -> Tallies:
    """The scrambled codes and the counts of the n-grams one word longer than `shorter`'s."""
    prefix_at = np.where(tokens < frequent_words, tokens, np.int32(-1))
    for occurrences in shorter.occurrences(tokens, sentences):
        prefix_at = occurrences.starting_at
    codes = np.empty(len(tokens), np.uint64)
    codes = codes[: _candidates(prefix_at, tokens, sentences, len(shorter.codes) + 2, codes)]
    codes.sort()
    starts = _run_starts(codes)
    return codes[starts], np.diff(starts, append=len(codes)).astype(np.int32)


def frequent_in_share(chunks: Iterable[Tallies], share: int, shares: int, least: int) -> Tallies:
    """The plain codes and the totals of one share's candidates that occur `least` times or more."""
    edges = np.array([(1 << 64) * edge // shares for edge in range(shares)], np.uint64)
    code_parts, count_parts = [], []
    for codes, counts in chunks:
        start, stop = [*codes.searchsorted(edges[share : share + 2]), len(codes)][:2]
        # Copies, so that each chunk's files can close.
        code_parts.append(codes[start:stop].copy())
        count_parts.append(counts[start:stop].astype(np.int64))
    codes, counts = np.concatenate(code_parts), np.concatenate(count_parts)
    # The stable sort merges the runs that are already in order.
    order = codes.argsort(kind="stable")
    codes = codes[order]
    starts = _run_starts(codes)
    totals = np.add.reduceat(counts[order], starts)
    frequent = totals >= least
    return (codes[starts[frequent]] * _UNSCRAMBLE).view(np.int64), totals[frequent]


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


@kernel
def _candidates(
    prefix_at: np.ndarray, tokens: np.ndarray, sentences: np.ndarray, length: int, codes: np.ndarray
) -> int:
    count = 0
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1] - length + 1):
            code = np.int64(prefix_at[position]) << WORD_BITS | tokens[position + length - 1]
            codes[count] = np.uint64(code) * np.uint64(SCRAMBLE)
            count += (prefix_at[position] | prefix_at[position + 1]) >= 0
    return count
