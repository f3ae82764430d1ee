"""Vectors for what has no row, and a phrase's own vector beside those of its words."""

import math
import random
import shutil

import numpy as np
import pytest

from corpora.errors import InputError, UnknownKeyError
from phrasespace import Space, build
from tests.commanding import run
from tests.vectors.composition.small_space import cosine
from vectors.composition.whitening import WHITENING, fit_whitening

ANIMALS = ["tiger", "elephant", "giraffe", "monkey", "leopard", "zebra"]
MUSIC = ["violin", "trumpet", "piano", "guitar", "cellist", "violinist"]
COLOURS = ["red", "green", "tape", "paint", "yellow", "ribbon"]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    """Three topics. `okapi` is a rare animal, `red tape` is music, and `green tape` is rare."""
    rng = random.Random(0)
    texts = [["the", *rng.sample(topic, 5)] for topic in (ANIMALS, MUSIC) * 150]
    texts += [rng.sample(COLOURS[:2], 1) + rng.sample(COLOURS[3:], 3) + ["tape"] for _ in range(99)]
    texts += [["okapi", *rng.sample(ANIMALS, 4)] for _ in range(4)]
    texts += [["red", "tape", *rng.sample(MUSIC, 3)] for _ in range(30)]
    texts += [["green", "tape", *rng.sample(ANIMALS, 3)] for _ in range(3)]
    return build(
        texts=map(" ".join, texts),
        out=tmp_path_factory.mktemp("topics") / "space",
        preset="best",
        min_count=10,
        ngram_min_count=10,
        dim=4,
        pretokenised=True,
        jobs=1,
        quiet=True,
    )


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


@pytest.mark.parametrize(
    ("text", "frequency"),
    [("red tape", 30), ("green tape", 3), ("tape tiger piano", 0), ("the red", 0)],
)
@pytest.mark.slow
def test_a_phrase_joins_its_own_vector_by_its_frequency(space, text, frequency):
    (own,), (found,) = space.phrase_vectors([text])
    words = sum(unit(space.vector(w)) * (0.2 if w == "the" else 1) for w in text.split())
    expected = unit(unit(words) + min(1, math.sqrt(frequency / 28)) * unit(own))
    assert found == frequency
    np.testing.assert_allclose(space.compose(text, "phrase"), expected, atol=1e-5)


def test_the_defaults_go_by_a_phrase_s_own_use(space):
    joined, added = (space.similarity("red tape", "piano", method) for method in (None, "sum"))
    assert joined > added + 0.2
    query = space.compose("red tape", "phrase")
    assert dict(space.neighbours("red tape")) == pytest.approx(dict(space.neighbours(query)))


@pytest.mark.parametrize(
    ("left", "right", "facing"),
    [
        ("tiger", "zebra", ["tiger zebra"]),
        ("red tiger", "tiger red", ["red tiger", "tiger red"]),
        ("the red tape", "piano", ["red piano", "tape piano"]),
        ("piano", "the red and the green", ["piano red", "piano green"]),
        ("the", "red zebra", ["the red", "the zebra"]),
        ("red piano", "green tiger violin", ["red green", "red tiger", "piano violin"]),
    ],
)
def test_a_third_of_a_short_pair_s_score_is_from_words_in_like_places(space, left, right, facing):
    in_order = np.mean([cosine(*space.vectors(pair.split())) for pair in facing])
    expected = (2 * space.similarity(left, right, "phrase") + in_order) / 3
    assert space.similarity(left, right) == pytest.approx(expected, abs=1e-5)


def test_an_unseen_word_takes_the_vector_of_a_word_with_its_stem(space, caplog):
    typical = unit(sum(map(unit, space.vectors(space.keys[: space.info()["words"]]))))
    expected = unit(unit(space.vector("violinist")) + 0.3 * typical)
    np.testing.assert_allclose(space.vector("violinisthood", infer=True), expected, atol=1e-5)
    assert "inferred from its likeness to violinist." in caplog.text


def test_a_slip_finds_its_word(space):
    assert cosine(space.vector("zerba", infer=True), space.vector("zebra")) > 0.99


def test_a_rare_word_takes_the_vector_of_its_occurrences(space, caplog):
    (own,), _ = space.phrase_vectors(["okapi"])
    np.testing.assert_allclose(space.vector("okapi", infer=True), unit(own), atol=1e-5)
    assert "inferred from 4 occurrences" in caplog.text
    assert space.neighbours("okapi", k=1)[0][0] in ANIMALS
    assert space.similarity("okapi", "tiger") > 0.8 > 0.3 > space.similarity("okapi", "piano")


def test_each_call_names_only_its_own_inferred_words(space, caplog):
    for word in ("okapi", "zerba", "okapi"):
        caplog.clear()
        space.similarity(word, "tiger")
        assert caplog.text.rstrip().endswith(f"spelling, for {word!r}.")


def test_nothing_is_inferred_unasked_or_from_nothing(space):
    for key, infer in (("okapi", False), ("qqq", True), ("1984", True)):
        with pytest.raises(UnknownKeyError):
            space.vector(key, infer=infer)
    with pytest.raises(InputError, match="projected"):
        space.vector("okapi", "counts", infer=True)
    np.testing.assert_array_equal(space.vector("tiger", infer=True), space.vector("tiger"))
    assert (space.similarity("qqq", "qqq"), space.similarity("qqq", "tiger")) == (1, 0)


def test_the_command_says_what_was_inferred(space, capsys):
    run("similarity", space.info()["path"], "green tape", "okapi", "--explain", status=0)
    out, err = capsys.readouterr()
    assert "inferred from 3 occurrences" in out and "inferred from 4 occurrences" in out
    assert "Inferred a vector" in err


def test_without_tokens_spelling_and_stored_rows_still_serve(space, tmp_path):
    copy = shutil.copytree(space.info()["path"], tmp_path / "copy")
    run("clean", str(copy), "--tokens", status=0)
    bare = Space.load(copy)
    for pair in (("red tape", "piano"), ("violinists", "piano")):
        assert bare.similarity(*pair) == pytest.approx(space.similarity(*pair))
    assert bare.similarity("okapi", "tiger") == 0


def test_the_build_stores_the_whitening_of_its_words(space):
    rows = space.parts
    fitted, words = (
        rows.vectors.fitted(WHITENING, (5, 4)),
        space.vectors(space.keys[: rows.keys.word_count]),
    )
    shares = rows.keys.word_probabilities()
    np.testing.assert_allclose(fitted, fit_whitening(words.__getitem__, shares), atol=1e-4)


def test_a_space_records_which_vectors_each_method_reads(space):
    assert space.info()["methods"]["reads"]["sum"] == "unit"
    expected = unit(space.vector("tiger")) + unit(space.vector("piano"))
    np.testing.assert_allclose(space.compose("the tiger piano", "sum"), expected, atol=1e-6)
