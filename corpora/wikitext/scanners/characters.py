"""The first pass: plain spaces and line ends, no control characters, no <U+00E9> escapes."""

from corpora.wikitext.scanners.cursor import (
    DIGITS,
    GREATER,
    LESS,
    NEWLINE,
    SPACE,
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
    starts,
)

_RETURN, _TAB = b"\r\t"
# Controls, escapes, and the first bytes of the odd spaces and invisible characters.
_STOPS = byte_set(bytes(range(NEWLINE)) + bytes(range(NEWLINE + 1, SPACE)) + b"<\xc2\xe2\xef")
_HEXADECIMAL = byte_set(b"0123456789ABCDEFabcdef")
_ESCAPE = literal(b"<u+")


@scanner
def normalise_characters(text: Bytes, out: Bytes, names: Bytes) -> int:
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
        elif not is_invisible(code):
            n = _write_character(out, n, code) if text[i] == LESS else copy(text, i, end, out, n)
        i = end


@helper
def _is_odd_space(code: int) -> bool:
    return 0x2000 <= code <= 0x200A or code in (_TAB, 0x85, 0xA0, 0x2028, 0x2029, 0x202F, 0x205F)


@helper
def is_invisible(code: int) -> bool:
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
