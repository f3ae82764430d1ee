"""One use of a template, and the ways of turning it into words that all languages share."""

import re
from collections.abc import Callable, Iterable

from corpora.wikitext.cursor import GAP, SEAM, SHIELD

_UNSEEN = " \n" + chr(GAP) + chr(SEAM)
_NAMED = re.compile(rf"[\s{chr(GAP)}]*+(\w[\w -]{{0,40}}+)[\s{chr(GAP)}]*+=")
_TEXT_ARGUMENT = re.compile(r"\s*(?:1|text|quote|quotetext|content)\s*=", re.IGNORECASE)
_FIELD = re.compile(r"\{([^{}]*)\}")
_OPTIONAL = re.compile(r"\[([^][]*)\]")
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/. ](\d\d?)[-/. ](\d{1,4})")
_ENDS_WITH_YEAR = re.compile(r"\d{3}$")
ISO_DATE = re.compile(r"(\d{3,4})-(\d\d?)(?:-(\d\d?))?")


class Call:
    """The arguments of a template. `call[1]` and `call["text"]` are "" if missing."""

    def __init__(self, parts: list[str], name: str = "") -> None:
        self.name = name
        self.parts = parts
        self._arguments: dict[str, str] = {}
        position = 0
        for part in parts:
            if "=" in part and (named := _NAMED.match(part)):
                self._arguments[named[1].rstrip().lower()] = trim(part[named.end() :])
            else:
                position += 1
                self._arguments[str(position)] = trim(part)

    def __getitem__(self, key: int | str) -> str:
        return self._arguments.get(str(key), "")

    def first(self, *keys: int | str) -> str:
        return next(filter(None, map(self.__getitem__, keys)), "")

    def says(self, key: str) -> bool:
        return self[key].lower() not in ("", "n", "no", "off", "false", "0")

    @property
    def positional(self) -> list[str]:
        """The unnamed arguments that are not empty."""
        return [value for key, value in self._arguments.items() if value and key.isdigit()]

    @property
    def named(self) -> list[str]:
        """The names of the other arguments that are not empty."""
        return [key for key, value in self._arguments.items() if value and not key.isdigit()]


Rule = Callable[[Call], str]


def trim(text: str) -> str:
    return text.strip(_UNSEEN)


def join(separator: str, parts: Iterable[str]) -> str:
    return separator.join(filter(None, parts))


def shielded(text: str) -> str:
    """Text that no later pass reads as markup."""
    return text.encode().translate(SHIELD).decode()


def sign(characters: str) -> Rule:
    words = shielded(characters)
    return lambda call: words


def nothing(call: Call) -> str:
    return ""


def pattern(text: str, literal: Callable[[str], str] = str) -> Rule:
    """A rule from a pattern such as "{lt|1}[ ({2})]".

    A field is the first of its arguments that is given. A part in square brackets is left out if
    one of its fields is empty. `literal` is applied to the text around the fields.
    """
    if not text:
        return nothing
    # Splitting leaves the optional parts, and within each part the fields, at the odd places.
    parts = [_FIELD.split(part) for part in _OPTIONAL.split(text)]
    for part in parts:
        part[::2] = map(literal, part[::2])
        part[1::2] = map(str.lower, part[1::2])

    def fill(call: Call) -> str:
        words = []
        for place, part in enumerate(parts):
            filled = part.copy()
            filled[1::2] = fields = [call.first(*field.split("|")) for field in part[1::2]]
            if place % 2 == 0 or all(fields):
                words += filled
        return "".join(words)

    return fill


def paragraph(text: str) -> str:
    return text and f"\n\n{text}\n\n"


def quotation(*keys: int | str) -> Rule:
    """A paragraph of its own, from the first of these arguments that is given."""
    return lambda call: paragraph(call.first(*keys))


def glossed(*parts: str) -> str:
    """The first part that is given, with the others in brackets."""
    first, *others = [part for part in parts if part] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def own_name(call: Call) -> str:
    return call.name


def joined(separator: str) -> Rule:
    return lambda call: separator.join(call.positional)


def last(call: Call) -> str:
    return call["text"] or "".join(call.positional[-1:])


def wrapped(call: Call) -> str:
    """The text in a wrapper, even where an equals sign makes it look like a named argument."""
    if len(call.parts) == 1 and not _TEXT_ARGUMENT.match(call.parts[0]):
        return call.parts[0]
    return call.first("text", "quote", "quotetext", "content", 1)


def read_date(call: Call) -> tuple[str, str, str]:
    """The year, month and day, from three arguments or one ISO date."""
    if iso := ISO_DATE.fullmatch(call[1]):
        return iso[1], iso[2], iso[3] or ""
    return call.first(1, "year"), call.first(2, "month"), call.first(3, "day")


def month_name(month: str, months: str) -> str:
    names = {str(number): name for number, name in enumerate(months.split(), 1)}
    return names.get(month.lstrip("0"), month)


def day_first_date(months: str, between: str = " ") -> Rule:
    """A date in one argument or in three, with its month in words. What follows the year goes."""

    def write(call: Call) -> str:
        parts: list[str] = []
        for argument in call.positional[:3]:
            numeric = _NUMERIC_DATE.fullmatch(argument)
            parts += numeric.groups("") if numeric else [argument]
            if _ENDS_WITH_YEAR.search(argument) and (len(parts) > 1 or not argument.isdigit()):
                break
        if len(parts) > 1 and len(parts[0]) == 4 and parts[0].isdigit():
            parts = [part for part in reversed(parts) if part.isdigit()]
        if len(parts) > 1:
            month = 0 if len(parts) == 2 and _ENDS_WITH_YEAR.search(parts[1]) else 1
            parts[month] = month_name(parts[month], months)
            parts[0] = parts[0].lstrip("0")
        return join(between, parts)

    return write
