"""The token rule. docs/text.md states it in words."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from corpora.text.languages import ELIDING
from corpora.text.normalising import fold_case, normalise
from corpora.text.rules import TextRules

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
    if rules.language in ELIDING:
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
