from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

from tests.vectors.composition.small_space import WORDS, cosine, random_texts, small_space
from vectors.composition.composer import compose, similarities


def convolution(a, b):
    return np.array([sum(a[k] * b[(j - k) % len(a)] for k in range(len(a))) for j in range(len(a))])


def slowly(rows, text, method):
    words = [w for w in text.split() if w in WORDS and w not in rows.analyser.stop_words]
    vectors = rows.vectors.of(words, "weighted" if method in ("sum", "prod") else "projected")
    if not words:
        return np.zeros(vectors.shape[1])
    step = {
        "sum": np.add,
        "prod": np.multiply,
        "conv": convolution,
        "pconv": lambda so_far, word: convolution(so_far[rows.vectors.permutation], word),
    }
    composed = reduce(step[method], vectors)
    return composed if method == "sum" else composed / np.linalg.norm(composed)


@pytest.mark.parametrize("width", [16, 15])
@pytest.mark.parametrize("method", ["sum", "prod", "conv", "pconv"])
def test_an_operator_equals_its_definition(method, width):
    rows = small_space(width=width)
    texts = random_texts(rows, 40, extra=["unheard"])
    expected = [slowly(rows, text, method) for text in texts]
    np.testing.assert_allclose(compose(rows, texts, method), expected, atol=1e-7, rtol=1e-4)


def test_swapping_the_second_and_third_words_changes_pconv_and_not_conv():
    rows, pair = small_space(width=256), [("dog runs red house", "dog red runs house")]
    assert similarities(rows, pair, "conv")[0] == pytest.approx(1)
    assert similarities(rows, pair, "pconv")[0] < 0.9


@pytest.mark.parametrize("length", [60, 400])
def test_a_long_product_does_not_underflow(length):
    rows = small_space()
    rows.vectors.tables["weighted"] *= 1e-6
    words = [f"w{number % 80}" for number in range(length)]
    columns = rows.vectors.of(words, "weighted").T
    assert not columns.prod(axis=1).any()
    exact = [reduce(Fraction.__mul__, map(Fraction, column)) for column in columns]
    expected = [float(value / max(map(abs, exact))) for value in exact]
    assert cosine(compose(rows, [" ".join(words)], "prod")[0], expected) == pytest.approx(1)


@pytest.mark.parametrize("method", ["conv", "pconv"])
@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_a_long_convolution_does_not_depend_on_the_rows_scale(method, scale):
    rows, text = small_space(), " ".join(f"w{number}" for number in range(60))
    expected = compose(rows, [text], method)
    rows.vectors.tables["projected"] *= scale
    np.testing.assert_allclose(compose(rows, [text], method), expected, atol=1e-4)
    assert np.linalg.norm(expected) == pytest.approx(1)


def test_operators_use_the_rows_of_segments():
    rows = small_space()
    expected = rows.vectors.of(["new york", "dog"], "weighted").sum(axis=0)
    np.testing.assert_allclose(compose(rows, ["a New York dog"], max_n=2)[0], expected, rtol=1e-5)


def test_average_keeps_stop_words_unless_asked():
    rows, text = small_space(), "the dog the unheard cat"
    kept, dropped = (compose(rows, [text], "average", drop_stop_words=d)[0] for d in (False, True))
    np.testing.assert_allclose(
        kept, rows.vectors.of(["the", "the", "dog", "cat"]).mean(0), atol=1e-6
    )
    np.testing.assert_allclose(dropped, rows.vectors.of(["dog", "cat"]).mean(0), atol=1e-6)
