import math

import pytest

from phrasespace import build
from vectors.norms import norms

COMMON = ["red dog chases cat", "blue car passes bus", "cat sees red bus", "dog likes blue car"]
RARE = ["okapi chases cat", "okapi sees bus", "red car passes dog", "red car likes cat", "hermit"]
OPTIONS = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "contexts": 9, "dim": 64}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    out = tmp_path_factory.mktemp("norms") / "space"
    return build(texts=COMMON * 10 + RARE, out=out, min_count=5, jobs=1, **OPTIONS).rows


def slow_vector(rows, phrase):
    """The tTest row of a phrase, from the sentences themselves."""

    def counts(target):
        row = dict.fromkeys(rows.contexts, 0)
        for sentence in COMMON * 10 + RARE:
            if f" {target} " in f" {sentence} ":
                for word in f" {sentence} ".replace(f" {target} ", " ").split():
                    if word in row:
                        row[word] += 1
        return list(row.values())

    margins = [
        sum(column) for column in zip(*map(counts, rows.keys[: rows.word_count]), strict=True)
    ]
    total, own = sum(margins), counts(phrase)
    expected = [sum(own) * margin / total**2 for margin in margins]
    return [(n / total - e) / math.sqrt(e) for n, e in zip(own, expected, strict=True)]


def test_rare_items_get_frequencies_and_vectors_from_one_pass(rows, monkeypatch):
    passes, count_phrases = [], rows.count_phrases
    monkeypatch.setattr(
        rows, "count_phrases", lambda given: passes.append(1) or count_phrases(given)
    )
    added = norms(rows, {"a": ["red car", "okapi"], "b": ["okapi", "dog"]})
    assert len(passes) == 1
    assert (added["a_frequency"], added["b_frequency"]) == ([2, 2], [2, 21])
    assert added["a_per_million"][0] == pytest.approx(2e6 / 175)
    assert added["a_zipf"][0] == pytest.approx(math.log10(2e9 / 175))
    pairs = [("red car", "okapi"), ("okapi", "dog")]
    for pair, found in zip(pairs, added["a_b_similarity"], strict=True):
        left, right = (slow_vector(rows, item) for item in pair)
        dot = sum(x * y for x, y in zip(left, right, strict=True))
        assert found == pytest.approx(dot / math.hypot(*left) / math.hypot(*right), abs=1e-5)


def test_an_unknown_item_gets_a_reason_and_never_zero(rows):
    added = norms(rows, {"a": ["zork", "", "bus dog", "red zork", "hermit"], "b": ["cat"] * 5})
    assert added["a_frequency"] == [None, None, None, None, 1]
    assert added["a_b_similarity"] == [None] * 5
    assert added["a_note"] == [
        "not in the corpus",
        "empty",
        "not in the corpus as a phrase",
        "not in the corpus: zork",
        "never occurs with a context word",
    ]
    assert [score is None for score in added["a_b_composed"]] == [True, True, False, False, True]
    assert added["a_b_note"][3] == "no own vector for a; sum has no vector for zork"
