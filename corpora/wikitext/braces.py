"""Templates: those that may have words to keep are marked, and the rest dropped."""

from corpora.wikitext.cursor import (
    BLANKS,
    CALL_END,
    CALL_START,
    CLOSE_BRACE,
    COLON,
    EQUALS,
    GAP,
    HYPHEN,
    NEWLINE,
    OPEN_BRACE,
    OPEN_SQUARE,
    PIPE,
    WHITE,
    WORDLIKE,
    Bytes,
    at,
    byte_set,
    copy_until,
    find,
    helper,
    is_pair,
    next_line_start,
    precedes_heading,
    put,
    scanner,
    skip,
    skip_back,
    starts_line,
)
from corpora.wikitext.names import (
    CALL_PREFIX,
    KEPT_TEMPLATE,
    NOTE_TEMPLATE,
    QUOTATION,
    TEMPLATE,
    UNKNOWN,
    look_up,
)

_BRACES = byte_set(b"{}")
_BRACES_AND_LINES = byte_set(b"{}\n")
_NAME_ENDS = byte_set(b"{}|:")
_PROSE_STARTS = WORDLIKE | byte_set(b"'\"[")
_PARAMETER_STARTS = byte_set(b"|}")
_IN_PARAMETER_NAME = WORDLIKE | byte_set(b" _-")
_BULLET = ord("*")
_BEFORE_LINE = BLANKS | byte_set(b"*#:;")
_BEFORE_WORD = BLANKS | byte_set(b"'\"")
_SENTENCE_GOES_ON = byte_set(b"abcdefghijklmnopqrstuvwxyz(," + bytes(range(128, 256)))
_IN_LINK_PART = ~byte_set(b"[]|\n")

# In bytes: the longest template without a rule that may keep words, and how far to look around it.
MAX_UNLISTED = 2000
_NEARBY = 256

# What the lines directly inside an open template have looked like.
_PARAMETERS, _PARAGRAPHS, _SECTIONS = range(3)
_UNCLOSED = -1


@scanner
def mark_templates(text: Bytes, out: Bytes, names: Bytes, partners: Bytes) -> int:
    """Put kept templates between marks. `partners` is working space: an integer for each byte."""
    _pair_braces(text, names, partners)
    i = n = 0
    # The innermost kept template that is open; partners[kept + 1] is the one around it.
    kept = _UNCLOSED
    while True:
        i, n = copy_until(text, i, out, n, _BRACES)
        if i == len(text):
            return n
        while kept != _UNCLOSED and partners[kept] - 2 < i:
            kept = partners[kept + 1]
        if kept != _UNCLOSED and partners[kept] - 2 == i:
            i, n = i + 2, put(out, n, CALL_END)
        elif is_pair(text, i, CLOSE_BRACE):
            i, n = i + 2, put(out, n, GAP)
        elif not _opens_template(text, i):
            i, n = i + 1, put(out, n, text[i])
        elif partners[i] == _UNCLOSED:
            i, n = _unclosed_end(text, i, partners), put(out, n, GAP)
        else:
            meaning, name = _read_name(text, i, names)
            if meaning in (KEPT_TEMPLATE, QUOTATION) or (
                meaning == UNKNOWN and _is_in_text(text, i, partners[i], out, n)
            ):
                partners[i + 1], kept = kept, i
                i, n = name, put(out, n, CALL_START)
            else:
                i, n = partners[i], put(out, n, GAP)


@helper
def _is_in_text(text: Bytes, start: int, end: int, out: Bytes, n: int) -> bool:
    """Whether a template with no rule is worth a closer look: `templates.unlisted` decides."""
    if end - start > MAX_UNLISTED or text[start + 2] == OPEN_BRACE:
        return False
    before = _look_back(out, n, _BEFORE_LINE)
    starts_a_line = at(out, before) == NEWLINE
    if starts_a_line and at(out, _look_back(out, before, WHITE)) == COLON:
        return True  # A quotation, perhaps.
    for i in range(start, end):
        if text[i] == NEWLINE:
            return False
    if starts_a_line:
        return _SENTENCE_GOES_ON[at(text, skip(text, end, _BEFORE_WORD))] and not _in_row(text, end)
    # In a link's target or address, it would cut that short.
    return at(out, _look_back(out, n, _IN_LINK_PART)) != OPEN_SQUARE


@helper
def _look_back(text: Bytes, end: int, passed: Bytes) -> int:
    """The last place before `end` that holds none of these bytes, if it is near."""
    i = end - 1
    while i >= 0 and end - i < _NEARBY and passed[text[i]]:
        i -= 1
    return i


@helper
def _in_row(text: Bytes, start: int) -> bool:
    i = start
    while i < start + _NEARBY and at(text, i) != NEWLINE and not is_pair(text, i, PIPE):
        i += 1
    return is_pair(text, i, PIPE)


@helper
def _opens_template(text: Bytes, i: int) -> bool:
    """In -{{{lang|de|Mühle}}}- the first brace is variant markup."""
    if not is_pair(text, i, OPEN_BRACE):
        return False
    return at(text, i - 1) != HYPHEN or _opening_width(text, i) == 2


@helper
def _pair_braces(text: Bytes, names: Bytes, partners: Bytes) -> None:
    """Set partners[i] to the end of the template that opens at i, or _UNCLOSED.

    While a template is open, partners[i] is the one around it and partners[i + 1] what its lines
    look like. So the stack needs no room of its own, and has no limit.
    """
    top = _UNCLOSED
    i = find(text, 0, _BRACES)
    while i < len(text):
        if text[i] == NEWLINE:
            partners[top + 1] = _judge_line(text, i, partners[top + 1])
            i += 1
        elif _opens_template(text, i):
            partners[i], partners[i + 1] = top, _PARAMETERS
            top = i
            i += _opening_width(text, i)
        elif top != _UNCLOSED and is_pair(text, i, CLOSE_BRACE):
            opening, top = top, partners[top]
            end = i + (_opening_width(text, opening) if at(text, i + 2) == CLOSE_BRACE else 2)
            stray = _is_stray(text, opening, partners[opening + 1], names)
            partners[opening] = _UNCLOSED if stray else end
            i = end
        else:
            i += 1
        i = find(text, i, _BRACES) if top == _UNCLOSED else find(text, i, _BRACES_AND_LINES)
    while top != _UNCLOSED:
        opening, top = top, partners[top]
        partners[opening] = _UNCLOSED


@helper
def _opening_width(text: Bytes, i: int) -> int:
    """Three braces open a parameter, {{{1}}}; two a template."""
    return 3 if at(text, i + 2) == OPEN_BRACE and at(text, i + 3) != OPEN_BRACE else 2


@helper
def _judge_line(text: Bytes, newline: int, so_far: int) -> int:
    if so_far == _SECTIONS or precedes_heading(text, newline):
        return _SECTIONS
    first = next_line_start(text, newline)
    if _PARAMETER_STARTS[first] or _ends_with_bar(text, newline):
        return _PARAMETERS
    if _PROSE_STARTS[first] and starts_line(text, newline):
        assigns = at(text, skip(text, newline + 1, _IN_PARAMETER_NAME)) == EQUALS
        return _PARAMETERS if assigns else _PARAGRAPHS
    return so_far


@helper
def _ends_with_bar(text: Bytes, newline: int) -> bool:
    """Some write the bar after each parameter, not before it."""
    return at(text, skip_back(text, newline, BLANKS) - 1) == PIPE


@helper
def _is_stray(text: Bytes, opening: int, lines: int, names: Bytes) -> bool:
    """Whether the braces pair only by chance, with the article's own paragraphs between them."""
    if lines == _PARAGRAPHS:
        return _read_name(text, opening, names)[0] not in (QUOTATION, NOTE_TEMPLATE)
    return lines == _SECTIONS


@helper
def _read_name(text: Bytes, opening: int, names: Bytes) -> tuple[int, int]:
    """The meaning of the template's name, and where the name starts, past any "Template:"."""
    start = opening + 2
    end = find(text, start, _NAME_ENDS)
    meaning = look_up(names, TEMPLATE, text, start, end)
    if meaning == CALL_PREFIX and at(text, end) == COLON:
        start = end + 1
        end = find(text, start, _NAME_ENDS)
        meaning = look_up(names, TEMPLATE, text, start, end)
    if meaning == UNKNOWN:
        # A family, such as lang-fr, is listed as "lang-".
        for i in range(start, end):
            if text[i] == HYPHEN:
                return look_up(names, TEMPLATE, text, start, i + 1) if i > start else UNKNOWN, start
    return meaning, start


@helper
def _unclosed_end(text: Bytes, opening: int, partners: Bytes) -> int:
    """An unclosed template runs to a single closing brace, or to its last line of parameters."""
    in_parameters = False
    i = find(text, opening + _opening_width(text, opening), _BRACES_AND_LINES)
    while i < len(text):
        if text[i] == NEWLINE:
            following = skip(text, i, WHITE)
            if not _continues_parameters(text, i, following, in_parameters):
                break
            i, in_parameters = following, True
        elif _opens_template(text, i):
            i = i + _opening_width(text, i) if partners[i] == _UNCLOSED else partners[i]
        elif text[i] == CLOSE_BRACE:
            return i + 1
        else:
            i += 1
        i = find(text, i, _BRACES_AND_LINES)
    return i


@helper
def _continues_parameters(text: Bytes, newline: int, following: int, in_parameters: bool) -> bool:
    if _PARAMETER_STARTS[at(text, following)]:
        return True
    first = next_line_start(text, newline)
    # A parameter may hold a list.
    return first != NEWLINE and (
        first == _BULLET and in_parameters or _ends_with_bar(text, newline)
    )
