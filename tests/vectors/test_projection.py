import numpy as np
import pytest
from scipy import sparse

from corpora.decomposition import first_basis, orthonormalised
from tests import slow
from vectors.projection import SplitRows, gram_times, project, random_matrix, row_work
from vectors.weighting import Weighted

pytestmark = pytest.mark.slow


def names(count):
    return [f"w{number}" for number in range(count)]


def random_rows(density, rows=150, columns=90):
    rng = np.random.default_rng(0)
    filled = rng.random((rows, columns)) < density * np.linspace(2, 0.5, columns)
    cells = sparse.csr_array(rng.random((rows, columns)) * filled)
    return Weighted(cells, rng.random((rows, 2)), rng.random((2, columns)))


@pytest.mark.parametrize("density, little_work", [(0.2, 10**9), (0.05, 0), (0.2, 0), (0.9, 0)])
def test_every_way_to_multiply_gives_the_product(density, little_work):
    rows, matrix = random_rows(density), random_matrix(names(90), 300, 0)
    product = project(rows, matrix, rows.column_terms @ matrix, little_work)
    slow.assert_rows_close(product, rows.dense() @ matrix)


def test_a_row_that_goes_to_blas_costs_little_more_for_being_fuller():
    assert row_work(np.array([0, 200, 400, 1000]), 1003).tolist() == [0, 200, 400, 476]


def test_random_indexing_keeps_lengths():
    matrix = random_matrix(names(200), 4096, 0)
    assert np.allclose(matrix @ matrix.T, np.eye(200), atol=0.1)
    assert not np.array_equal(matrix, random_matrix(names(200), 4096, 1))


@pytest.mark.parametrize("density, columns", [(0, 90), (0.15, 90), (2, 90), (0.1, 3000)])
def test_the_gram_product_equals_the_dense_one(density, columns):
    rows, basis = random_rows(density, columns=columns), first_basis(0, 7, columns, 0)
    split = SplitRows.of(rows)
    assert (len(split.indptr) > 151) == (columns > 90)
    image = gram_times([split] * 2, rows.column_terms, basis)
    slow.assert_rows_close(image, 2 * basis @ rows.dense().T @ rows.dense())


@pytest.mark.parametrize("weakest", [1, 1e-2, 1e-3, 1e-4, 1e-7, 0])
def test_a_basis_is_orthonormal_and_spans_its_vectors_on_any_threads(weakest):
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(140, 140))).Q * np.linspace(weakest, 1, 140)
    vectors = (turn @ rng.normal(size=(140, 9000))).astype(np.float32)
    basis = orthonormalised(vectors.copy())
    assert np.allclose(basis @ basis.T, np.eye(140), atol=1e-5)
    assert np.allclose(vectors @ basis.T @ basis, vectors, atol=1e-4)
    assert np.array_equal(basis, orthonormalised(vectors.copy(), threads=3))


def test_a_projection_of_several_panels_gives_the_product():
    rows, matrix = random_rows(0.1, columns=3000), random_matrix(names(3000), 130, 0)
    product = project(rows, matrix, rows.column_terms @ matrix, 0)
    slow.assert_rows_close(product, rows.dense() @ matrix)


@pytest.mark.parametrize("weighting", ["ttest", "ppmi"])
@pytest.mark.parametrize("power, exact_size", [(1, 1024), (0.5, 1024), (0, 0)])
def test_svd_equals_numpys(tmp_path, monkeypatch, weighting, power, exact_size):
    monkeypatch.setattr("vectors.projection.EXACT_SIZE", exact_size)
    monkeypatch.setattr("vectors.projection._LEAST_SPARE", 32)
    settings = {"weighting": weighting, "singular_power": power, "contexts": 90, "dim": 5}
    sentences = slow.random_sentences(0, count=900, words=100)
    space = slow.build_small(tmp_path, sentences, projection="svd", svd_rounds=16, **settings)
    weighted = space.vectors(space.keys, "weighted")
    _, values, directions = np.linalg.svd(weighted[: space.parts.keys.word_count])
    signs = np.sign([row[np.abs(row).argmax()] for row in directions[:5]])
    expected = weighted @ directions[:5].T * signs * values[:5] ** (power - 1)
    assert np.allclose(space.vectors(space.keys), expected, atol=2e-3 * np.abs(expected).max())


def test_dimensions_past_the_rank_are_zero(tmp_path):
    space = slow.build_small(tmp_path, slow.random_sentences(1), projection="svd", dim=50)
    words = space.keys[: space.parts.keys.word_count]
    vectors, weighted = space.vectors(words), space.vectors(words, "weighted")
    assert vectors.shape[1] == 50 and not vectors[:, 30:].any()
    assert np.allclose(vectors @ vectors.T, weighted @ weighted.T, atol=1e-6)
