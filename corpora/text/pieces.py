"""The fast path: cut bytes into pieces, and apply the token rule once to each distinct piece.

A piece is what lies between bytes that no token can hold. Nearly every piece is one word; a few
are none ("—") or several ("don't", "1914–18"). An empty piece marks the end of a sentence.
"""

import string

import numpy as np

from corpora.jit import kernel
from corpora.text.packed import PackedStrings

_BREAK, _JOINER, _INSIDE = range(3)
_NEWLINE = ord("\n")

PROSE = np.full(256, _BREAK, np.uint8)
PROSE[list((string.ascii_letters + string.digits).encode())] = _INSIDE
PROSE[0x80:] = _INSIDE
PROSE[list(b".,'")] = _JOINER

SPACED = np.full(256, _INSIDE, np.uint8)
SPACED[list(b" \n")] = _BREAK


def cut_pieces(sentences: list[str], classes: np.ndarray) -> PackedStrings:
    """The pieces of all the sentences, by the byte classes PROSE or SPACED."""
    text = np.frombuffer("\n".join([*sentences, ""]).encode(), np.uint8)
    data, offsets = np.empty(len(text), np.uint8), np.empty(len(text) + 1, np.int64)
    count = _cut(text, classes, data, offsets)
    return PackedStrings(data, offsets[: count + 1])


@kernel
def _cut(text: np.ndarray, classes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> int:
    offsets[0] = count = size = start = 0
    for i in range(len(text)):
        kind = classes[text[i]]
        # The text ends in a newline, so a joiner always has a byte after it.
        if kind == _INSIDE or (
            kind == _JOINER and size > start and classes[text[i + 1]] == _INSIDE
        ):
            data[size] = text[i]
            size += 1
            continue
        if size > start:
            count += 1
            offsets[count] = start = size
        if text[i] == _NEWLINE:
            count += 1
            offsets[count] = size
    return count
