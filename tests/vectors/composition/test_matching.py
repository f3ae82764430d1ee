import math
from collections import Counter

import numpy as np
import pytest

from tests.vectors.composition.small_space import WORDS, cosine, random_pairs, small_space
from vectors.composition import whitening
from vectors.composition.composer import compose, similarities
from vectors.composition.methods import default_method, default_vector_method
from vectors.composition.search import nearest_texts

ROWS = small_space(preset="best", width=512)
# The words w0, w1, ... hold digits, and so count as numbers.
PAIRS = random_pairs(ROWS, 40, extra=["zork", "1984"])
PAIRS = [(f"dog {left}", f"{right} cat") for left, right in PAIRS]


def probability(word):
    return ROWS.keys.frequency(word) / ROWS.keys.token_count


def rarity(word, smoothing=1e-3):
    return smoothing / (smoothing + probability(word))


def likeness(first, second):
    if first == second or not {first, second} <= set(WORDS):
        return float(first == second)
    return max(0, cosine(*ROWS.vectors.of([first, second])))


def covered(words, others, alike):
    nearest = [max(alike(word, other) for other in others) for word in words]
    return np.average(nearest, weights=list(words.values()))


def slow_dynamax(left, right):
    degrees = [
        [
            max(likeness(word, own) * rarity(word) * rarity(own) for own in text)
            for word in left + right
        ]
        for text in (left, right)
    ]
    return np.minimum(*degrees).sum() / np.maximum(*degrees).sum()


def blended(ours, theirs, of_meaning):
    """No two of the words share a trigram but "york" and "zork", so spelling is left out."""

    def alike(first, second):
        numbers = first[-1].isdigit() and second[-1].isdigit()
        return float(first == second) if numbers else of_meaning(first, second)

    def product(first, second):
        return sum(first[a] * second[b] * alike(a, b) for a in first for b in second)

    whole = product(ours, theirs) / math.sqrt(product(ours, ours) * product(theirs, theirs))
    return (whole + min(covered(ours, theirs, alike), covered(theirs, ours, alike))) / 2


def whitened_words():
    """By the SVD of the centred words, each scaled by the root of its probability."""
    shares = ROWS.keys.word_probabilities() / ROWS.keys.word_probabilities().sum()
    words = ROWS.vectors.of(WORDS)
    words /= np.linalg.norm(words, axis=1, keepdims=True)
    words -= shares @ words
    _, spreads, axes = np.linalg.svd(np.sqrt(shares)[:, None] * words, full_matrices=False)
    spreads = spreads.clip(math.sqrt(0.01 * (spreads**2).sum() / words.shape[1]))
    return dict(zip(WORDS, words @ axes.T / spreads, strict=True))


WHITE = whitened_words()


def white_length(word):
    rarer_half = [np.linalg.norm(WHITE[each]) for each in WORDS[ROWS.keys.word_count // 2 :]]
    return np.linalg.norm(WHITE[word]) if word in WHITE else 1.3 * np.mean(rarer_half)


def slow_auto(left, right):
    def alike(first, second):
        if first == second or not {first, second} <= WHITE.keys():
            return float(first == second)
        return max(0, cosine(WHITE[first], WHITE[second])) ** 0.75

    bags = ({w: n**0.5 * white_length(w) for w, n in Counter(t).items()} for t in (left, right))
    return blended(*bags, alike)


@pytest.mark.parametrize(
    ("method", "slow"),
    [("dynamax", slow_dynamax), ("auto", slow_auto)],
)
@pytest.mark.slow
def test_a_matching_method_equals_its_definition(method, slow):
    pairs = [pair for pair in PAIRS if not {"york", "zork"} <= set(" ".join(pair).split())]
    pairs = [pair for pair in pairs if method != "auto" or max(t.count(" ") for t in pair) > 2]
    expected = [slow(left.split(), right.split()) for left, right in pairs]
    np.testing.assert_allclose(similarities(ROWS, pairs, method), expected, atol=1e-5)


def test_lex_is_the_cosine_of_bags_without_stop_words():
    pair = ("The dog, the dog and zork", "a dog zork cat")
    assert similarities(ROWS, [pair], "lex")[0] == pytest.approx(3 / math.sqrt(6 * 3))


def test_sif_is_a_weighted_sum_of_unit_vectors():
    words = ["the", "dog", "dog", "w50"]
    vectors = ROWS.vectors.of(words)
    expected = [rarity(word) for word in words] @ (vectors.T / np.linalg.norm(vectors, axis=1)).T
    np.testing.assert_allclose(compose(ROWS, [" ".join(words)], "sif")[0], expected, atol=1e-6)


@pytest.mark.parametrize("method", ["sif", "dynamax", "embed"])
def test_an_unknown_word_matches_itself(method):
    pairs = [("Quux", "quux"), ("dog quux", "cat quux"), ("dog quux", "cat blip")]
    alone, same, other = similarities(ROWS, pairs, method)
    assert alone == pytest.approx(1)
    assert same > 0.7 > 0.2 > other


@pytest.mark.parametrize("method", ["auto", "embed"])
def test_spelling_counts_for_words_and_not_for_numbers(method):
    pairs = [("the gorbachev", "the gorbachov"), ("the 120345", "the 120346")]
    names, numbers = similarities(ROWS, pairs, method)
    assert names > 0.25
    assert numbers < 0.1


@pytest.mark.parametrize("method", ["embed", "auto"])
@pytest.mark.slow
def test_two_unknown_words_match_by_spelling_alone(method):
    rows = small_space(width=512)
    pairs = [("Gorbachev", "Gorbachov"), ("housse", "house"), ("Gorbachev", "Yeltsin"), ("?", "x")]
    names, slip, unrelated, empty = similarities(rows, pairs, method)
    assert names > 0.25 and slip > 0.25 and unrelated == empty == 0
    found = nearest_texts(rows, ["Gorbachev"], ["the dog", "Gorbachov", "Yeltsin"], 3, method)[0]
    assert [match.text for match in found] == ["Gorbachov"]


def test_embed_adds_words_by_their_whitened_length_and_the_root_of_their_count():
    words = ["dog", "the", "quux"]
    alone = compose(ROWS, [" ".join([word] * 4) for word in words], "embed") / 2
    np.testing.assert_allclose(
        np.linalg.norm(alone, axis=1), [*map(white_length, words)], rtol=0.05
    )
    text = compose(ROWS, ["the dog the quux the the"], "embed")[0]
    np.testing.assert_allclose(text, [1, 2, 1] @ alone, atol=1e-3)


@pytest.mark.parametrize(("words", "expected"), [(1, 1), (2, 1), (4, 0.5), (9, 0.5)])
def test_a_word_is_all_meaning_in_a_short_text_and_half_in_a_long_one(words, expected):
    rows = small_space(width=8)
    rows.vectors.tables["projected"][rows.keys.find("cat")] = rows.vectors.tables["projected"][
        rows.keys.find("dog")
    ]
    assert similarities(rows, [("dog " * words, "cat " * words)], "embed")[0] == pytest.approx(
        expected, abs=0.08
    )


def test_a_composed_word_points_at_its_own_vector():
    assert cosine(compose(ROWS, ["dog"])[0], ROWS.vectors.of(["dog"])[0]) == pytest.approx(1)


def test_a_wide_space_is_whitened_along_its_strong_directions(monkeypatch):
    monkeypatch.setattr(whitening, "_STRONG_DIRECTIONS", 20)
    rows = small_space(width=whitening.WIDEST_FITTED + 1)
    shares = rows.keys.word_probabilities() / rows.keys.word_probabilities().sum()
    words = rows.vectors.of(WORDS)
    found = whitening.whiten(rows, words)
    words /= np.linalg.norm(words, axis=1, keepdims=True)
    words -= shares @ words
    _, spreads, axes = np.linalg.svd(np.sqrt(shares)[:, None] * words, full_matrices=False)
    expected = (words @ axes.T * spreads[19] / spreads.clip(spreads[19])) @ axes
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_each_preset_names_its_methods():
    assert (default_method(ROWS), default_vector_method(ROWS)) == ("auto", "embed")
