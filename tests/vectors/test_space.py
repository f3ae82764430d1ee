import json
import pickle

import numpy as np
import pytest

import phrasespace
import pipeline
import vectors
from phrasespace import PhrasespaceError, Space
from pipeline.cli import main
from tests import slow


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
    assert counts.shape == (space.rows.word_count, len(space.contexts)) and counts.dtype == np.int64
    assert np.array_equal(counts[[7]].toarray()[0], space.vector(space.keys[7], "counts"))


@pytest.mark.parametrize(
    "projection, weighting", [("random", "ttest"), ("random", "ppmi"), ("svd", "ppmi")]
)
@pytest.mark.parametrize("among", ["words", "ngrams", "all"])
def test_cosines_equal_those_of_the_dense_rows(tmp_path, projection, weighting, among):
    sentences = slow.random_sentences(0)
    rows = slow.build_small(tmp_path, sentences, projection=projection, weighting=weighting).rows
    table = rows.matrix(np.arange(rows.row_count), rows.search_view(among))
    unit = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-30)
    wanted = {"words": unit[: rows.word_count], "ngrams": unit[rows.word_count :], "all": unit}
    assert np.allclose(rows.cosines(table[5], among), wanted[among] @ unit[5], atol=1e-5)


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
        lambda space: space.contexts,
    ],
)
def test_a_space_that_was_rebuilt_underneath_says_so(tmp_path, use):
    first = slow.build_small(tmp_path, slow.random_sentences(0))
    slow.build_small(tmp_path, slow.random_sentences(1))
    with pytest.raises(PhrasespaceError, match="load it again"):
        use(first)


def test_a_wrong_view_or_path_is_explained(space, tmp_path):
    with pytest.raises(PhrasespaceError, match="counts, weighted, projected"):
        space.vector("film", "raw")
    with pytest.raises(FileNotFoundError, match="no such space"):
        Space.load(tmp_path / "nowhere")
    with pytest.raises(PhrasespaceError, match="no finished space"):
        Space.load(tmp_path)


def test_info(space, sample_space, capsys):
    assert main(["info", str(sample_space), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["documents"], facts["dim"], facts["settings"]["min_count"]) == (106, 256, 10)
    assert facts["words"] + facts["ngrams"] == len(space.keys)
    assert main(["info", str(sample_space)]) == 0
    assert f"{facts['tokens']:,}" in capsys.readouterr().out
