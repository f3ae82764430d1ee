import datetime
import random

import msgspec
import pytest

from corpora.fields import CENTURY_DOUBT, DAY_DOUBT, MARK_DOUBT, Evidence, FieldType


def typed(*values):
    return Evidence.of(values).field_type()


@pytest.mark.parametrize(
    "column",
    [
        {1914.0: 1914, "1914.0": 1914, " 1915 ": 1915, 2.5: 2.5, float("nan"): None},
        {"1,200.50": 1200.5, "1,200": 1200, "$3": 3, "-£4.5": -4.5, "(1,000.25)": -1000.25},
        {"1.200,50": 1200.5, "1.200": 1200, "1,250": 1.25, "7,5 €": 7.5, 1.125: 1.125},
        {"1 200,5": 1200.5, "1\u202f000": 1000, "12 %": 12, "−3": -3, "1'000": 1000},
        {"12,34,567": 1234567, "USD 5": 5, "1e3": 1000, ".5": 0.5, "0.125": 0.125},
        {"950": 950, "1.200": 1200, "15.125": 15125},
        {"01": 1, "09": 9, "12": 12},
        {1914: 1914, "NA": None, "#N/A": None, "null": None, "unknown": None, "n.d.": None},
        {1: 1, 2: 2, "preface": "preface", "12345678901234567891": 12345678901234567891},
    ],
)
def test_numbers(column):
    field = typed(*column)
    assert (field.kind, field.doubt) == ("number", "")
    assert [repr(field.read(value)) for value in column] == [*map(repr, column.values())]


@pytest.mark.parametrize(
    "written",
    [
        "31/01/1850", "1/31/1850", "31.01.1850", "31. 1. 1850", "31-01-1850", "1850/1/31",
        "31 January 1850", "Jan 31, 1850", "Jan. 31st, 1850", "31-Jan-1850", "1850-Jan-31",
        "Thursday, January 31, 1850", "the 31st of January 1850", "31. Januar 1850",
        "31 janvier 1850", "31 de enero de 1850", "31 января 1850 г.", "1850年1月31日",
        "Donnerstag, 31. Jänner 1850", 18500131, "[31 Jan 1850?]",
    ],
)  # fmt: skip
def test_a_date_however_it_is_spelt(written):
    field = typed(written, "n.d.", "see notes")
    assert (field.kind, field.doubt) == ("date", "")
    assert (field.read(written), field.year(written)) == ("1850-01-31", 1850)
    assert field.read("n.d.") is field.year("see notes") is None


@pytest.mark.parametrize(
    "column",
    [
        {"31/01/1850": "1850-01-31", "01/02/1850": "1850-02-01", 1914.0: "1914"},
        {"1/31/1850 3:05 PM": "1850-01-31T15:05", "01/02/1850 12:00 am": "1850-01-02T00:00"},
        {"01.02.1850": "1850-02-01", "03.1850": "1850-03", "12/1850": "1850-12"},
        {"März 1850": "1850-03", "1850-04": "1850-04", "c. 1850": "1850", "1850-00-00": "1850"},
        {"2020-01-31T10:00:05.25+01:00": "2020-01-31T10:00:05", "30/02/1850": "30/02/1850"},
        {"31 tammikuuta 1850": "1850", "Spring 1850": "1850", "after 1850": "after 1850"},
        {"Wed Oct 10 20:19:24 +0000 2018": "2018-10-10T20:19:24"},
        {"Wed, 10 Oct 2018 20:19:24 GMT": "2018-10-10T20:19:24"},
    ],
)
def test_dates_by_their_column(column):
    field = typed(*column)
    assert (field.kind, field.doubt) == ("date", "")
    assert {value: field.read(value) for value in column} == column


@pytest.mark.parametrize(
    "values",
    [("007", "012", 123), ("NA", "DE", "FR"), (True, False), ("1.2.3", "1.2.10"), ("May", "June")],
)
def test_text_stays_as_written(values):
    assert typed(*values) == FieldType()
    assert tuple(map(FieldType().read, values)) == values


def test_doubts():
    field = typed("01/02/1850", "03/04/1920")
    assert (field.doubt, field.year("01/02/1850")) == (DAY_DOUBT, 1850)
    assert field.read("01/02/1850") == "1850-01-02 or 1850-02-01"
    assert typed("31/01/1850", "01/31/1850", "01/02/1850").doubt == DAY_DOUBT
    assert (typed("31/01/50").doubt, typed("31/01/50").year("31/01/50")) == (CENTURY_DOUBT, None)
    assert (typed("1,200", 5).doubt, typed("1,200", 5).read("1,200")) == (MARK_DOUBT, 1200)


def test_one_value_in_any_shard_settles_the_order():
    unsure = [f"{d}/{m}/{y}" for y in range(1800, 1850) for d in range(1, 13) for m in range(1, 13)]
    merged = Evidence.of(unsure) + Evidence.of([]) + Evidence.of(["1/31/1850"])
    stored = msgspec.json.encode(merged)
    assert b"18" not in stored
    for evidence in msgspec.json.decode(stored, type=Evidence), Evidence.of([*unsure, "1/31/1850"]):
        assert evidence.field_type() == FieldType("date", first="month")


@pytest.mark.parametrize("format", ["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%A, %B %d, %Y", "%Y%m%d"])
def test_against_strftime(format):
    days = map(datetime.date.fromordinal, random.Random(0).sample(range(600_000, 740_000), 300))
    column = {day.strftime(format): day.isoformat() for day in days}
    field = typed(*column)
    assert {value: field.read(value) for value in column} == column


def test_a_spreadsheets_numbers_of_days_are_dates_in_a_column_of_dates():
    evidence = Evidence.of(["43538", 44190.5])
    assert list(map(evidence.field_type("Date").read, ["43538", 44190.5])) == [
        "2019-03-14",
        "2020-12-25",
    ]
    assert evidence.field_type("candidate").read("43538") == 43538


def test_wide_digits_are_digits():
    assert Evidence.of(["１２００．５", "3.25"]).field_type().read("１２００．５") == 1200.5
