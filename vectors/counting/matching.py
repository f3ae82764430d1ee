"""Find known words and n-grams in a chunk, one length at a time."""

import numpy as np

from corpora.jit import kernel
from vectors.counting.targets import WORD_BITS

# Odd, so multiplying by it loses nothing, and it spreads any input over the high bits.
SCRAMBLE = 0x9E3779B97F4A7C15


def match_words(tokens: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`places.take(tokens, mode="clip")`, without its copy of the tokens in 64 bits."""
    found = np.empty(len(tokens), np.int32)
    _take_clipped(places, tokens, found)
    return found


def match_level(
    prefix_at: np.ndarray, tokens: np.ndarray, sentences: np.ndarray, length: int, codes: np.ndarray
) -> np.ndarray:
    """For each position, the place in `codes` of the n-gram that starts there, or -1."""
    # A table that is mostly empty settles most misses, the usual case, in one probe. A huge one
    # is left fuller, for the sake of memory.
    bits = max(min(8 * len(codes), 1 << 22), 2 * len(codes), 1).bit_length()
    slots = np.full(1 << bits, -1, np.int32)
    codes, shift = np.array(codes), np.uint64(64 - bits)
    _fill_slots(slots, shift, codes)
    found = np.full(len(tokens), -1, np.int32)
    _look_up(prefix_at, tokens, sentences, length, slots, shift, codes, found)
    return found


@kernel
def _take_clipped(places: np.ndarray, tokens: np.ndarray, found: np.ndarray) -> None:
    for position in range(len(tokens)):
        found[position] = places[np.uint32(min(tokens[position], len(places) - 1))]


@kernel(inline="always")
def _slot_of(code: int, slots: np.ndarray, shift: np.uint64, codes: np.ndarray) -> np.uint64:
    slot = (np.uint64(code) * np.uint64(SCRAMBLE)) >> shift
    while slots[slot] >= 0 and codes[np.uint32(slots[slot])] != code:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _fill_slots(slots: np.ndarray, shift: np.uint64, codes: np.ndarray) -> None:
    for place in range(len(codes)):
        slots[_slot_of(codes[place], slots, shift, codes)] = place


@kernel
def _look_up(
    prefix_at: np.ndarray,
    tokens: np.ndarray,
    sentences: np.ndarray,
    length: int,
    slots: np.ndarray,
    shift: np.uint64,
    codes: np.ndarray,
    found: np.ndarray,
) -> None:
    for sentence in range(len(sentences) - 1):
        for position in range(sentences[sentence], sentences[sentence + 1] - length + 1):
            if prefix_at[position] >= 0:
                code = np.int64(prefix_at[position]) << WORD_BITS | tokens[position + length - 1]
                found[position] = slots[_slot_of(code, slots, shift, codes)]
