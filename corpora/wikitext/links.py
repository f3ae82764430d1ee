"""Links keep their labels. Pictures, categories and links to other languages go."""

from corpora.wikitext.cursor import (
    ALPHANUMERIC,
    BLANKS,
    CALL_END,
    CALL_START,
    CLOSE_ROUND,
    CLOSE_SQUARE,
    COLON,
    DIGITS,
    GAP,
    HYPHEN,
    LETTERS,
    NEWLINE,
    OPEN_ROUND,
    OPEN_SQUARE,
    PIPE,
    SEAM,
    SLASH,
    SPACE,
    SPACES,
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
    scanner,
    skip,
    skip_back,
    starts,
    starts_line,
)
from corpora.wikitext.names import (
    FILE_SUFFIX,
    HIDDEN_LINK,
    LINK_PREFIX,
    SISTER_LINK,
    UNKNOWN,
    look_up,
)

_CALLS = bytes([CALL_START, CALL_END])
_BRACKETS = byte_set(b"[]\n")
_TARGET_ENDS = byte_set(b"[]|\n" + _CALLS)
_PREFIX_ENDS = _TARGET_ENDS | byte_set(b":")
_ADDRESS_ENDS = byte_set(b' []<"\n' + _CALLS)
_BEFORE_TARGET = byte_set(b" :")
_CAPTION_GOES_ON = byte_set(b"|]\n")
_SMALL_LETTERS = byte_set(b"abcdefghijklmnopqrstuvwxyz")
_SIMPLE, _MAIL = literal(b"simple:"), literal(b"mailto:")
_THUMB, _PIXELS = literal(b"thumb"), literal(b"px")
_OPTION_ENDS = byte_set(b"|]")
_COMMA, _STOP = b",."


@scanner
def resolve_links(text: Bytes, out: Bytes, names: Bytes) -> int:
    """Replace each link, internal or external, by what it shows."""
    i = n = 0
    # Up to here a search for a caption's end has already failed.
    searched = 0
    in_external = in_bracket = False
    while True:
        i, n = copy_until(text, i, out, n, _BRACKETS)
        if i == len(text):
            return n
        if text[i] == NEWLINE:
            in_external = in_bracket = False
            i, n = i + 1, put(out, n, NEWLINE)
        elif text[i] == CLOSE_SQUARE:
            if is_pair(text, i, CLOSE_SQUARE):
                i, n = i + 2, put(out, n, SEAM)
            else:
                i, n = i + 1, put(out, n, SEAM if in_external and not in_bracket else CLOSE_SQUARE)
                in_external, in_bracket = in_external and in_bracket, False
        elif _opens_external(text, i):
            in_external = True
            i, n = _address_end(text, i + 1), put(out, n, GAP)
        elif is_pair(text, i, OPEN_SQUARE) and _opens_external(text, i + 1):
            # An address in double brackets, by mistake.
            i, n = _address_end(text, i + 2), put(out, n, GAP)
        elif not _opens_internal(text, i):
            in_bracket = True
            i, n = i + 1, put(out, n, OPEN_SQUARE)
        elif _is_hidden(text, i, names):
            i, searched = _hidden_end(text, i, searched)
            n = put(out, n, GAP)
        else:
            i, n = _open_label(text, i, out, put(out, n, SEAM), names)


@helper
def _opens_internal(text: Bytes, i: int) -> bool:
    return is_pair(text, i, OPEN_SQUARE) and at(text, i + 2) != OPEN_SQUARE


@helper
def _opens_external(text: Bytes, i: int) -> bool:
    if at(text, i + 1) == GAP and at(text, i + 2) == SPACE:
        # A template supplied the address.
        return at(text, i - 1) != OPEN_SQUARE
    start = skip(text, i + 1, BLANKS)
    end = skip(text, start, LETTERS)
    if at(text, end) == COLON:
        end += 1
    elif end > start:
        return False
    return is_pair(text, end, SLASH) or starts(text, start, _MAIL)


@helper
def _address_end(text: Bytes, i: int) -> int:
    return skip(text, find(text, skip(text, i, SPACES), _ADDRESS_ENDS), BLANKS)


@helper
def _is_hidden(text: Bytes, link: int, names: Bytes) -> bool:
    start = skip(text, link + 2, BLANKS)
    colon = find(text, start, _PREFIX_ENDS)
    if at(text, colon) != COLON or colon == start:
        return False
    meaning = look_up(names, LINK_PREFIX, text, start, colon)
    if meaning != UNKNOWN:
        return meaning == HIDDEN_LINK
    if _is_picture(text, colon, names):
        return True
    if not _is_language(text, start, colon):
        return False
    # [[It: Chapter Two]] is a title, and [[de:Mühle|mill]] was meant to be read.
    end = find(text, colon, _TARGET_ENDS)
    if _SMALL_LETTERS[text[start]] and at(text, end) != PIPE:
        return True
    alone = starts_line(text, link) and next_line_start(text, end + 1) == NEWLINE
    return alone and at(text, colon + 1) != SPACE


@helper
def _is_picture(text: Bytes, colon: int, names: Bytes) -> bool:
    """Under a prefix that is not listed, a file's suffix tells, or an option such as 250px."""
    i = find(text, colon, _TARGET_ENDS)
    end = skip_back(text, i, BLANKS)
    suffix = skip_back(text, end, ALPHANUMERIC)
    if text[suffix - 1] == _STOP and look_up(names, FILE_SUFFIX, text, suffix, end) != UNKNOWN:
        return True
    while at(text, i) == PIPE:
        option = skip(text, i + 1, BLANKS)
        unit = skip(text, option, DIGITS)
        word = _PIXELS if unit > option else _THUMB
        if (
            starts(text, unit, word)
            and _OPTION_ENDS[at(text, skip(text, unit + len(word), BLANKS))]
        ):
            return True
        i = find(text, option, _TARGET_ENDS)
    return False


@helper
def _is_language(text: Bytes, start: int, colon: int) -> bool:
    end = skip(text, start, LETTERS)
    if 2 <= end - start <= 3:
        return end == colon or (text[end] == HYPHEN and _SMALL_LETTERS[text[start]])
    return starts(text, start, _SIMPLE)


@helper
def _hidden_end(text: Bytes, link: int, searched: int) -> tuple[int, int]:
    """The end of a link whose caption may hold others, and how far searches have now failed.

    One that does not close within its paragraph ends with its line.
    """
    depth, in_bracket = 1, False
    i = find(text, link + 2, _BRACKETS)
    while i < len(text):
        width = 1
        if text[i] == NEWLINE:
            if i < searched or _ends_caption(text, i):
                break
        elif is_pair(text, i, OPEN_SQUARE):
            depth, width = depth + 1, 2
        elif text[i] == OPEN_SQUARE:
            in_bracket = True
        elif is_pair(text, i, CLOSE_SQUARE) and not (in_bracket and _closes_three(text, i)):
            depth, width = depth - 1, 2
            if depth == 0:
                return i + 2, searched
        else:
            in_bracket = False
        i = find(text, i + width, _BRACKETS)
    return line_end(text, link), max(searched, i)


@helper
def _closes_three(text: Bytes, i: int) -> bool:
    return at(text, i + 2) == CLOSE_SQUARE


@helper
def _ends_caption(text: Bytes, newline: int) -> bool:
    if precedes_heading(text, newline):
        return True
    return starts_line(text, newline) and not _CAPTION_GOES_ON[next_line_start(text, newline)]


@helper
def _open_label(text: Bytes, link: int, out: Bytes, n: int, names: Bytes) -> tuple[int, int]:
    """Move on to what the link shows. Its closing brackets are dropped when they come."""
    start = skip(text, link + 2, _BEFORE_TARGET)
    end = find(text, start, _TARGET_ENDS)
    piped = at(text, end) == PIPE
    if piped and at(text, end + 1) != CLOSE_SQUARE:
        return end + 1, n
    colon = find(text, start, _PREFIX_ENDS)
    if colon < end:
        foreign = text[link + 2] == COLON and _is_language(text, start, colon)
        if foreign or look_up(names, LINK_PREFIX, text, start, colon) == SISTER_LINK:
            start = colon + 1
    if piped:
        return end + 1, copy(text, start, _short_title_end(text, start, end), out, n)
    return start, n


@helper
def _short_title_end(text: Bytes, start: int, end: int) -> int:
    """An empty label stands for the title less its qualifier: [[Mercury (planet)|]]."""
    qualifier = OPEN_ROUND if text[end - 1] == CLOSE_ROUND else _COMMA
    for i in range(start + 1, end):
        if text[i] == qualifier:
            return skip_back(text, i, BLANKS)
    return end
