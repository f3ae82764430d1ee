"""From prose to sentences, words and lemmas."""

from corpora.text.languages import stop_words
from corpora.text.lemmas import lemmatise
from corpora.text.rules import LEMMATISERS, MAX_SENTENCE_TOKENS, TextRules, split_words

__all__ = [
    "LEMMATISERS",
    "MAX_SENTENCE_TOKENS",
    "TextRules",
    "lemmatise",
    "split_words",
    "stop_words",
]
