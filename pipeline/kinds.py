"""The kinds of value that an option takes. Each accepts a flag's text, or the value itself."""

import math
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from corpora.errors import InputError
from corpora.metadata import NamePattern
from corpora.search.conditions import parse_condition
from corpora.text.splitters import OWN, SPLITTERS
from corpora.wikitext.user_rules import read_rules
from corpora.word_lists import read_lemmas, read_stop_words


@dataclass(frozen=True)
class Kind:
    """`parse` raises ValueError or TypeError for a value that is not as `expected` says."""

    parse: Callable[[Any], Any]
    expected: str
    metavar: str = "N"
    repeatable: bool = False
    reads_file: bool = False  # a string is a path, and the value is what the file holds


def option(default: Any, kind: Kind, group: str, about: str, flag: str | None = None) -> Any:
    """A dataclass field that is also a flag, a TOML key and a keyword of `build`."""
    return field(
        default=default, metadata={"kind": kind, "group": group, "about": about, "flag": flag}
    )


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def whole(lowest: int, highest: int = 2**63 - 1) -> Kind:
    def parse(value: Any) -> int:
        _require(isinstance(value, str | Integral) and not isinstance(value, bool))
        _require(lowest <= int(value) <= highest)
        return int(value)

    bounds = f"of {lowest} or more" if highest == 2**63 - 1 else f"from {lowest} to {highest:,}"
    return Kind(parse, f"a whole number {bounds}")


def number(lowest: float, highest: float) -> Kind:
    def parse(value: Any) -> float:
        _require(isinstance(value, str | Real) and not isinstance(value, bool))
        _require(lowest <= float(value) <= highest)
        return float(value)

    return Kind(parse, f"a number from {lowest:g} to {highest:g}", "X")


def choice(*names: str) -> Kind:
    def parse(value: Any) -> str:
        _require(isinstance(value, str) and value.lower() in names)
        return value.lower()

    return Kind(parse, "one of " + ", ".join(names), "|".join(names))


def _text(value: Any) -> str:
    value = os.fspath(value)
    _require(isinstance(value, str) and bool(value))
    return value


def text(metavar: str) -> Kind:
    return Kind(_text, "a string", metavar)


def texts(metavar: str) -> Kind:
    def parse(value: Any) -> tuple[str, ...]:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(_text, value if several else [value]))

    return Kind(parse, "a string or a list of strings", metavar, repeatable=True)


def _switch(value: Any) -> bool:
    spelt = str(value).lower()
    _require(spelt in ("true", "false"))
    return spelt == "true"


def _size(value: Any) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d*)?) *(?:([kmgt])i?)?b?", str(value).strip().lower())
    if match is None:
        raise ValueError
    size = float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")
    _require(1 <= size < math.inf)
    return int(size)


def _condition(value: Any) -> str:
    """An empty one keeps every document, where --from would pass on its source's."""
    _require(isinstance(value, str))
    try:
        if value.strip():
            parse_condition(value)
    except ValueError as problem:
        raise InputError(f"--where {value[:200]!r}: {problem}.") from None
    return value.strip()


def _name_pattern(value: Any) -> str:
    NamePattern(_text(value))
    return value


def _splitter(value: Any) -> str:
    return value if _text(value).startswith(OWN) else choice(*SPLITTERS).parse(value)


SPLITTER = Kind(_splitter, f"one of {', '.join(SPLITTERS)}", "|".join(SPLITTERS))
NAME_PATTERN = Kind(
    _name_pattern, 'a pattern such as "{year}_{author}", with a sign between its fields', "PATTERN"
)
CONDITION = Kind(_condition, 'a condition such as "year>=1914"', "CONDITION")
SWITCH = Kind(_switch, "true or false")
SIZE = Kind(_size, "a size such as 4G or 500M", "SIZE")
TEMPLATE_RULES = Kind(
    read_rules, "a file of rules, a list of rules, or none", "FILE", reads_file=True
)


def _stop_list(value: Any) -> tuple[str, ...]:
    """The words are kept, not the path: later stages need no file."""
    if not isinstance(value, str | os.PathLike):
        return tuple(sorted(set(texts("").parse(value))))
    if str(value).lower() == "none":
        return ()
    return tuple(sorted(read_stop_words(value)))


def _lemma_list(value: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(value, str | os.PathLike):
        value = {} if str(value).lower() == "none" else read_lemmas(value)
    pairs = [(_text(form), "_".join(_text(lemma).split())) for form, lemma in dict(value).items()]
    _require(all(lemma and form.split() == [form] for form, lemma in pairs))
    return tuple(sorted(pairs))


LEMMA_LIST = Kind(
    _lemma_list, "a file, a dict from words to their lemmas, or none", "FILE|none", reads_file=True
)
STOP_LIST = Kind(
    _stop_list, "a file of words, a list of words, or none", "FILE|none", reads_file=True
)
