"""One spelling for text that can be written in several ways."""

import re
import unicodedata

from corpora.text.languages import DOTLESS_I
from corpora.text.rules import TextRules

# Soft hyphens, direction marks, word joiners, variation selectors and byte-order marks.
_INVISIBLE = re.compile("[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_ODD_SPACE = re.compile(r"[^\S ]")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# NFKC would weld these to the word before: Acme™ to AcmeTM, 1½ to 11⁄2.
_WELDING = re.compile("[™℠№℃℉¼-¾⅐-⅟]")
_URL = re.compile(r"""\b(?:(?:https?|ftp)://|www\.)[^\s<>"]*[\w/]""", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def normalise(line: str, rules: TextRules) -> str:
    """The line as the tokeniser takes it. Its only white space is the plain space."""
    if rules.pretokenised:
        if not line.isprintable():
            line = _SURROGATE.sub("\ufffd", _ODD_SPACE.sub(" ", line))
        return unicodedata.normalize("NFC", line)
    line = normalise_characters(line)
    if "://" in line or "www." in line or "WWW." in line or "Www." in line:
        line = _URL.sub("", line)
    return _EMAIL.sub("", line) if "@" in line else line


def normalise_characters(line: str) -> str:
    if not line.isprintable() or "\ufe0f" in line:
        line = _UNPRINTABLE.sub(" ", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", line)))
    if line.isascii():
        return line
    line = line.replace("’", "'").replace("ʼ", "'").replace("´", "'")
    if unicodedata.is_normalized("NFKC", line):
        return line
    return unicodedata.normalize("NFKC", _WELDING.sub(r" \g<0>", line))


def lower_case(text: str, language: str) -> str:
    if language in DOTLESS_I:
        text = text.replace("I", "ı")
    # str.lower would turn İ into an i with a second dot.
    return text.replace("İ", "i").lower()


def fold_case(text: str, rules: TextRules) -> str:
    return lower_case(text, rules.language) if rules.folds_case else text
