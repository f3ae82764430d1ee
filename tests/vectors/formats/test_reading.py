"""A vector file reads a text as its space did, and tables come back as they were written."""

import csv
import json

import numpy as np
import pytest

from corpora.errors import InputError
from phrasespace import Space, build
from tests.commanding import run
from vectors.formats import export, load_vectors
from vectors.formats.description import Description
from vectors.formats.file_vectors import file_parts

pytestmark = pytest.mark.slow

TEXTS = [
    "Wall Street opens lower, and the dogs saw a low wall in the United States.",
    "They lower the saws. Mr Rogers told us that the US aids Mars, and Roger found it.",
    "Children climb the Alps in 1914, where a child can find AIDS and NGOs.",
]
SMALL = {"min_count": 2, "max_n": 2, "ngram_min_count": 2, "skip_top": 0, "dim": 16, "jobs": 1}
ODD_KEYS = ["key", "1,000", '"', '"a"', ",", "a;1", "year 2", "=1+1", "'=1", "@a", "-", "-5", "é_"]


def built(folder, **settings):
    texts = [*TEXTS * 3, "Zyzzyvas."]
    return build(texts=texts, out=folder / "space", quiet=True, **SMALL, **settings)


@pytest.mark.parametrize(
    "settings", [{}, {"keep_case": True}, {"pretokenised": True}, {"lemmatiser": "snowball"}]
)
def test_an_export_reads_and_composes_as_its_space(tmp_path, settings):
    space = built(tmp_path, preset="best", **settings)
    cases = (str, str.lower, str.upper, str.title)
    texts = [case(text) for text in [*TEXTS, *" ".join(TEXTS).split()] for case in cases]
    texts += [f"{text} walls" for text in texts]
    for forms in (False, True):
        space.export(tmp_path / "v.bin", forms=forms, force=True)
        Space.load(tmp_path / "v.bin").export(tmp_path / "again.npz", force=True)
        for read in map(Space.load, (tmp_path / "v.bin", tmp_path / "again.npz")):
            assert read.parts.analyse(texts) == space.parts.analyse(texts)
            asked = [*TEXTS, "Wall Street Opens Lower"] + ["a quagga on the wall"] * (not forms)
            np.testing.assert_allclose(read.compose(asked), space.compose(asked), atol=1e-3)


def test_an_export_keeps_tags_and_contractions(tmp_path):
    words = ["Works work NOUN"] * 3 + ["zu zu ADP", "dem der DET", "work work VERB", "it it PRON"]
    lines = [f"{n} {word} _ _ 0 _ _ _" for n, word in enumerate(words, 1)]
    lines.insert(3, "4-5 zum _ _ _ _ _ _ _ _")
    (tmp_path / "a.conllu").write_text(("\n".join(lines).replace(" ", "\t") + "\n\n") * 3)
    space = build(tmp_path / "a.conllu", tmp_path / "out", pos=True, quiet=True, **SMALL)
    space.export(tmp_path / "v", among="all")
    texts = ["zum works", "work", "work it", "Works_VERB, it", "work_noun"]
    found = load_vectors(tmp_path / "v").analyse(texts)
    assert found == space.parts.analyse(texts) and found[0] == ["zu_ADP", "der_DET", "work_NOUN"]


def test_a_description_holds_no_word_that_was_not_exported(tmp_path):
    (tmp_path / "lemmas.csv").write_text("form,lemma\nzyzzyvas,zyzzyva\nhound,dog\n")
    space = built(tmp_path, lemmas=tmp_path / "lemmas.csv")
    for keys, absent in ((None, "zyzzyva"), (["dog"], "child")):
        space.export(tmp_path / "v", keys=keys, force=True)
        assert absent not in (tmp_path / "v.phrasespace.json").read_text().lower()
        assert load_vectors(tmp_path / "v").analyse(["Hound dogs"]) == [["dog", "dog"]]


def test_a_description_without_usage_still_serves(tmp_path):
    _, side = built(tmp_path).export(tmp_path / "v")
    fields = json.loads(side.read_bytes())
    side.write_text(json.dumps({name: fields[name] for name in fields if name != "usage"}))
    assert load_vectors(tmp_path / "v").analyse(["The dogs"]) == [["the", "dog"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, c# or C?", "C++ C# or C"),
        ("at&t 😀 F#", "AT&T 😀 f#"),
        ("(E-mail) the U.S. dog.", "e-mail the U.S. dog"),
        ("New_York .NET ❤️ x-ray", "new_york .NET ❤️ x ray"),
        ("dog , don't", "dog do not"),
        ("don't", "don't"),
        (",", ","),
    ],
)
def test_another_tool_s_keys_are_found_as_they_are_typed(text, expected):
    keys = ", the dog do not C C++ C# AT&T 😀 e-mail U.S. U.S dog. new_york .NET ❤️ don't".split()  # noqa: SIM905
    rows = file_parts("v", keys, np.ones((len(keys), 2), np.float32), Description())
    assert rows.analyse([text]) == [expected.split()]


@pytest.mark.parametrize("width", [1, 2, 30])
@pytest.mark.parametrize("name", ["v.csv", "v.TSV", "v.csv.gz", "v.tsv.xz"])
def test_a_table_comes_back_exactly_and_holds_no_formula(tmp_path, name, width):
    pandas = pytest.importorskip("pandas")
    values = np.random.default_rng(0).normal(size=(len(ODD_KEYS), width)).astype(np.float32)
    export(file_parts("odd", ODD_KEYS, values, Description()), tmp_path / name)
    read = load_vectors(tmp_path / name)
    assert read.keys.tolist() == ODD_KEYS
    np.testing.assert_array_equal(read.vectors.matrix(np.arange(len(values)), "projected"), values)
    table = pandas.read_csv(tmp_path / name, sep="," if "csv" in name else "\t", index_col="key")
    assert list(table.index) == [*ODD_KEYS[:7], "'=1+1", "''=1", "'@a", "'-", "-5", "é_"]
    np.testing.assert_array_equal(table.to_numpy(np.float32), values)


def test_a_header_of_numbers_is_no_row(tmp_path):
    path = tmp_path / "v.csv"
    space = build(texts=["1 2 3"] * 3, out=tmp_path / "s", quiet=True, export=path, **SMALL)
    assert Space.load(path).keys == ["1", "2", "3"]
    space.export(path, view="counts", force=True)
    with open(path, encoding="utf-8-sig") as file:
        assert next(csv.reader(file)) == ["key", *space.parts.vectors.contexts]
    assert Space.load(path).keys == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("name", "format"),
    [("v.xlsx", None), ("v.JSON.gz", None), ("v.kv", "word2vec"), ("v.csv", "glove")],
)
def test_an_ending_never_lies(tmp_path, name, format):
    rows = file_parts("one", ["a"], np.ones((1, 2), np.float32), Description())
    with pytest.raises(InputError, match=name):
        export(rows, tmp_path / name, format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "settings", [{}, {"window": 3, "distance_weights": True, "subsample": 0.1}]
)
def test_contexts_says_when_counts_are_not_occurrences(tmp_path, capsys, settings):
    run("contexts", built(tmp_path, **settings).parts.name, "dog", "--view", "counts", status=0)
    said = capsys.readouterr().err
    assert ["weighted by distance" in said, "subsampling" in said] == [bool(settings)] * 2


def test_a_map_shows_the_words_that_were_asked_for(tmp_path):
    space = build(texts=["sawing logs in Paris"] * 3, out=tmp_path / "s", quiet=True, **SMALL)
    asked = ["saw", "log", "Paris"]
    assert sorted(text.get_text() for text in space.draw_map(asked).axes[0].texts) == sorted(asked)
