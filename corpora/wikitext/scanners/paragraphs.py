"""Lines become paragraphs, list items and headings. The closing sections of links go."""

from corpora.wikitext.marks import HEADING, SEAM
from corpora.wikitext.scanners.cursor import (
    BLANKS,
    EQUALS,
    HYPHEN,
    NEWLINE,
    SPACE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy,
    find,
    helper,
    line_end,
    put,
    run_length,
    scanner,
    skip,
    skip_back,
)
from corpora.wikitext.scanners.names import SECTION, UNKNOWN, look_up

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
def form_paragraphs(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Each paragraph is written after a line end, so `out` needs one byte more than `text`."""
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
