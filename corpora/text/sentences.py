"""Where sentences end: where sentencex says, less the stops that it is known to mistake."""

from itertools import pairwise

import sentencex

# sentencex takes quadratic time over unclosed quotation marks, so it sees this much at once.
_WINDOW = 8000

# Abbreviations that go on where a small letter or a digit follows.
_ABBREVIATIONS = frozenset(
    """
    abbr abs anm apr approx art assn aug avg bd bros cap ch chap dec dept ed eds eq eqs esp est
    excl feb fig figs fl ft geb gest govt hr hrs ibid incl jan jul jun lb lbs lit mar max min mio
    mrd nos nov oct op orig oz pag pagg para pl pop pt ref resp sec sect sep sept sq tel tr trans
    univ var viz vol vols yr yrs
    """.split()  # noqa: SIM905
)
# Those that go on before a name too.
_TITLES = frozenset({"Dr", "Ft", "Mlle", "Mme", "Mr", "Mrs", "Ms", "Mt", "Prof", "St"})
# Languages in which a full stop marks an ordinal number: im 19. Jahrhundert.
_DOTTED_ORDINALS = frozenset(
    {"bs", "cs", "da", "de", "et", "fi", "fo", "hr", "hu", "is", "lv", "no", "sk", "sl", "sr", "tr"}
)


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The sentences of a normalised paragraph: sentencex panics on a no-break space."""
    if len(paragraph) > _WINDOW:
        parts = _segment_in_windows(paragraph, language)
    else:
        parts = sentencex.segment(language, paragraph)
    starts = [i for i in range(1, len(parts)) if not _goes_on(parts[i - 1], parts[i], language)]
    if len(starts) + 1 >= len(parts):
        return parts
    return ["".join(parts[a:b]) for a, b in pairwise([0, *starts, None])]


def _segment_in_windows(paragraph: str, language: str) -> list[str]:
    ends, start = [0], 0
    while start + _WINDOW < len(paragraph):
        window = paragraph[start : start + _WINDOW]
        # The last part may be cut short, so the next window takes it again.
        *whole, _ = sentencex.segment(language, window) or [window]
        for part in whole:
            start += len(part)
            ends.append(start)
        if not whole:
            start += window.rfind(" ", _WINDOW // 2, -100) + 1 or _WINDOW
    for part in sentencex.segment(language, paragraph[start:])[:-1]:
        start += len(part)
        ends.append(start)
    return [paragraph[a:b] for a, b in pairwise([*ends, None])]


def _goes_on(part: str, following: str, language: str) -> bool:
    word = part[-12:].rstrip().rpartition(" ")[2].lstrip("([\"'")
    if not word.endswith("."):
        return False
    word = word[:-1]
    if word.isdigit():  # im 19. Jahrhundert
        return len(word) <= 2 and language in _DOTTED_ORDINALS
    if len(word) == 1:  # 44 a.C., É. Zola
        return part.endswith(".") or (word.isupper() and not word.isascii())
    if following[:1].isupper():
        return word in _TITLES
    return "." in word or word.lower() in _ABBREVIATIONS
