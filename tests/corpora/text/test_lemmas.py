import nltk
import pytest

from corpora.errors import InputError
from corpora.text import TextRules, lemmas, lemmatise


@pytest.mark.parametrize(
    ("rules", "forms", "expected"),
    [
        ({}, "houses was mice ran paris me", "house be mouse run paris i"),
        ({}, "playing developed gone singing wales", "play develop go sing wales"),
        ({}, "themselves ourselves yourselves", "themselves ourselves yourselves"),
        ({}, "1990s 21st u.s zzxqy", "1990s 21st u.s zzxqy"),
        ({"keep_case": True}, "Houses houses Went US Paris", "House house Go US Paris"),
        ({"language": "de"}, "häuser ging kindern straße", "haus gehen kind straße"),
        ({"language": "it"}, "gatti andò l'", "gatto andare il"),
        ({"lemmatiser": "snowball"}, "running generously", "run generous"),
        ({"lemmatiser": "snowball", "language": "de"}, "katzen", "katz"),
        ({"lemmatiser": "none", "language": "fo"}, "houses", "houses"),
    ],
)
@pytest.mark.slow
def test_lemmas(rules, forms, expected):
    assert lemmatise(forms.split(), TextRules(**rules)) == expected.split()


def test_wordnet_lemmas():
    rules = TextRules(lemmatiser="wordnet")
    try:
        found = lemmatise(["was", "has", "geese", "houses", "running", "zzxqy"], rules)
    except InputError:
        pytest.skip("needs NLTK's WordNet data")
    assert found == ["be", "have", "goose", "house", "run", "zzxqy"]


def test_missing_wordnet_data_gets_the_command_that_installs_it(monkeypatch):
    from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader

    absent = LazyCorpusLoader("wordnet", WordNetCorpusReader, None)
    monkeypatch.setattr(nltk.corpus, "wordnet", absent)
    monkeypatch.setattr(nltk.data, "path", [])
    lemmas._load.cache_clear()
    with pytest.raises(InputError, match="python -m nltk.downloader wordnet"):
        lemmatise(["dogs"], TextRules(lemmatiser="wordnet"))


@pytest.mark.parametrize("lemmatiser", ["simplemma", "snowball", "wordnet"])
def test_a_language_with_no_lemmatiser_gets_a_remedy(lemmatiser):
    with pytest.raises(InputError, match="'fo'.*--lemmatiser none"):
        lemmatise(["hús"], TextRules("fo", lemmatiser))
