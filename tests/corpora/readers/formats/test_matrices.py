import struct

import pytest

from corpora.errors import InputError

WIDE = " ".join(["-0.25", "1e-05"] * 150)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sm", "dog-n\tbark-v\t3.000000"),
        ("a.sm", "text\tread\t3\nred car\tdrive\t1"),
        ("a", "dog bark 3\ndog eat 1\n. the 12"),
        ("a.dm", "dog\t1.5\t0\ncat\t2\t0.5"),
        ("a.rows", "dog\ncat"),
        ("a.COLS", "text\nbark"),
        ("a.vec", "2 3\ndog 0.1 0.2 0.3 \ncat 0.3 -0.2 0.1"),
        ("a.txt", f'the {WIDE}\n, {WIDE}\n" {WIDE}\n. . . {WIDE}\n' + f"的 {WIDE}\n" * 60 + "a 1"),
        ("a.txt", f"dog {WIDE}"),
        ("a.csv", "1,2,3\n4.5,5,6"),
        ("a.csv", "My data;;\r\n;a;b\r\ndog;1,5;2\r\ncat;NA;4"),
        ("a.txt", "x y z\n1 2 3\n4 5 6 7"),
        ("a.txt", "the\t100\nof\t50\nand\t20"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_numbers_are_no_corpus(read, name, content):
    with pytest.raises(InputError, match=f"{name}, line 1: .*no running text.*--format text"):
        read(content, name)
    assert read(content, name, format="text").documents


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Chapter 1"),
        ("a.txt", "Psalm 23\nverse 1"),
        ("a.txt", "Chapter 1\nChapter 2\nChapter 3\nIt began on a cold day in 1914"),
        ("a.txt", "These were the scores.\nAda 1\nBo 2\nCy 3"),
        ("a.txt", "1 2 3\n" * 300 + "The table above shows that little changed.\n" * 3 + "4 5 6"),
        ("a.txt", "He was born in 1850\nShe died in 1914\nThey met in 1880"),
        ("a.txt", "good film\t1\nvery dull\t0\nloved it\t1"),
        ("a.txt", "很好吃\t1\n太贵了\t0\n还可以\t1"),
        ("a.txt", "dog\ncat\ncar"),
        ("a.txt", "1\n2\n3\n" + "It went on. " * 9000),
        ("a.rows", "They had many rows about it."),
        ("a.dm", "She sent me a message at 5"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_prose_with_numbers_is_read(read, name, content):
    assert len(read(content, name).paragraphs) == len(content.split("\n"))


def test_binary_vectors_are_named(read):
    with pytest.raises(InputError, match="word2vec's vectors"):
        read(b"1 4\ndog " + struct.pack("<4f", 0.1, 0.5, 0.25, 0.013))


def test_a_column_of_words_and_numbered_tokens_are_read(read):
    assert read("text,label\ngood,1\nbad,0\nfine,1").paragraphs == ["good", "bad", "fine"]
    assert read("12 7 3\n7 9", pretokenised=True).paragraphs == ["12 7 3", "7 9"]
