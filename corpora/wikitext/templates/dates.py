"""Dates. Nothing depends on today's date, so ages are left out."""

import re

from corpora.wikitext.templates.call import Call, join

ENGLISH_MONTHS = (
    "January February March April May June July August September October November December"
)
_ISO_DATE = re.compile(r"(\d{3,4})-(\d\d?)(?:-(\d\d?))?")


def read_date(call: Call) -> tuple[str, str, str]:
    """The year, month and day, from three arguments or one ISO date."""
    if iso := _ISO_DATE.fullmatch(call[1]):
        return iso[1], iso[2], iso[3] or ""
    return call.first(1, "year"), call.first(2, "month"), call.first(3, "day")


def month_name(month: str, months: str = ENGLISH_MONTHS) -> str:
    names = {str(number): name for number, name in enumerate(months.split(), 1)}
    return names.get(month.lstrip("0"), month)


def date(call: Call) -> str:
    return _write(*read_date(call), day_first=call.says("df") or call["format"] == "dmy")


def written_date(call: Call) -> str:
    """{{date|2001-02-03|mdy}}: the second argument is a format."""
    if not _ISO_DATE.fullmatch(call[1]):
        return call[1]
    return _write(*read_date(call), day_first=call[2].lower() != "mdy")


def as_of(call: Call) -> str:
    if call["alt"]:
        return call["alt"]
    opening = "" if call.says("bare") else "Since" if call.says("since") else "As of"
    when = _write(*read_date(call), day_first=call["df"].lower() != "us")
    words = join(" ", (opening.lower() if call.says("lc") else opening, call["pre"], when))
    return words + call["post"]


def _write(year: str, month: str, day: str, day_first: bool) -> str:
    month, day = month_name(month), day.lstrip("0")
    if day_first or not day:
        return join(" ", (day, month, year))
    return f"{month} {day}, {year}"
