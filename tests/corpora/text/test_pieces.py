import random
from itertools import islice

import numpy as np
import pytest

from corpora.document import Document
from corpora.text import TextRules, split_words
from corpora.text.pieces import SENTENCE_END, analyse_pieces, scan_documents

PARTS = [
    *"abnstlAINΣ019éßİ.,'’-_ –·\u0301\u200c\xa0\t😀中ि&+#\"אב“:",
    "  ",
    "n't",
    "'s",
    "http://",
    "@",
    *"-#*(/!−`٣1",
    "in",
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"language": "it"},
        {"language": "de"},
        {"language": "tr"},
        {"keep_case": True},
        {"pretokenised": True},
    ],
)
@pytest.mark.slow
def test_the_byte_scanner_finds_what_the_token_rule_finds(options):
    rules = TextRules(lemmatiser="none", **options)
    rng = random.Random(0)
    lines = ["".join(rng.choices(PARTS, k=rng.randint(0, 30))) for _ in range(4000)]
    scan = scan_documents([Document("", "\n".join(lines), True)], rules, at_once=1000)

    sizes, analysis = analyse_pieces(scan.pieces.tolist(), np.ones(len(scan.pieces), int), rules)
    forms = iter(analysis.forms.tolist())
    words = [list(islice(forms, size)) for size in sizes]
    sentences = [[]]
    for piece in scan.stream:
        sentences[-1] += words[piece]
        if piece == SENTENCE_END:
            sentences.append([])
    assert list(filter(None, sentences)) == list(filter(None, split_words(lines, rules)))
