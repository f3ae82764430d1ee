import numpy as np
import pytest

from corpora.conditions import meeting, parse_condition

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
        ("year not in [1913, 1914]", [2, 3]),
        ("name = Bo or name ~ a and year > 1000", [0, 1]),
        ("date <= 1914", [0, 1]),
        ("date = 1914-12", [1]),
        ("date > 1914-12-08", [3]),
        ("`in print` = true", [0]),
    ],
)
def test_conditions(condition, expected):
    def passing(test):
        return np.array([test.field in r and test.predicate()(r[test.field]) for r in RECORDS])

    assert np.flatnonzero(meeting(parse_condition(condition), passing)).tolist() == expected


@pytest.mark.parametrize(
    "condition",
    ["year", "year >", "(a=1", "a=1 & b=2", "a='b", "1<a<3", "open('x').read()", "(" * 999 + "a=1"],
)
def test_anything_else_is_refused(condition):
    with pytest.raises(ValueError, match="condition"):
        parse_condition(condition)
