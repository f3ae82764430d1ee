"""Dates as people write them. Each is read as ISO text, as exact as it was written."""

import calendar
import re
import unicodedata
from functools import lru_cache

# English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian, Polish and Russian.
_MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari styczeń stycznia январь января",
    "february februar février febrero febbraio fevereiro februari luty lutego февраль февраля",
    "march märz maerz mrz mars marzo março maart mrt marts marzec marca март марта",
    "april avril abril aprile kwiecień kwietnia апрель апреля",
    "may mai mayo maggio maio mei maj maja май мая",
    "june juni juin junio giugno junho czerwiec czerwca июнь июня",
    "july juli juillet julio luglio julho lipiec lipca июль июля",
    "august août agosto augustus augusti sierpień sierpnia август августа",
    "september septembre septiembre settembre setembro wrzesień września сентябрь сентября",
    "october oktober octobre octubre ottobre outubro październik października октябрь октября",
    "november novembre noviembre novembro listopad listopada ноябрь ноября",
    "december dezember décembre diciembre dicembre dezembro desember grudzień grudnia декабрь "
    "декабря",
)
_ZONE = r"(?:\s?(?:z|utc|gmt|[a-z]{1,3}t))?(?:\s?[-+]\d\d(?::?\d\d)?)?"
_TIME = re.compile(
    r"(?:t|,?\s(?:at\s|um\s|à\s)?)([01]?\d|2[0-3]):([0-5]\d)(?:(:[0-5]\d)(?:[.,]\d+)?)?"
    rf"(?:\s?([ap])\.?m\.?|\suhr)?{_ZONE}(?=\s\d{{4}}$|$)"
)
_ROUGHLY = re.compile(r"^\[?(?:(?:circa|about|ca?\.?)\s?(?=\d))?|[?\]]+$")
_FILLERS = re.compile(
    r"^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|[^\W\d]+,(?=\s\d\d?\D))"
    r"|(?<=\d)(?:st|nd|rd|th|er|º|°)|\b(?:the|of|del?|le|den|r|г|года)\b"
)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:\s?[-/.年년]\s?(\d\d?)(?:[-/.月월]\s?(?:(\d\d?)[日일.]?)?)?|年)?"
)
_COMPACT = re.compile(r"(1[4-9]\d\d|20\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])\s?(?:(\d\d?)\2\s?)?(\d{4}|\d\d)")
_PARTS = re.compile(r"\d+|[^\W\d]+")
_SEASONS = ("spring", "summer", "autumn", "fall", "winter")
_CENTURIES = ("18", "19", "20")


def date_readings(text: str) -> dict[str, list[str]]:
    """The dates that it may be, by what comes first: "day", "month", or "" if that is no question.

    A year of two digits gives a date in each century. A time is kept as written, without its zone.
    """
    if len(text) > 60:
        return {}
    text, time = _ROUGHLY.sub("", " ".join(text.casefold().split())), ""
    if ":" in text and (clock := _TIME.search(text)):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
        time = f"T{hour:02}:{clock[2]}{clock[3] or ''}"
        text = text[: clock.start()] + text[clock.end() :]
    return {
        first: [date + time * (len(date) == 10) for date in dates]
        for first, dates in _days(text).items()
    }


def date_bounds(date: str) -> tuple[str, str]:
    """The first and last second of the year, month, day or minute that ISO text names."""
    last_day = calendar.monthrange(int(date[:4]), int(date[5:7] or 12))[1]
    first, last = "0000-01-01T00:00:00", f"0000-12-{last_day}T23:59:59"
    return date + first[len(date) :], date + last[len(date) :]


@lru_cache(1024)
def month_named(word: str) -> int:
    """From 1, or 0 for none. The first three letters or more will do."""
    start = _unaccented(word)
    months = [at for at, names in enumerate(_MONTHS, 1) if f" {start}" in _unaccented(f" {names}")]
    return months[0] if len(months) == 1 and len(word) >= 3 else 0


@lru_cache(1024)
def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@lru_cache(1 << 14)
def _days(text: str) -> dict[str, list[str]]:
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        readings = {"": _iso(*match.groups(""))}
    elif match := _YEAR_LAST.fullmatch(text):
        one, mark, two, year = match.groups("")
        if len(year) == 2 and (not two or (mark == "." and len(text) < 8)):
            return {}  # a fraction, or a version
        readings = {"day": _iso(year, two, one), "month": _iso(year, one, two)} if two else {}
        # Those who write points put the day first.
        if not two or (mark == "." and readings["day"]):
            readings = {"": readings.get("day") or _iso(year, one, "")}
    else:
        readings = {"": _with_month_name(_PARTS.findall(_FILLERS.sub(" ", text)))}
    return {first: dates for first, dates in readings.items() if dates}


def _with_month_name(parts: list[str]) -> list[str]:
    numbers = [part for part in parts if part.isdecimal()]
    words = [part for part in parts if not part.isdecimal()]
    if len(words) != 1 or len(numbers) not in (1, 2):
        return []
    *day, year = sorted(numbers, key=lambda number: len(number) > 2)
    if not (month := month_named(words[0])):
        # A season, or a month in another language, still tells the year.
        has_day = parts[0] in day and len(parts[0]) <= 2 and parts[1] in words
        is_date = (has_day or words[0] in _SEASONS) and "1000" <= year < "2100" and len(year) == 4
        return [year] if is_date else []
    is_year = len(year) == 4 or (day and len(year) == 2)
    return _iso(year, str(month), "".join(day)) if is_year else []


def _iso(year: str, month: str, day: str) -> list[str]:
    if len(year) == 2:
        return [date for century in _CENTURIES for date in _iso(century + year, month, day)]
    parts = [int(part) for part in (year, month, day) if part]
    while parts and not parts[-1]:  # Catalogues write 1850-00-00.
        parts.pop()
    y, m, d = [*parts, 1, 1, 1][:3]
    if not (parts and y and 1 <= m <= 12 and d <= calendar.monthrange(y, m)[1]):
        return []
    return [f"{y:04}" + "".join(f"-{part:02}" for part in parts[1:])]
