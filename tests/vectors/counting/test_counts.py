from collections import Counter

import numpy as np
import pytest

from tests import slow
from vectors.counting.contexts import keep_chances, survivors
from vectors.counting.index import index_chunk
from vectors.counting.tally import Tally
from vectors.counting.targets import Ngrams, Words
from vectors.store.matrices import CountRows, split_rows

pytestmark = pytest.mark.slow


@pytest.fixture
def many_units(monkeypatch):
    """Split even a tiny corpus into many chunks, shares, blocks and slabs."""
    monkeypatch.setattr("pipeline.stages.tokenise.storing.CHUNK_SIZE", 1100)
    monkeypatch.setattr("pipeline.stages.ngrams.SHARE_CANDIDATES", 300)
    monkeypatch.setattr("pipeline.stages.count.LEAST_LOAD", 1)
    monkeypatch.setattr("pipeline.stages.project.LEAST_WORK", 1)
    monkeypatch.setattr("pipeline.stages.export.LEAST_WORK", 1)
    monkeypatch.setattr("vectors.store.matrices.SLAB_CELLS", 50)


def slow_counts(sentences, keys, **window):
    contexts = slow.context_words(sentences)
    return np.array([slow.count_row(sentences, key, contexts, **window) for key in keys])


@pytest.mark.parametrize("seed", range(3))
def test_a_space_equals_its_definition(tmp_path, seed, many_units):
    sentences = slow.random_sentences(seed)
    space = slow.build_small(tmp_path, sentences)
    parts = space.parts.built
    assert parts.corpus.chunk_count > 2 and parts.ngram_counts.block_count > 2

    frequent = {key: count for key, count in slow.frequencies(sentences).items() if count >= 5}
    assert {key: space.frequency(key) for key in space.keys} == frequent
    assert {"the the", "the the the", "the of the"} <= frequent.keys()
    words = [word for word in slow.ranked_words(sentences) if word in frequent]
    assert space.keys[: len(words)] == words
    assert space.contexts == slow.context_words(sentences)

    counts = slow_counts(sentences, space.keys)
    weighted = slow.weights(counts, counts[: len(words)])
    assert np.array_equal(space.vectors(space.keys, "counts"), counts)
    slow.assert_rows_close(space.vectors(space.keys, "weighted"), weighted)
    slow.assert_rows_close(space.vectors(space.keys), weighted @ parts.projection)


def test_contexts_past_16_bits_count_the_same(tmp_path):
    filler = [[f"x{number}", "w0"] for number in range(66_000)]
    sentences = [*slow.random_sentences(3), *filler, ["w1", "zz", "w1"]]
    space = slow.build_small(tmp_path, sentences, contexts=70_000, max_n=1, dim=2)
    assert space.contexts.index("zz") > 2**16
    expected = Counter(w for s in sentences for w in s for _ in range(s.count("w1") - (w == "w1")))
    assert space.vector("w1", "counts").tolist() == [expected[word] for word in space.contexts]


@pytest.mark.parametrize("window", [0, 2])
def test_rows_that_could_pass_32_bits_count_the_same(tmp_path, window):
    sentences = slow.random_sentences(3)
    space = slow.build_small(tmp_path, sentences, window=window, max_n=1)
    parts, words = space.parts.built, Words(np.arange(len(space)))
    (index,) = index_chunk(parts.corpus.chunk(0), words, parts.columns)
    loads = index.loads.copy()
    loads[0] = 2**31
    tally = Tally(parts.columns, 0, loads)
    tally.add(0, index)
    rows = tally.finish(words.spell(words.ids))
    assert rows.data.dtype == np.int64
    expected = slow_counts(sentences, space.keys, window=window)
    assert np.array_equal(rows.as_scipy(parts.width).toarray(), expected)


def test_rows_come_in_the_order_asked_for(tmp_path, many_units):
    space = slow.build_small(tmp_path, slow.random_sentences(4))
    order = np.random.default_rng(0).integers(len(space), size=200)
    for view in ("counts", "weighted", "projected"):
        shuffled = space.vectors([space.keys[row] for row in order], view)
        slow.assert_rows_close(shuffled, space.vectors(space.keys, view)[order])


def test_the_paper_s_threshold_is_above_fifty(tmp_path):
    sentences = [list("abcd")] * 51 + [list("wxyz")] * 50
    space = slow.build_small(tmp_path, sentences, min_count=51, skip_top=0)
    assert set(space.keys) == {*"abcd", "a b", "b c", "c d", "a b c", "b c d", "a b c d"}
    # A word too rare for a row is still a context, with a total of zero.
    assert space.contexts == list("abcdwxyz")
    assert space.vector("b c", "counts").tolist() == [51, 0, 0, 51, 0, 0, 0, 0]
    assert not space.vector("a b c d", "weighted").any()
    assert not space.vector("a", "weighted")[4:].any()


def test_overlapping_occurrences_are_each_counted(tmp_path):
    space = slow.build_small(tmp_path, [list("aaab")], min_count=1, skip_top=0)
    assert space.frequency("a a") == 2
    assert space.vector("a", "counts").tolist() == [6, 3]
    assert space.vector("a a", "counts").tolist() == [2, 2]


def test_ngrams_may_be_rarer_than_words(tmp_path):
    sentences = slow.random_sentences(5)
    space = slow.build_small(tmp_path, sentences, min_count=60, ngram_min_count=2, max_n=3)
    expected = slow.frequencies(sentences, 3)
    assert set(space.keys) == {k for k, f in expected.items() if f >= (2 if " " in k else 60)}
    assert np.array_equal(space.vectors(space.keys, "counts"), slow_counts(sentences, space.keys))


@pytest.mark.parametrize("settings", [{"max_n": 1}, {"ngram_min_count": 10**6}])
@pytest.mark.parametrize("projection", ["random", "svd"])
def test_a_space_may_have_no_ngrams(tmp_path, settings, projection):
    space = slow.build_small(tmp_path, slow.random_sentences(6), projection=projection, **settings)
    assert not any(" " in key for key in space.keys) and "the of" not in space
    assert space.neighbours("w1", 3, among="all")


@pytest.mark.parametrize(
    "window",
    [
        {"window": 1},
        {"window": 3, "distance_weights": True},
        {"window": 2, "directional": True},
        {"window": 100, "directional": True, "distance_weights": True},
    ],
)
def test_windows_equal_their_definition(tmp_path, window, many_units):
    sentences = slow.random_sentences(7)
    space = slow.build_small(tmp_path, sentences, **window)
    expected = slow_counts(sentences, space.keys, **window)
    assert np.array_equal(space.vectors(space.keys, "counts"), expected)


def test_joined_blocks_are_counted_and_weighted_apart(tmp_path, many_units):
    sentences = slow.random_sentences(8)
    joined = ["sentence,weight=0.5", "window=2,directional"]
    space = slow.build_small(tmp_path, sentences, window=3, join=joined)
    windows = [{"window": 3}, {}, {"window": 2, "directional": True}]
    counts = [slow_counts(sentences, space.keys, **window) for window in windows]
    weighted = [slow.weights(each, each[: space.parts.keys.word_count]) for each in counts]
    expected = np.hstack([weighted[0], 0.5 * weighted[1], weighted[2]])
    assert np.array_equal(space.vectors(space.keys, "counts"), np.hstack(counts))
    slow.assert_rows_close(space.vectors(space.keys, "weighted"), expected)
    slow.assert_rows_close(space.vectors(space.keys), expected @ space.parts.built.projection)
    assert space.contexts[::30] == ["w1", "w1/2", "w1/left/3", "w1/right/3"]


def test_subsampling_counts_the_thinned_corpus(tmp_path, many_units):
    sentences = slow.random_sentences(9)
    space = slow.build_small(tmp_path, sentences, window=2, subsample=0.001, seed=3)
    ranks = {word: rank for rank, word in enumerate(slow.ranked_words(sentences))}
    ids = np.array([ranks[word] for sentence in sentences for word in sentence], np.int32)
    kept = iter(survivors(ids, 0, keep_chances(np.bincount(ids), len(ids), 0.001), 3))
    thinned = [[word for word in sentence if next(kept)] for sentence in sentences]
    assert sum(map(len, thinned)) < 0.9 * len(ids)
    for word in space.keys[: space.parts.keys.word_count]:
        expected = slow.count_row(thinned, word, space.contexts, window=2)
        assert np.array_equal(space.vector(word, "counts"), expected)


def test_subsampling_keeps_the_stated_share():
    chances = keep_chances(np.array([160_000, 40_000, 10_000, 5]), 10**6, 0.01)
    assert chances.tolist() == [0.25, 0.5, 1]
    tokens = np.arange(200_000, dtype=np.int32) % 4
    kept = survivors(tokens, 2**33, chances, 0)
    assert kept.reshape(-1, 4).mean(axis=0) == pytest.approx([0.25, 0.5, 1, 1], abs=0.01)
    assert (kept != survivors(tokens, 2**33, chances, 1)).any()


def test_any_phrase_can_be_counted(tmp_path, many_units):
    sentences = slow.random_sentences(10)
    space = slow.build_small(tmp_path, sentences, min_count=40)
    longest = " ".join(max(sentences, key=len))
    rare = slow.ranked_words(sentences)[-1]
    phrases = ["w1 w2", longest, rare, "the the", "w1 unheard", "w50 w50 w50", "w1", "w1 w2"]
    counts, frequencies = space.phrase_vectors(phrases, "counts")
    everything = slow.frequencies(sentences, 14)
    assert frequencies.tolist() == [everything[phrase] for phrase in phrases]
    assert np.array_equal(counts, slow_counts(sentences, phrases))
    slow.assert_rows_close(space.phrase_vectors(["the the"])[0], space.vectors(["the the"]))


def test_a_trie_spells_what_it_finds():
    phrases = [[5, 2**31 - 1], [5, 1, 7], [0, 0, 0, 0, 0], [5, 1]]
    trie = Ngrams.holding(phrases)
    spelt = trie.spell(np.array([trie.find(phrase) for phrase in phrases])).tolist()
    assert [[word for word in row if word >= 0] for row in spelt] == phrases
    assert trie.find([5, 7]) is None and trie.find([0] * 6) is None


@pytest.mark.parametrize("largest", [255, 256, 2**32 - 1, 2**32, 2**40])
def test_large_counts_are_stored_whole(tmp_path, largest):
    CountRows(np.array([0, 2]), np.array([3, 70_000]), np.array([1, largest])).save(
        tmp_path, 80_000
    )
    assert np.load(tmp_path / "data.npy").tolist() == [1, largest]
    assert np.load(tmp_path / "indices.npy").tolist() == [3, 70_000]


def test_blocks_cover_all_rows_within_their_share():
    shares = np.random.default_rng(0).pareto(1.5, 500) / 20
    bounds = split_rows(shares)
    assert (bounds[0], bounds[-1]) == (0, 500)
    assert (np.add.reduceat(shares, bounds[:-1]) <= 1 + shares[bounds[:-1]]).all()
