import math

import pytest

from phrasespace import PhrasespaceError, Space, build
from vectors.study.norms import norms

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


def test_a_table_comes_back_as_it_came_with_more_columns(rows):
    table = {"a_note": [1, 2], "a": ["red car", None], "b": ["dog", math.nan]}
    added = norms(rows, {"a": ["red car", ""], "b": ["dog", ""]})
    found = Space(rows).norms(table, ["a", "b"])
    assert list(found.values()) == [*table.values(), *added.values()]
    assert found["a_note_2"][1] == "empty" and len(table) == 3

    pandas = pytest.importorskip("pandas")
    for frame in (plain := pandas.DataFrame(table, index=[7, 3]), plain.convert_dtypes()):
        extended = Space(rows).norms(frame, ["a", "b"])
        assert list(extended) == list(found) and extended[list(table)].equals(frame)
        assert extended.loc[7, "b_frequency"] == 21 and extended.loc[3, "b_note"] == "empty"


def test_no_new_column_hides_another(rows):
    added = norms(rows, {"a": ["zork"], "b": ["dog"], "a_b": [""]})
    assert (added["a_b_note"], added["a_b_note_2"]) == (["empty"], ["no own vector for a"])


@pytest.mark.parametrize(
    "table, columns, message",
    [
        (["dog"], ["a"], "DataFrame or a dict"),
        ({"a": ["dog"]}, ["b"], "0 columns 'b'"),
        ({"a": ["dog"]}, [], "from 1 to 50"),
        ({"a": "dog"}, ["a"], "Put it in a list"),
        ({"a": [3.5]}, ["a"], "not a string"),
        ({"a": ["dog"], "b": []}, ["a", "b"], "differ in length"),
    ],
)
def test_a_bad_table_is_explained(rows, table, columns, message):
    with pytest.raises(PhrasespaceError, match=message):
        Space(rows).norms(table, columns)
