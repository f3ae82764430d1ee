import random

import pytest

from corpora.document import Document
from corpora.text import TextRules, interning, scanning, split_words
from corpora.text.interning import Interner
from corpora.text.packed import PackedStrings
from corpora.text.pieces import analyse_pieces

PARTS = [*"abnstlAINΣ019éßİ.,'’-_ –·\u0301\u200c\xa0\t😀中ि", "  ", "n't", "'s", "http://", "@"]


@pytest.mark.parametrize(
    "options",
    [{}, {"language": "it"}, {"language": "tr"}, {"keep_case": True}, {"pretokenised": True}],
)
def test_the_byte_scanner_finds_what_the_token_rule_finds(options, monkeypatch):
    monkeypatch.setattr(scanning, "_BATCH_CHARACTERS", 1000)
    rules = TextRules(lemmatiser="none", **options)
    rng = random.Random(0)
    lines = ["".join(rng.choices(PARTS, k=rng.randint(0, 30))) for _ in range(4000)]
    scan = scanning.scan_documents([Document("", "\n".join(lines), True)], rules)

    words = [analyse_pieces([piece], rules)[1] for piece in scan.pieces.tolist()]
    sentences = [[]]
    for piece in scan.stream:
        sentences[-1] += words[piece]
        if piece == scanning.SENTENCE_END:
            sentences.append([])
    assert list(filter(None, sentences)) == list(filter(None, split_words(lines, rules)))


def test_the_interner_numbers_strings_as_a_dict_does(monkeypatch):
    monkeypatch.setattr(interning, "_BATCH", 50)
    rng = random.Random(0)
    interner, slow = Interner(), {}
    for size in (0, 1, 700, 5000):
        strings = ["".join(rng.choices("ab\0é", k=rng.randint(0, 7))) for _ in range(size)]
        expected = [slow.setdefault(string, len(slow)) for string in strings]
        assert interner.add(PackedStrings.of(strings)).tolist() == expected
    assert interner.strings().tolist() == list(slow)
