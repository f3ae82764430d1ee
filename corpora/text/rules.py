"""The rules by which text becomes word forms: one spelling, one case, and the token rule.

docs/text.md states them in words.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

TOKENISER_VERSION = 1
MAX_SENTENCE_TOKENS = 1000
LEMMATISERS = ("simplemma", "wordnet", "snowball", "none")

# Languages in which an apostrophe ends a shortened word: l'uomo, qu'il.
_ELIDING = frozenset({"ca", "co", "fr", "it", "oc"})
# Those in which the small letter of I is ı.
_DOTLESS_I = frozenset({"az", "tr"})

# Soft hyphens, direction marks, word joiners, variation selectors and byte-order marks.
_INVISIBLE = re.compile("[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_ODD_SPACE = re.compile(r"[^\S ]")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# NFKC would weld these to the word before: Acme™ to AcmeTM, 1½ to 11⁄2.
_WELDING = re.compile("[™℠№℃℉¼-¾⅐-⅟]")
_URL = re.compile(r"""\b(?:(?:https?|ftp)://|www\.)[^\s<>"]*[\w/]""", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")

_WORD = r"""
    \p{L} (?: \. \p{L} (?! [\p{L}\p{N}\p{M}] ) )+       # u.s, e.g
  | [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?:
        (?: (?<=[0-9]) [.,] (?=[0-9])                   # 3.14, 1,000
          | ' (?=\p{L})                                 # o'clock
          | (?<=[lL]) · (?=[lL])                        # Catalan col·legi
          | [\u200c\u200d]                              # joiners, in Persian and Indic scripts
        )
        [\p{L}\p{N}\p{M}]++
    )*+
"""

# What an English ending stands for. 's is a possessive, "is" or "has", and is dropped.
_ENDINGS = {"s": "", "d": "would", "ll": "will", "m": "am", "re": "are", "ve": "have", "t": "not"}
_BEFORE_NOT = {"ai": "is", "ca": "can", "sha": "shall", "wo": "will"}


@dataclass(frozen=True)
class TextRules:
    """A space keeps its rules, so that new text is treated as its corpus was."""

    language: str = "en"
    lemmatiser: str = "simplemma"
    keep_case: bool = False
    pretokenised: bool = False
    version: int = TOKENISER_VERSION

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenised)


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
    if language in _DOTLESS_I:
        text = text.replace("I", "ı")
    # str.lower would turn İ into an i with a second dot.
    return text.replace("İ", "i").lower()


def fold_case(text: str, rules: TextRules) -> str:
    return lower_case(text, rules.language) if rules.folds_case else text


def split_words(texts: Iterable[str], rules: TextRules) -> list[list[str]]:
    """The word forms of each text."""
    return [find_words(fold_case(normalise(text, rules), rules), rules) for text in texts]


def find_words(text: str, rules: TextRules) -> list[str]:
    """The word forms of a text that is already normalised and folded."""
    if rules.pretokenised:
        return text.split()
    if text.isalnum():
        return [text]
    words = _word_pattern().findall(text)
    if "'" not in text:
        return words
    if rules.language == "en":
        return [part for word in words for part in _expand_contraction(word)]
    if rules.language in _ELIDING:
        return [part for word in words for part in _split_elision(word)]
    return words


@cache
def _word_pattern() -> Any:
    import regex

    return regex.compile(_WORD, regex.VERBOSE)


def _expand_contraction(word: str) -> list[str]:
    parts = word.split("'")
    endings = []
    while len(parts) > 1 and (ending := parts[-1].lower()) in _ENDINGS:
        if ending == "t":
            verb = parts[-2][:-1]
            if not parts[-2].endswith(("n", "N")):
                break
            if whole := _BEFORE_NOT.get(verb.lower()):
                verb = whole.capitalize() if verb[0].isupper() else whole
            parts[-2] = verb
        endings.append(_ENDINGS[ending])
        parts.pop()
    return [part for part in ("'".join(parts), *reversed(endings)) if part]


def _split_elision(word: str) -> list[str]:
    return [word] if word.lower() == "aujourd'hui" else word.replace("'", "' ").split()
