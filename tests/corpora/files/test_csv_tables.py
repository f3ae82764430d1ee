import pytest

from corpora.errors import InputError
from corpora.files.csv_tables import find_column, find_header, names_columns, read_rows


@pytest.mark.parametrize("mark", ",;\t")
def test_rows_keep_their_line_numbers(saved, mark):
    table = read_rows(saved('a|b\n\n"x\ny, z"|1\n|\nlast|2\n'.replace("|", mark)))
    assert table == (mark, [(1, ["a", "b"]), (3, ["x\ny, z", "1"]), (6, ["last", "2"])], [2, 5])


def test_delimiters(saved):
    assert read_rows(saved("a;1,5\nb;2,5\n")).rows[0] == (1, ["a", "1,5"])
    assert read_rows(saved("sep=|\na|b,c\n")).rows == [(2, ["a", "b,c"])]
    with pytest.raises(InputError, match="line 3: a quoted field is not closed"):
        read_rows(saved('a,b\nc,d\ne,"f\n'))


@pytest.mark.parametrize("mark", ";\t")
def test_commas_in_every_sentence_are_not_the_delimiter(saved, mark):
    table = read_rows(saved(f"Yes, he came.{mark}No, he left.\nWell, it is.{mark}So, it was.\n"))
    assert table.rows[0] == (1, ["Yes, he came.", "No, he left."])


@pytest.mark.parametrize(
    ("text", "columns", "is_wide", "place"),
    [
        ("Title,/a,b/c,d", [], False, 1),
        ("By,me/Word 1,x/c,d", ["word_1", "2"], False, 1),
        ("text/one/two, three", [], False, 0),
        ("Title/Note/Date/a,b", [], True, 3),
        ("# From,a,study/a,b/c,d", [], True, 1),
        ("# a,b/c,d", [], True, 0),
        ("Title/Note/#,a,b", [], True, 2),
    ],
)
def test_the_header_is_found_below_titles(text, columns, is_wide, place):
    rows = [line.split(",") for line in text.split("/")]
    assert find_header(rows, lambda at: names_columns(rows[at], columns), is_wide) == place


def test_a_column_is_given_by_name_or_number():
    header = ["Word 1", "1", "x", "X"]
    assert [find_column("f", name, header) for name in ("word_1", "1", "3", "X")] == [0, 1, 2, 3]
    assert find_column("f", "1", header, numbers_first=True) == 0
    for column, message in ("x.", "several columns.*3 or 4"), ("5", "from 1 to 4"):
        with pytest.raises(InputError, match=message):
            find_column("f", column, header)
