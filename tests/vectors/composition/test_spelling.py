"""Spelling stands in for a misspelling or a shared stem, and for nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from phrasespace import Space
from tests.vectors.composition.small_space import WORDS, cosine, small_space
from vectors.composition.composer import compose, similarities
from vectors.composition.explanation import explain
from vectors.composition.spelling import spellings

STEMS = ["quick", "quiet", "brave", "clear", "sharp", "sweet", "plain", "proud", "fresh", "strange"]
OTHERS = ["other", "orbital", "motion", "flow", "pass", "plane", "contract", "turbulence", "mutter"]


def rows_with(words, language="en"):
    """Each word with -ly or un- is used as its stem is."""
    rows = small_space(width=512, words=[*WORDS[:20], *words, *WORDS[20 + len(words) :]])
    rows.analyser.rules = replace(rows.analyser.rules, language=language)
    table = rows.vectors.tables["projected"]
    for word in words:
        stem = word.removeprefix("un").removesuffix("ly")
        if stem != word and stem in words:
            table[rows.keys.find(word)] += 2 * table[rows.keys.find(stem)]
    return rows


ROWS = rows_with([*STEMS, *OTHERS, *(f.format(s) for s in STEMS[2:] for f in ("{}ly", "un{}"))])


def scores(rows, left, right):
    """By every default path, alone and in a long text."""
    found = []
    for pair in ((left, right), (f"{left} " * 5, f"{right} " * 5)):
        found += [similarities(rows, [pair])[0], cosine(*compose(rows, pair))]
    return np.array([*found, similarities(rows, [(left, right)], "phrase")[0]])


@pytest.mark.parametrize(
    "pair",
    [
        *["mother other", "hospital orbital", "lotion motion", "flower flow", "passion pass"],
        *["planet plane", "contrast contract", "matter mutter", "mother brother", "other mutter"],
    ],
)
@pytest.mark.slow
def test_a_real_word_borrows_nothing_from_a_look_alike(pair):
    assert scores(ROWS, *pair.split()).max() < 0.25


@pytest.mark.parametrize("pair", ["turbulance turbulence", "orbtial orbital"])
def test_a_misspelling_is_its_word(pair):
    assert scores(ROWS, *pair.split()).min() > 0.99


@pytest.mark.parametrize("pair", ["quickly quick", "unquietly quiet", "turbulent turbulence"])
def test_a_word_is_like_one_that_shares_its_stem(pair):
    assert scores(ROWS, *pair.split()).min() > 0.35


def test_affixes_are_learnt_from_the_space():
    assert spellings(ROWS).stand_ins("unquiet") == {"quiet": 1}
    assert spellings(rows_with(STEMS)).stand_ins("unquiet") == {}
    matched = explain(ROWS, "gorbachev " * 5, against="gorbachov " * 5)[0].matched_by_spelling
    assert matched == ("gorbachov",)


@pytest.mark.parametrize(
    ("language", "word", "meant"),
    [("de", "matter", None), ("de", "mutetr", "mutter"), ("xx", "mutetr", None)],
)
@pytest.mark.slow
def test_the_language_s_own_dictionary_tells_what_is_misspelt(language, word, meant):
    assert spellings(rows_with(OTHERS, language)).meant(word) == meant


def test_nothing_is_inferred_from_a_look_alike():
    with pytest.raises(KeyError):
        Space(ROWS).vector("mother", infer=True)
