"""The merge of the lexicon gives the same, however little of it is in memory at once."""

import random
from collections import Counter

import numpy as np
import pytest

from corpora.text.lexicon import Analysis, merge_analyses
from corpora.text.packed import PackedStrings
from corpora.text.spilled import Room

pytestmark = pytest.mark.slow

SHARES = [1, 3, 50, 10**6]


def random_words(seed, count):
    rng = random.Random(seed)

    def spelling():
        return rng.choice(["", "sameprefix", "é"]) + "".join(
            rng.choices("abc", k=rng.randint(1, 3))
        )

    return [(spelling(), spelling(), rng.choice([1, 1, 2, 7])) for _ in range(count)]


def assert_is_of(lexicon, words):
    pairs, forms, lemmas = Counter(), Counter(), Counter()
    for form, lemma, count in words:
        pairs[form, lemma] += count
        forms[form] += count
        lemmas[lemma] += count
    form_list, lemma_list = sorted(forms), sorted(lemmas, key=lambda each: (-lemmas[each], each))
    for table, listed, totals in zip(
        lexicon, (form_list, lemma_list), (forms, lemmas), strict=False
    ):
        assert table.packed.tolist() == listed
        assert table.counts.tolist() == [totals[each] for each in listed]
        assert [listed[at] for at in table.order] == sorted(listed)
    found = [
        (form_list[form], lemma_list[lemma])
        for form, lemma in zip(lexicon.word_forms, lexicon.word_lemmas, strict=True)
    ]
    assert found == sorted(pairs, key=lambda pair: (pair[0], lemma_list.index(pair[1])))
    assert lexicon.word_counts.tolist() == [pairs[pair] for pair in found]
    assert [found[at] for at in lexicon.analysed_words] == [word[:2] for word in words]
    assert [lemma_list[at] for at in lexicon.form_lemmas] == [
        max(lemma_list, key=lambda lemma: pairs[form, lemma]) for form in form_list
    ]
    assert [form_list[at] for at in lexicon.lemma_forms] == [
        max(form_list, key=lambda form: pairs[form, lemma]) for lemma in lemma_list
    ]


def analysis(words, doubts=()):
    """A doubt is (word, witness, rival lemma)."""
    forms, lemmas, counts = ([word[at] for word in words] for at in range(3))
    return Analysis(
        PackedStrings.of([*forms, *(each for doubt in doubts for each in (doubt[1], "unseen"))]),
        PackedStrings.of([*lemmas, *(doubt[2] for doubt in doubts)]),
        np.array(counts, np.int64),
        np.zeros(len(words), np.uint8),
        np.array([doubt[0] for doubt in doubts], np.int64),
        np.ones(len(doubts)),
        np.zeros(len(doubts), bool),
    )


@pytest.mark.parametrize("share", SHARES)
def test_the_merge_equals_counting_in_dicts(tmp_path, share):
    parts = [random_words(0, 150), [], random_words(1, 90), [("rose", "rose", 9)]]
    doubted = [("Rose", "name", 2), ("Mars", "planet", 20)]
    analyses = [*map(analysis, parts), analysis(doubted, [(0, "rose", "rose"), (1, "rose", "mar")])]
    lexicon = merge_analyses(analyses, Room(tmp_path, share))
    assert_is_of(lexicon, [*sum(parts, []), ("Rose", "rose", 2), ("Mars", "planet", 20)])
    assert not any(tmp_path.iterdir())
