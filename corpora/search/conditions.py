"""The conditions of `--where`, such as `year >= 1914 and party in (Whig, Federalist)`.

They are parsed, and never run as code.
"""

import contextlib
import itertools
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

from corpora.dates import date_bounds, date_readings, month_named
from corpora.errors import InputError
from corpora.fields import CENTURY_DOUBT, DAY_DOUBT, FieldType, Value
from corpora.numerals import is_missing, number_readings

MAX_CHARACTERS = 100_000
MAX_DEPTH = 50
_MAX_STEPS = 20_000
_ANY_TYPE = [FieldType("text"), FieldType("number"), FieldType("date")]

# The least and the greatest that a value stands for: the date 1914 is all of that year.
Span = tuple[Any, Any]

_ORDERS: dict[str, Callable[[Span, Span], bool]] = {
    "<": lambda value, literal: value[1] < literal[0],
    "<=": lambda value, literal: value[1] <= literal[1],
    ">": lambda value, literal: value[0] > literal[1],
    ">=": lambda value, literal: value[0] >= literal[0],
}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_SIGNS = {"=": "=", "==": "=", "!=": "!=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "~": "~"}
_KEYWORDS = ("and", "or", "not", "in")
_TOKEN = re.compile(
    r"""\s*(?: (?P<quoted> "[^"]*" | '[^']*' | `[^`]*` | “[^”]*” | ‘[^’]*’ )
             | (?P<sign> [<>=!]=|<>|[<>=~≠≤≥(),\[\]] )
             | (?P<word> [^\s<>=!~≠≤≥(),\[\]"'`&|;] [^\s<>=!~≠≤≥(),\[\]"&|;]* )
             | (?P<stray> \S ) )""",
    re.VERBOSE,
)
_QUOTES = ("''", '""', "``", "“”", "‘’")


class Test(NamedTuple):
    """Whether a field stands to any of `values` as `sign` says."""

    field: str
    sign: str
    values: tuple[str, ...]

    def predicate(self, field_type: FieldType) -> Callable[[Any], bool]:
        """A test of what `field_type.read` gives. It raises if its answer hangs on a doubt."""
        if self.sign == "~":
            part = self.values[0].casefold()
            return lambda value: _contains(value, part, field_type)
        literals: dict[str, list[list[Span]]] = {}
        points = set[tuple[str, Span]]()  # so that a long list costs no more than a short one
        for literal in self.values:
            scale, spans = self._literal(literal, field_type)
            others = literals.setdefault(scale, [])
            if scale != "date" and self.sign not in _ORDERS:
                points.add((scale, spans[0]))
            else:
                others.append(spans)
        stands = _ORDERS.get(self.sign, _within)

        def answers(value: Value | None, scale: str) -> set[bool]:
            """One for each way to read the value and the literals."""
            return {
                (scale, span) in points or any(stands(span, each[way]) for each in literals[scale])
                for span in _spans(value, scale, field_type)
                for way in (0, -1)
            }

        def holds(value: Value | None) -> bool:
            found = [answers(value, scale) for scale in literals]
            if {True} not in found and {True, False} in found:
                dates = [field_type.dates(each) for each in (value or "", *self.values)]
                lacks_century = any(each[0][:4] != each[-1][:4] for each in dates if each)
                doubt = CENTURY_DOUBT if lacks_century else DAY_DOUBT
                raise InputError(f"{as_text(self)[:200]} cannot be decided. {doubt}")
            if self.sign == "!=":
                return value is not None and {True} not in found
            return {True} in found

        return holds

    def _literal(self, literal: str, field_type: FieldType) -> tuple[str, list[Span]]:
        """The scale on which it is compared, and its readings there."""
        kind, is_order = field_type.kind, self.sign in _ORDERS
        if kind == "date":
            literal = literal.zfill(4) if literal.isdecimal() else literal
        # Codes such as 007 are equal only as written, but are ordered as numbers.
        scales = ["date"] if kind == "date" else ["number", "date"] * (kind != "text" or is_order)
        for scale in scales:
            is_other = scale == "number" and field_type.number(_unpadded(literal, is_order)) is None
            if not is_other and (spans := _spans(literal, scale, field_type)):
                return scale, spans
        if is_order and kind != "text":
            example = "1914 or 1914-07-28" if kind == "date" else "1914 or 2.5"
            raise InputError(
                f"The field {self.field[:60]!r} holds {kind}s, and {literal[:60]!r} is none. "
                f"Compare it with one, such as {example}."
            )
        is_none = kind != "text" and is_missing(literal)
        return "text", _spans(None if is_none else literal, "text", field_type)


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


def as_text(
    condition: Condition, literal: Callable[[Test, str], str] = lambda test, value: value
) -> str:
    """Text that parses to the same condition, with each value passed through `literal`."""
    if isinstance(condition, Test):
        field, sign = _quoted(condition.field), condition.sign
        values = [_quoted(literal(condition, value)) for value in condition.values]
        if len(values) == 1:
            return f"{field} {sign} {values[0]}"
        return f"{field} {'in' if sign == '=' else 'not in'} ({', '.join(values)})"
    keyword, parts = condition
    bare = ("not", "and") if keyword == "or" else ("not",)
    texts = [
        ("{}" if isinstance(part, Test) or part.keyword in bare else "({})").format(
            as_text(part, literal)
        )
        for part in parts
    ]
    return f"not {texts[0]}" if keyword == "not" else f" {keyword} ".join(texts)


def implies(new: Condition, old: Condition, types: Mapping[str, FieldType]) -> bool:
    """True only if any document that meets `new` must meet `old`. False where unsure."""
    steps = itertools.count()
    names = {name.casefold(): name for name in reversed(list(types))}

    def name_of(test: Test) -> str:
        folded = test.field.casefold()
        return test.field if test.field in types else names.get(folded, folded)

    def follows(new: Condition, old: Condition) -> bool:
        if new == old or next(steps) > _MAX_STEPS:
            return new == old
        if olds := _parts(old, "and"):
            return all(follows(new, part) for part in olds)
        if news := _parts(new, "or"):
            return all(follows(part, old) for part in news)
        if isinstance(new, Joined) or isinstance(old, Joined):
            if (denied := _parts(new, "not")) and _parts(old, "not"):
                return follows(_parts(old, "not")[0], denied[0])
            others = _parts(old, "or") + [
                part._replace(sign=_OPPOSITES[part.sign])
                for part in _parts(old, "not")
                if isinstance(part, Test) and part.sign in _OPPOSITES
            ]
            return any(follows(part, old) for part in _parts(new, "and")) or any(
                follows(new, part) for part in others
            )
        if (name := name_of(new)) != name_of(old):
            return False
        if len(new.values) * len(old.values) > _MAX_STEPS:
            return new.sign == old.sign and _is_narrower_list(new, old)
        possible = [types[name]] if name in types else _ANY_TYPE
        return all(_test_implies(new, old, field_type) for field_type in possible)

    return follows(new, old)


def _parts(condition: Condition, keyword: str) -> list[Condition]:
    return condition.parts if isinstance(condition, Joined) and condition.keyword == keyword else []


def _is_narrower_list(new: Test, old: Test) -> bool:
    ours, theirs = ({value.casefold() for value in test.values} for test in (new, old))
    return ours >= theirs if new.sign == "!=" else ours <= theirs


def _test_implies(new: Test, old: Test, field_type: FieldType) -> bool:
    if new.sign == old.sign and _is_narrower_list(new, old):
        return True
    if old.sign == "~":
        part = old.values[0].casefold()
        is_within = all(part in value.strip().casefold() for value in new.values)
        return field_type.kind == "text" and new.sign in ("=", "~") and is_within
    if new.sign in ("~", "!="):
        return False
    with contextlib.suppress(InputError):
        ours, theirs = ([t._literal(value, field_type) for value in t.values] for t in (new, old))
        if (
            len({scale for scale, _ in ours + theirs}) > 1
            or ours[0][0] == "text" != field_type.kind
        ):
            return False
        if any(len(spans) > 1 for _, spans in ours + theirs):
            return False
        each = all if old.sign == "!=" else any
        return all(
            each(_span_implies(new.sign, span, old.sign, other) for _, (other,) in theirs)
            for _, (span,) in ours
        )
    return False


def _span_implies(sign: str, span: Span, old_sign: str, old_span: Span) -> bool:
    if old_sign == "!=":
        return any(_span_implies(sign, span, side, old_span) for side in "<>")
    if sign == "=":
        return _ORDERS.get(old_sign, _within)(span, old_span)
    if sign[0] != old_sign[0]:
        return False
    if sign in "<>":  # which stop just short of their span
        edge, limit = span[sign == ">"], old_span[old_sign in (">", "<=")]
        return edge <= limit if sign == "<" else edge >= limit
    return _ORDERS[old_sign](span, old_span)


def _within(value: Span, literal: Span) -> bool:
    return literal[0] <= value[0] and value[1] <= literal[1]


def _spans(value: Value | None, scale: str, field_type: FieldType) -> list[Span]:
    """Each way to read a value as text, as a number or as a date."""
    if value is None:
        return [(None, None)] if scale == "text" else []
    if scale == "date":
        return [date_bounds(date) for date in field_type.dates(value)]
    point: Value | None = str(value).strip().casefold()
    if scale == "number":
        point = field_type.number(_unpadded(value, True))
        point = field_type.year(value) if point is None else point
    return [] if point is None else [(point, point)]


def _unpadded(value: Value, is_wanted: bool) -> Value:
    return re.sub(r"^0+(?=\d)", "", value) if is_wanted and isinstance(value, str) else value


def _contains(value: Value | None, part: str, field_type: FieldType) -> bool:
    if value is not None and field_type.kind == "date" and (month := month_named(part)):
        year = str(value)[:4]
        return year.isdecimal() and Test("date", "=", (f"{year}-{month}",)).predicate(field_type)(
            value
        )
    return value is not None and part in str(value).casefold()


def _quoted(name: str) -> str:
    words = name.split(" ")
    tokens = (_TOKEN.fullmatch(word) for word in words)
    if all(
        token and token["word"] == token[0] and token[0].lower() not in _KEYWORDS
        for token in tokens
    ):
        return name
    return next((name.join(pair) for pair in _QUOTES if pair[1] not in name), name)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._corpus = text, list(_TOKEN.finditer(text.rstrip()))[::-1]

    def whole(self) -> Condition:
        condition = self._joined("or", 0)
        return self._expected('"and" or "or"') if self._corpus else condition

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
        return Test(field, _SIGNS.get(sign, sign), (self._value(),))

    def _value(self) -> str:
        """Outside a list, a number or a date may hold commas: 1,200.50 and Jan 31, 1850."""
        value, after = self._name("a value"), self._corpus[-1:]
        while self._take(","):
            value += ", " if self._corpus and self._corpus[-1][0][0].isspace() else ","
            value += self._name("a value")
        is_number = number_readings(value) and not re.search(r",\d{4}", value)  # not 1914,1915
        if self._corpus[-1:] != after and not (is_number or date_readings(value)):
            self._corpus = after
            self._expected('"and" or "or"')
        return value

    def _list(self) -> tuple[str, ...]:
        values: list[str] = []
        if not self._take("(", "["):
            self._expected('"("')
        while not values or self._take(","):
            values.append(self._name("a value"))
        return tuple(values) if self._take(")", "]") else self._expected('")"')

    def _name(self, what: str) -> str:
        """What stands in quotation marks, or the words up to the next sign or keyword."""
        if self._corpus and self._corpus[-1]["quoted"]:
            return self._corpus.pop()["quoted"][1:-1]
        words = []
        while self._corpus and (self._corpus[-1]["word"] or "and").lower() not in _KEYWORDS:
            words.append(self._corpus.pop()["word"])
        return " ".join(words) or self._expected(what)

    def _take(self, *wanted: str) -> str | None:
        found = self._corpus[-1][0].strip().lower() if self._corpus else ""
        return self._corpus.pop() and found if found in wanted else None

    def _expected(self, what: str) -> NoReturn:
        rest = self._text[self._corpus[-1].start() :].strip() if self._corpus else ""
        place = f"at {rest[:30]!r}" if rest else "at its end"
        raise ValueError(
            f"the condition needs {what} {place}. Write it as in "
            "\"year >= 1914 and party = 'Whig'\""
        )
