"""The documents that `where` chooses, in the groups that `by` makes."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corpora.errors import InputError
from corpora.fields import OR, Value
from corpora.given import require_text
from corpora.log import log
from corpora.search.conditions import Joined, Test, as_text
from corpora.search.selection import chosen_by, none_meets
from corpora.search.units import Units, sampled_units
from corpora.store.corpus import Corpus
from corpora.store.documents import Documents

Name = Value | None
_DATE_LENGTHS = {"month": 7, "day": 10}


@dataclass(frozen=True)
class Groups:
    """`codes` has each document's place among the `names`, or -1 if it is not chosen.

    The name None is for the documents that lack the field, and for all if there is no field.
    """

    corpus: Corpus
    names: list[Name]
    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.codes >= 0).all())

    def codes_at(self, places: np.ndarray) -> np.ndarray:
        numbers = self.corpus.tokens.documents_at(places)
        return self.codes[self.corpus.documents.numbers.searchsorted(numbers)]

    def within(self, found: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Those of the places that lie in a chosen document."""
        kept = found if self.is_whole else (it[self.codes_at(it) >= 0] for it in found)
        return filter(len, kept)

    @cached_property
    def units(self) -> Units:
        units = sampled_units(self.corpus, self.codes, len(self))
        if cut := [str(self.names[code])[:40] for code in np.flatnonzero(units.is_cut).tolist()]:
            which = f"{', '.join(cut[:5])}{' and others' * (len(cut) > 5)}"
            log.warning(
                f"There are too few documents{f' for {which}' * (self.names != [None])}, so blocks "
                "of consecutive sentences were sampled instead. Other documents may differ more."
            )
        return units


def grouped(corpus: Corpus, where: str | None = None, by: str | None = None) -> Groups:
    """The groups are in order of their names."""
    documents, names = corpus.documents, list[Name]([None])
    codes = np.zeros(len(documents), np.int32)
    chosen = codes == 0 if where is None or where == "" else chosen_by(documents, where)
    if where and not chosen.any():
        log.warning(none_meets(documents, where))
    if by is not None:
        names, codes = _by_field(documents, require_text(by))
        used, codes[chosen] = np.unique(codes[chosen], return_inverse=True)
        names = [names[code] for code in used.tolist()]
    return Groups(corpus, names, np.where(chosen, codes, np.int32(-1)))


def condition_of(documents: Documents, by: str, name: Name) -> str:
    """The condition that chooses one group."""
    field, width = _field_and_width(documents, by)
    if name is None:
        return as_text(Test(field, "=", ("NA",)))
    if isinstance(width, str) or isinstance(name, str):
        return as_text(Test(field, "=", (str(name),)))
    ends = (">=", name), ("<", _rounded(name + width))
    return as_text(Joined("and", [Test(field, sign, (str(end),)) for sign, end in ends]))


def _by_field(documents: Documents, by: str) -> tuple[list[Name], np.ndarray]:
    field, width = _field_and_width(documents, by)
    name_of = _binning(documents.field_types[field].kind, width)
    found: dict[tuple[int, Value], int] = {}
    names, codes = list[Name](), []
    for own, values in documents.column(field):
        places = []
        for name in map(name_of, values):
            places.append(found.setdefault(_order(name), len(found)))
            names += [name] * (len(found) > len(names))
        codes.append(np.array(places, np.int32)[own])
    order = [found[key] for key in sorted(found)]
    return [names[at] for at in order], np.argsort(order).astype(np.int32)[np.concatenate(codes)]


def _order(name: Name) -> tuple[int, Value]:
    """As in a condition, text is the same in any case."""
    if name is None:
        return 2, 0
    return (1, name.strip().casefold()) if isinstance(name, str) else (0, name)


def _field_and_width(documents: Documents, by: str) -> tuple[str, str | float]:
    """The width is a number, a part of a date, or empty."""
    field, colon, width = (part.strip() for part in by.rpartition(":"))
    if not colon or by.casefold() in map(str.casefold, documents.field_types):
        return documents.require_field(by), ""
    field, width = documents.require_field(field), width.lower()
    kind = documents.field_types[field].kind
    if kind == "date" and width in _DATE_LENGTHS:
        return field, width
    width = {"year": "1", "decade": "10"}.get(width, width)
    digits = width if kind == "date" else width.replace(".", "", 1)
    if kind == "text" or not (digits.isdecimal() and len(width) < 16 and float(width)):
        raise InputError(
            f"Cannot group by {by[:60]!r}, where the field holds {kind}{'s' * (kind != 'text')}. "
            "Bin a number as in year:10, and a date as in date:year or date:month."
        )
    return field, _rounded(float(width))


def _binning(kind: str, width: str | float) -> Callable[[Name], Name]:
    """What fits no single bin counts as missing."""

    def of_reading(value: Value) -> Name:
        text = str(value)
        if isinstance(width, str):
            is_exact = text[:4].isdecimal() and len(text) >= _DATE_LENGTHS[width]
            return text[: _DATE_LENGTHS[width]] if is_exact else None
        number = int(text[:4]) if kind == "date" and text[:4].isdecimal() else value
        if isinstance(number, str) or not math.isfinite(number):
            return None
        return _rounded(math.floor(round(number / width, 9)) * width)

    def binned(value: Name) -> Name:
        readings = value.split(OR) if isinstance(value, str) else [value] * (value is not None)
        names = {of_reading(each) for each in readings if each is not None}
        return names.pop() if len(names) == 1 else None

    return binned if width else lambda value: value


def _rounded(number: float) -> float:
    return int(number) if number == int(number) else round(number, 12)
