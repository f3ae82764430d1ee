"""Stop lists: our own lists of function words, and Stopwords ISO for other languages."""

from functools import cache

from corpora.errors import InputError
from corpora.text.languages import language_code, read_list
from corpora.text.normalising import lower_case, normalise_characters


@cache
def stop_words(language: str) -> frozenset[str]:
    """Lower-case word forms, spelt as the tokeniser spells them."""
    code = language_code(language)
    if own := read_list("stop_words", code):
        return frozenset(own.split())

    import stopwordsiso

    if not stopwordsiso.has_lang(code):
        raise InputError(
            f"There is no stop list for the language {code!r}. Give one with --stopwords FILE "
            "(one word a line), or go without: --stopwords none."
        )
    words = (lower_case(normalise_characters(word), code) for word in stopwordsiso.stopwords(code))
    return frozenset(word for word in words if word.split() == [word])
