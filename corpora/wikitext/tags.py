"""Tags and their kin: comments, references, formulas, HTML, bold, italics and switches."""

from corpora.wikitext.cursor import (
    ALPHANUMERIC,
    APOSTROPHE,
    BLANKS,
    DIGITS,
    EQUALS,
    GAP,
    GREATER,
    LESS,
    LETTERS,
    NEWLINE,
    SEAM,
    SHIELD,
    SLASH,
    SPACE,
    UNDERSCORE,
    WHITE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy_until,
    find,
    helper,
    is_pair,
    line_end,
    literal,
    lower,
    next_line_start,
    paragraph_end,
    precedes_heading,
    put,
    run_length,
    scanner,
    skip,
    skip_back,
    starts,
    starts_line,
)
from corpora.wikitext.names import (
    BLOCK_TAG,
    HIDDEN_TAG,
    LINE_BREAK,
    NOTE_TAG,
    NOWIKI,
    SUPERSCRIPT,
    SWITCH,
    TAG,
    UNKNOWN,
    look_up,
)

_ANGLES = byte_set(b"<>")
_AFTER_NAME = byte_set(b" \n/\\>")
_ATTRIBUTE = LETTERS | byte_set(b"-:")
_TAG_OR_VALUE = byte_set(b"=>")

_TAG_START = byte_set(b"<")
_IN_TAG = byte_set(b"<\n")
_IN_COMMENT = byte_set(b"<-\n")
_TAG_ENDS = byte_set(b"<>\n")
_COMMENT_START, _COMMENT_END = literal(b"<!--"), literal(b"-->")
_NAMED_REFERENCE = literal(b"<ref name")
_SHIELD = literal(SHIELD)

_FORMATTING = byte_set(b"'<_")
_IN_LINE = byte_set(b"'\n")
_CAPITALS = byte_set(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ" + bytes(range(128, 256)))
_EXPONENT_STARTS = DIGITS | byte_set(b"-+&\xe2")
_BEFORE_ITALICS = byte_set(b' \n("' + bytes([SEAM]))
_CARET, _LETTER_S = b"^s"
_ITALIC, _BOLD, _BOTH = 2, 3, 5


@helper
def _tag_name(text: Bytes, i: int) -> tuple[int, int]:
    """Where the name after the `<` or `</` at i starts and ends."""
    start = i + 2 if at(text, i + 1) == SLASH else i + 1
    return start, skip(text, start, ALPHANUMERIC)


@helper
def _read_tag(text: Bytes, i: int, names: Bytes) -> tuple[int, int]:
    """The meaning of the tag at i, and its end. UNKNOWN if this is no tag."""
    start, end = _tag_name(text, i)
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
def _closes_itself(text: Bytes, tag_end: int) -> bool:
    return text[skip_back(text, tag_end - 1, WHITE) - 1] == SLASH


@scanner
def drop_hidden(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Comments, and tags whose content is not wikitext: references, formulas, galleries, <nowiki>.

    They go before all other markup, as braces and brackets inside them mean nothing.
    """
    i = n = 0
    while True:
        i, n = copy_until(text, i, out, n, _TAG_START)
        if i == len(text):
            return n
        if starts(text, i, _COMMENT_START):
            i = _comment_end(text, i)
            continue
        meaning, end = _read_tag(text, i, names)
        if meaning in (HIDDEN_TAG, NOTE_TAG, NOWIKI):
            n = put(out, n, SEAM if meaning == NOWIKI else GAP)
            if text[i + 1] != SLASH and not _closes_itself(text, end):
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
    name, name_end = _tag_name(text, start)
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
    start, end = _tag_name(text, tag)
    if end - start != name_end - name:
        return False
    while start < end and lower(text[start]) == lower(text[name]):
        start, name = start + 1, name + 1
    return start == end


@helper
def _tag_end(text: Bytes, tag: int) -> int:
    end = find(text, tag + 1, _TAG_ENDS)
    return end if _IN_TAG[at(text, end)] else end + 1


@scanner
def drop_formatting(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Bold and italics, HTML tags around kept words, and switches such as __NOTOC__."""
    i = n = 0
    # The end of the line whose apostrophes have been counted, and its false bold mark, if any.
    counted = false_bold = -1
    while True:
        i, n = copy_until(text, i, out, n, _FORMATTING)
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
    meaning, end = _read_tag(text, i, names)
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
