"""The type of a documents' field: text, number or date, settled from all of its values."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Literal

import msgspec

from corpora.dates import date_readings
from corpora.numerals import is_missing, number_readings

Value = str | int | float | bool

# What stands between the readings of a date that is in doubt.
OR = " or "
DAY_DOUBT = (
    "Day and month cannot be told apart in dates such as 01/02/1850. "
    "Write them as 1850-02-01, or compare by year."
)
CENTURY_DOUBT = "A year of two digits does not tell its century. Write dates as 1850-01-31."
MARK_DOUBT = (
    "The decimal mark cannot be told from a mark of thousands, so 1,200 is read as 1200 and 1.200 "
    "as 1.2. If that is wrong, write the numbers as 1200 or 1.2."
)

_SAMPLE = 1000
_CODE = re.compile(r"0\d\d+|v?\d+(\.\d+){2,}")  # 007, 3.0.1
_PLAINLY_ISO = re.compile(
    r"[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])(T\d\d(:\d\d){1,2})?", re.A
)
# A spreadsheet counts days from here. These are those from 1927 to 2091.
_DAY_ZERO, _SERIAL = date(1899, 12, 30), re.compile(r"([1-6]\d{4})([.,]\d+)?")
_OF_DATES = re.compile(r"(?i)(?<![a-z])(date|datum|fecha)(?![a-z])")
_YEAR = re.compile(r"[1-9]\d{0,3}(?:[.,]0+)?")


class FieldType(msgspec.Struct, frozen=True, omit_defaults=True):
    """`first` is "day" or "month", if the field's dates show which of the two they put first.

    It is "serial" if they are a spreadsheet's numbers of days.
    """

    kind: Literal["text", "number", "date"] = "text"
    decimal_mark: str = "."
    first: str = ""
    doubt: str = ""

    def read(self, value: Value) -> Value | None:
        """None for a missing value. Any other that is not of the field's kind stays as written.

        A date in doubt gives all that it may be: "1850-01-02 or 1850-02-01".
        """
        if self.kind == "text":
            return value
        if self.kind == "number" and (number := self.number(value)) is not None:
            return number
        if self.kind == "date" and (dates := self.dates(value)):
            return OR.join(dates)
        return None if is_missing(value) else str(value)

    def year(self, value: Value) -> int | None:
        years = {int(each[:4]) for each in self.dates(value)}
        return years.pop() if len(years) == 1 else None

    def number(self, value: Value) -> int | float | None:
        if type(value) is int:
            return value
        readings = number_readings(str(value).strip())
        mark = self.decimal_mark if isinstance(value, str) else "."
        return readings.get(mark, next(iter(readings.values()), None))

    def dates(self, value: Value) -> list[str]:
        """The ISO dates that a value may be. It may be one that `read` gave."""
        text = str(value).strip()
        if _PLAINLY_ISO.fullmatch(text):  # for speed
            return [text]
        if self.first == "serial" and (days := _SERIAL.fullmatch(text)):
            return [(_DAY_ZERO + timedelta(int(days[1]))).isoformat()]
        if _YEAR.fullmatch(text) and (year := self.number(value)) and len(text) > 2:
            return [f"{year:04}"]
        found = set[str]()
        for part in text.split(OR):
            if not (readings := date_readings(part.removesuffix(".0"))):
                return []
            found.update(*[readings[self.first]] if self.first in readings else readings.values())
        return sorted(found)


class Evidence(msgspec.Struct, frozen=True):
    """How many of a field's values show each sign that `_signs` knows."""

    counts: dict[str, int] = {}

    @classmethod
    def of(cls, values: Iterable[Value]) -> "Evidence":
        """Even samples are read until one leaves no doubt, and stand for all."""
        values, counts, seen = list(values), Counter[str](), 0
        step = len(values) // _SAMPLE | 1
        for start in range(step):
            sample = values[start::step]
            counts.update(sign for value in sample for sign in _signs(value))
            seen += len(sample)
            if cls(counts).field_type().doubt in ("", CENTURY_DOUBT):
                break
        return cls({sign: count * len(values) // seen for sign, count in sorted(counts.items())})

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(dict(sorted((Counter(self.counts) + Counter(other.counts)).items())))

    def field_type(self, name: str = "") -> FieldType:
        has = Counter(self.counts)
        numbers, dates = has["number"], has["date"]
        if max(numbers, dates) < max(has["text"], 1) or 20 * has["code"] > max(numbers, dates):
            return FieldType()
        if "version" in name.lower() and numbers >= dates:  # 2.10 is not 2.1
            return FieldType()
        if has["serial"] == numbers > dates and _OF_DATES.search(name):
            return FieldType("date", first="serial")
        if dates > numbers or dates == numbers == has["eight digits"]:
            first = _prevailing(has, "day", "month")
            doubt = DAY_DOUBT if has["day or month"] and not first else ""
            return FieldType("date", ".", first, CENTURY_DOUBT if has["no century"] else doubt)
        # Who writes 950 without decimals does not write 1.2 as 1.200.
        has[","] += has["1.200"] if has["whole"] and not has["."] else 0
        mark = _prevailing(has, ".", ",")
        return FieldType("number", mark or ".", "", MARK_DOUBT * (has[". or ,"] > 0 and not mark))


def _prevailing(has: Counter[str], one: str, other: str) -> str:
    """A few slips do not unsettle a convention."""
    return one if has[one] > 10 * has[other] else other if has[other] > 10 * has[one] else ""


def _signs(value: Value) -> Iterator[str]:
    text = str(value).strip()
    if is_missing(text):
        return
    numbers, dates = number_readings(text), date_readings(text.removesuffix(".0"))
    if numbers:
        yield from ["number", "serial"] if _SERIAL.fullmatch(text) else ["number"]
        if len(set(numbers.values())) > 1 and isinstance(value, str):
            yield from [". or ,", "1.200"] if re.search(r"\.\d\d0", text) else [". or ,"]
        elif isinstance(value, str) and len(numbers) == 1:
            yield from numbers
        elif not isinstance(value, float):
            yield "whole"
    if dates:
        yield "date"
        if len(dates) == 1:
            yield from filter(None, dates)
        elif dates["day"] != dates["month"]:
            yield "day or month"
        if any(len(centuries) > 1 for centuries in dates.values()):
            yield "no century"
        if numbers and text[:8].isdecimal() and len(text) >= 8:
            yield "eight digits"
    if not (numbers or dates):
        yield "code" if _CODE.fullmatch(text) else "text"


def field_types(shards: Iterable[Mapping[str, Evidence]]) -> dict[str, FieldType]:
    found: dict[str, Evidence] = {}
    for own in shards:
        found |= {name: found[name] + it if name in found else it for name, it in own.items()}
    return {name: evidence.field_type(name) for name, evidence in found.items()}
