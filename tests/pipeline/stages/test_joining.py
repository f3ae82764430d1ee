"""Fields from names, from a table of metadata, and from a table in Python."""

import pandas as pd
import pytest

from corpora.metadata import Metadata, NamePattern
from phrasespace import PhrasespaceError, Space, build
from tests.commanding import run

SMALL = {"dim": 2, "max_n": 1, "jobs": 1}
TABLE = "file,party,year\n1914_Ash.txt,Whig,1914\n1918_Birch.txt,Tory,1918\nlost.txt,Whig,1900\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    for name, word in [("1914_Ash", "ferry"), ("1918_Birch", "bridge"), ("notes", "harbour")]:
        (tmp_path / "texts" / f"{name}.txt").write_text(f"The {word} is old. A {word} is wet.\n")
    return tmp_path


def fields_of(space, word):
    return space.concordance(word, k=1)[0].document


@pytest.mark.parametrize(
    ("pattern", "known", "fields"),
    [
        (
            "{year}_{author}",
            {"file": "1837_van_Buren.TXT.gz"},
            {"year": "1837", "author": "van_Buren"},
        ),
        ("{}-{year}.txt", {"file": "a-1900.txt"}, {"year": "1900"}),
        (
            "{party}/{year}",
            {"file": "1900.txt", "folder": "us/Whig"},
            {"party": "Whig", "year": "1900"},
        ),
        ("{author} ({year})", {"file": "J. Doe(1900).txt"}, None),
        ("{author} ({year})", {"file": "Jo Doe (1900).txt"}, {"author": "Jo Doe", "year": "1900"}),
        ("{a} - {b}", {"file": "New York - Old York.txt"}, {"a": "New York", "b": "Old York"}),
        ("{a}_{b}_{c}_{d}_{e}_{f}_{g}x", {"file": "a_" * 120}, None),
    ],
)
def test_a_pattern_cuts_a_name(pattern, known, fields):
    assert NamePattern(pattern).fields(known) == fields


@pytest.mark.parametrize("pattern", ["year", "{a}{b}", "{year", "{}"])
def test_a_pattern_without_clear_fields_is_refused(pattern):
    with pytest.raises(PhrasespaceError, match="--name-fields must be a pattern"):
        build("texts", name_fields=pattern)


@pytest.mark.parametrize(
    ("table", "known"),
    [
        ("file,x\nb.txt,no\na.txt,yes", {"file": "a.txt", "folder": "in"}),
        ("My list\n\nx;File Name\nyes;A\nno;b", {"file": "a.txt"}),
        (
            "path\tx\nC:\\data\\in\\a.txt\tyes\nC:\\data\\out\\a.txt\tno",
            {"file": "a.txt", "folder": "in"},
        ),
        ("folder,file,x\nout,a.txt,no\nin,a.txt,yes", {"file": "a.txt", "folder": "in"}),
        ("file,x\na.pdf,yes\nb.pdf,no", {"file": "a.txt"}),
        ("file,x\ncafé.txt,yes", {"file": "cafe\u0301.txt"}),
        ("ID,x\n7.0,yes\n8.0,no", {"file": "8.csv", "id": 7}),
        ("doc_id,x\n7,yes\n8,no", {"file": "all.csv", "id": "7"}),
        ("id,file,x\n1,b.txt,no\n2,1.txt,yes", {"file": "1.txt"}),
        ("x,speech\nno,b\nyes,a", {"file": "a.txt"}),
        ("name,x,speech\nBo,no,b\nAl,yes,a", {"file": "a.txt"}),
    ],
)
def test_a_row_is_found_however_it_names_its_document(folder, table, known):
    (folder / "table.csv").write_text(table, "utf-8")
    metadata = Metadata("table.csv", [known["file"]])
    assert metadata.fields(metadata.find(known))["x"] == "yes"


def test_a_document_never_takes_the_row_of_a_namesake(folder):
    (folder / "table.csv").write_text("file,x\nin/a.txt,1\nout/a.txt,2\nin/b.txt,3")
    table = Metadata("table.csv")
    assert table.find({"file": "a.txt"}) is None
    assert table.find({"file": "b.txt", "folder": "out"}) is None


@pytest.mark.slow
def test_what_did_not_match_is_told_and_the_table_is_no_text(folder):
    (folder / "texts" / "about.csv").write_text(TABLE)
    flags = ["--metadata", "texts/about.csv", "--name-fields", "{begun}_{author}", "--dim", 2]
    _, said = run("build", "texts", *flags, "--jobs", 1, status=0)
    assert "--metadata does not match: 1, such as 'notes.txt'" in said
    assert (
        "--name-fields does not match: 1" in said and "no document: 1, such as 'lost.txt'" in said
    )
    assert "1914 to 1918; missing in 1" in said
    space = Space.load("space")
    assert (
        fields_of(space, "ferry").items()
        >= {"party": "Whig", "begun": 1914, "author": "Ash"}.items()
    )
    assert space.info()["fields"]["party"] == "Whig (1), Tory (1); missing in 1"
    assert "Whig (1)" in run("info", "space").out and space.info()["documents"] == 3

    (folder / "texts" / "about.csv").write_text(TABLE.replace("Tory", "Green"))
    assert fields_of(build(out="space", jobs=1), "bridge")["party"] == "Green"
    build(source="space", out="part", where="party = Whig", jobs=1)
    stored = b"".join(
        path.read_bytes() for path in (folder / "part").rglob("*.*") if path.is_file()
    )
    assert b"Green" not in stored and b"lost.txt" not in stored and b"Birch" not in stored
    assert (
        "party" not in build(source="space", out="bare", metadata="none", jobs=1).info()["fields"]
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,x\nother.txt,1", "matches no document.*'1914_Ash.txt'.*'other.txt'"),
        ("file,x\nnotes.txt,1\nNOTES.txt,2", "lines 2 and 3: both have the file"),
        ("just a line", "no table of metadata"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(folder, table, message):
    (folder / "table.csv").write_text(table)
    with pytest.raises(PhrasespaceError, match=message):
        build("texts", metadata="table.csv", **SMALL)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_a_table_in_python_is_a_corpus(kind):
    days = pd.to_datetime(["1914-07-28", None, "1918-11-11"])
    table = kind(
        {"body": ["A ferry sails.", None, "A bridge stands."], "date": days, "n": [1, 2, None]}
    )
    space = build(table, text_field="body", **SMALL)
    assert space.info()["documents"] == 2
    assert (fields_of(space, "ferry")["n"], fields_of(space, "bridge")["year"]) == (1, 1918)
    with pytest.raises(PhrasespaceError, match='no field "text".*"body"'):
        build(texts=table, **SMALL)
