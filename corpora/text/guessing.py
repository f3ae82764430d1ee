"""Tell a corpus's language from a sample of its text."""

from collections import Counter
from collections.abc import Sequence

import regex

from corpora.errors import InputError
from corpora.text.dictionary import is_listed
from corpora.text.languages import language_name, stop_words

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_BEYOND_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_PASSAGES, _PASSAGE_CHARACTERS = 24, 600
# Shares of the words: in English prose, and in a text of any language, that its stop list covers.
_ENGLISH_SHARE, _LEAST_STOP_SHARE = 0.33, 0.15
_FEWEST_STOP_WORDS, _FEWEST_WORDS = 5, 30
_SURE_SHARE, _LOOKED_UP = 0.7, 200
# Short passages of a language are often taken for a smaller one beside it.
_TAKEN_AS = {
    "ary": "ar",
    "arz": "ar",
    "wuu": "zh",
    "yue": "zh",
    "pcm": "en",
    "zxx": "en",
    "hbo": "he",
}


def guess_language(texts: Sequence[str]) -> str:
    """English, unless the texts show another language. Codes and lists of terms show none."""
    text = " ".join(texts)
    words = Counter(_WORD.findall(text.lower()))
    letters = sum(len(word) * count for word, count in words.items())
    is_latin = 2 * len(_BEYOND_LATIN.findall(text)) <= letters / 2
    is_scant = words.total() < _FEWEST_WORDS or len(words) < 2 * _FEWEST_STOP_WORDS
    if is_latin and (is_scant or _stop_share(words, "en") >= _ENGLISH_SHARE):
        return "en"
    votes = _votes(text)
    (language, count), *others = votes.most_common(3)
    is_accented = 10 * sum(n for word, n in words.items() if not word.isascii()) > words.total()
    stop_share = max(_stop_share(words, each) for each in votes)
    is_plain = is_latin and not is_accented and stop_share < _LEAST_STOP_SHARE
    if is_plain and not _are_in_dictionary(words, language):
        return "en"
    if count < _SURE_SHARE * votes.total():
        names = " or ".join(language_name(code) for code, _ in [(language, count), *others])
        raise InputError(
            f"The language of the text is not clear: parts of it look like {names}. "
            f"Say which to read it as, such as --language {language}."
        )
    return language


def _stop_share(words: Counter[str], language: str) -> float:
    met = words.keys() & stop_words(language)
    return sum(words[word] for word in met) / words.total() if len(met) >= _FEWEST_STOP_WORDS else 0


def _are_in_dictionary(words: Counter[str], language: str) -> bool:
    long = [word for word, _ in words.most_common(_LOOKED_UP) if len(word) > 3]
    return 2 * sum(is_listed(word, language) for word in long) > len(long)


def _votes(text: str) -> Counter[str]:
    import py3langid

    passages = min(max(len(text) // _PASSAGE_CHARACTERS, 1), _PASSAGES)
    size = len(text) // passages
    found = (py3langid.classify(text[at * size :][: min(size, 4000)])[0] for at in range(passages))
    return Counter(_TAKEN_AS.get(code, code) for code in found)
