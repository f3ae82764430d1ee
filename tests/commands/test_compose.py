import csv
import json
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook, load_workbook

from tests import commanding


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command on four words' vectors, with `content` as the file in.txt or as `name`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.txt").write_text("dog 3 0 4\ncat 4 0 3\ncar 0 5 0\nthe 1 1 1\n")

    def run(command, *arguments, content="", name="in.txt", encoding="utf-8", status=0):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return commanding.run(command, "v.txt", *arguments, status=status)

    return run


def test_similarity_prints_one_number(run):
    assert run("similarity", "The dog.", "a cat", "--method", "sum").out == "0.9600\n"
    assert "is empty" in run("similarity", "", "cat", status=1).err
    unknown = run("similarity", "zorkle", "cat", "--method", "sum")
    assert unknown.out == "0.0000\n"
    assert "knows no word" in unknown.err


def test_explain_gives_segments_skipped_words_and_frequencies(sample_space, capsys):
    texts = ["The zorkle United States", "war", "--method", "sum"]
    commanding.run("similarity", str(sample_space), *texts, "--max-n", "2", "--json")
    segments = json.loads(capsys.readouterr().out)["texts"][0]["segments"]
    commanding.run("similarity", str(sample_space), *texts, "--max-n", "2", "--explain")
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert [len(each["key"].split()) for each in segments] == [1, 1, 2]
    assert f"the {segments[0]['frequency']:,} skipped: stop word" in lines
    assert f"United States {segments[2]['frequency']:,}" in lines
    assert "zorkle 0 skipped: unknown" in lines


@pytest.mark.parametrize("out", ["out.npy", "out.npz"])
def test_row_n_is_line_n(run, out):
    content = "Dog, cat\r\n\r\ncar, I say\r\n\r\n"
    run("compose", "in.txt", "-o", out, "--method", "sum", content=content, encoding="utf-16")
    loaded = np.load(out)
    vectors = loaded["vectors"] if out.endswith("z") else loaded
    assert vectors.tolist() == [[7, 0, 7], [0, 0, 0], [0, 5, 0]]


def test_subspaces_keep_their_shape(run):
    run("compose", "in.txt", "-o", "o.npy", "--method", "subspace", "--rank", "2", content="car\n")
    assert np.load("o.npy").tolist() == [[[0, 1, 0], [0, 0, 0]]]


def test_the_header_of_a_single_column_is_no_text(run):
    run("compose", "in.csv", "-o", "o.npy", content='Sentence\n"car, I say"\n', name="in.csv")
    assert np.load("o.npy").tolist() == [[0, 5, 0]]


def test_one_column_of_a_table_is_composed(run):
    content = 'id,Text\n1,"=dog, cat"\n'
    printed = run("compose", "in.txt", "--column", "text", "--method", "sum", content=content)
    assert printed.out == "text\tv1\tv2\tv3\n'=dog, cat\t7\t0\t7\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.txt", "the dog\tcat\ncar\tzork\n"),
        ("in.txt", "the dog;cat\ncar;zork\n"),
        ("in.csv", "\ufeffsentence1, sentence2\r\nthe dog, cat\r\ncar, zork\r\n\r\n"),
    ],
)
def test_a_file_of_pairs_is_scored(run, name, content):
    run("compose", name, "-o", "out.csv", "--method", "sum", content=content, name=name)
    with open("out.csv", encoding="utf-8") as file:
        assert list(csv.reader(file))[1:] == [["the dog", "cat", "0.96"], ["car", "zork", "0"]]


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["compose", "in.txt"], "dog\tcat\ncar\tdog\ncat\ndog\tcar\n", "line 3"),
        (["compose", "in.txt"], "dog\tcat\ncar\tdog\ncar\ncat\n", "line 3"),
        (["compose", "in.txt"], "\n", "is empty"),
        (["compose", "in.txt", "-o", "v.txt"], "dog\n", "also an input"),
        (["compose", "in.txt", "-o", "mine.csv"], "dog\n", "--force"),
        (["compose", "in.txt", "--method", "dynamax"], "dog\n", "scores pairs"),
        (["compose", "missing.txt"], "", "no such file"),
        (["search", "in.txt"], "dog\n", "no query"),
        (["search", "in.txt", "dog"], "1\tdog\n2\tcat\n", "--column"),
        (["similarity", "a", "b", "--max-n", "9", "--method", "sum"], "", "from 1 to 4"),
        (["norms", "in.txt", "--columns", "a,c"], "a,b\ndog,cat\n", "no column 'c'"),
        (["norms", "in.txt", "--columns", "a,b"], "a,b\ndog,cat\nx,y,z\nu,v\n", "line 3"),
        (["norms", "in.txt", "--columns", "a"], "a,a\ndog,cat\n", "several columns"),
        (["norms", "in.txt", "--columns", "a", "-o", "o.ods"], "a\ndog\n", "Name a .csv"),
    ],
)
def test_bad_input_gets_one_message(run, tmp_path, arguments, content, message):
    (tmp_path / "mine.csv").touch()
    printed = run(*arguments, content=content, status=1)
    assert message in printed.err
    assert printed.out == ""


def test_search_gives_the_lines_of_the_nearest_texts(run):
    printed = run("search", "in.txt", "dog", "--method", "sum", content="cat\n\nzork\nDogs\n")
    assert printed.out == "1.0000\t4\tDogs\n0.9600\t1\tcat\n"
    table = "id,text\n7,car\n8,cat\n"
    printed = run("search", "in.txt", "cat", "-k", "1", "--column", "text", "--json", content=table)
    assert json.loads(printed.out)["matches"] == [
        {"line": 3, "score": pytest.approx(1), "text": "cat"}
    ]


GAPS = [
    ["dog", "", "1"],
    [],
    ["dog", "cat", "NA"],
    ["", "", ""],
    ["NA", "NA", "#N/A"],
    ["#N/A", "cat", "2"],
    ["cat", "cat", ""],
    ["mean", "", "3"],
]
SCORES = [None, None, 0.96, None, None, None, 1, None]


@pytest.mark.parametrize("header", [[], [["word1", "word2", "rating"]]])
@pytest.mark.parametrize("name", ["in.csv", "in.tsv", "in.xlsx"])
@pytest.mark.parametrize("out", ["-", "out.csv", "out.tsv", "out.xlsx", "out.npy"])
def test_row_n_of_the_scores_is_row_n_of_the_pairs(run, header, name, out):
    book = Workbook()
    for row in header + GAPS:
        book.active.append(row)
    book.save("in.xlsx")
    content = "".join(("\t" if "tsv" in name else ",").join(row) + "\n" for row in header + GAPS)
    written = name.replace("xlsx", "txt")
    printed = run("compose", name, "-o", out, "--method", "sum", content=content, name=written)
    if out == "out.npy":
        np.testing.assert_allclose(np.load(out), np.array(SCORES, float), 1e-6)
        return
    if out == "out.xlsx":
        rows = list(load_workbook(out).active.values)
    else:
        text = printed.out if out == "-" else Path(out).read_text()
        rows = list(csv.reader(text.splitlines(), delimiter="," if "csv" in out else "\t"))
    gold, scores = ([round(float(r[at]), 4) if r[at] else None for r in rows[1:]] for at in (2, 3))
    assert (gold, scores) == ([1, None, None, None, None, 2, None, 3], SCORES)


@pytest.mark.parametrize("first", ["dog,\n", ",\n", "\n", "#N/A,\n", "NA,NA\n"])
def test_a_first_or_last_row_with_gaps_is_a_row(run, first):
    content = f"{first}cat,cat\ndog,\n,\n\n"
    run("compose", "in.csv", "-o", "o.npy", "--method", "sum", content=content, name="in.csv")
    np.testing.assert_allclose(np.load("o.npy"), [np.nan, 1, np.nan, np.nan], 1e-6)


def test_a_column_keeps_its_rows_and_na_is_no_word(run, tmp_path):
    (tmp_path / "v.txt").write_text("dog 3 0 4\nna 0 1 0\n")
    content, options = "id,text\n\n1,NA\n,\n3,dog\n", ["--column", "text", "--method", "sum"]
    run("compose", "in.txt", *options, "-o", "o.npy", content=content)
    assert np.load("o.npy").tolist() == [[0, 0, 0]] * 3 + [[3, 0, 4]]
    assert run("search", "in.txt", "na", *options, content=content).out == ""
    run("norms", "in.txt", *options, "-o", "out.csv", content=content)
    found = [(row["text"], row["text_lemmas"]) for row in read_output()]
    assert found == [("", ""), ("NA", ""), ("", ""), ("dog", "dog")]


@pytest.mark.slow
def test_each_row_of_queries_gets_its_answer(run, tmp_path, sample_space):
    (tmp_path / "q.csv").write_text("query\ndog\n\nNA\nwar\n")
    printed = run("search", "in.txt", "--queries", "q.csv", "--json", content="dog\nwar\n").out
    retrieved = commanding.run("retrieve", sample_space, "--queries", "q.csv", "--json").out
    for lines, found in (printed, "matches"), (retrieved, "hits"):
        answers = list(map(json.loads, lines.splitlines()))
        assert [each["query"] for each in answers] == ["dog", "", "", "war"]
        assert answers[1][found] == answers[2][found] == []


def read_output(delimiter=","):
    with open("out.csv", encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        return list(csv.DictReader(file, delimiter=delimiter))


@pytest.mark.parametrize(
    "content",
    [
        "id,A,B,z\n007,Dogs,cat,-0.5\n=1+1,café,@cat,\n",
        "My study;;;\r\n\r\nid;A;B;z\r\n007;Dogs;cat;-0.5\r\n=1+1;café;@cat\r\n;;;\r\n",
    ],
)
def test_norms_keeps_the_table_and_makes_no_formula(run, content):
    run("norms", "in.txt", "--columns", "a,B", "-o", "out.csv", content=content)
    known, unknown = read_output()
    assert list(known.values())[:5] == ["007", "Dogs", "cat", "-0.5", "dog"]
    assert list(unknown.values())[:4] == ["'=1+1", "café", "'@cat", ""]
    assert (known["A_B_similarity"], unknown["A_B_similarity"]) == ("0.96", "")
    assert unknown["A_note"] == "not in the vector file"


def test_norms_writes_decimal_commas_and_never_repeats_a_column_name(run):
    arguments = ["in.txt", "--columns", "A,B", "-o", "out.csv", "--decimal-comma"]
    run("norms", *arguments, content="A,B,A_B_similarity\ndog,cat,mine\n")
    (row,) = read_output(";")
    assert (row["A_B_similarity"], row["A_B_similarity_2"]) == ("mine", "0,96")


def test_a_workbook_has_numbers_and_text_but_no_formula(run):
    content = "id,A,B,=rt,x\n007,dog,cat,512,#N/A\n8,=1+1,12,-0.5,a\x1bb\n9,car,@cat,,\n"
    arguments = ["in.txt", "--columns", "A,B", "-o", "out.XLSX"]
    assert "v.txt is a vector file" in run("norms", *arguments, content=content).err
    sheet = load_workbook("out.XLSX").active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    header, *rows = sheet.values
    assert [row[:5] for row in (header, *rows)] == [
        ("id", "A", "B", "=rt", "x"),
        ("007", "dog", "cat", 512, "#N/A"),
        ("8", "=1+1", "12", -0.5, "a\\u001bb"),
        ("9", "car", "@cat", None, None),
    ]
    first = dict(zip(header, rows[0], strict=True))
    assert (first["A_B_similarity"], first["A_B_rank"]) == (pytest.approx(0.96), 1)
    assert first["A_density"] == pytest.approx((0.96 + 0 + 7 / 5 / 3**0.5) / 3)
    assert "vector file v.txt (4 words" in first["made_with"] and "A_diversity" not in first
    assert "exists" in run("norms", *arguments, content=content, status=1).err


def test_what_excel_cannot_hold_is_refused_and_not_cut(run, tmp_path):
    content = f"A,B\ndog,{'x' * 32_768}\n"
    printed = run("norms", "in.txt", "--columns", "A", "-o", "o.xlsx", content=content, status=1)
    assert "row 2: Excel holds at most 32,767" in printed.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "v.txt"]


def test_a_single_column_may_hold_commas(run):
    content = "text\ndog, cat\ncar, dog\ncat, car\n"
    run("norms", "in.txt", "--columns", "text", "-o", "out.csv", content=content)
    assert [row["text"] for row in read_output()] == content.splitlines()[1:]
