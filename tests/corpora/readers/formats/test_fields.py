"""What a document keeps beside its text, and the fields that lead to the text."""

import datetime
from decimal import Decimal
from pathlib import Path

import pytest

from corpora.errors import InputError
from tests.corpora.readers.samples import WRITERS, json_lines, workbook

FAULTS = Path(__file__).parents[3] / "faults"
KEPT = {"title": "A", "year": 0, "score": 0.5, "ok": False}
RECORD = {"TEXT": "It is.", **KEPT, "none": None, "blank": " ", "nan": float("nan"), "list": [1]}


def fields(found):
    return [document.fields for document in found.documents]


def test_json_tables_and_wikiextractor(read):
    assert fields(read(json_lines([RECORD, {"text": "a"}]))) == [KEPT, None]
    assert fields(read("year,text,note,\n1850,It is.,,\n1851,So.\n")) == [
        {"year": 1850},
        {"year": 1851},
    ]
    assert fields(read(WRITERS["docs"]([('A "b"', ["It is."])]))) == [
        {"id": "1", "url": "u", "title": 'A "b"'}
    ]
    assert fields(read(WRITERS["wikiextractor-json"]([("A", ["It is."])]))) == [
        {"id": "1", "revid": "2", "url": "u", "title": "A"}
    ]


def test_parquet(tmp_path, read_paths):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    record = {**RECORD, "day": datetime.date(2001, 2, 3), "price": Decimal("1.1"), "raw": b"a"}
    parquet.write_table(pyarrow.Table.from_pylist([record]), tmp_path / "a")
    assert fields(read_paths(tmp_path / "a")) == [{**KEPT, "day": "2001-02-03", "price": 1.1}]


def test_every_sheet_with_text_is_read(read):
    sheets = {
        "Notes": [["Read me"]],
        "One": [["Text"], [], [None, "Year", "Text"], [None, 1850.0, "It is."], [None, 1851]],
        "hidden": [["text"], ["No."]],
        "Two": [["text"], ["So."]],
    }
    found = read(workbook(sheets))
    assert (found.paragraphs, fields(found)) == (["It is.", "So."], [{"Year": 1850}, None])
    assert found.report.left_out == {"sheets without the text field": 1, "records without text": 1}
    with pytest.raises(InputError, match='sheet "One", row 3: there is no field "body".*"Year"'):
        read(workbook(sheets), text_fields=("body",))


def test_a_dotted_field_passes_through_lists(read):
    found = read((FAULTS / "list-of-objects.jsonl").read_bytes(), text_fields=("messages.content",))
    assert found.paragraphs == ["The mill is shut.", "The pond is dry."]
    records = [{"a": [{"b": [{"c": "One"}, {}]}, [{"b": {"c": ["Two", None]}}], 3]}, {"a": []}]
    assert read(json_lines(records), text_fields=("a.b.c",)).paragraphs == ["One", "Two"]
    with pytest.raises(InputError, match='no field "a.x"'):
        read(json_lines(records), text_fields=("a.x",))
