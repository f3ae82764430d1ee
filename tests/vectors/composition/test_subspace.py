import numpy as np
import pytest
from scipy.linalg import subspace_angles

from tests.vectors.composition.small_space import random_pairs, random_texts, small_space
from vectors.composition.composer import compose, energy, similarities


def basis(rows, text, rank=4, centre=False):
    words = rows.vectors.of(text.split())
    _, values, directions = np.linalg.svd(words - centre * words.mean(axis=0), full_matrices=False)
    return directions[: min(rank, np.sum(values > max(1e-5 * values[0], 1e-12)))]


@pytest.mark.parametrize("width", [32, 6])
@pytest.mark.parametrize("options", [{}, {"rank": 2}, {"centre": True}])
def test_similarity_equals_that_from_principal_angles(options, width):
    rows = small_space(width=width)
    pairs = random_pairs(rows, 80) + [("dog dog dog", "dog cat")]
    expected = []
    for pair in pairs:
        left, right = (basis(rows, text, **options) for text in pair)
        angles = subspace_angles(left.T, right.T) if len(left) and len(right) else []
        expected.append(np.linalg.norm(np.cos(angles)))
    np.testing.assert_allclose(
        similarities(rows, pairs, "subspace", **options), expected, atol=1e-5
    )


def test_parallel_words_span_one_direction():
    rows = small_space()
    rows.vectors.tables["projected"][rows.keys.find("cat")] = (
        3 * rows.vectors.tables["projected"][rows.keys.find("dog")]
    )
    (found,) = compose(rows, ["dog cat runs"], "subspace")
    np.testing.assert_allclose(found @ found.T, np.diag([1, 1, 0, 0]), atol=1e-6)


def test_a_text_scores_the_root_of_its_rank_with_itself_or_one_if_divided():
    rows, pairs = small_space(), [(text, text) for text in ("dog", "dog cat", "w1 w2 w3 w4 w5")]
    assert similarities(rows, pairs, "subspace") == pytest.approx([1, 2**0.5, 2], abs=1e-6)
    assert similarities(rows, pairs, "subspace", divide_by_rank=True) == pytest.approx(1, abs=1e-6)


def test_energy_equals_the_share_of_squared_singular_values():
    rows = small_space()
    texts = random_texts(rows, 30)
    squares = [np.linalg.svdvals(rows.vectors.of(text.split())) ** 2 for text in texts]
    expected = [[each[:n].sum() / each.sum() for n in range(1, 6)] for each in squares]
    np.testing.assert_allclose(energy(rows, [*texts, "zork"], rank=5), expected, atol=1e-6)


def test_random_sentences_keep_the_lengths_and_follow_the_seed():
    rows, texts = small_space(), ["dog", *["dog dog dog dog dog dog"] * 20]
    drawn = energy(rows, texts, random=True)
    assert drawn[0, 0] == pytest.approx(1)
    assert drawn[1:, 0].mean() < 0.7
    assert np.array_equal(drawn, energy(rows, texts, random=True))
    assert not np.array_equal(drawn, energy(rows, texts, random=True, seed=1))
