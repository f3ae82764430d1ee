"""A chunk's tokens as a stream of contexts, and each token's span in that stream."""

from typing import NamedTuple

import numpy as np

from corpora.jit import kernel

SENTENCE_END = -2
# However small the corpus, subsampling spares a word that occurs no more often than this.
NEVER_THINNED = 100


class Stream(NamedTuple):
    """The tokens from position p to q span `contexts[begin[p]:end[q]]`."""

    contexts: np.ndarray
    begin: np.ndarray
    end: np.ndarray


def keep_chances(frequencies: np.ndarray, token_count: int, subsample: float) -> np.ndarray:
    """√(subsample / share) for the words above that share (Mikolov et al. 2013), then one 1.

    `frequencies` are in falling order.
    """
    threshold = max(subsample * token_count, NEVER_THINNED) if subsample else np.inf
    return np.append(np.sqrt(threshold / frequencies[frequencies > threshold]), 1.0)


def sentence_stream(tokens: np.ndarray, sentences: np.ndarray, context_of: np.ndarray) -> Stream:
    """The context words alone. A token spans its whole sentence."""
    contexts, begin, end = (np.empty(len(tokens), np.int32) for _ in range(3))
    size = _fill_sentences(tokens, sentences, context_of, contexts, begin, end)
    is_narrow = context_of.max() <= np.iinfo(np.uint16).max
    return Stream(contexts[:size].astype(np.uint16 if is_narrow else np.int32), begin, end)


def window_stream(
    tokens: np.ndarray, sentences: np.ndarray, context_of: np.ndarray, kept: np.ndarray
) -> Stream:
    """Every kept token, -1 if it is no context, with the sentences' ends. A token spans itself."""
    contexts = np.empty(len(tokens) + len(sentences), np.int32)
    begin = np.empty(len(tokens), np.int32)
    size = _fill_windows(tokens, sentences, context_of, kept, contexts, begin)
    return Stream(contexts[:size], begin, begin + kept)


def survivors(tokens: np.ndarray, first_token: int, chances: np.ndarray, seed: int) -> np.ndarray:
    """Which tokens subsampling keeps. It hashes the position, so any split of the work agrees."""
    kept = np.empty(len(tokens), np.bool_)
    _draw(tokens, np.uint64(first_token), chances, np.uint64(seed), kept)
    return kept


@kernel(inline="always")
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _draw(
    tokens: np.ndarray, first: np.uint64, chances: np.ndarray, seed: np.uint64, kept: np.ndarray
) -> None:
    start = _mix(seed + np.uint64(1)) + first
    for position in range(len(tokens)):
        uniform = np.int64(_mix(start + np.uint64(position)) >> np.uint64(11)) * 2.0**-53
        kept[position] = uniform < chances[min(tokens[position], len(chances) - 1)]


@kernel
def _fill_sentences(
    tokens: np.ndarray,
    sentences: np.ndarray,
    context_of: np.ndarray,
    contexts: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
) -> int:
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
    size = 0
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1]):
            begin[position] = size
            contexts[size] = context_of[min(tokens[position], len(context_of) - 1)]
            size += kept[position]
        contexts[size] = SENTENCE_END
        size += 1
    return size
