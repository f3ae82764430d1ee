"""Telling a tag from a less-than sign."""

from corpora.wikitext.scanners.cursor import (
    ALPHANUMERIC,
    EQUALS,
    GREATER,
    LETTERS,
    NEWLINE,
    SLASH,
    WHITE,
    Bytes,
    at,
    byte_set,
    find,
    helper,
    is_pair,
    skip,
    skip_back,
)
from corpora.wikitext.scanners.names import NOTE_TAG, TAG, UNKNOWN, look_up

_ANGLES = byte_set(b"<>")
_AFTER_NAME = byte_set(b" \n/\\>")
_ATTRIBUTE = LETTERS | byte_set(b"-:")
_TAG_OR_VALUE = byte_set(b"=>")


@helper
def tag_name(text: Bytes, i: int) -> tuple[int, int]:
    """Where the name after the `<` or `</` at i starts and ends."""
    start = i + 2 if at(text, i + 1) == SLASH else i + 1
    return start, skip(text, start, ALPHANUMERIC)


@helper
def read_tag(text: Bytes, i: int, names: Bytes) -> tuple[int, int]:
    """The meaning of the tag at i, and its end. UNKNOWN if this is no tag."""
    start, end = tag_name(text, i)
    meaning = look_up(names, TAG, text, start, end)
    if meaning == UNKNOWN or not _AFTER_NAME[at(text, end)]:
        return UNKNOWN, i + 1
    close = find(text, end, _ANGLES)
    if at(text, close) != GREATER:
        return UNKNOWN, i + 1
    # References are often mistyped, as in <ref Smith 1990>, and "<ref" is never prose.
    if meaning == NOTE_TAG or _are_attributes(text, end, close, end - start):
        return (meaning, close + 1) if _in_one_paragraph(text, end, close) else (UNKNOWN, i + 1)
    return UNKNOWN, i + 1


@helper
def _in_one_paragraph(text: Bytes, start: int, end: int) -> bool:
    while start < end and not is_pair(text, start, NEWLINE):
        start += 1
    return start == end


@helper
def _are_attributes(text: Bytes, start: int, end: int, name_length: int) -> bool:
    """In "a<b and c>d" words follow the name of a tag, but they are prose."""
    word = skip(text, start, _AFTER_NAME)
    if word > end:
        return True
    word_end = skip(text, word, _ATTRIBUTE)
    if name_length == 1:
        return at(text, skip(text, word_end, WHITE)) == EQUALS
    return skip(text, word_end, _AFTER_NAME) > end or find(text, word, _TAG_OR_VALUE) < end


@helper
def closes_itself(text: Bytes, tag_end: int) -> bool:
    return text[skip_back(text, tag_end - 1, WHITE) - 1] == SLASH
