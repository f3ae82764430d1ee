"""The last pass: single spaces, no marks, and no punctuation orphaned by what was dropped."""

import numpy as np

from corpora.wikitext.marks import FIRST_SHIELD, GAP, UNSHIELD
from corpora.wikitext.scanners.cursor import (
    CLOSE_ROUND,
    CLOSE_SQUARE,
    NEWLINE,
    OPEN_ROUND,
    OPEN_SQUARE,
    SPACE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    helper,
    literal,
    put,
    scanner,
    skip_back,
)

_SEPARATORS = byte_set(b",;:")
_OPENERS = byte_set(b"([\n")
_CLOSERS = byte_set(b",;:.!?)]")
_LEFT_OVER = byte_set(b",;: ")
_SPACES = byte_set(b" ")
_TRAILING = byte_set(b" \n")
_UNSHIELD = literal(UNSHIELD)


@scanner
def mend_spacing(text: Bytes, out: Bytes, names: Bytes) -> int:
    i = n = 0
    after_gap = False
    while i < len(text):
        byte = at(text, i)
        i += 1
        if byte == GAP:
            after_gap = True
        elif byte == NEWLINE:
            n, after_gap = _end_paragraph(out, n), False
        elif byte == SPACE:
            last = at(out, n - 1)
            if not _TRAILING[last] and not (after_gap and _OPENERS[last]):
                n = put(out, n, SPACE)
        elif _is_orphaned(byte, at(out, n - 1), after_gap) and not WORDLIKE[at(text, i)]:
            n, after_gap = _close_over_gap(out, n, byte)
        elif byte >= FIRST_SHIELD:
            i, n = _copy_words(text, i, out, put(out, n, _UNSHIELD[byte]))
            after_gap = False
    return skip_back(out, n, _TRAILING)


@helper
def _is_orphaned(byte: int, last: int, after_gap: bool) -> bool:
    return _CLOSERS[byte] if after_gap else _SEPARATORS[byte] and last == NEWLINE


@helper
def _copy_words(text: Bytes, i: int, out: Bytes, n: int) -> tuple[int, int]:
    """Copy up to the next mark or double space, without a branch at each single space."""
    previous = 0
    while i < len(text):
        byte = text[np.uintp(i)]
        if byte < SPACE or byte + previous == 2 * SPACE:
            break
        out[np.uintp(n)] = byte
        i, n, previous = i + 1, n + 1, byte
    return i, n


@helper
def _end_paragraph(out: Bytes, n: int) -> int:
    n = skip_back(out, n, _SPACES)
    return n if at(out, n - 1) == NEWLINE else put(out, n, NEWLINE)


@helper
def _close_over_gap(out: Bytes, n: int, byte: int) -> tuple[int, bool]:
    """Write punctuation that follows a gap. Also tells whether the gap is still open."""
    n = skip_back(out, n, _LEFT_OVER)
    last = at(out, n - 1)
    if (last == OPEN_ROUND and byte == CLOSE_ROUND) or (
        last == OPEN_SQUARE and byte == CLOSE_SQUARE
    ):
        return n - 1, True
    if last == NEWLINE or (_OPENERS[last] and _SEPARATORS[byte]):
        return n, True
    return put(out, n, byte), False
