"""What is known of a language's words without a corpus."""

from collections.abc import Mapping
from functools import cache

from corpora.text.languages import read_list
from corpora.text.lemmas import _SIMPLEMMA_CODES


def is_listed(word: str, language: str) -> bool:
    """Whether the lemmatiser's dictionary has this word, which is in lower case."""
    entries = dictionary(language)
    return word in entries or word.capitalize() in entries


@cache
def dictionary(language: str) -> Mapping[str, str]:
    """Each form's lemma. Empty for a language that the lemmatiser does not know."""
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, language)
    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code) if code in SUPPORTED_LANGUAGES else {}


@cache
def negations(language: str) -> frozenset[str]:
    """The words that deny what follows. Stop lists hold them, but they change the meaning."""
    lines = (line.split() for line in read_list("negations", "all").splitlines())
    return frozenset(word for code, *words in lines if code == language for word in words)
