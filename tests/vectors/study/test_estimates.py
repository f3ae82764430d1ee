"""Intervals, against a slow jackknife and against the spread of fresh samples."""

import json

import numpy as np
import pytest
from scipy import stats

from corpora.search.groups import grouped
from phrasespace import PhrasespaceError, build
from tests import slow
from tests.commanding import assert_one_message, run
from tests.cycles import left_in_cycles
from vectors.study.portions import Portions

WORDS = 60
PAIRS = [(f"w{n}", f"w{n + step}") for n in range(12) for step in (1, 6)]


def documents(seed, count=900):
    """Each mixes six topics in its own way, and a word belongs to the topic of its number."""
    rng, ids = np.random.default_rng(seed), np.arange(WORDS)
    for number in range(count):
        lines = []
        for topic in rng.choice(6, 6, p=rng.dirichlet(np.ones(6))):
            shares = np.where(ids % 6 == topic, 6, 1) / (ids + 10)
            lines.append(" ".join(f"w{n}" for n in rng.choice(WORDS, 8, p=shares / shares.sum())))
        rare = ["rare w1"] * (number < 4) + ["clumped w2"] * 20 * (number == 9)
        yield {"size": "small" if number % 6 == 0 else "large", "text": "\n".join(lines + rare)}


def built(folder, seed=0, **settings):
    usual = {"pretokenised": True, "max_n": 2, "dim": 24, "jobs": 1, "quiet": True}
    return build(texts=documents(seed), out=folder / f"{seed}", **usual | settings)


@pytest.fixture(scope="module", params=["paper", "best"])
def space(request, tmp_path_factory):
    return built(tmp_path_factory.mktemp(request.param), preset=request.param)


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.mark.parametrize(
    "settings",
    [
        {"window": 2, "subsample": 0.01, "weighting": "ppmi"},
        {"join": "document"},
        {"preset": "best"},
    ],
)
def test_the_portions_add_up_to_the_stored_vector(tmp_path, settings):
    space = built(tmp_path, **settings)
    portions = Portions(space.parts, grouped(space.parts.corpus, by="size"))
    for key in ("w3", "w0 w6"):
        total = sum(portion.vectors.sum(axis=0) for portion in portions.of(key))
        slow.assert_rows_close(total[None], space.vectors([key]))


def test_the_interval_is_a_jackknifes(tmp_path):
    """With no weighting, a fold's portion is its plain counts."""
    space = built(tmp_path, weighting="none")
    folds = Portions(space.parts, grouped(space.parts.corpus))._rows
    texts = [[line.split() for line in each["text"].splitlines()] for each in documents(0)]

    def counts(key):
        sentences = (
            [s for n in np.flatnonzero(folds == fold) for s in texts[n]] for fold in range(30)
        )
        return np.array([slow.count_row(own, key, space.contexts) for own in sentences])

    rows, matrix = [counts("w2"), counts("w0 w6")], space.parts.built.projection
    trials = [cosine(*((it.sum(axis=0) - it[n]) @ matrix for it in rows)) for n in range(30)]
    freedom = min(it.sum() ** 2 / (it.sum(axis=1) ** 2).sum() for it in rows) - 1
    reach = stats.t.ppf(0.975, freedom) * np.sqrt(29 * np.var(trials))
    value = cosine(*space.vectors(["w2", "w0 w6"]))
    (row,) = space.estimate([("w2", "w0 w6")])
    found = row["low"], row["similarity"], row["high"]
    assert found == pytest.approx((value - reach, value, min(value + reach, 1)), abs=1e-4)


@pytest.mark.slow
def test_intervals_allow_for_another_sample(tmp_path):
    first, *others = (built(tmp_path, seed, dim=1024).estimate(PAIRS) for seed in range(5))
    inside = [
        abs(a["similarity"] - b["similarity"])
        < np.hypot(*(it["high"] - it["low"] for it in (a, b))) / 2
        for rows in others
        for a, b in zip(first, rows, strict=True)
    ]
    assert np.mean(inside) > 0.88 and np.mean([it["high"] - it["low"] for it in first]) < 0.35


def test_a_small_group_is_not_biased_towards_zero(tmp_path):
    space, alike = built(tmp_path, dim=256), PAIRS[1::2]
    rows, whole = space.estimate(alike, by="size"), space.estimate(alike)
    assert [it["similarity"] for it in whole] == pytest.approx(space.similarities(alike), abs=1e-4)
    assert rows == space.estimate(alike, by="size")
    small = [row for row in rows if row["group"] == "small"]
    assert small == [{**it, "group": "small"} for it in space.estimate(alike, where="size = small")]
    portions = Portions(space.parts, grouped(space.parts.corpus, "size = small"))
    plain = [cosine(*(portions.of(it)[0].vectors.sum(axis=0) for it in pair)) for pair in alike]
    gaps = [
        (part["similarity"] - all["similarity"], uncorrected - all["similarity"])
        for part, all, uncorrected in zip(small, whole, plain, strict=True)
        if not part["note"]
    ]
    corrected, uncorrected = np.mean(gaps, axis=0)
    assert len(gaps) > 8 and abs(corrected) < -uncorrected / 2


def test_a_rare_word_gets_no_figure_but_a_reason(space):
    rows = space.estimate([("w1", word) for word in ("rare", "clumped", "unseen", "")])
    assert {(row["similarity"], row["low"], row["high"]) for row in rows} == {(None, None, None)}
    for row, reason in zip(
        rows, ["fewer than 10", "too few documents", "never", "never"], strict=True
    ):
        assert reason in row["note"]
    assert "rare" in space.axis(["w1"], (["w0", "rare"], ["w2"]))[0]["note"]


def test_an_axis(space):
    poles, words = (["w0", "w6"], ["w1", "w7", "w13"]), ["w12", "w19", "w2"]
    first, second = (
        np.mean([row / np.linalg.norm(row) for row in space.vectors(pole)], axis=0)
        for pole in poles
    )
    rows = space.axis(words, poles)
    expected = [cosine(space.vector(word), first - second) for word in words]
    assert [row["score"] for row in rows] == pytest.approx(expected, abs=1e-4)
    assert rows[0]["low"] > 0 > rows[1]["score"]
    for bad in (["w0"], (["w0"], []), ("w0", "w0"), "w0 w1"):
        with pytest.raises(PhrasespaceError, match="two different poles"):
            space.axis(words, bad)


def test_the_commands(space, tmp_path):
    path, plot = space.parts.name, tmp_path / "line.svg"
    command = ["similarity", path, "w0", "w6", "--interval"]
    assert json.loads(run(*command, "--json").out) == space.estimate([("w0", "w6")])
    assert len(run(*command, "--by", "number:300", "--plot", plot).out.splitlines()) == 4
    assert "w0 and w6" in plot.read_text("utf-8")
    assert_one_message(*run(*command, "--method", "sum"), "own vectors")
    outcome = run("axis", path, "w12", "rare", "--poles", "w0, w6", "w1", "--by", "size", "--json")
    assert json.loads(outcome.out) == space.axis(["w12", "rare"], (["w0", "w6"], ["w1"]), "size")
    table = space.norms({"a": ["w0", "rare"], "b": ["w6", "w6"]}, ["a", "b"], intervals=True)
    assert table["a_b_low"] == [space.estimate([("w0", "w6")])[0]["low"], None]
    paragraph = run("info", path, "--methods").out
    assert "900 documents in English, with 5,424 sentences" in paragraph
    assert f"preset {space.settings['preset']}" in paragraph and "24 dimensions" in paragraph


def test_an_answer_and_its_evidence_leave_nothing_to_the_collector(space):
    """Or a server would grow with each request."""
    assert left_in_cycles(lambda: space.estimate(PAIRS[:1], by="size")) == set()
    assert left_in_cycles(lambda: space.concordance("w1", k=5)) == set()
