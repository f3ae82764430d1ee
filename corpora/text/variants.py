"""Spellings of one word. A form is stored as it was written, and its variants share a lemma."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

_TONOS = "\u0301"
_GREEK_VOWEL = re.compile("[αεηιουωϊϋ]")
_ACCENTED_VOWELS = 6  # the accent is on one of the last three syllables, of up to two vowels each

# Arabic-Indic, Persian, Thai, Lao, Tibetan, Burmese and Khmer; and the scripts of India.
_ZEROS = [0x660, 0x6F0, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, *range(0x966, 0xD67, 0x80)]
_NUMBERS = [
    *((f"[{''.join(chr(zero + digit) for zero in _ZEROS)}]", str(digit)) for digit in range(10)),
    ("٫", "."),
    ("٬", ","),
]
# For each language, a pattern and what is written for it.
_LETTERS = {
    "ar": [("[أإآ]", "ا")],
    "fa": [("[أإ]", "ا")],
    # In an open syllable the tone mark stands on either vowel: hoà, hòa. But qu is a consonant.
    "vi": [
        (rf"(?<![qQ]){case(late)}\b", case(early))
        for first, second in ("oa", "oe", "uy")
        for tone in "\u0300\u0301\u0303\u0309\u0323"
        for late in [unicodedata.normalize("NFC", first + second + tone)]
        for early in [unicodedata.normalize("NFC", first + tone + second)]
        for case in (str.lower, str.capitalize, str.upper)
    ],
}


def variant_patterns(language: str) -> list[tuple[str, str]]:
    return _NUMBERS + _LETTERS.get(language, [])


def usual_spelling(word: str, language: str) -> str:
    return word if word.isascii() else _respeller(language)(word)


def with_accents(form: str, language: str) -> list[str]:
    """Greek capitals carry no accent. These are the words that they may spell, in lower case."""
    if language != "el" or len(form) < 2 or not form.isupper() or form != without_accents(form):
        return []
    small = form.lower()
    ends = [vowel.end() for vowel in _GREEK_VOWEL.finditer(small)][-_ACCENTED_VOWELS:]
    accented = [unicodedata.normalize("NFC", small[:end] + _TONOS + small[end:]) for end in ends]
    # An accent on the vowel before makes a diaeresis needless: ΜΑΪΟΣ, Μάιος.
    return [small, *(re.sub("(?<=[άέόύ])ϊ", "ι", word) for word in accented)] if ends else []


def without_accents(form: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", form).replace(_TONOS, ""))


@cache
def _respeller(language: str) -> Callable[[str], str]:
    patterns, usual = zip(*variant_patterns(language), strict=True)
    replace = re.compile("|".join(f"({pattern})" for pattern in patterns)).sub
    return lambda word: replace(lambda found: usual[(found.lastindex or 0) - 1], word)
