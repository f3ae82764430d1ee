"""A marked document is planted, left out in each way, and then sought in every byte."""

import getpass
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from corpora.files.read import zstd_module
from corpora.search import retrieval_tables
from phrasespace import PhrasespaceError, Space, add, build, clean, remove, verify
from tests import slow
from tests.commanding import assert_one_message, run

pytestmark = pytest.mark.slow

MARKED = {
    "title": "Quokkatitle",
    "author": "Zebedeeauthor",
    "case": 90817263,
    "year": 1999,
    "text": "Xylophonist w9 w3 w8 w2 w7 w1 w6 paid 5550199123 to Umbrellaman.",
}
MARKS = ["quokka", "zebedee", "90817263", "xylophonist", "5550199123", "umbrellaman"]
KEPT_MARKS = ["keptauthor", "kepttitle"]
QUICK = {"dim": 16, "jobs": 1, "quiet": True}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(retrieval_tables, "_KEPT_FROM", 0)


@pytest.fixture
def corpus(tmp_path):
    records = [
        {
            "title": "Kepttitle",
            "author": "Keptauthor",
            "case": number,
            "year": 1900 + number,
            "text": " ".join(f"{' '.join(words)}." for words in slow.random_sentences(number, 12)),
        }
        for number in range(30)
    ]
    (folder := tmp_path / "inputs").mkdir()
    for name, own in {"a": records[:20], "m-zebedee": [MARKED], "z": records[20:]}.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in own))
    return folder


def contents(*folders):
    """The names and bytes of all files, with every zstd frame unpacked."""
    for path in (path for folder in folders for path in Path(folder).rglob("*") if path.is_file()):
        data = path.read_bytes()
        yield from (path.name.encode(), data)
        start = -1
        while (start := data.find(b"\x28\xb5\x2f\xfd", start + 1)) >= 0:
            yield zstd_module().ZstdDecompressor().decompress(data[start:])


def found_in(space, marks=MARKS):
    everything = b"\0".join(contents(space, space.parent / "cache")).lower()
    return [mark for mark in marks if mark.lower().encode() in everything]


def test_the_search_finds_a_document_that_is_kept(corpus, tmp_path):
    build(corpus, tmp_path / "all", **QUICK)
    assert found_in(tmp_path / "all", [*MARKS, "w9 w3 w8 w2"]) == [*MARKS, "w9 w3 w8 w2"]


@pytest.mark.parametrize("where", ["year < 1950", "author != Zebedeeauthor", "case != 90817263"])
@pytest.mark.parametrize("way", ["inputs", "from", "in place"])
def test_where_holds_nothing_of_what_it_left_out(corpus, tmp_path, where, way):
    out = tmp_path / "space"
    if way == "inputs":
        space = build(corpus, out, where=where, **QUICK)
    else:
        source = out if way == "in place" else tmp_path / "all"
        assert build(corpus, source, **QUICK).retrieve("xylophonist")
        space = build(source=source, out=out, where=where, jobs=1)
    assert space.retrieve("w1") and not space.retrieve("xylophonist")
    assert found_in(out) == [] and verify(out).whole
    numbers = {hit.document["number"] for hit in space.concordance("w1")}
    assert 20 not in numbers and max(numbers) == 30

    (corpus / "m-zebedee.jsonl").unlink()
    slow.assert_same_space(space, build(corpus, tmp_path / "direct", **QUICK))


@pytest.mark.parametrize("where", ["year < 1920", "author != Zebedeeauthor"])
def test_from_may_narrow_a_condition_and_refuses_to_widen_it(corpus, tmp_path, where):
    early, out = tmp_path / "early", tmp_path / "next"
    size = build(corpus, early, where=where, **QUICK).info()["documents"]
    said = run("build", corpus, "-o", early, "--where", where, "--dim", 16)[1]
    assert said.count("reused") == 7
    for wider in ("", "year >= 1910", "year < 2000", "case > 3"):
        assert_one_message(
            *run("build", "--from", early, "-o", out, "--where", wider), "holds only"
        )
    assert build(source=early, out=out, window=2, jobs=1).info()["documents"] == size
    narrower = build(source=early, out=out, where=f"{where} and year < 1905", jobs=1)
    assert list(narrower.occurrences("w1", by="year")) == [1900, 1901, 1902, 1903, 1904]
    assert found_in(out) == []
    assert build(corpus, early, **QUICK).occurrences("xylophonist") == 1


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize("threshold", [{}, {"min_count": 5}], ids=["sized", "named"])
@pytest.mark.parametrize("way", ["--no-text", "--text", "--tokens"])
def test_without_its_text_a_space_gives_no_word_or_field_away(
    corpus, tmp_path, preset, threshold, way
):
    out, settings = tmp_path / "space", {"preset": preset, **threshold, **QUICK}
    whole = build(corpus, tmp_path / "whole", **settings)
    if way == "--no-text":
        build(corpus, out, no_text=True, **settings)
    else:
        assert build(corpus, out, **settings).retrieve("xylophonist")
        build(texts=[MARKED["text"]] * 9, out=out, until="tokenise", jobs=1)
        code, said = run("clean", out, way)
        assert code == 0 and "stop working" in said
    assert found_in(out, [*MARKS, *KEPT_MARKS, "inputs/", "w9 w3 w8 w2"]) == []
    assert not any(out.glob("*/stream")) and not any(out.glob("retrieval-*"))
    assert verify(out).whole and verify(tmp_path / "whole").whole

    space = Space.load(out)
    least = threshold.get("min_count", 3)
    assert space.keys == [key for key in whole.keys if " " in key or whole.frequency(key) >= least]
    slow.assert_rows_close(space.vectors(space.keys), whole.vectors(space.keys))
    among = [[key for key, _ in each.neighbours("w1", 300, "ngrams")] for each in (space, whole)]
    assert among[0] == among[1]
    assert 0 < space.similarity("w1 w2 zzz", "w1 w3") < 1 and space.label("w1") == "w1"
    assert space.norms({"a": ["w1", "zzz"]}, ["a"])["a_frequency"] == [whole.frequency("w1"), None]
    if preset == "best":  # where a column has distances, from which words could be put in order
        rare = [at for at, name in enumerate(space.contexts) if name.startswith("rare:")]
        assert len(rare) > 1 and np.count_nonzero(space.counts()[:, rare].sum(axis=0)) == 1
    with pytest.raises(PhrasespaceError, match="removed with its text"):
        space.concordance("w1")
    assert build(source=out, out=tmp_path / "next", dim=8, jobs=1).keys == space.keys
    assert_one_message(*run("build", "-o", out, "--window", 3), "name its inputs")
    slow.assert_same_space(build(corpus, out, **settings), whole)


def test_the_same_command_reuses_a_space_without_text(corpus, tmp_path):
    command = ["build", corpus, "-o", tmp_path / "space", "--no-text", "--min-count", 5, "--dim", 8]
    command += ["--where", "author = Keptauthor", "--context-kind", "document"]
    assert "stop working" in run(*command)[1]
    assert run(*command)[1].count("reused") == 7
    assert found_in(tmp_path / "space", [*MARKS, *KEPT_MARKS]) == []
    assert Space.load(tmp_path / "space").contexts[19:21] == ["document:19", "document:21"]


def test_an_unfinished_build_alone_is_removed_only_when_asked(corpus, tmp_path):
    out = tmp_path / "space"
    build(corpus, out, until="count", **QUICK)
    assert_one_message(*run("clean", out, "--text"), "--unfinished")
    assert run("clean", out, "--text", "--unfinished")[0] == 0 and found_in(out) == []


def test_a_space_holds_no_absolute_path(corpus, tmp_path):
    (corpus / "bad.jsonl").write_text('{"text": "w1 w2"}\n{"text": \n')
    out = tmp_path / "space"
    space = build(corpus, out, on_error="skip", export=tmp_path / "v.txt", **QUICK)
    assert "bad.jsonl" in " ".join(space.info()["notes"])
    assert found_in(out, [str(tmp_path), f"-{getpass.getuser()}"]) == []
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    assert Space.load(moved / "space").info()["inputs"][0] == str(moved / "inputs" / "a.jsonl")
    assert "Xylophonist" in build(out=moved / "space", keep_case=True, min_count=1, jobs=1)


@pytest.mark.parametrize("name", ["where", "where-without-tokens"])
def test_clean_takes_the_hidden_documents_out_of_a_space_of_format_2(tmp_path, name):
    with zipfile.ZipFile(
        Path(__file__).parents[1] / "release" / "versions" / "2-where.zip"
    ) as stored:
        stored.extractall(tmp_path)
    out, cached = tmp_path / name, tmp_path / "cache" / "retrieval" / "0" / "names.npy"
    cached.parent.mkdir(parents=True)
    cached.write_text("xylophonist")
    before = Space.load(shutil.copytree(out, tmp_path / "before"))
    assert "xylophonist" in found_in(out)
    clean(out)
    assert found_in(out) == [] and verify(out).whole
    after = Space.load(out)
    assert after.keys == before.keys
    slow.assert_rows_close(after.vectors(after.keys), before.vectors(after.keys))
    if name == "where":
        assert after.concordance("w1 w2") == before.concordance("w1 w2") != []
        assert after.occurrences("w1", by="year") == before.occurrences("w1", by="year")
        assert after.retrieve("w20", passages=True) == before.retrieve("w20", passages=True)


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize("where", ["author = Zebedeeauthor", "case = 90817263"])
def test_remove_erases(corpus, tmp_path, preset, where):
    out = tmp_path / "space"
    space = build(corpus, out, preset=preset, **QUICK)
    add(out, texts=[{**MARKED, "year": 2000}, {"text": "w1 w2"}], jobs=1)
    assert space.retrieve("xylophonist") and found_in(out) == MARKS
    remove(out, where, jobs=1)
    assert found_in(out, [*MARKS, "w9 w3 w8 w2"]) == [] and verify(out).whole
    assert space.retrieve("w1") and not space.retrieve("xylophonist")
