import pytest

from corpora.text import TextRules, lemmatise
from phrasespace import build

SMALL = {"min_count": 1, "skip_top": 0, "dim": 2, "max_n": 1, "quiet": True, "jobs": 1}


@pytest.mark.parametrize(
    ("language", "forms", "expected"),
    [
        ("vi", "Thuỷ KHOẺ quý hoàn", "thủy khỏe quý hoàn"),
        ("hi", "२०१५", "2015"),
        ("fa", "۳٫۵ آب", "3.5 آب"),
        ("ar", "مسألة آسيا", "مسالة اسيا"),
    ],
)
def test_variants_share_a_key(language, forms, expected):
    assert lemmatise(forms.split(), TextRules(language, "none")) == expected.split()


@pytest.mark.slow
def test_greek_capitals_take_the_accent_that_the_corpus_gives_them(tmp_path):
    texts = ["Ο ΖΟΥΡΜΠΑΚΗΣ ΚΑΙ Ο ΝΟΜΟΣ", "Ο Ζουρμπάκης και ο νόμος.", "Ένας νόμος, ένας νομός."]
    space = build(texts=texts, out=tmp_path / "space", language="el", lemmatiser="none", **SMALL)
    expected = {"Ζουρμπάκης": 2, "ΖΟΥΡΜΠΑΚΗΣ": 2, "νόμος": 3, "νομός": 1, "ΕΝΑΣ": 2}
    assert {word: space.occurrences(word) for word in expected} == expected
