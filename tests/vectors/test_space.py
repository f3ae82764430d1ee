import inspect
import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import phrasespace
import pipeline
import vectors
from corpora.errors import InputError
from phrasespace import PhrasespaceError, SentenceVectors, Space
from tests import slow
from tests.commanding import run
from vectors.composition.terms import OPTION_DEFAULTS, MethodOptions

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def space(sample_space):
    return Space.load(sample_space)


def test_the_front_doors_agree():
    assert vectors.Space is Space and pipeline.build is phrasespace.build
    assert all(getattr(phrasespace, name) for name in phrasespace.__all__)


@pytest.mark.parametrize(
    "spelt, key", [("Houses", "house"), ("FILM", "film"), ("New  York", "new york")]
)
def test_a_key_is_found_in_any_case_or_inflection(space, spelt, key):
    assert spelt in space and space.frequency(spelt) == space.frequency(key) >= 10
    assert np.array_equal(space.vector(spelt), space.vector(key))


def test_an_unknown_key_suggests_spellings(space):
    assert "presidant" not in space
    with pytest.raises(KeyError, match="president"):
        space.vector("presidant")


def test_the_frequency_of_a_word_with_no_row(tmp_path):
    space = slow.build_small(tmp_path, [*slow.random_sentences(0), ["rare", "rare"]])
    assert "rare" not in space and space.frequency("rare") == 2
    with pytest.raises(KeyError):
        space.frequency("unheard")


def test_counts_as_a_scipy_matrix(space):
    counts = space.counts()
    assert (
        counts.shape == (space.parts.keys.word_count, len(space.contexts))
        and counts.dtype == np.int64
    )
    assert np.array_equal(counts[[7]].toarray()[0], space.vector(space.keys[7], "counts"))


@pytest.mark.parametrize(
    "projection, weighting", [("random", "ttest"), ("random", "ppmi"), ("svd", "ppmi")]
)
@pytest.mark.parametrize("among", ["words", "ngrams", "all"])
def test_cosines_equal_those_of_the_dense_rows(tmp_path, projection, weighting, among):
    sentences = slow.random_sentences(0)
    rows = slow.build_small(tmp_path, sentences, projection=projection, weighting=weighting).parts
    table = rows.vectors.matrix(np.arange(rows.keys.row_count), rows.vectors.search_view(among))
    unit = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-30)
    wanted = {
        "words": unit[: rows.keys.word_count],
        "ngrams": unit[rows.keys.word_count :],
        "all": unit,
    }
    assert np.allclose(rows.vectors.cosines(table[5], among), wanted[among] @ unit[5], atol=1e-5)


def test_a_path_given_to_the_class_points_to_load():
    with pytest.raises(InputError, match="'wiki', call Space.load"):
        Space("wiki")


def test_a_space_goes_to_a_worker_as_its_path(space):
    sent = pickle.dumps(space)
    assert len(sent) < 1000 and np.array_equal(pickle.loads(sent).vector("a"), space.vector("a"))


@pytest.mark.parametrize(
    "use",
    [
        lambda space: space.vector("the"),
        lambda space: space.neighbours("w1 w2 w3", among="all"),
        lambda space: space.similarity("w1", "W2"),
        lambda space: space.phrase_vectors(["w1 w2"]),
    ],
)
def test_a_space_that_was_rebuilt_underneath_follows_it(tmp_path, use):
    first = slow.build_small(tmp_path, slow.random_sentences(0))
    second = slow.build_small(tmp_path, slow.random_sentences(1))
    assert repr(use(first)) == repr(use(second))
    shutil.rmtree(tmp_path / "space")
    with pytest.raises(PhrasespaceError, match="load it again"):
        first.concordance("w1")


def test_a_wrong_view_or_path_is_explained(space, tmp_path):
    with pytest.raises(PhrasespaceError, match="counts, weighted, projected"):
        space.vector("film", "raw")
    with pytest.raises(FileNotFoundError, match="no such space"):
        Space.load(tmp_path / "nowhere")
    with pytest.raises(PhrasespaceError, match="no finished space"):
        Space.load(tmp_path)


def test_info(space, sample_space, capsys):
    run("info", str(sample_space), "--json", status=0)
    facts = json.loads(capsys.readouterr().out)
    assert (facts["documents"], facts["dim"], facts["settings"]["min_count"]) == (106, 256, 10)
    assert facts == space.info() and facts["methods"] == {"scores": "auto", "vectors": "embed"}
    assert facts["words"] + facts["ngrams"] == len(space.keys)
    run("info", str(sample_space), status=0)
    assert f"{facts['tokens']:,}" in capsys.readouterr().out


def public_members(owner):
    for name in (name for name in vars(owner) if not name.startswith("_")):
        member = getattr(owner, name)
        yield name, getattr(member, "fget", member)


@pytest.mark.parametrize("owner", [Space, SentenceVectors])
def test_each_public_member_shows_its_parameters_and_an_example(owner):
    members = dict(public_members(owner))
    if owner is SentenceVectors:
        members["the class"] = owner
    assert len(members) > 3
    for name, member in members.items():
        prose, _, example = member.__doc__.partition(">>> ")
        assert example, name
        for parameter in inspect.signature(member).parameters.values():
            named = re.search(rf"`{parameter.name}`|[:,d ] \**{parameter.name}[:,. ]", prose)
            assert named or parameter.name == "self", (name, parameter.name)


def test_the_manual_lists_each_public_member():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [
        name for name, _ in public_members(Space) if not re.search(rf"[`.]{name}\b", manual)
    ] == []


def test_the_examples_run(tmp_path, monkeypatch):
    pytest.importorskip("gensim")
    monkeypatch.chdir(tmp_path)
    words = ["dog", "cat", "dogs", "piano", "man", "king", "woman"]
    sentences = [[*words[n % 7 :], "new", "york", *words[: n % 5]] for n in range(40)]
    texts = [" ".join(sentence) for sentence in sentences]
    small = phrasespace.build(texts=texts, out="wiki", min_count=2, skip_top=0, dim=8, jobs=1)
    for _, member in [*public_members(Space), *public_members(SentenceVectors)]:
        for example in re.findall(">>> (.*)", member.__doc__):
            exec(example, {**globals(), "space": small, "texts": texts})
    assert Space.load("words.bin").keys == small.keys


CALLS = {
    "similarity": ["war", "army"],
    "similarities": [[("war", "army")]],
    "explain": ["war"],
    "compose": ["war"],
    "compose_blocks": [["war"]],
    "search": ["war", ["army"]],
    "norms": [{"a": ["war"]}, ["a"]],
}


@pytest.mark.parametrize("name", CALLS)
def test_every_option_reaches_the_method(space, name):
    member = getattr(space, name)
    assert set(MethodOptions.__annotations__) == set(OPTION_DEFAULTS)
    for option, default in OPTION_DEFAULTS.items():
        with pytest.raises(PhrasespaceError, match=f"sif takes no {option}"):
            member(*CALLS[name], method="sif", **{option: default + 1})
    with pytest.raises(PhrasespaceError, match="no option 'center'.*centre"):
        member(*CALLS[name], center=True)
    member(*CALLS[name], center=None, rank=None)


def test_several_queries_take_one_pass(space):
    texts, queries = ["the army", "a film", "war"], ["war", "films"]
    for query, matches in zip(queries, space.search(queries, iter(texts)), strict=True):
        assert [each.text for each in matches] == [each.text for each in space.search(query, texts)]


def test_blocks_make_up_what_compose_gives(space):
    texts = space.keys[:2000]
    blocks = list(space.compose_blocks(iter(texts), "sum"))
    assert len(blocks) > 1 and np.array_equal(np.concatenate(blocks), space.compose(texts, "sum"))


def test_a_prepared_export_writes_nothing_until_told(space, tmp_path):
    export = space.prepare_export(tmp_path / "v.npz", keys=["war", "film"])
    assert (export.format, export.shape, export.size) == ("npz", (2, 256), 2 * (256 + 4) * 4)
    assert not list(tmp_path.iterdir())
    export.write()
    assert list(tmp_path.iterdir()) == export.paths


@pytest.mark.parametrize("name", ["explain", "compose", "compose_blocks"])
def test_segments_alone_ask_for_their_sum(space, name):
    found, named = (getattr(space, name)(*CALLS[name], *by, max_n=2) for by in ((), ["sum"]))
    np.testing.assert_equal(list(found), list(named))


@pytest.mark.parametrize("text", ["Films", "The civil wars", "an old film about war"])
@pytest.mark.parametrize("name", ["neighbours", "compose", "occurrences", "concordance", "label"])
def test_a_query_is_analysed_once(sample_space, monkeypatch, name, text):
    space, seen = Space.load(sample_space), []
    analyser = space.parts.analyser
    forms = analyser.forms
    monkeypatch.setattr(analyser, "forms", lambda texts: seen.extend(texts) or forms(texts))
    getattr(space, name)(text)
    assert seen.count(text) == 1
