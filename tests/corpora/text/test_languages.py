import pytest

from corpora.errors import InputError
from corpora.text import TextRules, split_words, stop_words
from corpora.text.languages import language_code


def test_english_stop_words_are_function_words():
    assert {"the", "be", "have", "not", "i"} <= stop_words("en")
    assert not {"system", "fire", "new", "one", "man"} & stop_words("en")


@pytest.mark.parametrize("language", ["en", "de", "it", "fr", "es"])
def test_our_stop_lists_are_spelt_as_tokens_are(language):
    for word in stop_words(language):
        text = word + "x" if word.endswith("'") else word
        assert split_words([text], TextRules(language))[0][0] == word


def test_other_languages_have_a_stop_list_or_none():
    assert "и" in stop_words("bg")
    assert not stop_words("fo")


def test_a_language_may_be_named_in_several_ways():
    assert {language_code(name) for name in ("en", "EN", "en-GB", "en_US", "English")} == {"en"}
    with pytest.raises(InputError, match="ISO 639"):
        language_code("../klingon")
