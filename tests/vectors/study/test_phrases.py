import csv
import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from openpyxl import load_workbook

from phrasespace import PhrasespaceError, Space, build
from tests.commanding import run
from vectors.study.phrases import COLUMNS, SORTS

pytestmark = pytest.mark.slow

OPTIONS = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "dim": 8, "jobs": 1}
WORDS = ["the", "dog", "of", "cat", "=sum", *(f"w{number}" for number in range(15))]
STOPS = {"the", "of"}


def corpus(seed):
    chance, weights = random.Random(seed), [1 / rank for rank in range(1, len(WORDS) + 1)]
    made = [chance.choices(WORDS, weights, k=chance.randint(1, 9)) for _ in range(400)]
    return made + [["red", "tape", word] for word in WORDS[:6]] + [["odd", "dog", "cat"]]


@pytest.fixture(scope="module", params=[(0, "random"), (1, "svd")])
def built(request, tmp_path_factory):
    """Some words of its n-grams have no row."""
    seed, projection = request.param
    sentences, out = corpus(seed), tmp_path_factory.mktemp("phrases") / "space"
    settings = {"min_count": 10, "ngram_min_count": 3, "projection": projection, **OPTIONS}
    return build(texts=map(" ".join, sentences), out=out, **settings), sentences


def slow_scores(sentences):
    counts = Counter(
        tuple(words[at : at + n])
        for words in sentences
        for n in range(1, 5)
        for at in range(len(words) - n + 1)
    )
    tokens = sum(map(len, sentences))

    def entropy(*cells):
        return -sum(cell * math.log(cell / tokens) for cell in cells if cell)

    def scores(xy, x, y):
        joint = entropy(xy, x - xy, y - xy, tokens - x - y + xy)
        return (
            14 + math.log2(2 * xy / (x + y)),
            math.log2((xy / tokens) / (x / tokens * y / tokens)),
            2 * (entropy(x, tokens - x) + entropy(y, tokens - y) - joint),
        )

    found = {}
    for words, count in counts.items():
        if len(words) > 1 and count >= 3:
            cuts = range(1, len(words))
            splits = [scores(count, counts[words[:cut]], counts[words[cut:]]) for cut in cuts]
            found[" ".join(words)] = [count, *map(min, zip(*splits, strict=True))]
    return found


def slow_compositionality(space, phrases):
    view = "projected" if space.settings["projection"] == "svd" else "weighted"
    words = sorted({word for phrase in phrases for word in phrase.split()})
    vectors = space.phrase_vectors([*words, *phrases], view)[0]
    unit = {key: v / np.linalg.norm(v) for key, v in zip([*words, *phrases], vectors, strict=True)}
    sums = [sum(unit[word] for word in phrase.split()) for phrase in phrases]
    return [unit[p] @ each / np.linalg.norm(each) for p, each in zip(phrases, sums, strict=True)]


def test_scores_equal_the_slow_version(built):
    space, sentences = built
    found, expected = space.phrases(k=None, all_ngrams=True), slow_scores(sentences)
    assert sorted(each["key"] for each in found) == sorted(expected)
    assert {key.count(" ") for key in expected} == {1, 2, 3} and "red" not in space
    for each in found:
        scores = [each[name] for name in ("frequency", "logdice", "pmi", "log_likelihood")]
        assert scores == pytest.approx(expected[each["key"]], abs=1e-8), each
    slow = slow_compositionality(space, [each["key"] for each in found])
    assert [each["compositionality"] for each in found] == pytest.approx(slow, abs=1e-5)


@pytest.mark.parametrize("sort", SORTS)
def test_each_sort_lists_the_best_with_no_stop_word_at_an_edge(built, sort):
    space, sentences = built
    found = space.phrases(sort, k=None)
    edges = {key: {key.split()[0], key.split()[-1]} for key in slow_scores(sentences)}
    assert {each["key"] for each in found} == {key for key in edges if not edges[key] & STOPS}
    sign = 1 if sort == "compositionality" else -1
    order = [(sign * each[sort.replace("-", "_")], -each["frequency"]) for each in found]
    assert order == sorted(order)
    assert space.phrases(sort, k=5) == [pytest.approx(each, abs=1e-5) for each in found[:5]]


def test_compositionality_counts_any_phrase_and_is_nan_for_one_never_seen(built):
    space, _ = built
    found = space.compositionality(["odd dog", "Red Tape", "dog", "tape red", "dog zork", ""])
    slow = slow_compositionality(space, ["odd dog", "red tape"])
    assert found == pytest.approx([*slow, 1, *[math.nan] * 3], abs=1e-5, nan_ok=True)
    assert space.compositionality([]).shape == (0,)


def test_a_phrase_is_spelt_as_in_the_corpus_and_may_lack_contexts(tmp_path, capsys):
    settings = {"min_count": 2, "skip_top": 0, "dim": 8, "jobs": 1}
    space = build(texts=["Rolling Stones"] * 3 + ["cat", "cat"], out=tmp_path, **settings)
    (found,) = space.phrases()
    assert (found["phrase"], found["logdice"]) == ("Rolling Stones", 14)
    assert found["key"].islower() and math.isnan(found["compositionality"])
    capsys.readouterr()
    run("phrases", str(tmp_path), "--json")
    assert json.loads(capsys.readouterr().out) == [{**found, "compositionality": None}]


def test_the_command_prints_and_writes_the_same_phrases(built, tmp_path, capsys):
    space, _ = built
    found, command = space.phrases("pmi", k=None), ["phrases", space.parts.name, "--sort", "PMI"]
    run(*command, "-k", "1", status=0)
    _, line = capsys.readouterr().out.splitlines()
    assert line.split()[:4] == ["red", "tape", "6", "14.00"]
    for name in ("p.csv", "p.xlsx"):
        run(*command, "-o", str(tmp_path / name), status=0)
        run(*command, "-o", str(tmp_path / name), status=1)
    header, *rows = load_workbook(tmp_path / "p.xlsx").active.values
    assert header == COLUMNS
    assert rows == [pytest.approx(tuple(each.values())) for each in found]
    with open(tmp_path / "p.csv", encoding="utf-8-sig", newline="") as file:
        keys = [row["key"] for row in csv.DictReader(file)]
    assert keys == ["'" * each["key"].startswith("=") + each["key"] for each in found]
    assert any(key.startswith("'=") for key in keys)


def test_what_cannot_be_ranked_is_explained(built, tmp_path, caplog):
    space, _ = built
    (tmp_path / "v.txt").write_text("dog 1 0\ncat 0 1\n")
    for call, message in [
        (lambda: space.phrases("dice"), "Choose from logdice"),
        (lambda: space.phrases(k=0), "whole number"),
        (lambda: space.compositionality("red tape"), "in a list"),
        (Space.load(tmp_path / "v.txt").phrases, "vector file"),
    ]:
        with pytest.raises(PhrasespaceError, match=message):
            call()
    words = build(texts=["dog cat"], out=tmp_path / "words", min_count=1, max_n=1, **OPTIONS)
    assert [words.phrases(sort) for sort in SORTS] == [[]] * 5
    assert "--max-n" in caplog.text
