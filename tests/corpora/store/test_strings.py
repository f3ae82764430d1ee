import random

import numpy as np
import pytest

from corpora.store.arrays import StageFiles
from corpora.store.strings import StringTable, write_strings


def random_strings(count):
    rng = random.Random(count)
    stems = ["", "a" * 6, "a" * 7, "ab" * 20, "é😀"]
    return [
        rng.choice(stems) + "".join(rng.choices("a\0 z\uffffé😀", k=rng.randint(0, 9)))
        for _ in range(count)
    ]


@pytest.mark.parametrize("strings", [[], [""], list(dict.fromkeys(random_strings(500)))])
def test_a_table_gives_back_and_finds_each_string(strings, tmp_path):
    write_strings(tmp_path, "words", strings)
    table = StringTable(StageFiles(tmp_path), "", "words")
    assert table.tolist() == list(table) == [table[i] for i in range(len(table))] == strings
    assert [table.find(string) for string in strings] == list(range(len(strings)))
    assert [table.find(absent) for absent in ("b", "\U0010ffff", "\ud800")] == [None] * 3


def test_a_large_table_finds_the_same_after_many_searches(tmp_path):
    strings = [f"{2 * number:x}" for number in range(140_000)]
    write_strings(tmp_path, "words", strings)
    table = StringTable(StageFiles(tmp_path), "", "words")
    numbers = random.Random(0).sample(range(2 * len(strings)), 4000)
    assert [table.find(f"{n:x}") for n in numbers] == [None if n % 2 else n // 2 for n in numbers]
    ends = [min(strings), max(strings)]
    assert [*map(table.find, ["", *ends, "z"])] == [None, *map(strings.index, ends), None]


def test_a_table_behaves_as_a_sequence(tmp_path):
    write_strings(tmp_path, "words", iter(["pear", "fig", "new york"]))
    table = StringTable(StageFiles(tmp_path), "", "words")
    assert (table[-1], table[np.int32(1)], table[:2]) == ("new york", "fig", ["pear", "fig"])
    assert "fig" in table and "new" not in table
    with pytest.raises(IndexError):
        table[3]
