"""Language codes, and what the tokeniser must know of each language."""

import re
from pathlib import Path

from corpora.errors import InputError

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

WITHOUT_SPACES = frozenset(
    ["bo", "dz", "gan", "ja", "km", "lo", "lzh", "mnw", "my", "shn", "th", "wuu", "yue", "zh"]
)
# An apostrophe ends a shortened word: l'uomo, qu'il.
ELIDING = frozenset({"ca", "co", "fr", "it", "oc"})
# The small letter of I is ı.
DOTLESS_I = frozenset({"az", "tr"})
# A full stop marks an ordinal number: im 19. Jahrhundert.
DOTTED_ORDINALS = frozenset(
    {"bs", "cs", "da", "de", "et", "fi", "fo", "hr", "hu", "is", "lv", "no", "sk", "sl", "sr", "tr"}
)


def language_code(language: str) -> str:
    """The bare code of "en", "en-GB", "EN_us" or "English"."""
    code = re.split("[-_]", language.strip().lower())[0]
    code = _ALIASES.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(
            f"{language!r} is not a language code. Give --language an ISO 639 code, "
            "such as en, de or it."
        )
    return code


def read_list(name: str, language: str) -> str:
    """The text of lists/NAME_LANGUAGE.txt; empty if the language has none."""
    path = Path(__file__).with_name("lists") / f"{name}_{language}.txt"
    return path.read_text(encoding="utf-8") if path.is_file() else ""
