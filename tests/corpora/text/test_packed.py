import random

import pytest

from corpora.text.packed import PackedStrings


@pytest.mark.parametrize("count", [0, 1, 2, 270_000])  # the last is sorted in several blocks
@pytest.mark.slow
def test_packed_strings_sort_by_code_point(count):
    rng = random.Random(count)
    stems = ["", "a" * 6, "a" * 7, "ab" * 20, "é😀"]
    endings = ["".join(rng.choices("ab\0é\uffff😀", k=rng.randint(0, 9))) for _ in range(2000)]
    strings = list(map(str.__add__, rng.choices(stems, k=count), rng.choices(endings, k=count)))
    packed = PackedStrings.of(strings)
    assert packed.take(packed.sorted_order()).tolist() == sorted(strings)
