"""Bold and italics, HTML tags around kept words, and switches such as __NOTOC__."""

from corpora.wikitext.marks import GAP, SEAM
from corpora.wikitext.scanners.cursor import (
    APOSTROPHE,
    DIGITS,
    LESS,
    NEWLINE,
    SLASH,
    SPACE,
    UNDERSCORE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy_until,
    find,
    helper,
    is_pair,
    put,
    run_length,
    scanner,
    skip,
    starts_line,
)
from corpora.wikitext.scanners.names import (
    BLOCK_TAG,
    LINE_BREAK,
    SUPERSCRIPT,
    SWITCH,
    UNKNOWN,
    look_up,
)
from corpora.wikitext.scanners.tags import read_tag

_STOPS = byte_set(b"'<_")
_IN_LINE = byte_set(b"'\n")
_CAPITALS = byte_set(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ" + bytes(range(128, 256)))
_EXPONENT_STARTS = DIGITS | byte_set(b"-+&\xe2")
_BEFORE_ITALICS = byte_set(b' \n("' + bytes([SEAM]))
_CARET, _LETTER_S = b"^s"
_ITALIC, _BOLD, _BOTH = 2, 3, 5


@scanner
def drop_formatting(text: Bytes, out: Bytes, names: Bytes) -> int:
    i = n = 0
    # The end of the line whose apostrophes have been counted, and its false bold mark, if any.
    counted = false_bold = -1
    while True:
        i, n = copy_until(text, i, out, n, _STOPS)
        if i == len(text):
            return n
        if text[i] == LESS:
            i, n = _replace_tag(text, i, out, n, names)
        elif is_pair(text, i, APOSTROPHE):
            if i > counted:
                false_bold, counted = _find_false_bold(text, i)
            length = run_length(text, i, APOSTROPHE)
            if _markup_length(text, i, length) < length or i == false_bold:
                n = put(out, n, APOSTROPHE)
            i, n = i + length, put(out, n, SEAM)
        else:
            end = _switch_end(text, i, names)
            i, n = max(end, i + 1), put(out, n, GAP if end > i else text[i])


@helper
def _replace_tag(text: Bytes, i: int, out: Bytes, n: int, names: Bytes) -> tuple[int, int]:
    meaning, end = read_tag(text, i, names)
    if meaning == UNKNOWN:
        return end, put(out, n, LESS)
    if meaning == BLOCK_TAG:
        return end, put(out, put(out, put(out, n, NEWLINE), NEWLINE), SEAM)
    if meaning == LINE_BREAK:
        return end, put(out, put(out, n, SEAM), SPACE)
    # 10<sup>3</sup> is not 103.
    after_number = meaning == SUPERSCRIPT and text[i + 1] != SLASH and DIGITS[at(text, i - 1)]
    return end, put(out, n, _CARET if after_number and _EXPONENT_STARTS[at(text, end)] else SEAM)


@helper
def _markup_length(text: Bytes, i: int, length: int) -> int:
    """How many of the run of apostrophes at i are markup."""
    if length == _BOLD and _ends_italic_possessive(text, i):
        return _ITALIC
    return _BOLD if length == 4 else min(length, _BOTH)


@helper
def _ends_italic_possessive(text: Bytes, i: int) -> bool:
    """MediaWiki gets one of these right in a line, but reads two as a pair of bold marks."""
    if at(text, i + _BOLD) != _LETTER_S or WORDLIKE[at(text, i + _BOLD + 1)]:
        return False
    start = i - 1
    while at(text, start) != NEWLINE and not is_pair(text, start - 1, APOSTROPHE):
        start -= 1
    opens = at(text, start) == APOSTROPHE and _BEFORE_ITALICS[at(text, start - _ITALIC)]
    return opens and at(text, i - 1) != SPACE


@helper
def _find_false_bold(text: Bytes, i: int) -> tuple[int, int]:
    """The run of three that is an apostrophe and an italic mark, or -1; and the line's end.

    A line has one if it leaves both bold and italics open. As in MediaWiki, it is the first after
    a one-letter word, else the first after a longer word, else the first.
    """
    italic = bold = False
    best, best_rank = -1, 0
    while at(text, i) != NEWLINE:
        length = run_length(text, i, APOSTROPHE)
        markup = _markup_length(text, i, length)
        italic ^= markup in (_ITALIC, _BOTH)
        bold ^= markup >= _BOLD
        if markup == _BOLD:
            rank = 1 if at(text, i - 1) <= SPACE and at(text, i - 1) != SEAM else 2
            if rank == 2 and at(text, i - 2) == SPACE:
                rank = 3
            if rank > best_rank:
                best, best_rank = i, rank
        i = find(text, i + length, _IN_LINE)
    return best if italic and bold else -1, i


@helper
def _switch_end(text: Bytes, i: int, names: Bytes) -> int:
    """The end of the switch at i, or i. Unlisted ones, in capitals, count at a line's start."""
    if not is_pair(text, i, UNDERSCORE):
        return i
    end = skip(text, i + 2, WORDLIKE)
    capitals = skip(text, i + 2, _CAPITALS) == end
    while at(text, end) == UNDERSCORE and WORDLIKE[at(text, end + 1)]:
        end = skip(text, end + 1, WORDLIKE)
    if end == i + 2 or not is_pair(text, end, UNDERSCORE):
        return i
    if look_up(names, SWITCH, text, i, end) != UNKNOWN or (capitals and starts_line(text, i)):
        return end + 2
    return i
