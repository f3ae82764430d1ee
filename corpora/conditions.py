"""The conditions of `--where`, such as `year >= 1914 and party in (Whig, Federalist)`.

They are parsed, and never run as code.
"""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

import numpy as np

MAX_CHARACTERS = 100_000
MAX_DEPTH = 50

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {"=": "=", "==": "=", "!=": "!=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "~": "~"}
_KEYWORDS = ("and", "or", "not", "in")
_TOKEN = re.compile(
    r"""\s*(?: (?P<quoted> "[^"]*" | '[^']*' | `[^`]*` | “[^”]*” | ‘[^’]*’ )
             | (?P<sign> [<>=!]=|<>|[<>=~≠≤≥(),\[\]] )
             | (?P<word> [^\s<>=!~≠≤≥(),\[\]"'`&|;] [^\s<>=!~≠≤≥(),\[\]"&|;]* )
             | (?P<stray> \S ) )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?(?:\d{1,100}\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.ASCII)
_DATE = re.compile(r"(\d{4})-\d\d(?!\d)", re.ASCII)


class Test(NamedTuple):
    """Whether a field stands to any of `values` as `sign` says."""

    field: str
    sign: str
    values: tuple[str, ...]

    def predicate(self) -> Callable[[object], bool]:
        """Numbers are compared as numbers, and all else as text, whatever its case."""
        wanted = {_comparable(value) for value in self.values}
        target, part = next(iter(wanted)), self.values[0].casefold()

        def holds(value: object) -> bool:
            text = str(value).strip().casefold()
            if self.sign == "~":
                return part in text
            readings = [_comparable(text)]
            if date := _DATE.match(text):  # as its year, and as its month or day
                readings = [int(date[1]), text[: len(part)] if _DATE.match(part) else text]
            if self.sign not in _ORDERS:
                return wanted.isdisjoint(readings) == (self.sign == "!=")
            alike = (each for each in readings if isinstance(each, str) == isinstance(target, str))
            return any(_ORDERS[self.sign](each, target) for each in alike)

        return holds


class Joined(NamedTuple):
    keyword: str  # and, or, not
    parts: "list[Test | Joined]"


Condition = Test | Joined


def parse_condition(text: str) -> Condition:
    """Raises a ValueError that gives the place."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a condition may have {MAX_CHARACTERS:,} characters")
    return _Parser(text).whole()


def meeting(condition: Condition, passing: Callable[[Test], np.ndarray]) -> np.ndarray:
    """Which documents meet it, given those that pass each test."""
    if isinstance(condition, Test):
        return passing(condition)
    met = meeting(condition.parts[0], passing)
    for part in condition.parts[1:]:
        other = meeting(part, passing)
        met = met & other if condition.keyword == "and" else met | other
    return ~met if condition.keyword == "not" else met


def _comparable(text: str) -> str | float:
    text = text.strip().casefold()
    if not _NUMBER.fullmatch(text):
        return text
    return int(text) if text.lstrip("+-").isdigit() else float(text)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, list(_TOKEN.finditer(text.rstrip()))[::-1]

    def whole(self) -> Condition:
        condition = self._joined("or", 0)
        return self._expected('"and" or "or"') if self._tokens else condition

    def _joined(self, keyword: str, depth: int) -> Condition:
        parts: list[Condition] = []
        while not parts or self._take(keyword):
            parts.append(self._joined("and", depth) if keyword == "or" else self._single(depth))
        return Joined(keyword, parts) if len(parts) > 1 else parts[0]

    def _single(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise ValueError(f"a condition may be nested {MAX_DEPTH} deep")
        if self._take("not"):
            return Joined("not", [self._single(depth + 1)])
        if self._take("("):
            inner = self._joined("or", depth + 1)
            return inner if self._take(")") else self._expected('")"')
        field, is_negated = self._name("a field"), self._take("not")
        if self._take("in"):
            return Test(field, "!=" if is_negated else "=", self._list())
        sign = None if is_negated else self._take(*_SIGNS, *_ORDERS)
        if not sign:
            self._expected('one of = != < <= > >= ~ or "in"')
        return Test(field, _SIGNS.get(sign, sign), (self._name("a value"),))

    def _list(self) -> tuple[str, ...]:
        values: list[str] = []
        if not self._take("(", "["):
            self._expected('"("')
        while not values or self._take(","):
            values.append(self._name("a value"))
        return tuple(values) if self._take(")", "]") else self._expected('")"')

    def _name(self, what: str) -> str:
        """What stands in quotation marks, or the words up to the next sign or keyword."""
        if self._tokens and self._tokens[-1]["quoted"]:
            return self._tokens.pop()["quoted"][1:-1]
        words = []
        while self._tokens and (self._tokens[-1]["word"] or "and").lower() not in _KEYWORDS:
            words.append(self._tokens.pop()["word"])
        return " ".join(words) or self._expected(what)

    def _take(self, *wanted: str) -> str | None:
        found = self._tokens[-1][0].strip().lower() if self._tokens else ""
        return self._tokens.pop() and found if found in wanted else None

    def _expected(self, what: str) -> NoReturn:
        rest = self._text[self._tokens[-1].start() :].strip() if self._tokens else ""
        place = f"at {rest[:30]!r}" if rest else "at its end"
        raise ValueError(
            f"the condition needs {what} {place}. Write it as in "
            "\"year >= 1914 and party = 'Whig'\""
        )
