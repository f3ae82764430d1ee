"""The lemmatisers. Each sees one form at a time, so a type is lemmatised once.

A capital can belong to a word (Mars, Krieg) or only to its place. Where that matters and the
dictionary cannot tell, a form gets a `Doubt`, which the corpus's frequencies settle.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from corpora.errors import InputError
from corpora.text.inflection import MENDS, PLURAL_IN_S, Entries
from corpora.text.languages import NAMES, read_list, stop_words
from corpora.text.rules import LEMMATISERS, TextRules, fold_case, lower_case, one_spelling
from corpora.text.splitters import SPLITTERS, installed
from corpora.text.variants import usual_spelling, with_accents

_LONGEST_WORD = 64
_LONGEST_ACRONYM = 4
_ANY_WITNESS = 1e12  # a weight by which one witness is enough
# Numbers and dotted abbreviations have no lemma, though simplemma spells some out.
_NOT_A_WORD = re.compile(r"[\d\s.|_/-]")
_UNCASED_WORD = re.compile(f"[\u3041-\u9fff\uac00-\ud7a3]{{1,{_LONGEST_WORD}}}")
_HAS_SYMBOL = re.compile('[+#&"@*]')
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sh": "hbs", "sr": "hbs"}


class CaseCue(IntEnum):
    """What besides the word itself can explain its capitals."""

    INSIDE = 0
    OPENING = 1  # first in a sentence or a quotation
    SHOUTED = 2  # in a sentence that is all capitals


class Doubt(NamedTuple):
    """Another `lemma`. It wins if its `witnesses`, times `weight`, outnumber the form itself.

    Only the form's occurrences inside sentences count. A lemma that is `presumed` starts ahead,
    and the more so the smaller the corpus is, where a witness's absence proves little.
    """

    lemma: str
    witnesses: tuple[str, str]
    weight: float
    presumed: bool


class _Lemmatiser(NamedTuple):
    """`guess` takes any word in lower case. `entry` is the dictionary's, for just this spelling."""

    guess: Callable[[str], str]
    entry: Entries = lambda form: None


def lemmatise(forms: Iterable[str], rules: TextRules) -> list[str]:
    """The lemma of each form inside a sentence, with no corpus to ask."""
    found = (read_word(form, CaseCue.INSIDE, rules) for form in forms)
    return [doubt.lemma if doubt and doubt.presumed else lemma for lemma, doubt in found]


def case_cues(forms: Sequence[str]) -> list[CaseCue]:
    """Of a query's forms. One alone is taken to be spelt as it would be inside a sentence."""
    if len(forms) < 2:
        return [CaseCue.INSIDE] * len(forms)
    if all(map(str.isupper, forms)):
        return [CaseCue.SHOUTED] * len(forms)
    return [CaseCue.OPENING, *[CaseCue.INSIDE] * (len(forms) - 1)]


def likeliest_lemma(
    form: str, cue: CaseCue, rules: TextRules, frequency: Callable[[str], float]
) -> str:
    """For a new form: of the lemmas that it could have, one whose `frequency` is not 0."""
    lemma, doubt = read_word(form, cue, rules)
    if doubt and cue is not CaseCue.INSIDE and frequency(doubt.lemma) > frequency(lemma):
        return doubt.lemma
    presumed = doubt.lemma if doubt and doubt.presumed else lemma
    candidates = [lemma, doubt.lemma] if doubt else [lemma]
    if form.islower() and not frequency(lemma):  # as in a text that was put in lower case
        candidates += lemmatise([form.capitalize()], rules)
    if (small := lower_case(form, rules.language)) != usual_spelling(small, rules.language):
        candidates.append(small)  # formats 1 and 2 have each variant as a key
    return next(filter(frequency, candidates), presumed)


def read_word(
    form: str, cue: CaseCue, rules: TextRules, given: str = ""
) -> tuple[str, Doubt | None]:
    """A form's lemma, spelt as a key; and another that the corpus may show to be the right one.

    The user's own lemmas come first, and then one that the source has `given`.
    """
    small = lower_case(form, rules.language)
    if own := rules.own_lemmas.get(form) or rules.own_lemmas.get(small) or given:
        return fold_case(own, rules), None
    if rules.lemmatiser in SPLITTERS and _UNCASED_WORD.fullmatch(form):  # for speed
        return SPLITTERS[rules.lemmatiser].spelling(form), None
    if not (form.isascii() or rules.pretokenised):
        form, small = (usual_spelling(each, rules.language) for each in (form, small))
    itself = small if rules.folds_case else form
    if rules.lemmatiser == "none" or (form[1:] != small[1:] and not rules.folds_case):
        return itself, None  # where case is kept, US and iPods stay
    listed = rules.lemmatiser == "simplemma" and _corrections(rules.language).get(form)
    if listed and cue is not CaseCue.SHOUTED:
        return listed if itself == small else _capitalised_as(form, listed), None
    if not _can_inflect(form) or (not form.isalpha() and _HAS_SYMBOL.search(form)):
        return itself, None
    lemma, doubt = _read_cased(form, small, cue, rules)
    if doubt and doubt.lemma == lemma:
        doubt = None
    if not rules.folds_case and form != small:
        lemma = _capitalised_as(form, lemma)
        doubt = doubt and doubt._replace(lemma=_capitalised_as(form, doubt.lemma))
    return lemma, doubt


def accent_doubts(form: str, rules: TextRules) -> list[Doubt]:
    """One for each word that capitals without accents may spell. The corpus's commonest wins."""
    if not rules.folds_case or form in rules.own_lemmas:
        return []
    words = [it for word in with_accents(form, rules.language) for it in (word, word.capitalize())]
    found = zip(words, lemmatise(words, rules), strict=True)
    return [Doubt(lemma, (word, ""), _ANY_WITNESS, False) for word, lemma in found]


def listed_forms(lemmas: Sequence[str], rules: TextRules) -> list[str]:
    """The forms that simplemma's dictionary has for the lemmas, in their order."""
    if rules.lemmatiser != "simplemma":
        return []
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    code = _SIMPLEMMA_CODES.get(rules.language, rules.language)
    forms: dict[str, list[str]] = {lemma.lower(): [] for lemma in lemmas}
    for form, lemma in DEFAULT_DICTIONARY_FACTORY.get_dictionary(code).items():
        forms.get(lemma.lower(), []).append(form)
    return [form for each in forms.values() for form in each]


def require_lemmatiser(rules: TextRules) -> None:
    """Raise now what `lemmatise` would raise, without loading a dictionary."""
    if rules.lemmatiser != "none":
        _load(rules.lemmatiser, rules.language)


def _read_cased(form: str, small: str, cue: CaseCue, rules: TextRules) -> tuple[str, Doubt | None]:
    """Both lemmas are in lower case."""
    language = rules.language
    guess, entry = _load(rules.lemmatiser, language)
    is_shouted = cue is CaseCue.SHOUTED
    if language == "el" and (is_shouted or len(form) > _LONGEST_ACRONYM):
        for word in with_accents(form, language):
            if entry(word) or entry(word.capitalize()):
                return _checked(guess(word), word, language), None
    plain = _checked(guess(small), small, language)
    if rules.lemmatiser != "simplemma" or is_shouted:
        return plain, None
    if form != small and (cased := entry(form)):
        # An abbreviation is not spelt out: ISS is no island.
        lemma = small if len(cased) > len(form) + 1 else _checked(cased, small, language)
        if cue is CaseCue.INSIDE or form[1:] != small[1:] or not entry(small):
            return lemma, None
        return lemma, Doubt(plain, (small, ""), 1, small in stop_words(language))
    if plain == small or (form[:-1].isupper() and form[1:] and form.endswith("s")):
        # A word that no dictionary knows is a plural if its singular is the commoner: NGOs.
        has_s = form.endswith("s") and len(form) > 2 and not form.endswith(("ss", "us"))
        if has_s and language in PLURAL_IN_S and (form[:-1].isupper() or not entry(small)):
            return small, Doubt(small[:-1], (form[:-1], ""), 1.01 if form == small else 0.5, False)
        return small, None
    if form == small:
        return plain, None
    if form.isupper() and len(form) <= _LONGEST_ACRONYM:
        return small, Doubt(plain, (small, ""), 0.2, False)
    # A name, such as Alps, is hardly met in lower case, or without its ending.
    return small, Doubt(plain, (small, plain.capitalize()), 20, True)


def _can_inflect(form: str) -> bool:
    return 0 < len(form) <= _LONGEST_WORD and (form.isalpha() or not _NOT_A_WORD.search(form))


def _checked(lemma: str, small: str, language: str) -> str:
    if lemma == small or not (_can_inflect(lemma) or lemma in _corrections(language)):
        return small
    return usual_spelling(one_spelling(lower_case(lemma, language), language), language)


def _capitalised_as(form: str, lemma: str) -> str:
    return form[0] + lemma[1:] if lemma[0] == form[0].lower()[0] else lemma.capitalize()


@cache
def _load(name: str, language: str) -> _Lemmatiser:
    if name in SPLITTERS:
        installed(name)
        return _Lemmatiser(SPLITTERS[name].spelling)
    if name not in LEMMATISERS:
        raise InputError(f"There is no lemmatiser {name!r}. Use one of {', '.join(LEMMATISERS)}.")
    if name == "simplemma":
        return _simplemma(language)
    return _Lemmatiser({"wordnet": _wordnet, "snowball": snowball}[name](language))


def _simplemma(language: str) -> _Lemmatiser:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, language)
    if code not in SUPPORTED_LANGUAGES:
        raise _unsupported("simplemma", language, SUPPORTED_LANGUAGES | set(_SIMPLEMMA_CODES))
    factory: Any = DEFAULT_DICTIONARY_FACTORY
    if language in ("ar", "fa"):  # their forms come to it in the usual spelling
        factory = SimpleNamespace(get_dictionary=_respelt_dictionary)
    find = DefaultStrategy(dictionary_factory=factory).get_lemma
    corrections = _corrections(language)
    mend = MENDS.get(language, lambda form, lemma, entry: lemma)

    def entry(form: str) -> str | None:
        return corrections.get(form) or factory.get_dictionary(code).get(form)

    @lru_cache(1 << 17)
    def guess(form: str) -> str:
        return corrections.get(form) or mend(form, find(form, code) or form, entry)

    return _Lemmatiser(guess, entry)


@cache
def _respelt_dictionary(language: str) -> dict[str, str]:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    listed = dict(DEFAULT_DICTIONARY_FACTORY.get_dictionary(language).items())
    return {usual_spelling(form, language): lemma for form, lemma in listed.items()} | listed


@cache
def _corrections(language: str) -> dict[str, str]:
    """Model-written. A line is a lemma and its forms; or, after "=", words that are lemmas."""
    lines = read_list("corrections", language).splitlines()
    rows = [line.split() for line in lines if line[:1] != "#"]
    return {form: form if row[0] == "=" else row[0] for row in rows for form in row}


def snowball(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    if language not in NAMES:
        raise _unsupported("snowball", language, NAMES)
    return SnowballStemmer(NAMES[language]).stem


def _wordnet(language: str) -> Callable[[str], str]:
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
