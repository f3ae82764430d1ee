"""Tell hard-wrapped prose from verse and lists, and join its lines and its broken words."""

import itertools
import re
from collections.abc import Callable
from functools import lru_cache

_NARROWEST, _WIDEST = 30, 135
_WIDER_THAN_VERSE = 55
_MOST_LINES_A_SENTENCE = 15
_SAMPLE = 1 << 16
_CLOSERS = "\"'”’»«“)]_*"
_STOPS = (".", "!", "?", "…", "。", "؟", "।")
_INNER_STOP = re.compile(r"""[.!?؟।]["'”’»«“)]* +["'“‘«»„(]?(\w)""")
_ITEM = re.compile(r"(?:[-*•–]|\d{1,2}[.)]) ")
_HYPHENS = "-\u2010\xad¬"
# Between the two steps, CR stands for a line end that is known to be mere wrapping.
_BREAK = re.compile(rf"\b(\w+)([{_HYPHENS}]) *([\r\n])[ \t]*(?=(\w+))")
_ENDS_BROKEN = re.compile(rf"\w[{_HYPHENS}]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller"])


def margin_of(text: str) -> int:
    """The width at which the text was wrapped, or 0 if its line ends mean something."""
    lines = [line.rstrip() for line in text[:_SAMPLE].split("\n")]
    pairs = [(line, after.lstrip()) for line, after in itertools.pairwise(lines) if line and after]
    if not pairs:
        return 0
    margin = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10]
    if not _NARROWEST <= margin <= _WIDEST:
        return 0
    unended = [pair for pair in pairs if not _has_stop(pair[0])]
    full = [(line, after) for line, after in unended if _is_full(line, after, margin)]
    running_on = sum(line[-1] not in ",;:" and _may_continue(after) for line, after in full)
    if 2 * len(full) < len(pairs) or 4 * len(full) < 3 * len(unended) or 3 * running_on < len(full):
        return 0
    # Short texts of like length run on too, but hold no sentences that end where they please.
    inner = _INNER_STOP.findall(text, 0, _SAMPLE)
    last = sum(_has_stop(line) for line, after in itertools.pairwise([*lines, ""]) if not after)
    if (len(inner) + last + len(pairs) - len(unended)) * _MOST_LINES_A_SENTENCE < len(full):
        return 0
    opening = sum(not letter.islower() for letter in inner)
    if margin < _WIDER_THAN_VERSE:
        return margin if opening > len(pairs) - len(unended) else 0
    is_prose = last and (not text.lstrip()[0].islower() or 6 * len(inner) > len(full) > 7)
    return margin if opening or is_prose else 0


def _has_stop(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _may_continue(line: str) -> bool:
    return line[0].isalpha() and not line[0].isupper()


def _is_full(line: str, after: str, margin: int) -> bool:
    """Whether the next word would hardly have fitted. In print, letters differ in width."""
    return len(line) + 1 + len(after.partition(" ")[0]) > 0.85 * margin and len(line) < 1.3 * margin


def unwrapped(text: str, margin: int) -> str:
    """A short line still ends its paragraph, as a heading or a line of verse does."""
    lines = [line.rstrip() for line in text.split("\n")]
    parts, is_joined = [], False
    for line, after in itertools.pairwise([*lines, ""]):
        parts.append(line.lstrip() if is_joined else line)
        is_joined = _runs_on(line, after.lstrip(), margin)
        parts.append("\n" if not is_joined else "\r" if _ENDS_BROKEN.fullmatch(line[-2:]) else " ")
    return "".join(parts[:-1]) if " " in parts or "\r" in parts else text


def _runs_on(line: str, after: str, margin: int) -> bool:
    if not (line and after):
        return False
    if _ITEM.match(after) and (line.endswith((*_STOPS, ":")) or _ITEM.match(line.lstrip())):
        return False
    is_unended = len(line) > 0.6 * margin and after[0].islower() and line[-1] not in ",;:"
    return _is_full(line, after, margin) or (is_unended and not _has_stop(line))


def with_whole_words(text: str, language: str, is_wrapped: bool) -> str:
    """A hyphen at a line's end stays in a compound. The text is asked first, then a dictionary."""
    spelt = set(_WORD.findall(text.lower()))
    is_known = _dictionary(language)

    def mend(match: re.Match[str]) -> str:
        start, hyphen, line_end, rest = match.groups()
        word, compound = f"{start}{rest}".lower(), f"{start}-{rest}".lower()
        is_sure = is_wrapped or line_end == "\r"
        if hyphen in "\xad¬":
            return start
        if compound in spelt and word not in spelt:
            return start + hyphen
        if word.isalpha() and (not rest[0].isupper() or (start + rest).isupper()):
            if word in spelt or (is_known(word) and not is_known(compound)):
                return start
            if is_sure and rest in _CONJUNCTIONS:
                return f"{start}{hyphen} "
            if is_sure and not (is_known(compound) or (is_known(start) and is_known(rest))):
                return start
        return start + hyphen if is_sure else match[0]

    return _BREAK.sub(mend, text).replace("\r", " ")


@lru_cache
def _dictionary(language: str) -> Callable[[str], bool]:
    from simplemma import is_known

    from corpora.text.languages import language_code

    code = language_code(language)
    try:
        is_known("a", code)
    except ValueError:  # It has no dictionary for this language.
        return lambda word: False
    return lambda word: is_known(word, code)
