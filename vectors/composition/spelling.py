"""When spelling may stand in for meaning: for a likely misspelling, and for a shared stem."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from corpora.derived import derived
from corpora.text.dictionary import dictionary, is_listed
from vectors.composition.affixes import LONGEST_AFFIX, SHORTEST_STEM, is_number, learn_affixes
from vectors.parts import Parts

_MOST_WORDS = 200_000
_REMEMBERED_WORDS = 1 << 16
_LONGEST_WORD = 60
_SHORTEST_SLIP, _SHORTEST_DOUBLE_SLIP = 5, 10
# With no dictionary to ask, only a long word is unlikely to be one slip from another by chance.
_SHORTEST_UNCHECKED_SLIP = 8
# So many letters are not shared by chance, whatever affixes stand beside them.
_SURE_STEM = 7
# Of a word that is one, two or three affixes away; and of one that is linked by no known affix.
_KIN_WEIGHTS, _LOOSE_WEIGHT = (1, 0.5, 0.25), 0.25
_TAG = re.compile(r"(?<=.)_[A-Z][A-Z0-9$]*$")
_Found = TypeVar("_Found")


def plain(key: str) -> str:
    """Without capitals or a part of speech."""
    return (_TAG.sub("", key) if "_" in key else key).lower()


def _remembered(find: Callable[["Spellings", str], _Found]) -> Callable[["Spellings", str], _Found]:
    """In a dict, since a space may be pickled and an `lru_cache` cannot."""

    @wraps(find)
    def recall(self: "Spellings", word: str) -> _Found:
        if len(found := self.found[find.__name__]) > _REMEMBERED_WORDS:
            found = self.found[find.__name__] = {}
        return found[word] if word in found else found.setdefault(word, find(self, word))

    return recall


class Spellings:
    """A space's words, by how they are spelt. Every method takes `plain` words."""

    def __init__(self, space: Parts) -> None:
        self._language = space.analyser.rules.language
        self.found: dict[str, dict[str, Any]] = defaultdict(dict)
        self.row_of: dict[str, int] = {}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for row, word in enumerate(map(plain, space.keys.words(_MOST_WORDS))):
            if self.row_of.setdefault(word, row) == row and not is_number(word):
                self._by_initial[word[:1]].append(word)
                self._by_start[word[:_SURE_STEM]].append(word)
        affixes = learn_affixes(space, self.row_of)
        self._prefixes = [affix.prefix for affix in affixes if affix.prefix]
        self._lost_before: dict[str, list[str]] = defaultdict(list)
        self._endings_after: dict[str, list[str]] = defaultdict(list)
        for _, lost, ending in (affix for affix in affixes if affix.ending):
            self._lost_before[ending].append(lost)
            self._endings_after[lost].append(ending)

    @_remembered
    def stand_ins(self, word: str) -> dict[str, float]:
        """Words with rows, by falling weight: the one that was meant, or those of the same stem."""
        if len(word) > _LONGEST_WORD or is_number(word):
            return {}
        if meant := self.meant(word):
            return {meant: 1}
        kin: dict[str, float] = {}
        stems = [word]
        for weight in _KIN_WEIGHTS:
            longer = [each for stem in stems for each in self._with_ending(stem)]
            stems = [each for stem in stems for each in self._without_affix(stem)]
            kin = dict.fromkeys(stems + longer, weight) | kin
        kin = dict.fromkeys(self._loose_kin(word), _LOOSE_WEIGHT) | kin
        found = sorted(kin.keys() & self.row_of.keys(), key=lambda each: (-kin[each], each))
        return {each: kin[each] for each in found}

    @_remembered
    def meant(self, word: str) -> str | None:
        """The word with a row that this one misspells: the closest, then the most frequent."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        if word in self.row_of:  # in another case, or with another tag
            return word
        if not (slips := self.slips_allowed(word)):
            return None
        alike = self._by_initial.get(word[0], [])
        found = extractOne(word, alike, scorer=OSA.distance, score_cutoff=slips)
        return found[0] if found else None

    def slips_allowed(self, word: str) -> int:
        """How many of its letters may be wrong. A real word is no misspelling."""
        is_unknown = word not in self.row_of and not is_number(word)
        if not (is_unknown and _SHORTEST_SLIP <= len(word) <= _LONGEST_WORD):
            return 0
        if not dictionary(self._language):
            return int(len(word) >= _SHORTEST_UNCHECKED_SLIP)
        return 0 if self._is_word(word) else 1 + (len(word) >= _SHORTEST_DOUBLE_SLIP)

    @_remembered
    def stem(self, word: str) -> str:
        """The shortest word that makes this one by endings alone; or else itself."""
        is_word = self.row_of.__contains__ if word in self.row_of else self._is_word
        base = len(word) <= _LONGEST_WORD and next(filter(is_word, self._without_ending(word)), "")
        return self.stem(base) if base else word

    def are_alike(self, first: str, second: str) -> bool:
        """Whether two words share a stem, or one may be a misspelling of the other."""
        from rapidfuzz.distance import OSA

        if first[:1] != second[:1] or is_number(first + second):
            return first == second
        slips = OSA.distance(first, second, score_cutoff=2)
        is_slip = slips <= 2 and slips <= max(map(self.slips_allowed, (first, second)))
        return is_slip or self.stem(first) == self.stem(second)

    def _is_word(self, word: str) -> bool:
        return word in self.row_of or is_listed(word, self._language)

    def _with_ending(self, word: str) -> list[str]:
        return [
            word.removesuffix(lost) + ending
            for lost in ("", word[-1:])
            for ending in self._endings_after.get(lost, ())
            if len(word) >= SHORTEST_STEM
        ]

    def _without_ending(self, word: str) -> list[str]:
        cuts = range(len(word) - 1, max(len(word) - LONGEST_AFFIX, 1) - 1, -1)
        stems = (word[:at] + lost for at in cuts for lost in self._lost_before.get(word[at:], ()))
        return [stem for stem in stems if _can_be_stem(stem, word)]

    def _without_affix(self, word: str) -> list[str]:
        rests = (word[len(prefix) :] for prefix in self._prefixes if word.startswith(prefix))
        return self._without_ending(word) + [rest for rest in rests if _can_be_stem(rest, word)]

    def _loose_kin(self, word: str) -> list[str]:
        """Words that start as it does, and the two parts of a compound or a long one at its end."""
        start = word[: max(_SURE_STEM, len(word) * 2 // 3)]
        alike = self._by_start.get(start[:_SURE_STEM], []) if len(word) >= _SURE_STEM else []
        kin = [each for each in alike if each.startswith(start) or word.startswith(each)]
        for cut in range(len(word) - SHORTEST_STEM + 1, SHORTEST_STEM - 2, -1):
            if word[:cut] in self.row_of and word[cut:] in self.row_of:
                return [*kin, word[:cut], word[cut:]]
        ends = (word[cut:] for cut in range(2, len(word) - _SURE_STEM + 1))
        return kin + [end for end in ends if end in self.row_of][:1]


@derived
def spellings(space: Parts) -> Spellings:
    return Spellings(space)


def _can_be_stem(stem: str, word: str) -> bool:
    """A long affix makes up for one missing letter: kind-ness, but not pass-ion."""
    return len(stem) >= SHORTEST_STEM or (len(stem) == SHORTEST_STEM - 1 and len(word) >= 8)
