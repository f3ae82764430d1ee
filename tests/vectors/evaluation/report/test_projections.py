import numpy as np
import pytest
from scipy import stats

from corpora.datasets import Pairs
from tests import slow
from vectors.composition.composer import similarities
from vectors.evaluation.report.projections import mean_of_projections, score_projections


def test_each_projection_scores_as_a_build_with_its_seed(tmp_path):
    sentences = slow.random_sentences(0)
    texts = [" ".join(sentence) for sentence in sentences[:60]]
    gold = np.random.default_rng(0).normal(size=30)
    pairs = Pairs("toy", "sentences", list(zip(texts[::2], texts[1::2], strict=True)), gold)
    spaces = [slow.build_small(tmp_path / str(seed), sentences, seed=seed) for seed in (3, 4)]
    expected = [similarities(each.parts, pairs.pairs, "pconv", max_n=2) for each in spaces]
    found = score_projections("own", spaces[0].parts, ["pconv"], [([pairs], 2)], 2, 0)
    assert np.allclose(found.scores["toy"][1].similarities, expected, atol=1e-5)
    result = found.find("toy", "own", "pconv:max_n=2")
    spearmans = [stats.spearmanr(each, gold)[0] for each in found.scores["toy"][1].similarities]
    assert result.spearmans == pytest.approx(spearmans)
    assert [result.spearman, result.samples[0, 0]] == pytest.approx([np.mean(spearmans)] * 2)


def test_resamples_carry_the_spread_of_the_projections():
    constant = np.repeat([0.0, 1.0], 100).reshape(2, 1, 100)
    ((first, *resampled),) = mean_of_projections(constant)
    assert (first, set(resampled)) == (0.5, {0, 0.5, 1})
