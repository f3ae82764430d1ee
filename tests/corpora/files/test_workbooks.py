import datetime

import pytest

from corpora.datasets.pairs import read_pairs
from corpora.errors import InputError
from corpora.files import read_rows
from corpora.stimuli import has_columns, has_text_header, numbered_texts, read_stimuli
from tests.corpora.readers.samples import workbook

SHOWN = [
    (3.0, "3"),
    (0.1 + 0.2, "0.3"),
    ((2.675, "0.00"), "2.68"),
    ((-0.001, "0.0"), "0.0"),
    ((1.5, "0.0##"), "1.5"),
    ((-1234.5, '#,##0.00 "m";[Red]-#,##0.00'), "-1234.50"),
    ((0.256, "0%"), "26%"),
    ((7, "000"), "007"),
    ((1500, "0.00E+00"), "1500"),
    (True, "TRUE"),
    (datetime.date(2001, 2, 3), "2001-02-03"),
    ("a_x000D_\nb", "a\r\nb"),
]
PAIRS = [["My study"], [], [None, "prime", "target", "score"], [None, '"a', "b, c", 1.5]]


def test_cells_are_as_people_see_them(saved):
    rows = read_rows(saved(workbook({"A": [[cell] for cell, _ in SHOWN]}))).rows
    assert rows == [(number, [text]) for number, (_, text) in enumerate(SHOWN, 1)]


def test_pairs_and_stimuli_find_their_sheet_and_header(saved, caplog):
    path = saved(workbook({"Notes": [["Read me"]], "Data": [*PAIRS, [None, "d", 'e"', 2]]}))
    pairs = read_pairs(path, scored=True)
    assert (pairs.pairs, pairs.gold.tolist()) == ([('"a', "b, c"), ("d", 'e"')], [1.5, 2])
    table = read_stimuli(path, ["Target"])
    assert (table.column(table.places[0]), table.lines) == (["b, c", 'e"'], [4, 5])
    assert has_columns(path) and not caplog.records


def test_of_sheets_that_fit_alike_the_open_one_is_read_and_named(saved, caplog):
    path = saved(workbook({"A": [["no"]], "B": [[None, "word"], [], [None, "dog"]]}, open_sheet=1))
    assert list(numbered_texts(path)) == [(1, "word"), (2, ""), (3, "dog")]
    assert 'read the sheet "B", and not "A"' in caplog.text
    assert has_text_header(path) and not has_columns(path)


def test_a_damaged_workbook(saved):
    with pytest.raises(InputError, match="the workbook is cut short or corrupt"):
        read_rows(saved(workbook({"A": PAIRS})[:-30]))
