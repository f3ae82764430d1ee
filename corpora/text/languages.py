"""Language codes, and each language's lists of words."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from corpora.errors import InputError
from corpora.text.rules import lower_case, normalise_characters
from corpora.text.variants import usual_spelling

NAMES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
_ALIASES = {name: code for code, name in NAMES.items()} | {"simple": "en", "nb": "no"}
_SHOWN = {
    "zh": "chinese", "ja": "japanese", "ko": "korean", "th": "thai", "lo": "lao", "km": "khmer",
    "my": "burmese",
}  # fmt: skip
_ALIASES |= {name: code for code, name in _SHOWN.items()}
# Wikipedias whose code does not begin with their language's.
_ALIASES |= {
    "als": "gsw", "bat-smg": "sgs", "eml": "egl", "fiu-vro": "vro", "map-bms": "jv", "nrm": "nrf",
    "roa-rup": "rup", "roa-tara": "nap", "zh-classical": "lzh", "zh-min-nan": "nan",
    "zh-yue": "yue",
}  # fmt: skip

_ENOUGH_TO_TELL = 30  # tokens
_FEWEST_MET = 5  # distinct stop words
_LEAST_STOP_SHARE, _USUAL_STOP_SHARE = 0.2, 0.35


def language_code(language: str) -> str:
    """The bare code of "en", "en-GB", "EN_us" or "English"."""
    tag = language.strip().lower().replace("_", "-")
    code = _ALIASES.get(tag) or _ALIASES.get(bare := tag.partition("-")[0], bare)
    if code in NAMES:
        return code
    import langcodes

    # Codes of three letters are still being added, so any may be one.
    if not re.fullmatch("[a-z]{2,3}", code) or not (code[2:] or langcodes.tag_is_valid(code)):
        raise InputError(
            f"{language!r} is not a language code. Give --language an ISO 639 code, "
            "such as en, de or it."
        )
    shorter = langcodes.standardize_tag(code)
    return _ALIASES.get(shorter, shorter) if len(shorter) < len(code) else code


def language_name(code: str) -> str:
    name = NAMES.get(code) or _SHOWN.get(code)
    return f"{name.capitalize()} ({code})" if name else code


def read_list(name: str, language: str) -> str:
    """The text of lists/NAME_LANGUAGE.txt; empty if the language has none."""
    path = Path(__file__).with_name("lists") / f"{name}_{language}.txt"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def stop_words(language: str) -> frozenset[str]:
    """Our own list of function words, or else Stopwords ISO's, if it has one. Spelt as tokens."""
    code = language_code(language)
    if own := read_list("stop_words", code):
        return frozenset(own.split())

    import stopwordsiso

    words = (lower_case(normalise_characters(word), code) for word in stopwordsiso.stopwords(code))
    return frozenset(usual_spelling(word, code) for word in words if word.split() == [word])


def likelier_language(frequencies: Mapping[str, int], tokens: int, language: str) -> str | None:
    """Another language, if its stop words cover far more of the text than this one's do.

    `frequencies` are of the commonest forms, in lower case.
    """
    import stopwordsiso

    def share(code: str) -> float:
        listed = stopwordsiso.stopwords(code) | set(read_list("stop_words", code).split())
        met = frequencies.keys() & listed
        return sum(frequencies[form] for form in met) / tokens if len(met) >= _FEWEST_MET else 0

    if tokens < _ENOUGH_TO_TELL or not stopwordsiso.has_lang(language):
        return None
    if (own := share(language)) > _USUAL_STOP_SHARE:
        return None
    best = max(sorted(stopwordsiso.langs()), key=share)
    return best if share(best) > max(_LEAST_STOP_SHARE, 1.8 * own) else None
