"""Numbers as people write them, such as 1,200.50, 1.200,50 €, (35) and 12%."""

import math
import re

_MISSING = re.compile(
    r"[-–—?.\s]*|#?n[./]? ?[ad]\.?|<na>|[-+]?nan|nat|null|none|nil|\\n|s\. ?[ad]\.|o\. ?[jd]\."
    r"|unknown|missing|undated|no date|#(?:value!|div/0!|ref!|num!|null!|name\?|nv)",
    re.IGNORECASE,
)
_UNIT = (
    r"(?:[A-Z]{0,2}\$|[¢-¥₠-₿%‰฿元円]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?|Fr\.)"
)
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?(?:{_UNIT}\s?(?P<inner>[-−–])?)?"
    r"(?P<digits>[\d.,](?:[\d.,'’\s]{0,100}\d)?\.?)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?:\s?{_UNIT})?(?(open)\))"
)
# By decimal mark. India groups by two digits, above the thousands.
_DIGITS = {
    mark: re.compile(
        rf"(?:0?\d|[1-9]\d+|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})?"
        rf"(?:(?<!^0\d)[{mark}]\d*)?(?<!^[.,])"
    )
    for mark, other in (".,", ",.")
}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_NO_DIGITS = re.compile(r"\D")


def is_missing(value: object) -> bool:
    """Whether a cell that should hold a number or a date says that it has none."""
    return bool(_MISSING.fullmatch(str(value).strip()))


def number_readings(text: str) -> dict[str, int | float]:
    """The number under each decimal mark, "." or ",", that fits. 007 is a code, and fits none."""
    if not (amount := _AMOUNT.fullmatch(text.translate(_FULL_WIDTH))):
        return {}
    is_negative = amount["open"] or amount["inner"] or amount["sign"] not in (None, "+")
    readings: dict[str, int | float] = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(amount["digits"]):
            whole, _, part = (_NO_DIGITS.sub("", each) for each in amount["digits"].partition(mark))
            is_whole = not (part.strip("0") or amount["power"])
            size = int(whole or 0) if is_whole else float(f"0{whole}.{part}{amount['power'] or ''}")
            if math.isfinite(size):
                size = int(size) if size == int(size) else size
                readings[mark] = -size if is_negative else size
    return readings
