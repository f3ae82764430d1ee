"""Comments, and tags whose content is not wikitext: references, formulas, galleries, <nowiki>.

They go before all other markup, as braces and brackets inside them mean nothing.
"""

from corpora.wikitext.marks import GAP, SEAM, SHIELD
from corpora.wikitext.scanners.cursor import (
    BLANKS,
    LESS,
    NEWLINE,
    SLASH,
    Bytes,
    at,
    byte_set,
    copy_until,
    find,
    helper,
    line_end,
    literal,
    lower,
    next_line_start,
    paragraph_end,
    precedes_heading,
    put,
    scanner,
    skip,
    starts,
)
from corpora.wikitext.scanners.names import HIDDEN_TAG, NOTE_TAG, NOWIKI
from corpora.wikitext.scanners.tags import closes_itself, read_tag, tag_name

_TAG_START = byte_set(b"<")
_IN_TAG = byte_set(b"<\n")
_IN_COMMENT = byte_set(b"<-\n")
_TAG_ENDS = byte_set(b"<>\n")
_COMMENT_START, _COMMENT_END = literal(b"<!--"), literal(b"-->")
_NAMED_REFERENCE = literal(b"<ref name")
_SHIELD = literal(SHIELD)


@scanner
def drop_hidden(text: Bytes, out: Bytes, names: Bytes) -> int:
    i = n = 0
    while True:
        i, n = copy_until(text, i, out, n, _TAG_START)
        if i == len(text):
            return n
        if starts(text, i, _COMMENT_START):
            i = _comment_end(text, i)
            continue
        meaning, end = read_tag(text, i, names)
        if meaning in (HIDDEN_TAG, NOTE_TAG, NOWIKI):
            n = put(out, n, SEAM if meaning == NOWIKI else GAP)
            if text[i + 1] != SLASH and not closes_itself(text, end):
                content = end
                content_end, end = _find_closing_tag(text, i, content, meaning)
                if meaning == NOWIKI:
                    for k in range(content, content_end):
                        n = put(out, n, _SHIELD[text[k]])
            i = end
        elif starts(text, i, _NAMED_REFERENCE):
            # It lacks its ">".
            i, n = _tag_end(text, i), put(out, n, GAP)
        else:
            i, n = i + 1, put(out, n, LESS)


@helper
def _comment_end(text: Bytes, start: int) -> int:
    """A comment that meets the next one in a later paragraph was never closed."""
    broken_end = -1
    i = find(text, start + 2, _IN_COMMENT)
    while i < len(text):
        if starts(text, i, _COMMENT_END):
            return _past_own_line(text, start, i + len(_COMMENT_END))
        if text[i] == NEWLINE and broken_end < 0 and next_line_start(text, i) == NEWLINE:
            broken_end = i
        if broken_end >= 0 and starts(text, i, _COMMENT_START):
            break
        i = find(text, i + 1, _IN_COMMENT)
    return broken_end if broken_end >= 0 else len(text)


@helper
def _past_own_line(text: Bytes, start: int, end: int) -> int:
    """A comment on a line of its own does not part a paragraph."""
    after = skip(text, end, BLANKS)
    if at(text, start - 1) == NEWLINE and after < len(text) and text[after] == NEWLINE:
        return after + 1
    return end


@helper
def _find_closing_tag(text: Bytes, start: int, content: int, meaning: int) -> tuple[int, int]:
    """Where the closing tag starts and ends.

    There is none if the same tag opens again on a later line, or a note runs into a heading.
    """
    name, name_end = tag_name(text, start)
    later_line = False
    i = find(text, content, _IN_TAG)
    while i < len(text):
        if text[i] == NEWLINE:
            later_line = True
            if meaning == NOTE_TAG and precedes_heading(text, i):
                break
        elif _is_named(text, i, name, name_end):
            if text[i + 1] == SLASH:
                return i, _tag_end(text, i)
            if later_line:
                break
        i = find(text, i + 1, _IN_TAG)
    end = paragraph_end(text, content) if meaning == HIDDEN_TAG else line_end(text, content)
    return end, end


@helper
def _is_named(text: Bytes, tag: int, name: int, name_end: int) -> bool:
    start, end = tag_name(text, tag)
    if end - start != name_end - name:
        return False
    while start < end and lower(text[start]) == lower(text[name]):
        start, name = start + 1, name + 1
    return start == end


@helper
def _tag_end(text: Bytes, tag: int) -> int:
    end = find(text, tag + 1, _TAG_ENDS)
    return end if _IN_TAG[at(text, end)] else end + 1
