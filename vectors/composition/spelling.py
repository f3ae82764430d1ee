"""When spelling may stand in for meaning: for a likely misspelling, and for a shared stem.

Affixes are learnt from the space, after Soricut and Och (2015): those count that link many pairs of
its words, and mostly words that are used alike. So no language needs rules of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corpora.text.dictionary import dictionary, is_listed
from vectors.rows import Rows, derived, unit

_MOST_WORDS = 200_000
_LONGEST_WORD = 60
_SHORTEST_SLIP, _SHORTEST_DOUBLE_SLIP = 5, 10
# With no dictionary to ask, only a long word is unlikely to be one slip from another by chance.
_SHORTEST_UNCHECKED_SLIP = 8
# Shorter words lie inside others by chance: flow in flower, moth in mother.
_SHORTEST_STEM = 5
# So long a start is shared by design, whatever follows it.
_SURE_STEM = 7
_LONGEST_AFFIX = 6
_MOST_STEPS = 3
_SLACK = 3
_SHARE = 0.5
_SURE_AFFIXES = 15
_TEACHING_WORDS = 30_000
_MOST_AFFIXES, _FEWEST_PAIRS, _SAMPLED_PAIRS = 200, 4, 10
_TAG = re.compile(r"(?<=.)_[A-Z][^_]*$")


class Affix(NamedTuple):
    """It makes `prefix + stem + ending` of the word `stem + lost`: happ-y, happ-iness."""

    prefix: str = ""
    lost: str = ""
    ending: str = ""


def is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


def plain(key: str) -> str:
    """Without capitals or a part of speech."""
    return (_TAG.sub("", key) if "_" in key else key).lower()


def language_of(rows: Rows) -> str:
    rules = getattr(getattr(rows, "description", None), "rules", None)
    return rules.language if rules else rows.settings.get("language") or "en"


class Spellings:
    """A space's words, by how they are spelt. All methods take plain words."""

    def __init__(self, rows: Rows) -> None:
        self._language = language_of(rows)
        self.row_of: dict[str, int] = {}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for row, key in enumerate(rows.words(_MOST_WORDS)):
            word = plain(key)
            if self.row_of.setdefault(word, row) == row:
                self._by_initial[word[:1]].append(word)
        self._prefixes: list[str] = []
        self._lost_before: dict[str, list[str]] = {}
        for prefix, lost, ending in _learn_affixes(rows, self.row_of):
            if prefix:
                self._prefixes.append(prefix)
            else:
                self._lost_before.setdefault(ending, []).append(lost)

    def stand_ins(self, word: str) -> list[str]:
        """Words with rows: the one that was meant, or else the nearest that share its stem."""
        if word in self.row_of:  # in another case, or with another tag
            return [word]
        if len(word) > _LONGEST_WORD or is_number(word):
            return []
        if meant := self.meant(word):
            return [meant]
        kin = [word]
        for _ in range(_MOST_STEPS):
            derived = [each for stem in kin for each in self._derivatives(stem)]
            kin = [each for one in kin for each in (*self._bases(one), *self._without_prefix(one))]
            if found := [each for each in dict.fromkeys(kin + derived) if each in self.row_of]:
                return found
        return self._parts(word)

    def meant(self, word: str) -> str | None:
        """The word that this one misspells: the closest, and of those the most frequent."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        if not (slips := self.slips_allowed(word)):
            return None
        alike = self._by_initial.get(word[0], [])
        found = extractOne(word, alike, scorer=OSA.distance, score_cutoff=slips)
        return found[0] if found and not is_number(found[0]) else None

    def stem(self, word: str) -> str:
        """The shortest word that makes this one by endings alone; or else itself."""
        is_word = self.row_of.__contains__ if word in self.row_of else self._is_word
        base = len(word) <= _LONGEST_WORD and next(filter(is_word, self._bases(word)), None)
        return self.stem(base) if base else word

    def are_alike(self, first: str, second: str) -> bool:
        """Whether two words share a stem, or one that has no row misspells the other."""
        from rapidfuzz.distance import OSA

        if first[:1] != second[:1] or is_number(first + second):
            return False
        if self.stem(first) == self.stem(second):
            return True
        slips = OSA.distance(first, second, score_cutoff=2)
        return slips <= 2 and slips <= max(map(self.slips_allowed, (first, second)))

    def slips_allowed(self, word: str) -> int:
        """How many of its letters may be wrong. A real word is no misspelling."""
        is_unknown = word not in self.row_of and not is_number(word)
        if not (is_unknown and _SHORTEST_SLIP <= len(word) <= _LONGEST_WORD):
            return 0
        if not dictionary(self._language):
            return int(len(word) >= _SHORTEST_UNCHECKED_SLIP)
        return 0 if self._is_word(word) else 1 + (len(word) >= _SHORTEST_DOUBLE_SLIP)

    def _is_word(self, word: str) -> bool:
        return word in self.row_of or is_listed(word, self._language)

    def _bases(self, word: str) -> Iterator[str]:
        for cut in range(len(word) - 1, max(len(word) - _LONGEST_AFFIX, 1) - 1, -1):
            bases = (word[:cut] + lost for lost in self._lost_before.get(word[cut:], ()))
            yield from (base for base in bases if _can_be_stem(base, word))

    def _without_prefix(self, word: str) -> Iterator[str]:
        rests = (word[len(prefix) :] for prefix in self._prefixes if word.startswith(prefix))
        return (rest for rest in rests if _can_be_stem(rest, word))

    def _derivatives(self, word: str) -> list[str]:
        return [
            word.removesuffix(lost) + ending
            for ending, losses in self._lost_before.items()
            for lost in losses
            if word.endswith(lost) and len(word) >= _SHORTEST_STEM
        ]

    def _parts(self, word: str) -> list[str]:
        """The two words of a compound, or else a long word at either end."""
        for cut in range(len(word) - _SHORTEST_STEM + 1, _SHORTEST_STEM - 2, -1):
            if word[:cut] in self.row_of and word[cut:] in self.row_of:
                return [word[:cut], word[cut:]]
        sizes = range(len(word) - 2, _SURE_STEM - 1, -1)
        ends = (end for size in sizes for end in (word[:size], word[-size:]))
        return [end for end in ends if end in self.row_of][:1]


@derived
def spellings(rows: Rows) -> Spellings:
    return Spellings(rows)


def _can_be_stem(stem: str, word: str) -> bool:
    """A long affix makes up for one missing letter: kind-ness, but not flow-er."""
    return len(stem) >= _SHORTEST_STEM or len(stem) + 1 == _SHORTEST_STEM <= len(word) - _SLACK


def _learn_affixes(rows: Rows, row_of: dict[str, int]) -> list[Affix]:
    pairs = _linked_pairs({word: row for word, row in row_of.items() if row < _TEACHING_WORDS})
    commonest = sorted(pairs, key=lambda affix: -len(pairs[affix]))[:_MOST_AFFIXES]
    samples = {
        affix: pairs[affix][:: -(-len(pairs[affix]) // _SAMPLED_PAIRS)]
        for affix in commonest
        if len(pairs[affix]) >= _FEWEST_PAIRS
    }
    if not samples:
        return []
    sampled = np.concatenate(list(samples.values()))
    bases, words = (unit(rows.matrix(side, "projected")) for side in sampled.T)
    chance = np.quantile(np.vecdot(bases, words[::-1]), 0.9)
    ends = np.cumsum([len(each) for each in samples.values()])
    alike = np.split(np.vecdot(bases, words) > chance, ends[:-1])
    # The vectors of a small corpus are too rough to confirm even the commonest.
    sure = [affix for affix in commonest[:_SURE_AFFIXES] if len(affix.prefix + affix.ending) > 1]
    return [
        affix
        for affix, each in zip(samples, alike, strict=True)
        if affix in sure or each.mean() >= _SHARE
    ]


def _linked_pairs(row_of: dict[str, int]) -> dict[Affix, list[tuple[int, int]]]:
    """For each possible affix, the rows of the words without it and with it."""
    bases: dict[str, list[tuple[str, int]]] = {}
    for word, row in row_of.items():
        if len(word) >= _SHORTEST_STEM and not is_number(word):
            bases.setdefault(word, []).append(("", row))
            bases.setdefault(word[:-1], []).append((word[-1], row))
    pairs = defaultdict(list)
    for word, row in row_of.items():
        for size in range(1, min(_LONGEST_AFFIX, len(word) - _SHORTEST_STEM + 1) + 1):
            for lost, base in bases.get(word[:-size], ()):
                if len(lost) < size and lost != word[-size]:
                    pairs[Affix("", lost, word[-size:])].append((base, row))
            # One letter is no prefix: m-other, p-resident.
            if size > 1 and len(rest := word[size:]) >= _SHORTEST_STEM and rest in row_of:
                pairs[Affix(word[:size])].append((row_of[rest], row))
    return pairs
