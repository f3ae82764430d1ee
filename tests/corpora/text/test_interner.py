import random

from corpora.text.interner import Interner
from corpora.text.packed import PackedStrings


def test_the_interner_numbers_strings_as_a_dict_does():
    rng = random.Random(0)
    interner, slow = Interner(), {}
    for size in (0, 1, 700, 5000, 70_000):
        strings = ["".join(rng.choices("ab\0é", k=rng.randint(0, 7))) for _ in range(size)]
        expected = [slow.setdefault(string, len(slow)) for string in strings]
        assert interner.add(PackedStrings.of(strings)).tolist() == expected
    assert interner.strings().tolist() == list(slow)
