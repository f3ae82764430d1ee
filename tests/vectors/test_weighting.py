import numpy as np
import pytest
from scipy.sparse import csr_array

from tests import slow
from vectors.weighting import WEIGHTINGS, Weighter, WeightingRule


@pytest.fixture
def counts():
    """Ten words, and two n-grams. One row is empty, and only an n-gram fills the last column."""
    counts = np.random.default_rng(0).poisson(1.0, (12, 9)) ** 4
    counts[3] = counts[:10, -1] = 0
    counts[11, -1] = 2
    return counts.clip(max=255)


def weighter_of(counts, *rule, **more):
    return Weighter(WeightingRule(*rule, **more), counts[:10].sum(axis=0), [0, counts.shape[1]])


@pytest.mark.parametrize("name", WEIGHTINGS)
@pytest.mark.parametrize("smoothing, shift", [(0.75, 1), (1, 1.5), (0, 1)])
def test_each_weighting_equals_its_formula(counts, name, smoothing, shift):
    weighter = weighter_of(counts, name, smoothing, shift)
    stored = csr_array(counts.astype(np.uint8))
    expected, query = slow.weights(counts, counts[:10], name, smoothing, shift), np.arange(9.0)
    assert np.allclose(weighter.weigh(stored).dense(), expected)
    assert np.allclose(weighter.weigh(stored).norms(), np.linalg.norm(expected, axis=1))
    assert np.allclose(weighter.dotting(query)(stored), expected @ query)


@pytest.mark.parametrize("name", WEIGHTINGS)
def test_top_contexts_keeps_the_largest_positive_weights(counts, name):
    expected = slow.weights(counts, counts[:10], name).clip(min=0)
    for row in expected:
        row[np.argsort(-row, kind="stable")[2:]] = 0
    weighted = weighter_of(counts, name, top_contexts=2).weigh(csr_array(counts))
    assert np.allclose(weighted.dense(), expected)


def test_totals_past_32_bits_change_nothing(counts):
    large = counts * 10**10
    small = weighter_of(counts).weigh(csr_array(counts)).dense()
    assert np.allclose(weighter_of(large).weigh(csr_array(large)).dense(), small)


@pytest.mark.slow
def test_the_preset_mitchell_lapata_is_their_space(tmp_path):
    sentences = slow.random_sentences(0) + [[f"rare{number}", "w0"] for number in range(2100)]
    unnamed = {"contexts": None, "skip_top": None}
    space = slow.build_small(tmp_path, sentences, preset="mitchell-lapata", **unnamed)
    contexts = slow.context_words(sentences, skip_top=0, most=2000)
    words = [word for word in slow.ranked_words(sentences) if not word.startswith("rare")]
    assert (space.keys, space.contexts) == (words, contexts)
    counts = np.array([slow.count_row(sentences, word, contexts, window=5) for word in words])
    slow.assert_rows_close(space.vectors(words, "weighted"), slow.weights(counts, counts, "ratio"))
