"""Which documents meet a condition."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError
from corpora.search.conditions import Condition, Test, meeting, parse_condition
from corpora.store.documents import Documents
from corpora.text.packed import read_only

_EXAMPLES = 8


def passing(documents: Documents, test: Test) -> np.ndarray:
    """Whether each document passes it."""
    field = documents.require_field(test.field)
    if field == "year" and documents.dated_by and test.sign != "~":
        field = documents.dated_by  # a date says so where its year is in doubt
    kind = documents.field_types[field]
    holds, numbers = test.predicate(kind), [kind.number(value) for value in test.values]
    if kind.kind == "number" and test.sign != "~" and None not in numbers:
        holds = _by_stretch(holds, sorted(number or 0 for number in numbers))
    columns = documents.column(field)
    return np.concatenate([np.array([*map(holds, own)], bool)[at] for at, own in columns])


def _by_stretch(holds: Callable[[Any], bool], cuts: list[float]) -> Callable[[Any], bool]:
    """Numbers between the same two of a test's own all get one answer, which is found once."""
    answers: dict[int, bool] = {}

    def quickly(value: Any) -> bool:
        if type(value) not in (int, float):
            return holds(value)
        stretch = bisect_left(cuts, value) + bisect_right(cuts, value)
        return answers[stretch] if stretch in answers else answers.setdefault(stretch, holds(value))

    return quickly


def chosen_by(documents: Documents, where: str) -> np.ndarray:
    """Whether each document meets the condition."""
    if not isinstance(where, str):
        raise InputError(f'Expected a condition such as "year > 1900", not {where!r:.60}.')
    return _remembered(documents)(where)


def none_meets(documents: Documents, where: str) -> str:
    """What to say when no document meets it."""

    def fields_of(condition: Condition) -> list[str]:
        if isinstance(condition, Test):
            return [documents.require_field(condition.field)]
        return [field for part in condition.parts for field in fields_of(part)]

    seen = []
    for field in dict.fromkeys(fields_of(parse_condition(where))):
        values = next(filter(None, (each.values[:-1] for each in documents.column(field))), [])
        listed = ", ".join(f"{value!r:.40}" for value in values[:_EXAMPLES])
        seen.append(f"Among the values of {field} are {listed}.")
    return f"No document meets --where {where[:200]!r}. {' '.join(seen)}"


@derived
def _remembered(documents: Documents) -> Callable[[str], np.ndarray]:
    @lru_cache(16)
    def chosen(where: str) -> np.ndarray:
        try:
            condition = parse_condition(where)
        except ValueError as error:
            raise InputError(f"--where {where[:200]!r} cannot be read: {error}.") from None
        return read_only(meeting(condition, partial(passing, documents)))

    return chosen
