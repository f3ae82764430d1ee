"""The rules by which text becomes word forms: one spelling, one case, and the token rule.

docs/text.md states them in words.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from corpora.text.variants import variant_patterns

MAX_SENTENCE_TOKENS = 1000
LEMMATISERS = ("simplemma", "wordnet", "snowball", "none")

# Languages in which an apostrophe ends a shortened word: l'uomo, qu'il.
_ELIDING = frozenset({"ca", "co", "fr", "it", "oc"})
# Those in which the small letter of I is ı.
_DOTLESS_I = frozenset({"az", "tr"})

# Soft hyphens, direction marks, word joiners, variation selectors and byte-order marks.
_INVISIBLE = re.compile("[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_ODD_SPACE = re.compile(r"[^\S ]")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# NFKC would weld these to the word before: 5℃ to 5°C, 1½ to 11⁄2.
_WELDING = re.compile("[№℃℉¼-¾⅐-⅟]")
_WIDE_MARKS = "，：；（）！？"
_URL = re.compile(r"""\b(?:(?:https?|ftp)://|www\.)[^\s<>"]*[\w/]""", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_JOINED_TAGS = re.compile(r"#(?<!\w#)\w+(?:#\w+)+")

# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = (
    "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_NEEDLESS_SPACE = re.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED}|\d)|(?<=\d) (?={_UNSPACED})")
_ADDRESS = re.compile(r"(?<![!-~])[!-~]*?(?:@|://|www\.)[!-~]++")
_SPLIT_NOT = re.compile(r"\b(ca|wo|sha|ai) n't\b", re.IGNORECASE)
_STRESS = re.compile("(?<=[аеёиоуыэюяіїєъАЕЁИОУЫЭЮЯІЇЄЪ])[\u0300\u0301]")
# Letters that are written in two ways, and the optional vowel points of Arabic and Hebrew.
_POINTS = dict.fromkeys(map(chr, [0x640, *range(0x64B, 0x653), 0x670]), "")
_PERSIAN = {**_POINTS, "ك": "ک", "ي": "ی", "ى": "ی"}
_EAST_SLAVIC = {"ѐ": "е", "ѝ": "и"}
_HEBREW_POINTS = [*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C4, 0x5C5, 0x5C7]
_VARIANTS = {
    "ar": {**_POINTS, "ک": "ك", "ی": "ي", "ٱ": "ا"},
    "fa": _PERSIAN,
    "ur": _PERSIAN,
    "he": {**dict.fromkeys(map(chr, _HEBREW_POINTS), ""), "׳": "'", "״": '"', "”": '"'},
    # NFKC takes these letters apart, and no dictionary has them so.
    "th": {"\u0e4d\u0e32": "\u0e33"},
    "lo": {"\u0ecd\u0eb2": "\u0eb3", "\u0eab\u0e99": "\u0edc", "\u0eab\u0ea1": "\u0edd"},
    "ro": {"ş": "ș", "ţ": "ț", "Ş": "Ș", "Ţ": "Ț"},
    "ru": {**_EAST_SLAVIC, "ё": "е", "Ё": "Е"},
    "uk": _EAST_SLAVIC,
}

# Model-written: the case endings and clitics that follow a colon in EU:ssa and USA:s.
_FINNISH_ENDING = (
    "(?:nne|nte|nn|i)?(?:[nst]|t{0,2}[aä]|(?:n|s[st]|l[lt])[aä]|lle|ksi|h[aeiouyäö]n"
    "|(?:aa|ee|ii|oo|uu|yy|ää|öö)n|(?:se|d|t{0,2})en)(?:ni|si|ns[aä]|mme)?"
    "(?:kin|kaan|kään|k[oö]|h[aä]n)?"
)
_SWEDISH_ENDING = "(?:[ae]|[ae]r(?:na)?|e?[nt]|na)s?|s"


def _after_colon(ending: str, words: str) -> str:
    """An ending that is one of the `words` as well follows only an abbreviation or a number."""
    return rf":(?:(?<=[A-ZÅÄÖ0-9%§€]:)|(?<=\w:)(?!(?i:{words})))(?i:{ending})\b"


# Signs as people type them: the language, if only one; a string that the line must hold; a pattern;
# and what is written for it. Each pattern starts with its sign, which makes it quick to search for.
_RETYPED = [
    *(("", sign, rf"{sign}(?<=[^\W\d]{sign})(?=[^\W\d])", "'") for sign in "`‘′"),
    *(("", sign, f"{sign}(?=')", "") for sign in "™℠®"),
    *(("", sign, sign, " ") for sign in "™℠"),
    *(("", f"({sign})", rf"\((?<=\w{{3}}\(){sign}\)", "") for sign in ("TM", "R")),
    ("", "−", "−", "-"),
    ("", "–", r"–(?<![^ (]–)(?<!\d –)(?=\d{1,3}\b)", "-"),  # but not in 1914 –18 or (–1945)
    # Lehrer:innen, Lehrer_in and Lehrer/-innen, but not sagte:in or außen/innen.
    ("de", "in", r"[:_·/](?<=[^\W\daeiou].)(?<!en.)(?<!ung.)-?(?=in\b|innen)", "*"),
    ("fi", ":", _after_colon(_FINNISH_ENDING, r"h|en\b|i|[^\W\d]*ään"), ""),
    ("sv", ":", _after_colon(_SWEDISH_ENDING, r"e[nr]\b"), ""),
]

# What a sign may follow, if it is to start a word. The byte scanner knows the ASCII ones too.
BEFORE_MINUS = ' ([{"=:;,<>~|$^“„«‘≈≤≥€£'
BEFORE_TAG = BEFORE_MINUS + "'.!?)]*-"
_TAG = r"""
    (?<! [\p{L}\p{N}\p{M}] ) (?<! [^%s\u0080-\U0010ffff] )
    [\#@] (?= [\p{N}_]*+ \p{L} ) [\p{L}\p{N}\p{M}_\u200c]++ (?: ' \p{L}++ )*+
  |
"""
_MINUS = r"(?: (?<! [^%s] ) - (?=\d) )?"
# The marks inside a word for both genders: Lehrer*innen, jede*r, étudiant·e·s.
_GENDER_MARKS = {
    "de": r"| \* (?= innen | (?: in | e[mnr]? | [mnrs] ) (?!\p{L}) )",
    "fr": r"| (?<=\p{L}) · (?=\p{Ll})",
}
_WITH_SYMBOLS = r"""
    \p{L}++ \+\+ | [A-Za-z] \# (?!\p{L})                # C++, C#
  | \p{L}{1,4} & (?! amp | [gl]t ) \p{L}{1,3} (?! [\p{L}\p{N}\p{M}] )       # AT&T
  | \p{Hebrew}++ (?: (?: " | '' ) \p{Hebrew}{1,2} (?! \p{Hebrew} ) )          # acronyms
  | \p{Regional_Indicator}{2}
  | (?= [\u231a-\U0010ffff] ) (?! [\u25a0-\u25fc] ) \p{Extended_Pictographic} \p{Emoji_Modifier}?
    (?: \u200d \p{Extended_Pictographic} \p{Emoji_Modifier}? )*+
  |
"""
_WORD = r"""
    \p{L} (?: \. \p{L} (?! [\p{L}\p{N}\p{M}] ) )+       # u.s, e.g
  | %s [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?:
        (?: (?<=\d) [.,٫٬] (?=\d)                       # 3.14, 1,000
          | ' (?=\p{L})                                 # o'clock
          | (?<=[lL]) · (?=[lL])                        # Catalan col·legi
          | [\u200c\u200d]                              # joiners, in Persian and Indic scripts
          %s
        )
        [\p{L}\p{N}\p{M}]++
    )*+
"""

# What an English ending stands for. 's is a possessive, "is" or "has", and is dropped.
_ENDINGS = {"s": "", "d": "would", "ll": "will", "m": "am", "re": "are", "ve": "have", "t": "not"}
_BEFORE_NOT = {"ai": "is", "ca": "can", "sha": "shall", "wo": "will"}


@dataclass(frozen=True)
class TextRules:
    """A space keeps its rules, so that new text is treated as its corpus was."""

    language: str = "en"
    lemmatiser: str = "simplemma"
    keep_case: bool = False
    pretokenised: bool = False
    lemmas: tuple[tuple[str, str], ...] = ()  # the user's own, for each form
    pos: bool = False  # keys end in the source's tags
    signs: bool = True  # #tag and -5 are words. Formats 1 and 2 hold none, so theirs are not.
    splitter: str = ""  # what finds the words, where spaces do not show them
    splitter_packages: str = ""

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenised)

    @cached_property
    def own_lemmas(self) -> dict[str, str]:
        return {normalise(form, self): normalise(lemma, self) for form, lemma in self.lemmas}


def normalise(line: str, rules: TextRules) -> str:
    """The line as the tokeniser takes it. Its only white space is the plain space."""
    if rules.pretokenised:
        if not line.isprintable():
            line = _SURROGATE.sub("\ufffd", _ODD_SPACE.sub(" ", line))
        return unicodedata.normalize("NFC", line)
    if rules.splitter and ("@" in line or "://" in line or "www." in line):
        line = _ADDRESS.sub(r" \g<0> ", line)  # or else it would take the sentence with it
    line = one_spelling(
        normalise_characters(line, _retyped(rules.language, rules.signs)), rules.language
    )
    if "'" in line and " n't" in line:  # as treebanks split them
        line = _SPLIT_NOT.sub(r"\1n't", line)
    if (
        ("/" in line and "://" in line)
        or "www." in line
        or ("W" in line and ("WWW." in line or "Www." in line))
    ):
        line = _URL.sub("", line)
    if "#" in line:
        line = _JOINED_TAGS.sub(lambda found: found[0].replace("#", " #")[1:], line)
    return _EMAIL.sub("", line) if "@" in line else line


def normalise_characters(
    line: str, retyped: Iterable[tuple[str, re.Pattern[str], str]] = ()
) -> str:
    if not line.isprintable() or "\ufe0f" in line:
        line = _UNPRINTABLE.sub(" ", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", line)))
    for sign, pattern, text in retyped:
        if sign[0] in line and sign in line:  # one character is far quicker to rule out
            line = pattern.sub(text, line)
    if line.isascii():
        return line
    line = line.replace("’", "'").replace("ʼ", "'").replace("´", "'")
    if unicodedata.is_normalized("NFKC", line):
        return line
    for wide in _WIDE_MARKS:  # which nearly every Chinese sentence has, and NFKC is slow
        line = line.replace(wide, chr(ord(wide) - 0xFEE0))
    if unicodedata.is_normalized("NFKC", line):
        return line
    return unicodedata.normalize("NFKC", _WELDING.sub(r" \g<0>", line))


def one_spelling(text: str, language: str) -> str:
    """Without stress marks, and with one of each two letters that the language writes alike."""
    if text.isascii():
        return text
    if "\u0301" in text or "\u0300" in text:
        text = _STRESS.sub("", text)
    for variant, letter in _VARIANTS.get(language, {}).items():
        text = text.replace(variant, letter)
    return text


def lower_case(text: str, language: str) -> str:
    if language in _DOTLESS_I:
        text = text.replace("I", "ı")
    # str.lower would turn İ into an i with a second dot.
    return text.replace("İ", "i").lower()


def fold_case(text: str, rules: TextRules) -> str:
    return lower_case(text, rules.language) if rules.folds_case else text


def joined(words: Iterable[str], rules: TextRules) -> str:
    """As the language writes them: with no space between letters that take none."""
    text = " ".join(words)
    return _NEEDLESS_SPACE.sub("", text) if rules.splitter and rules.language != "ko" else text


def split_words(texts: Iterable[str], rules: TextRules) -> list[list[str]]:
    """The word forms of each text, as they are written."""
    return [find_words(normalise(text, rules), rules) for text in texts]


def find_words(text: str, rules: TextRules) -> list[str]:
    """The word forms of a text that is already normalised."""
    if rules.pretokenised:
        return text.split()
    if text.isalnum():
        return [text]
    # No word holds a space, and most need no pattern, which is slow.
    words, find = [], _word_pattern(rules.language, rules.signs).findall
    for piece in text.split(" "):
        if piece.isalnum():
            words.append(piece)
        else:
            words += find(piece)
    if "'" not in text:
        return words
    if "''" in text:  # typed for the mark in a Hebrew acronym
        words = [word.replace("''", '"') for word in words]
    if rules.language == "en":
        return [part for word in words for part in _expand_contraction(word)]
    if rules.language in _ELIDING:
        return [part for word in words for part in _split_elision(word)]
    return words


def as_regexes(rules: TextRules) -> tuple[list[tuple[str, str]], str]:
    """For other tools' tokenisers: what to replace by what, before NFKC; then what a word is."""
    if rules.pretokenised:
        return [], r"\S+"
    steps = [(_INVISIBLE.pattern, "")]
    steps += [(found.pattern, text) for _, found, text in _retyped(rules.language, rules.signs)]
    steps += [("[’ʼ´]", "'"), (_WELDING.pattern, " ")]
    steps += [(f"(?i){_URL.pattern}", ""), (_EMAIL.pattern, "")]
    steps += [(r"(?:(?<!\w)#|\G(?<=#))\w+\K#(?=\w)", " #")]  # as `_JOINED_TAGS`
    steps += [(_STRESS.pattern, ""), *_VARIANTS.get(rules.language, {}).items()]
    steps += variant_patterns(rules.language)
    if rules.folds_case:
        steps += [("I", "ı")] * (rules.language in _DOTLESS_I) + [("İ", "i"), (r"\BΣ\b", "ς")]
    if rules.language == "en":
        steps += [(rf"(?i)\b{short} ?n't\b", f"{verb} not") for short, verb in _BEFORE_NOT.items()]
        steps += [
            ("(?i)n't\\b" if ending == "t" else rf"(?i)'{ending}\b", f" {word}")
            for ending, word in _ENDINGS.items()
        ]
    word = _word_regex(rules.language, rules.signs)
    if rules.language in _ELIDING:
        word = rf"[Aa]ujourd'hui|\p{{L}}+'(?=\p{{L}})|{word}"
    return steps, word


@cache
def _retyped(language: str, signs: bool) -> list[tuple[str, re.Pattern[str], str]]:
    own = ("", language) if signs else ("",)
    return [(sign, re.compile(it), text) for code, sign, it, text in _RETYPED if code in own]


def _word_regex(language: str, signs: bool) -> str:
    before_tag, before_minus = (
        "".join(f"\\u{ord(sign):04x}" for sign in each) for each in (BEFORE_TAG, BEFORE_MINUS)
    )
    word = _WITH_SYMBOLS + _WORD % ("", "")
    if signs:
        word = _TAG % before_tag + _WITH_SYMBOLS
        word += _WORD % (_MINUS % before_minus, _GENDER_MARKS.get(language, ""))
    return re.sub(r"\s(#.*)?", "", word).replace(r"\U0010ffff", "\U0010ffff")


@cache
def _word_pattern(language: str, signs: bool) -> Any:
    import regex

    return regex.compile(_word_regex(language, signs))


def _expand_contraction(word: str) -> list[str]:
    parts = word.split("'")
    endings = []
    while len(parts) > 1 and (ending := parts[-1].lower()) in _ENDINGS:
        if ending == "t":
            verb = parts[-2][:-1]
            if not parts[-2].endswith(("n", "N")):
                break
            if whole := _BEFORE_NOT.get(verb.lower()):
                verb = whole.capitalize() if verb[0].isupper() else whole
            parts[-2] = verb
        endings.append(_ENDINGS[ending])
        parts.pop()
    return [part for part in ("'".join(parts), *reversed(endings)) if part]


def _split_elision(word: str) -> list[str]:
    return [word] if word.lower() == "aujourd'hui" else word.replace("'", "' ").split()
