import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from corpora.errors import InputError
from tests.vectors.composition.small_space import random_pairs, random_texts, small_space
from vectors.composition import batches, composer
from vectors.composition.composer import compose, similarities
from vectors.composition.methods import METHODS
from vectors.composition.search import nearest_texts


@pytest.fixture
def little_memory(monkeypatch):
    def shrink():
        monkeypatch.setattr(batches, "CACHE_BYTES", 4000)
        monkeypatch.setattr(batches, "BATCH_BYTES", 60_000)
        monkeypatch.setattr(composer, "CHUNK_ITEMS", 7)

    return shrink


@pytest.mark.parametrize("method", METHODS)
def test_a_text_with_no_known_word_scores_zero(method):
    pairs = [("dog", "?!"), ("blip", "dog"), ("blip", "quux")]
    assert similarities(small_space(), pairs, method).tolist() == [0] * 3


@pytest.mark.parametrize("gap", ["", " ", None, float("nan"), np.float32("nan"), pd.NA])
def test_a_pair_with_a_gap_has_no_score(gap):
    rows, pairs = small_space(), [(gap, gap), ("dog", "dog"), ("dog", gap)]
    table = pd.DataFrame(pairs, columns=["a", "b"], dtype=object).assign(rating=[1, None, 3])
    for given in (pairs, table, table.to_dict("list"), np.array(pairs, object)):
        np.testing.assert_allclose(similarities(rows, given), [np.nan, 1, np.nan], atol=1e-6)


def test_a_table_gives_its_one_column_of_text():
    rows, table = small_space(), pd.DataFrame({"house": [7, 8, 9], "city": ["dog", None, "cat"]})
    expected = compose(rows, ["dog", "", "cat"])
    for given in (table, table["city"], table[["city"]].to_numpy(), table.to_dict("list")):
        np.testing.assert_array_equal(compose(rows, given), expected)
        assert nearest_texts(rows, ["cat"], given, 1)[0][0].position == 2


def test_to_ask_for_segments_is_to_ask_for_their_sum():
    rows, texts = small_space(), ["the new york dog"]
    expected = compose(rows, texts, "sum", max_n=2)
    np.testing.assert_array_equal(compose(rows, texts, max_n=2), expected)


@pytest.mark.parametrize("method", METHODS)
def test_zero_rows_give_no_nan(method):
    rows = small_space()
    for table in rows.vectors.tables.values():
        table[:] = 0
    (score,) = similarities(rows, [("dog runs", "cat")], method)
    # Hashed spellings are never quite at right angles.
    assert score == pytest.approx(0, abs=0.3 if method == "embed" else 0)


@pytest.mark.parametrize("method", METHODS)
def test_a_score_is_symmetric_and_ignores_other_pairs_and_memory(method, little_memory):
    rows = small_space()
    pairs = random_pairs(rows, 50, extra=["zork", "zorks", "1984"])
    alone = [similarities(rows, [pair[::-1]], method)[0] for pair in pairs]
    np.testing.assert_allclose(similarities(rows, pairs, method), alone, atol=1e-5)
    little_memory()
    np.testing.assert_allclose(similarities(rows, iter(pairs), method), alone, atol=1e-5)


def test_each_row_is_fetched_once(monkeypatch):
    monkeypatch.setattr(composer, "CHUNK_ITEMS", 7)
    rows = small_space()
    similarities(rows, random_pairs(rows, 100), "sum")
    assert sorted(rows.vectors.fetched) == list(range(4, 30))


def test_later_calls_reuse_the_words_and_threads_do_not_share_them(little_memory):
    rows = small_space()
    texts = random_texts(rows, 200)
    expected = compose(rows, texts, "sif")
    rows.vectors.fetched.clear()
    compose(rows, texts, "sif")
    assert not rows.vectors.fetched
    little_memory()
    rows = small_space()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: compose(rows, [text], "sif")[0], texts))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_kept_words_do_not_keep_a_space_alive():
    rows = small_space()
    compose(rows, ["the dog"], "sif")
    link = weakref.ref(rows)
    del rows
    assert link() is None


def test_no_input_gives_an_empty_array():
    assert similarities(small_space(), []).shape == (0,)
    assert compose(small_space(), [], "subspace").shape == (0, 4, 32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: compose(rows, "a dog"), "Put it in a list"),
        (lambda rows: compose(rows, ["dog", float("nan")]), "Text 1 is nan"),
        (lambda rows: compose(rows, pd.DataFrame({"a": ["x"], "b": ["y"]})), "one column of text"),
        (lambda rows: compose(rows, {"first": "a dog"}), "got a dict"),
        (lambda rows: compose(rows, ["dog"], "dynamax"), "makes nothing of one text"),
        (lambda rows: compose(rows, ["dog"], "summ"), "no method 'summ'"),
        (lambda rows: compose(rows, ["dog"], "sum", max_n=5), "from 1 to 4, not 5"),
        (lambda rows: compose(rows, ["dog"], "sum", rank=2), "takes no rank"),
        (lambda rows: compose(rows, ["dog"], "sum", maxn=2), "no option 'maxn'"),
        (lambda rows: similarities(rows, ["ab", "cd"]), "Pair 0"),
        (lambda rows: nearest_texts(rows, ["dog"], ["cat"], k=0), "k must be"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(InputError, match=message):
        call(small_space())


@pytest.mark.slow
def test_a_text_too_long_for_a_quadratic_method_is_refused():
    text = " ".join(f"x{number}" for number in range(5001))
    with pytest.raises(InputError, match="at most 5,000"):
        similarities(small_space(), [(text, "dog")], "dynamax")
    for method in ("sif", "auto"):
        assert similarities(small_space(), [(text, text)], method)[0] == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_search_equals_sorting_every_score(method, little_memory):
    rows = small_space()
    texts = ["", *random_texts(rows, 60, extra=["zork"]), "quux"]
    queries = ["the big dog", "zork", "", "w3 w4 cat"]
    scores = [similarities(rows, [(query, text) for text in texts], method) for query in queries]
    little_memory()
    found = nearest_texts(rows, queries, iter(texts), 5, method)
    for matches, expected in zip(found, scores, strict=True):
        best = sorted(expected[np.nan_to_num(expected) != 0], reverse=True)[:5]
        assert [match.score for match in matches] == pytest.approx(best, abs=1e-5)
        assert [expected[match.position] for match in matches] == pytest.approx(best, abs=1e-5)
        assert all(texts[match.position] == match.text for match in matches)


def test_of_equal_texts_the_earlier_wins(little_memory):
    little_memory()
    (matches,) = nearest_texts(small_space(), ["dog"], ["cat", "dog"] * 20, 6, "lex")
    assert [match.position for match in matches] == [1, 3, 5, 7, 9, 11]
