"""The words of inline templates: by the wiki's own table, the common one, or the general rule."""

from collections import Counter
from functools import lru_cache

from corpora.wikitext.cursor import CALL_END, CALL_START, GAP, SEAM
from corpora.wikitext.templates import (
    common,
    dutch,
    english,
    french,
    german,
    italian,
    others,
    polish,
    portuguese,
    russian,
    spanish,
    unlisted,
)
from corpora.wikitext.templates.call import Call, Rule, pattern, shielded, trim
from corpora.wikitext.user_rules import fold_name, patterns_of

__all__ = ["MAX_NESTING", "NOTES", "QUOTATIONS", "TABLES", "expand_templates", "templates_of"]

# Each level copies the text within it, so a limit keeps the time linear.
MAX_NESTING = 100

_LANGUAGES = {
    "de": german, "es": spanish, "fr": french, "it": italian, "nl": dutch, "pl": polish,
    "pt": portuguese, "ru": russian,
}  # fmt: skip
TABLES = {
    "en": english.TEMPLATES,
    "simple": english.TEMPLATES,
    **{code: module.TEMPLATES for code, module in _LANGUAGES.items()},
    **others.TABLES,
}
_START, _END, _GAP, _SEAM = map(chr, (CALL_START, CALL_END, GAP, SEAM))
# How many characters on each side the general rule sees, and of a name the summary.
_CONTEXT = 60


def _split(names: str) -> frozenset[str]:
    return frozenset(map(fold_name, names.split(","))) if names != "," else frozenset(names)


# Where a wiki has these, they may hold several paragraphs in the middle of a line.
QUOTATIONS = _split(",".join(m.QUOTATIONS for m in (common, others, *_LANGUAGES.values())))
NOTES = _split(common.NOTES)


@lru_cache(maxsize=16)
def templates_of(language: str, rules: tuple[str, ...] = ()) -> dict[str, Rule]:
    """The rules by folded name: the user's, above the language's own, above the common ones."""
    listed = {
        name: pattern(rule) if isinstance(rule, str) else rule
        for table in (common.TEMPLATES, TABLES.get(language, {}))
        for names, rule in table.items()
        for name in _split(names)
    }
    return listed | {name: pattern(text, shielded) for name, text in patterns_of(rules).items()}


def expand_templates(
    text: bytes, templates: dict[str, Rule], dropped: Counter[str] | None = None
) -> bytes:
    """Replace each marked template by its words, the innermost first."""
    if CALL_START not in text:
        return text
    first, *openings = text.decode(errors="ignore").split(_START)
    levels = [first.split(_END)]
    for opening in openings:
        start, *afters = opening.split(_END)
        levels.append([start])
        for after in afters:
            if len(levels) > 1:
                source = "".join(levels.pop())
                words = _expand(source, levels, after, templates, dropped)
                # 2{{frac|1|2}} is not 21/2.
                apart = words[:1].isdigit() and levels[-1][-1][-1:].isdigit()
                levels[-1].append((" " if apart else _SEAM) + words + _SEAM if words else _GAP)
            levels[-1].append(after)
    # A call is left open if broken markup inside it took its end away.
    for level in levels[1:]:
        level[0] = level[0].rpartition("|")[2]
    return "".join(part for level in levels for part in level).encode()


def _expand(
    source: str,
    levels: list[list[str]],
    after: str,
    templates: dict[str, Rule],
    dropped: Counter[str] | None,
) -> str:
    if len(levels) > MAX_NESTING:
        return ""
    written = source.partition("|")[0].partition(":")[0]
    mark, arguments = source[len(written) : len(written) + 1], source[len(written) + 1 :]
    name, folded = trim(written), fold_name(written)
    rule = templates.get(folded) or templates.get(folded.partition("-")[0] + "-")
    if not rule and unlisted.is_aside(name[:_CONTEXT]):
        return ""
    call = Call(arguments.split("|") if mark else [], name)
    if rule:
        return rule(call)
    before = "".join(part[-_CONTEXT:] for part in levels[-1][-3:])[-_CONTEXT:]
    words = unlisted.words_of(call, before, after[:_CONTEXT], len(levels) > 1, mark == ":")
    if words == "" and dropped is not None:
        shown = "".join(filter(str.isprintable, name[:_CONTEXT])).replace("_", " ").lower()
        if shown := " ".join(shown.split()):
            dropped[shown] += 1
    return words or ""
