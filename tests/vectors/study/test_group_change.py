"""Tests of change between the groups of one space."""

import json

import numpy as np
import pytest

from phrasespace import PhrasespaceError, build
from tests.commanding import assert_one_message, run
from vectors.study.shuffling import shuffled

WORDS = 240
SWAPPED = {10: 15, 15: 10, 21: 26, 26: 21}


def documents():
    """Words cluster in documents, and the late ones have four words swapped."""
    rng, ids = np.random.default_rng(0), np.arange(WORDS)
    for number in range(240):
        own, lines = rng.gamma(2, size=WORDS), []
        swaps = SWAPPED if number >= 120 else {}
        for topic in rng.choice(12, rng.integers(5, 40), p=rng.dirichlet(np.ones(12))):
            shares = np.where(ids % 12 == topic, 12, 1) * own / (ids + 10)
            words = rng.choice(WORDS, 10, p=shares / shares.sum())
            lines.append(" ".join(f"w{swaps.get(word, word)}" for word in words))
        text = "\n".join(lines + ["rare w1"] * (number % 100 == 0))
        yield {"year": 1800 + number, "coin": int(rng.integers(2)), "same": "x", "text": text}


@pytest.fixture(scope="module", params=["paper", "best"])
def space(request, tmp_path_factory):
    settings = {"pretokenised": True, "max_n": 2, "dim": 48, "jobs": 1, "quiet": True}
    out = tmp_path_factory.mktemp(request.param) / "space"
    return build(texts=documents(), out=out, preset=request.param, **settings)


def test_swapped_words_come_first_and_pass(space):
    for by in ("year:120", "year:60"):
        rows = space.compare(by=by, k=None)
        assert {row["key"] for row in rows[:4]} == {f"w{n}" for n in SWAPPED}
        assert max(row["q"] for row in rows[:4]) < 1e-4
        assert rows == sorted(rows, key=lambda row: -row["change"]) and len(rows) == WORDS


def test_random_halves_differ_as_often_as_chance_has_it(space):
    rows = space.compare(by="coin", k=None)
    assert 0.01 < np.mean([row["p"] < 0.05 for row in rows]) < 0.09
    assert "None of these words has q < .05" in run("compare", space.parts.name, "--by", "coin").err


def test_the_test_equals_many_slow_shuffles():
    rng = np.random.default_rng(0)
    labels, counts = np.arange(45, dtype=np.int32) % 3, rng.integers(1, 9, 45)
    means = 1 + rng.normal(size=(45, 20)) + 0.33 * (labels == 1)[:, None] * rng.normal(size=20)
    sums = (means * counts[:, None]).astype(np.float32)
    departures = means - np.average(means, axis=0, weights=counts**0.5)
    signs = departures / np.linalg.norm(departures, axis=1)[:, None]

    def figures(labels):
        uses = [np.average(means[labels == it], 0, counts[labels == it] ** 0.5) for it in range(3)]
        cosines = [
            a @ b / np.linalg.norm(a) / np.linalg.norm(b)
            for a, b in zip(uses, np.roll(uses, 1, 0), strict=True)
        ]
        return sum((signs[labels == it].sum(axis=0) ** 2).sum() for it in range(3)), 1 - np.mean(
            cosines
        )

    (statistic, distance), null = (
        figures(labels),
        np.array([figures(rng.permutation(labels)) for _ in range(2000)]),
    )
    change, p = shuffled(sums, counts, labels, np.array([0, 45]))
    assert 0.002 < p[0] == pytest.approx(np.mean(null[:, 0] >= statistic), abs=0.02)
    assert change[0] == pytest.approx(
        (distance - null[:, 1].mean()) / (1 + null[:, 1].var() / 0.01), abs=0.004
    )


def test_a_word_has_each_groups_neighbours_and_sentences(space):
    swapped, phrase, rare = space.compare(by="year:120", k=3, words=["w10", "w0 w12", "rare"])
    listed = next(row for row in space.compare(by="year:120") if row["key"] == "w10")
    assert (swapped["change"], swapped["p"]) == pytest.approx((listed["change"], listed["p"]))
    for group, topic in zip(swapped["groups"], (10, 3), strict=True):
        nearest = [int(key[1:]) for key, _ in group["neighbours"]]
        assert sum(word % 12 == topic for word in nearest) >= 2
        assert [hit.document["year"] // 120 * 120 for hit in group["hits"]] == [group["group"]] * 3
    assert sum(group["frequency"] for group in swapped["groups"]) == space.frequency("w10")
    assert phrase["p"] > 0.01 and phrase["groups"][0]["hits"][0].match == "w0 w12"
    assert (rare["change"], rare["p"]) == (None, None) and "too rare" in rare["note"]


def test_two_spaces_are_tested_as_two_groups_are(space, tmp_path):
    def halves(name, *conditions):
        how = {"source": space.parts.name, "jobs": 1, "quiet": True}
        return [
            build(out=tmp_path / f"{name}{n}", where=it, **how) for n, it in enumerate(conditions)
        ]

    early, late = halves("period", "year < 1920", "year >= 1920")
    rows = early.compare(late, 4)
    assert {row["key"] for row in rows if row["q"] < 1e-4} == {f"w{n}" for n in SWAPPED}
    heads, tails = halves("coin", "coin = 0", "coin = 1")
    assert np.mean([row["p"] < 0.05 for row in heads.compare(tails, None) if row["p"]]) < 0.09


def test_the_command(space, tmp_path):
    command = ["compare", space.parts.name, "--by", "year:60"]
    assert json.loads(run(*command, "--json").out) == space.compare(by="year:60")
    run(*command, "--plot", tmp_path / "all.svg", status=0)
    assert "w10" in (tmp_path / "all.svg").read_text("utf-8")
    shown = run(*command, "w10", "--plot", tmp_path / "path.svg").out
    assert shown.startswith("w10: change") and shown.count("[w10]") == 12
    assert "1980: w" in (tmp_path / "path.svg").read_text("utf-8")
    assert len(run(*command, "w10", "rare", "-o", "-").out.splitlines()) == 9
    assert_one_message(*run(*command, "unseen"), "no vector")
    assert_one_message(*run(*command[:2]), "second space")
    assert_one_message(*run(*command[:3], "same"), "takes two")
    with pytest.raises(PhrasespaceError, match="either two spaces"):
        space.compare(space, by="coin")
