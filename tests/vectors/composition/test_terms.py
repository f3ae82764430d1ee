import math
from itertools import product

import numpy as np
import pytest

from tests.vectors.composition.small_space import small_space
from vectors.composition.composer import coverage, segment
from vectors.composition.explanation import Segment, explain


def cuts(words, max_n):
    """Every segmentation, those with longer first segments first."""
    if not words:
        yield []
    for length in range(min(max_n, len(words)), 0, -1):
        for rest in cuts(words[length:], max_n):
            yield [" ".join(words[:length]), *rest]


def score(rows, key, max_n):
    if key in rows.keys.tolist() and key not in rows.analyser.stop_words:
        return math.exp(
            len(key.split()) / (max_n + 1) + math.log(rows.keys.frequency(key) + 1) / 100 - 1
        )
    return 0 if " " in key else 0.2


@pytest.mark.parametrize("max_n", [1, 2, 3, 4])
def test_viterbi_equals_exhaustive_search(max_n):
    generator, words = np.random.default_rng(max_n), ["the", "dog", "red", "unheard"]
    ngrams = [" ".join(each) for n in (2, 3, 4) for each in product(words[:3], repeat=n)]
    rows = small_space(ngrams=[key for key in ngrams if generator.random() < 0.5])
    for key in rows.keys.tolist():
        # Few different values, so that there are ties.
        rows.keys.frequencies[key] = int(generator.choice([60, 5_000, 10**9]))
    for _ in range(150):
        text = generator.choice(words, generator.integers(1, 9), p=[0.3, 0.3, 0.3, 0.1]).tolist()
        options = list(cuts(text, max_n))
        totals = [math.prod(score(rows, key, max_n) for key in cut) for cut in options]
        best = next(c for c, t in zip(options, totals, strict=True) if t > max(totals) * (1 - 1e-9))
        assert segment(rows, " ".join(text), max_n) == best


def test_a_tie_goes_to_the_longer_first_segment():
    rows = small_space()
    rows.keys.frequencies.update(dict.fromkeys(["new", "city", "new york", "york city"], 100))
    assert segment(rows, "New York city", 2) == ["new york", "city"]


def test_explain_tells_stop_words_from_unknown_words():
    rows = small_space()
    assert explain(rows, "The New York zork", "sum", max_n=2) == [
        Segment("the", 50_000, used=False, has_vector=True, stop_word=True),
        Segment(
            "new york", rows.keys.frequency("new york"), used=True, has_vector=True, stop_word=False
        ),
        Segment("zork", 0, used=False, has_vector=False, stop_word=False),
    ]


def test_coverage_counts_words_known_words_and_terms():
    counted = coverage(small_space(), ["the dog zork", ""], "sum")
    assert [column.tolist() for column in counted] == [[3, 0], [2, 0], [1, 0]]
