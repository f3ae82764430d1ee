"""The lemmatisers. Each sees one form at a time, so a type is lemmatised once."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache

from corpora.errors import InputError
from corpora.text.languages import NAMES, read_list
from corpora.text.rules import LEMMATISERS, TextRules, lower_case

Lemmatiser = Callable[[str], str]

_LONGEST_WORD = 64
# Numbers and dotted abbreviations have no lemma, though simplemma spells some out.
_NOT_A_WORD = re.compile(r"[\d\s.|_/-]")
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sh": "hbs", "sr": "hbs"}


def lemmatise(forms: Iterable[str], rules: TextRules) -> list[str]:
    """The lemma of each form, in the form's own case."""
    forms = list(forms)
    if rules.lemmatiser == "none" or not forms:
        return forms
    lemmatiser = _load(rules.lemmatiser, rules.language)
    return [_lemma(form, lemmatiser, rules.language) for form in forms]


def require_lemmatiser(rules: TextRules) -> None:
    """Raise now what `lemmatise` would raise, without loading a dictionary."""
    if rules.lemmatiser != "none":
        _load(rules.lemmatiser, rules.language)


def _lemma(form: str, lemmatiser: Lemmatiser, language: str) -> str:
    if not 0 < len(form) <= _LONGEST_WORD or _NOT_A_WORD.search(form):
        return form
    small = lower_case(form, language)
    if form[1:] != small[1:]:  # US, iPods: a name or an acronym
        return form
    lemma = lemmatiser(small)
    if lemma == small:
        return form
    lemma = lower_case(lemma, language)
    if not lemma or lemma == small or _NOT_A_WORD.search(lemma):
        return form
    if form == small:
        return lemma
    return form[0] + lemma[1:] if lemma[0] == small[0] else lemma.capitalize()


@cache
def _load(name: str, language: str) -> Lemmatiser:
    if name not in _LOADERS:
        raise InputError(f"There is no lemmatiser {name!r}. Use one of {', '.join(LEMMATISERS)}.")
    return _LOADERS[name](language)


def _simplemma(language: str) -> Lemmatiser:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, language)
    if code not in SUPPORTED_LANGUAGES:
        raise _unsupported("simplemma", language, SUPPORTED_LANGUAGES | set(_SIMPLEMMA_CODES))
    find = DefaultStrategy().get_lemma
    corrections = _corrections(language)
    return lambda form: corrections.get(form) or find(form, code) or form


def _corrections(language: str) -> dict[str, str]:
    """Common words that simplemma gets wrong (playing: playe). A line is a lemma and its forms."""
    rows = [line.split() for line in read_list("lemma_corrections", language).splitlines()]
    return {form: row[0] for row in rows for form in row}


def _snowball(language: str) -> Lemmatiser:
    from nltk.stem.snowball import SnowballStemmer

    if language not in NAMES:
        raise _unsupported("snowball", language, NAMES)
    return SnowballStemmer(NAMES[language]).stem


def _wordnet(language: str) -> Lemmatiser:
    if language != "en":
        raise _unsupported("wordnet", language, ["en"])
    from nltk.corpus import wordnet

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of multilingual data, which is not needed
            wordnet.ensure_loaded()
    except (LookupError, PermissionError):
        raise InputError(
            "--lemmatiser wordnet needs NLTK's WordNet data. "
            "Install it with `python -m nltk.downloader wordnet`. NLTK passes over a copy "
            "whose files are group-writable or hard-linked, as conda's are."
        ) from None

    def lemma(form: str) -> str:
        # With no tagger to ask, verbs go first: as nouns, "was" and "has" become "wa" and "ha".
        return next(filter(None, (wordnet.morphy(form, part) for part in "vnar")), form)

    return lemma


def _unsupported(name: str, language: str, known: Iterable[str]) -> InputError:
    return InputError(
        f"The lemmatiser {name} does not know the language {language!r}. Use --lemmatiser none "
        f"to count word forms, or give CoNLL-U with lemmas. It knows: {', '.join(sorted(known))}."
    )


_LOADERS = {"simplemma": _simplemma, "wordnet": _wordnet, "snowball": _snowball}
