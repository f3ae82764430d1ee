"""The rules of `--templates`: lines such as "unit, qty = {1}[ {2}]". They are data, never code."""

import os
import re
import unicodedata
from collections.abc import Iterable

from corpora.errors import AnyPath, InputError
from corpora.files.read import read_lines

MAX_RULES = 10_000
MAX_CHARACTERS = 200

_IGNORED_IN_NAMES = dict.fromkeys([*range(ord(" ") + 1), ord("_")])
_SEPARATOR = re.compile(r" *\t[\t ]*=?|=")
_FIELD = re.compile(r"\{([^{}]*)\}")
_OPTIONAL = re.compile(r"\[[^][]*\]")
_ARGUMENT = re.compile(r"[1-9]\d*|[^\W\d][\w -]{0,40}")
_EXAMPLE = "unit = {1} {2}"


def fold_name(name: str) -> str:
    """A template's name, whatever its case, spaces and underscores."""
    return name.lower().translate(_IGNORED_IN_NAMES)


def read_rules(source: AnyPath | Iterable[str]) -> tuple[str, ...]:
    """The checked rules of a file, or of its lines: one a name, in order and in one spelling."""
    lines: Iterable[tuple[int, str]]
    if not isinstance(source, str | os.PathLike):
        name, lines = "--templates", enumerate(source, 1)
    elif str(source).lower() == "none":
        return ()
    else:
        name, lines = str(source), read_lines(source)
    patterns: dict[str, str] = {}
    for number, line in lines:
        try:
            _add_line(unicodedata.normalize("NFC", line), patterns)
        except ValueError as problem:
            raise InputError(f"{name}, line {number:,}: {problem}") from None
    return tuple(f"{name} = {pattern}".rstrip() for name, pattern in sorted(patterns.items()))


def patterns_of(rules: Iterable[str]) -> dict[str, str]:
    """What `read_rules` gave, by folded name."""
    parts = (rule.partition("=") for rule in rules)
    return {fold_name(name): pattern.strip() for name, _, pattern in parts}


def _add_line(line: str, patterns: dict[str, str]) -> None:
    if not line.strip() or line.lstrip().startswith("#"):
        return
    if len(line) > 10 * MAX_CHARACTERS:
        raise ValueError(
            f"a line may have {10 * MAX_CHARACTERS:,} characters. Give a file of rules."
        )
    names, *rest = _SEPARATOR.split(line.lstrip(), maxsplit=1)
    if not rest:
        raise ValueError(f"{line[:60]!r} has no equals sign. Write a rule as: {_EXAMPLE}")
    pattern = _checked_pattern(" ".join(rest[0].split()))
    for name in map(str.strip, names.split(",")):
        if not fold_name(name) or re.search(r"^#|[][{}|:<>]", name):
            raise ValueError(
                f"{name[:60]!r} is no template's name. Give it without braces, arguments or "
                f'"Template:", as in: {_EXAMPLE}'
            )
        if patterns.setdefault(fold_name(name), pattern) != pattern:
            raise ValueError(f"{name[:60]!r} already has another rule. Keep one of the two.")
    if len(patterns) > MAX_RULES:
        raise ValueError(f"there are rules for more than {MAX_RULES:,} templates. Remove some.")


def _checked_pattern(pattern: str) -> str:
    if len(pattern) > MAX_CHARACTERS:
        raise ValueError(f"the words may have {MAX_CHARACTERS} characters. Shorten them.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in pattern):
        raise ValueError("the words hold a control character. Remove it.")
    if re.search(r"[][{}]", _OPTIONAL.sub("", _FIELD.sub("", pattern))):
        raise ValueError(
            f"the brackets in {pattern!r} do not pair, or are nested. "
            "Write an argument as {1}, and an optional part as [ {2}]."
        )
    fields = [[key.strip().lower() for key in text.split("|")] for text in _FIELD.findall(pattern)]
    keys = [key for field in fields for key in field]
    for key in keys:
        if not _ARGUMENT.fullmatch(key):
            raise ValueError(f"{key!r} is no argument. Give its number, from 1, or its name.")
        # Nested calls would double the text at each level.
        if keys.count(key) > 1:
            raise ValueError(f"the argument {key!r} is used twice. Use each once.")
    return _FIELD.sub(lambda _: "{" + "|".join(fields.pop(0)) + "}", pattern)
