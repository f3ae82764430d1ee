"""From prose to sentences, words and lemmas."""

from corpora.text.lemmas import lemmatise
from corpora.text.rules import LEMMATISERS, MAX_SENTENCE_TOKENS, TextRules
from corpora.text.stopwords import stop_words
from corpora.text.words import split_words

__all__ = [
    "LEMMATISERS",
    "MAX_SENTENCE_TOKENS",
    "TextRules",
    "lemmatise",
    "split_words",
    "stop_words",
]
