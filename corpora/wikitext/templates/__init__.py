"""The words of inline templates. Each language has one module, and a place in `_LANGUAGES`."""

import re
from functools import cache

from corpora.wikitext.cursor import CALL_END, CALL_START, GAP, SEAM
from corpora.wikitext.templates import english, german, italian, quantities
from corpora.wikitext.templates.call import Call, Rule, pattern

__all__ = ["MAX_NESTING", "NOTES", "QUOTATIONS", "expand_templates", "templates_of"]

# Each level copies the text within it, so a limit keeps the time linear.
MAX_NESTING = 100

_LANGUAGES = {"en": english, "de": german, "it": italian}
_START, _END, _GAP, _SEAM = map(chr, (CALL_START, CALL_END, GAP, SEAM))
_CALL_MARKS = re.compile(f"([{_START}{_END}])")
_NAME_END = re.compile("[|:]")
_IGNORED_IN_NAMES = dict.fromkeys([*range(ord(" ") + 1), ord("_")])


def _fold(name: str) -> str:
    return name.lower().translate(_IGNORED_IN_NAMES)


def _split(names: str) -> frozenset[str]:
    return frozenset(map(_fold, names.split(",")))


# The templates that may hold several paragraphs in the middle of a line.
QUOTATIONS = _split(",".join(module.QUOTATIONS for module in _LANGUAGES.values()))
NOTES = _split(english.NOTES)


@cache
def templates_of(language: str) -> dict[str, Rule]:
    """The rules by folded name. The English ones hold on every wiki, under its own."""
    # Elsewhere the names of units would be foreign words.
    units = {} if language == "en" else {"convert": quantities.convert_briefly}
    own = _LANGUAGES[language].TEMPLATES if language in _LANGUAGES else {}
    return {
        name: pattern(rule) if isinstance(rule, str) else rule
        for table in (english.TEMPLATES, units, own)
        for names, rule in table.items()
        for name in _split(names)
    }


def expand_templates(text: bytes, templates: dict[str, Rule]) -> bytes:
    """Replace each marked template by its words, the innermost first."""
    if CALL_START not in text:
        return text
    levels: list[list[str]] = [[]]
    for part in _CALL_MARKS.split(text.decode(errors="ignore")):
        if part == _START:
            levels.append([])
        elif part != _END:
            levels[-1].append(part)
        elif len(levels) > 1:
            source = "".join(levels.pop())
            words = _expand(source, templates) if len(levels) <= MAX_NESTING else ""
            # 2{{frac|1|2}} is not 21/2.
            apart = words[:1].isdigit() and levels[-1][-1][-1:].isdigit()
            levels[-1].append((" " if apart else _SEAM) + words + _SEAM if words else _GAP)
    # A call is left open if broken markup inside it took its end away.
    for level in levels[1:]:
        level[0] = level[0].rpartition("|")[2]
    return "".join(part for level in levels for part in level).encode()


def _expand(source: str, templates: dict[str, Rule]) -> str:
    name, *rest = _NAME_END.split(source, maxsplit=1)
    name = _fold(name)
    rule = templates.get(name) or templates.get(name.partition("-")[0] + "-")
    return rule(Call(rest[0].split("|") if rest else [])) if rule else ""
