import itertools
import random

import numpy as np
import pytest

from corpora.fields import Evidence, FieldType
from corpora.search.conditions import as_text, implies, meeting, parse_condition

RECORDS = [
    {"year": 1913, "name": "Ada O'Neil", "date": "1913-12-02", "in print": True},
    {"year": "1914", "name": "Bo", "date": "1914-12-08T10:00"},
    {"year": 999.5, "name": "Cy and Di", "in print": False},
    {"year": "n.d.", "date": "1915-01-01"},
]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("year>=1914", [1]),
        ("year < 1000", [2]),
        ("year == 1914.0 OR name = ada o'neil", [0, 1]),
        ("name != Bo", [0, 2]),
        ("not name = Bo", [0, 2, 3]),
        ("name = 'Cy and Di'", [2]),
        ("name ~ NEIL", [0]),
        ('name in (Bo, "Cy and Di") and not (year = 1914)', [2]),
        ("year not in [1913, 1914]", [2]),
        ("name = Bo or name ~ a and year > 1000", [0, 1]),
        ("date <= 1914", [0, 1]),
        ("date = 1914-12", [1]),
        ("date > 1914-12-08", [3]),
        ("`in print` = true", [0]),
    ],
)
def test_conditions(condition, expected):
    assert chosen(condition, RECORDS) == expected


def type_of(field, records):
    return Evidence.of(record[field] for record in records if field in record).field_type()


def chosen(condition, records):
    def passing(test):
        field_type = type_of(test.field, records)
        holds = test.predicate(field_type)
        return np.array(
            [test.field in r and holds(field_type.read(r[test.field])) for r in records]
        )

    return np.flatnonzero(meeting(parse_condition(condition), passing)).tolist()


DATES = ["31/01/1850", "01/02/1899", "28/07/1914", "1914", "n.d.", "lost"]
UNSURE = ["01/02/1850", "03/04/1914"]
PRICES = ["1,200.50", "99", "$150", "NA", "free"]


@pytest.mark.parametrize(
    ("values", "condition", "expected"),
    [
        (DATES, "x >= 1914-01-01", [2, 3]),
        (DATES, "x < Feb 1, 1899", [0]),
        (DATES, "x = 01/02/1899", [1]),
        (DATES, "x in (July 1914, 1850.0, lost)", [0, 2, 5]),
        (DATES, "x > 900", [0, 1, 2, 3]),
        (DATES, "x ~ february", [1]),
        (UNSURE, "x >= 1914-01-01", [1]),
        (UNSURE, "x < 1850-06", [0]),
        (PRICES, "x > 100", [0, 2]),
        (PRICES, "x = 1,200.50 or x = 99.0", [0, 1]),
        (PRICES, "x >= 1.200,50 €", [0]),
        (PRICES, "x != 99", [0, 2, 4]),
        (PRICES, "x in (NA, free)", [3, 4]),
        ([1913, 1914.0], "x >= 1914-01-01", [1]),
        (["007", 7, "010"], "x = 007", [0]),
        (["007", 7, "010"], "x > 8", [2]),
        (["NA", "DE"], "x = na", [0]),
        (["a", "b", "c", "31/01/1850", "31/01/1920"], "x >= 1914-01-01", [4]),
    ],
)
def test_values_are_compared_by_their_type(values, condition, expected):
    assert chosen(condition, [{"x": value} for value in values]) == expected


@pytest.mark.parametrize(
    ("values", "condition", "cause"),
    [
        (UNSURE, "x >= 1850-02-01", "Day and month"),
        (["1850-01-15"], "x >= 01/02/1850", "Day and month"),
        (["31/01/50"], "x >= 1914", "century"),
        (DATES, "x > soon", "holds dates"),
        (PRICES, "x > cheap", "holds numbers"),
    ],
)
def test_what_cannot_be_decided_is_an_error(values, condition, cause):
    with pytest.raises(ValueError, match=cause):
        chosen(condition, [{"x": value} for value in values])


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("YEAR < 1850", "year < 1914"),
        ("year > 1800 and year <= 1850", "year < 1914.0 and Year >= 1800"),
        ("(a = 1 or not b ~ c) and d = 2", "a = 1 or not b ~ c"),
        ("party = whig", "party in (Whig, Federalist)"),
        ("party not in (a, b)", "party != a"),
        ("date = Jan 1850", "date < 1914"),
        ("year < 1850", "not year >= 1914"),
        ("not year < 1914", "not year < 1850"),
    ],
)
def test_implies(new, old):
    types = {"year": FieldType("number"), "date": FieldType("date"), "party": FieldType()}
    assert implies(parse_condition(new), parse_condition(old), types)
    assert not implies(parse_condition(old), parse_condition(new), types)


@pytest.mark.parametrize(
    "values",
    [
        [
            "1",
            "1.5",
            "2",
            "2.0",
            "3",
            "007",
            "NA",
            "other",
            "1914",
            "1914-06",
            *map(str, range(20)),
        ],
        [
            "1913",
            "1914",
            "1914-01-01",
            "1914-06",
            "1914-06-30",
            "1914-12-31",
            "1915",
            "NA",
            "other",
        ],
        ["a", "ab", "B", "b", "007", "7", "10", "1914", "1914-06", "NA"],
    ],
)
@pytest.mark.slow
def test_no_document_gainsays_an_implication(values):
    records, rng = [{}, *({"x": value} for value in values)], random.Random(0)
    signs = ["=", "!=", "<", "<=", ">", ">=", "~"]
    tests = [f"x {sign} {value}" for sign in signs for value in values[:10]]
    forms = ["not {}", "{} and {}", "{} or {}", "not ({} or {})"]
    met = {}
    for text in tests + [rng.choice(forms).format(*rng.sample(tests, 2)) for _ in range(30)]:
        try:
            met[text] = parse_condition(text), set(chosen(text, records))
        except ValueError:
            continue
    types = {"x": type_of("x", records)}
    pairs = itertools.permutations(met.values(), 2)
    implied = [(new, old) for new, old in pairs if implies(new[0], old[0], types)]
    assert len(implied) > 100
    assert [(new, old) for new, old in implied if not new[1] <= old[1]] == []


@pytest.mark.parametrize(
    "text",
    [
        "a = 1 or b < 2 and not (c ~ d or not e != f)",
        "(a = 1 and b = 2) and (c = 3 or d = 4)",
        "'in print' not in ('a, b', \"O'Neil and\", '', ' x', `'\"`) or a = 1,200.5",
    ],
)
def test_a_condition_is_written_back(text):
    condition = parse_condition(text)
    assert parse_condition(as_text(condition)) == condition
    assert as_text(parse_condition("a in (b, c)"), lambda test, value: "?") == "a in (?, ?)"


@pytest.mark.parametrize(
    "condition",
    [
        "a != b, c",
        "year",
        "year >",
        "(a=1",
        "a=1 & b=2",
        "a='b",
        "1<a<3",
        "open('x').read()",
        "(" * 999 + "a=1",
    ],
)
def test_anything_else_is_refused(condition):
    with pytest.raises(ValueError, match="condition"):
        parse_condition(condition)
