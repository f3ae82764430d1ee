"""The markup of whole lines: tables, paragraphs, list items, headings and closing sections."""

from corpora.wikitext.cursor import (
    BLANKS,
    CALL_END,
    CALL_START,
    CLOSE_BRACE,
    EQUALS,
    GAP,
    GREATER,
    HEADING,
    HYPHEN,
    LESS,
    NEWLINE,
    OPEN_BRACE,
    PIPE,
    SEAM,
    SPACE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy,
    copy_until,
    find,
    helper,
    is_pair,
    line_end,
    literal,
    next_line_start,
    precedes_heading,
    put,
    run_length,
    scanner,
    skip,
    skip_back,
    starts,
    starts_line,
)
from corpora.wikitext.names import SECTION, UNKNOWN, look_up

_TABLE_MARKS = byte_set(b"{<|!" + bytes([CALL_START, CALL_END, GAP]))
_IN_TABLE = byte_set(b"{<\n")
_IN_ROW = byte_set(b"|\n")
_ANGLES = byte_set(b"<>\n")
_TABLE_INDENTS = BLANKS | byte_set(b":*#")
_BEFORE_TABLE = byte_set(b"\n>")
_ROW_STARTS = byte_set(b"|!{<")
_AFTER_NAME = byte_set(b" \n>")
_EXCLAMATION = ord("!")
_HTML_START, _HTML_END = literal(b"<table"), literal(b"</table")
_HTML_ROW, _HTML_CELL = literal(b"<tr"), literal(b"<td")
_NOT_FOUND = -1

_LIST_MARKS = byte_set(b"*#:;")
_INDENTS = _LIST_MARKS | BLANKS
_UNSEEN = BLANKS | byte_set(bytes([SEAM]))
_AFTER_TITLE = _UNSEEN | byte_set(b"=:")
_EQUALS_SIGNS = byte_set(b"=")
_WORDS_AND_LINES = WORDLIKE | byte_set(b"\n")
_SENTENCE_ENDS = byte_set(b'.!?:"')
_HEADING_MARKS = byte_set(bytes([HEADING]))
_RULE_LENGTH = 4
_NOT_CLOSING = 7


@scanner
def drop_tables(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Tables, in wikitext and in HTML, and the rows of those that a template opened."""
    i = n = 0
    open_calls = 0
    # Up to here a search for a table's end has already failed.
    searched = 0
    while True:
        i, n = copy_until(text, i, out, n, _TABLE_MARKS)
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
        return _BEFORE_TABLE[at(text, skip_back(text, i, _TABLE_INDENTS) - 1)]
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


@scanner
def form_paragraphs(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Lines become paragraphs, list items and headings. The closing sections of links go.

    Each paragraph is written after a line end, which is why `out` is a byte longer than `text`.
    """
    body_end = _body_end(text, names)
    i = n = 0
    closing_level, in_paragraph = _NOT_CLOSING, False
    while i < body_end:
        end = line_end(text, i)
        start = skip(text, i, BLANKS)
        level, title, title_end = _read_heading(text, start, end)
        if level > 0:
            closing_level = _closing_level(text, title, title_end, level, closing_level, names)
            n, in_paragraph = _retract_headings(out, n, level), False
            if closing_level == _NOT_CLOSING:
                n = copy(text, title, title_end, out, put(out, n, NEWLINE))
                for _ in range(level):
                    n = put(out, n, HEADING)
        # "Sources" in mid-article may be those of a river, so its sentences stay.
        elif closing_level == _NOT_CLOSING or _is_sentence(text, start, end):
            n, in_paragraph = _write_line(text, start, end, out, n, in_paragraph)
        else:
            in_paragraph = False
        i = end + 1
    return _retract_headings(out, n, 1)


@helper
def _write_line(
    text: Bytes, start: int, end: int, out: Bytes, n: int, joins: bool
) -> tuple[int, bool]:
    """Also tells whether the next line would go on with the same paragraph."""
    listed = _LIST_MARKS[at(text, start)]
    rule = run_length(text, start, HYPHEN)
    if listed:
        start, joins = skip(text, start, _INDENTS), False
    elif rule >= _RULE_LENGTH:
        start, joins = start + rule, False
    first = skip(text, start, _UNSEEN) if joins else find(text, start, _WORDS_AND_LINES)
    if first >= end:
        return n, False
    return copy(text, start, end, out, put(out, n, SPACE if joins else NEWLINE)), not listed


@helper
def _read_heading(text: Bytes, start: int, end: int) -> tuple[int, int, int]:
    """The level of the heading on this line, or 0, and where its title starts and ends."""
    opening = run_length(text, start, EQUALS)
    if opening == 0:
        return 0, start, end
    end = skip_back(text, end, _UNSEEN)
    title_end = skip_back(text, end, _EQUALS_SIGNS)
    # Two signs make a heading even if its closing ones were forgotten.
    level = min(opening, end - title_end) if title_end < end else opening * (opening > 1)
    return min(level, _NOT_CLOSING - 1), start + opening, max(title_end, start + opening)


@helper
def _closing_level(text: Bytes, title: int, end: int, level: int, before: int, names: Bytes) -> int:
    """The level of the closing section that this heading opens or lies in, or _NOT_CLOSING."""
    if level > before:
        return before
    listed = look_up(names, SECTION, text, title, skip_back(text, end, _AFTER_TITLE)) != UNKNOWN
    return level if listed else _NOT_CLOSING


@helper
def _body_end(text: Bytes, names: Bytes) -> int:
    """Where the closing sections start that no other section follows."""
    body_end, closing_level = len(text), _NOT_CLOSING
    i = 0
    while i < len(text):
        end = line_end(text, i)
        level, title, title_end = _read_heading(text, skip(text, i, BLANKS), end)
        if level > 0:
            closing_level = _closing_level(text, title, title_end, level, closing_level, names)
            if closing_level == _NOT_CLOSING:
                body_end = len(text)
            elif closing_level <= 2:
                body_end = min(body_end, i)
        i = end + 1
    return body_end


@helper
def _is_sentence(text: Bytes, start: int, end: int) -> bool:
    last = at(text, skip_back(text, end, _UNSEEN) - 1)
    return _SENTENCE_ENDS[last] and not _LIST_MARKS[at(text, start)]


@helper
def _retract_headings(out: Bytes, n: int, level: int) -> int:
    """Take back the headings just written whose sections, ended by this level, held nothing."""
    while n - skip_back(out, n, _HEADING_MARKS) >= level:
        while out[n - 1] != NEWLINE:
            n -= 1
        n -= 1
    return n
