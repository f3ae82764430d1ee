"""Single characters: odd spaces, controls, escapes and entities, and at the last the spacing."""

import html
import re
from functools import lru_cache
from html.entities import html5

import numpy as np

from corpora.wikitext.cursor import (
    CLOSE_ROUND,
    CLOSE_SQUARE,
    DIGITS,
    FIRST_SHIELD,
    GAP,
    GREATER,
    LESS,
    NEWLINE,
    OPEN_ROUND,
    OPEN_SQUARE,
    SHIELD,
    SPACE,
    SPACES,
    UNSHIELD,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy,
    copy_until,
    helper,
    literal,
    lower,
    put,
    scanner,
    skip,
    skip_back,
    starts,
)

_RETURN, _TAB = b"\r\t"
# Controls, escapes, and the first bytes of the odd spaces and invisible characters.
_STOPS = byte_set(bytes(range(NEWLINE)) + bytes(range(NEWLINE + 1, SPACE)) + b"<\xc2\xe2\xef")
_HEXADECIMAL = byte_set(b"0123456789ABCDEFabcdef")
_ESCAPE = literal(b"<u+")

# <nowiki> shields "#" and ";" but leaves entities working. "&nbsp;" is often mistyped.
_HASH, _SEMICOLON = (b"[%c%c]" % (byte, SHIELD[byte]) for byte in b"#;")
_ENTITY = re.compile(rb"&(?:(?:amp;)?nbsp;|%b?[0-9A-Za-z]{1,32}%b|nbsp)" % (_HASH, _SEMICOLON))

_SEPARATORS = byte_set(b",;:")
_OPENERS = byte_set(b"([\n")
_CLOSERS = byte_set(b",;:.!?)]")
_LEFT_OVER = byte_set(b",;: ")
_TRAILING = byte_set(b" \n")
_UNSHIELD = literal(UNSHIELD)


@scanner
def normalise_characters(text: Bytes, out: Bytes, names: Bytes) -> int:
    """The first pass: plain spaces and line ends, no control characters, no <U+00E9> escapes."""
    i = n = 0
    while True:
        i, n = copy_until(text, i, out, n, _STOPS)
        if i == len(text):
            return n
        code, end = _read_escape(text, i) if text[i] == LESS else _read_character(text, i)
        if code == _RETURN:
            if end == len(text) or text[end] != NEWLINE:
                n = put(out, n, NEWLINE)
        elif _is_odd_space(code):
            n = put(out, n, SPACE)
        elif not _is_invisible(code):
            n = _write_character(out, n, code) if text[i] == LESS else copy(text, i, end, out, n)
        i = end


@helper
def _is_odd_space(code: int) -> bool:
    return 0x2000 <= code <= 0x200A or code in (_TAB, 0x85, 0xA0, 0x2028, 0x2029, 0x202F, 0x205F)


@helper
def _is_invisible(code: int) -> bool:
    """Controls, soft hyphens and marks of direction. Joiners stay: Persian spells with them."""
    if code < SPACE or 0x80 <= code < 0xA0 or 0x202A <= code <= 0x202E:
        return True
    return code in (0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF)


@helper
def _read_character(text: Bytes, i: int) -> tuple[int, int]:
    byte = at(text, i)
    if byte < 0x80:
        return byte, i + 1
    if byte < 0xE0:
        return (byte & 31) << 6 | at(text, i + 1) & 63, i + 2
    return (byte & 15) << 12 | (at(text, i + 1) & 63) << 6 | at(text, i + 2) & 63, i + 3


@helper
def _read_escape(text: Bytes, i: int) -> tuple[int, int]:
    """Text that has passed through R spells every character beyond ASCII as <U+XXXX>."""
    if starts(text, i, _ESCAPE):
        first = i + len(_ESCAPE)
        end = skip(text, first, _HEXADECIMAL)
        if 4 <= end - first <= 8 and at(text, end) == GREATER:
            code = 0
            for k in range(first, end):
                code = 16 * code + (text[k] - 48 if DIGITS[text[k]] else lower(text[k]) - 87)
            if 0x80 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
                return code, end + 1
    return LESS, i + 1


@helper
def _write_character(out: Bytes, n: int, code: int) -> int:
    if code < 0x80:
        return put(out, n, code)
    following = 1 if code < 0x800 else 2 if code < 0x10000 else 3
    n = put(out, n, (0xFF80 >> following) & 0xFF | code >> 6 * following)
    for k in range(following - 1, -1, -1):
        n = put(out, n, 0x80 | (code >> 6 * k) & 63)
    return n


def decode_entities(text: bytes) -> bytes:
    """Character references such as &eacute; and &#8211;."""
    return _ENTITY.sub(lambda match: _decode(match[0]), text)


@lru_cache(maxsize=4096)
def _decode(entity: bytes) -> bytes:
    name = entity.translate(UNSHIELD).decode()[1:]
    if name.startswith(("nbsp", "amp;nbsp")):
        return b" "
    characters = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
    return "".join(map(_plain, characters)).encode()


def _plain(character: str) -> str:
    if character.isspace():
        return " "
    return "" if _is_invisible(ord(character)) else character


@scanner
def mend_spacing(text: Bytes, out: Bytes, names: Bytes) -> int:
    """The last pass: single spaces, no marks, and no punctuation orphaned by what was dropped."""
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
    n = skip_back(out, n, SPACES)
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
