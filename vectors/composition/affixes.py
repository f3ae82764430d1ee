"""A language's affixes, learnt from a space, after Soricut and Och (2015).

An affix counts if it links many pairs of the space's words, and these are mostly used alike.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vectors.parts import Parts
from vectors.rows import unit

# Shorter words lie inside others by chance: flow in flower, moth in mother.
SHORTEST_STEM = 5
LONGEST_AFFIX = 6
_TEACHING_WORDS = 30_000
_MOST_AFFIXES, _FEWEST_PAIRS, _SAMPLED_PAIRS = 400, 4, 10
# The vectors of a small corpus are too rough to confirm even the commonest.
_SURE_AFFIXES = 15


class Affix(NamedTuple):
    """It makes `prefix + stem + ending` of the word `stem + lost`: happ-y, happ-iness."""

    prefix: str = ""
    lost: str = ""
    ending: str = ""


def learn_affixes(space: Parts, row_of: Mapping[str, int]) -> list[Affix]:
    """The commonest first."""
    teaching = {word: row for word, row in row_of.items() if row < _TEACHING_WORDS}
    pairs = _linked_pairs({word: row for word, row in teaching.items() if not is_number(word)})
    commonest = sorted(pairs, key=lambda affix: -len(pairs[affix]))[:_MOST_AFFIXES]
    affixes = [affix for affix in commonest if len(pairs[affix]) >= _FEWEST_PAIRS]
    if not affixes:
        return []
    samples = [pairs[each][:: -(-len(pairs[each]) // _SAMPLED_PAIRS)] for each in affixes]
    bases, words = (
        unit(space.vectors.matrix(side, "projected")) for side in np.concatenate(samples).T
    )
    is_alike = np.vecdot(bases, words) > np.quantile(np.vecdot(bases, words[::-1]), 0.9)
    shares = map(np.mean, np.split(is_alike, np.cumsum(list(map(len, samples)))[:-1]))
    return [
        affix
        for rank, (affix, share) in enumerate(zip(affixes, shares, strict=True))
        if _is_confirmed(affix, rank, float(share))
    ]


def is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


def _is_confirmed(affix: Affix, rank: int, share_alike: float) -> bool:
    if len(affix.ending) == 1:  # one letter is often there by chance: plane-t
        return share_alike >= 0.7
    return share_alike >= 0.5 or rank < _SURE_AFFIXES


def _linked_pairs(row_of: Mapping[str, int]) -> dict[Affix, list[tuple[int, int]]]:
    """For each possible affix, the rows of the words without it and with it."""
    bases: dict[str, list[tuple[str, int]]] = {}
    for word, row in row_of.items():
        if len(word) >= SHORTEST_STEM:
            bases.setdefault(word, []).append(("", row))
            bases.setdefault(word[:-1], []).append((word[-1], row))
    pairs = defaultdict(list)
    for word, row in row_of.items():
        for size in range(1, min(LONGEST_AFFIX, len(word) - SHORTEST_STEM + 1) + 1):
            for lost, base in bases.get(word[:-size], ()):
                if len(lost) < size and lost != word[-size]:
                    pairs[Affix("", lost, word[-size:])].append((base, row))
            # One letter is no prefix: m-other, p-resident.
            if size > 1 and len(rest := word[size:]) >= SHORTEST_STEM and rest in row_of:
                pairs[Affix(word[:size])].append((row_of[rest], row))
    return pairs
