import numpy as np
import pytest
from scipy import stats

from vectors.evaluation.report.lengths import length_curve, pearson_by_half
from vectors.evaluation.statistics import mean_squared_error

GENERATOR = np.random.default_rng(0)
WORDS, GOLD = GENERATOR.permutation(200) / 8, GENERATOR.normal(size=200)
FOUND = (GOLD + GENERATOR.normal(size=(2, 200)) * WORDS / 10).clip(0)
SHORTER = WORDS < 12.5


def test_a_curve_is_the_mean_of_its_projections_on_each_part():
    def spearman(chosen):
        return np.mean([stats.spearmanr(row[chosen], GOLD[chosen])[0] for row in FOUND])

    curve = length_curve(FOUND, GOLD, WORDS, 8 * WORDS, 20)
    assert curve.spearman == pytest.approx([spearman(n / 8 > WORDS) for n in (100, 150, 200)])
    assert curve.operations == [49.5, 124.5, 174.5]
    assert curve.fall[0] == pytest.approx(spearman(SHORTER) - spearman(~SHORTER))
    assert curve.short[0] == pytest.approx(spearman(WORDS <= 10))
    assert curve.long[0] == pytest.approx(spearman(WORDS > 10))
    error = np.mean([mean_squared_error(row, GOLD) for row in FOUND])
    assert [curve.error[0], curve.mse[-1]] == pytest.approx([error, error])
    rise = (FOUND[:, ~SHORTER] == 0).mean() - (FOUND[:, SHORTER] == 0).mean()
    assert curve.zeros_rise[0] == pytest.approx(rise)


def test_pearson_on_the_shorter_half_and_on_the_longer():
    expected = [stats.pearsonr(FOUND[0, half], GOLD[half])[0] for half in (SHORTER, ~SHORTER)]
    assert pearson_by_half(FOUND[0], GOLD, WORDS, 20)[:, 0] == pytest.approx(expected)
