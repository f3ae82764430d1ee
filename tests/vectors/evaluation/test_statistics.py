import numpy as np
import pytest
from scipy import stats

from vectors.evaluation import statistics


def tied_columns(seed, size):
    generator = np.random.default_rng(seed)
    gold = generator.integers(1, 8, size).astype(float)
    return (gold + generator.normal(0, 2, size)).round().clip(0), gold


@pytest.mark.parametrize(("seed", "size"), [(0, 40), (1, 40), (2, 40), (3, 12_000)])
def test_every_resample_equals_scipy_on_the_pairs_drawn(seed, size):
    (similarities, gold), rated = tied_columns(seed, size), np.arange(size) // 2
    blocks = list(statistics.draw_weights(gold, rated, 20, 0))
    assert (len(blocks) > 1) == (size > 40), "the large case spans several blocks"
    drawn = [np.ones(size, int), *np.hstack(blocks).T.astype(int)]
    (found,) = statistics.correlations([similarities], gold, rated, resamples=20)
    assert len(drawn) == 21
    for sample, weights in zip(found.T, drawn, strict=True):
        assert weights.sum() == size
        assert (weights[::2] == weights[1::2]).all(), "a pair comes with all its ratings"
        both = similarities.repeat(weights), gold.repeat(weights)
        assert sample == pytest.approx([stats.spearmanr(*both)[0], stats.pearsonr(*both)[0]])


def test_the_interval_agrees_with_fishers():
    generator = np.random.default_rng(0)
    gold = generator.normal(size=400)
    similarities = gold + generator.normal(size=400)
    samples = statistics.correlations([similarities], gold, np.arange(400), 2000)[0, 1, 1:]
    expected = stats.pearsonr(similarities, gold).confidence_interval()
    assert statistics.interval(samples) == pytest.approx(tuple(expected), abs=0.015)


def test_the_paired_test_seldom_parts_equal_methods_and_parts_unequal_ones():
    def p_value(seed, second_noise):
        generator = np.random.default_rng(seed)
        gold = generator.normal(size=150)
        columns = [gold + generator.normal(0, noise, 150) for noise in (1, second_noise)]
        first, second = statistics.correlations(columns, gold, np.arange(150), 200)[:, 0, 1:]
        return statistics.p_value(first - second)

    assert 1 <= sum(p_value(seed, 1) < 0.05 for seed in range(100)) <= 12
    assert p_value(0, 4) == 2 / 201
    assert statistics.p_value(np.zeros(100)) == 1


def test_tiny_similarities_keep_their_order():
    similarities, gold = np.array([1e-60, 1e-50, 1e-40, 0]), np.array([2.0, 3, 4, 1])
    assert statistics.why_undefined(similarities, gold, 4) is None
    assert statistics.correlations([similarities], gold, np.arange(4))[0, 0, 0] == pytest.approx(1)


def test_mse_scales_both_sides():
    found = statistics.mean_squared_error(np.array([-1.0, 0, 1]), np.array([1.0, 5, 3]))
    assert found == pytest.approx(0.5 / 3)


@pytest.mark.parametrize(
    ("similarities", "gold", "reason"),
    [
        ([0, 0, 0], [1, 2, 3], "every similarity is 0"),
        ([1, 1 - 1e-7, 1], [1, 2, 3], "every similarity is 1"),
        ([1, 2, 3], [4, 4, 4], "every gold score is 4"),
        ([], [], "needs 3 pairs, and 0"),
    ],
)
def test_a_constant_column_is_undefined_with_the_reason(similarities, gold, reason):
    assert reason in statistics.why_undefined(np.array(similarities), np.array(gold), len(gold))
