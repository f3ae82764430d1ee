"""Tables, in wikitext and in HTML."""

from corpora.wikitext.marks import CALL_END, CALL_START, GAP
from corpora.wikitext.scanners.cursor import (
    BLANKS,
    CLOSE_BRACE,
    GREATER,
    LESS,
    NEWLINE,
    OPEN_BRACE,
    PIPE,
    Bytes,
    at,
    byte_set,
    copy_until,
    find,
    helper,
    is_pair,
    line_end,
    literal,
    next_line_start,
    precedes_heading,
    put,
    scanner,
    skip,
    skip_back,
    starts,
    starts_line,
)

_STOPS = byte_set(b"{<|!" + bytes([CALL_START, CALL_END, GAP]))
_IN_TABLE = byte_set(b"{<\n")
_IN_ROW = byte_set(b"|\n")
_ANGLES = byte_set(b"<>\n")
_INDENTS = BLANKS | byte_set(b":*#")
_BEFORE_TABLE = byte_set(b"\n>")
_ROW_STARTS = byte_set(b"|!{<")
_AFTER_NAME = byte_set(b" \n>")
_EXCLAMATION = ord("!")
_HTML_START, _HTML_END = literal(b"<table"), literal(b"</table")
_HTML_ROW, _HTML_CELL = literal(b"<tr"), literal(b"<td")
_NOT_FOUND = -1


@scanner
def drop_tables(text: Bytes, out: Bytes, names: Bytes) -> int:
    i = n = 0
    open_calls = 0
    # Up to here a search for a table's end has already failed.
    searched = 0
    while True:
        i, n = copy_until(text, i, out, n, _STOPS)
        if i == len(text):
            return n
        if _opens_table(text, i):
            closed, end = False, i
            if i >= searched:
                closed, end = _table_end(text, i, False)
            if not closed:
                searched = max(searched, end)
                end = _table_end(text, i, True)[1]
            i, n = end, put(out, put(out, n, NEWLINE), NEWLINE)
        elif open_calls == 0 and _opens_row(text, i):
            # A template opened this row's table.
            i, n = line_end(text, i), put(out, n, GAP)
        else:
            if text[i] == CALL_START:
                open_calls += 1
            elif text[i] == CALL_END and open_calls > 0:
                open_calls -= 1
            i, n = i + 1, put(out, n, text[i])


@helper
def _is_tag(text: Bytes, i: int, tag: Bytes) -> bool:
    return starts(text, i, tag) and _AFTER_NAME[at(text, i + len(tag))]


@helper
def _opens_table(text: Bytes, i: int) -> bool:
    if text[i] == OPEN_BRACE and at(text, i + 1) == PIPE:
        return _BEFORE_TABLE[at(text, skip_back(text, i, _INDENTS) - 1)]
    return _is_tag(text, i, _HTML_START)


@helper
def _opens_row(text: Bytes, i: int) -> bool:
    if text[i] == LESS:
        return _is_tag(text, i, _HTML_ROW) or _is_tag(text, i, _HTML_CELL)
    if text[i] == GAP:
        return at(text, i - 1) == NEWLINE and _has_cells(text, i)
    return (text[i] == PIPE or text[i] == _EXCLAMATION) and starts_line(text, i)


@helper
def _has_cells(text: Bytes, i: int) -> bool:
    i = find(text, i, _IN_ROW)
    return is_pair(text, i, PIPE)


@helper
def _table_end(text: Bytes, start: int, cautious: bool) -> tuple[bool, int]:
    """Whether the table closes, and where the search ended.

    It gives up at a heading, and if cautious at the first paragraph that is not a row.
    """
    depth = 1
    i = find(text, start + 2, _IN_TABLE)
    while i < len(text):
        end = _closing_end(text, i)
        if end != _NOT_FOUND:
            depth -= 1
            if depth == 0:
                return True, end
        elif text[i] != NEWLINE:
            depth += _opens_table(text, i)
        elif precedes_heading(text, i) or (cautious and _precedes_prose(text, i)):
            break
        i = find(text, i + 1, _IN_TABLE)
    return False, i


@helper
def _closing_end(text: Bytes, i: int) -> int:
    if text[i] == NEWLINE:
        first = skip(text, i + 1, BLANKS)
        if at(text, first) == PIPE and at(text, first + 1) == CLOSE_BRACE:
            return first + 2
    elif _is_tag(text, i, _HTML_END):
        end = find(text, i + 1, _ANGLES)
        return end + 1 if at(text, end) == GREATER else end
    return _NOT_FOUND


@helper
def _precedes_prose(text: Bytes, newline: int) -> bool:
    first = next_line_start(text, newline)
    return first != NEWLINE and not _ROW_STARTS[first] and starts_line(text, newline)
