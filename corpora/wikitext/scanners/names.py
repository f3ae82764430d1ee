"""A hash table in which scanners look up the names of tags, templates, namespaces and sections."""

from collections.abc import Iterable

import numpy as np

from corpora.wikitext.scanners.cursor import SPACE, UNDERSCORE, Bytes, helper, lower

# Where a name stands.
TAG, TEMPLATE, LINK_PREFIX, SECTION, SWITCH = range(1, 6)

# What it means there.
UNKNOWN = 0
INLINE_TAG, BLOCK_TAG, LINE_BREAK, SUPERSCRIPT, HIDDEN_TAG, NOTE_TAG, NOWIKI = range(1, 8)
KEPT_TEMPLATE, QUOTATION, NOTE_TEMPLATE, CALL_PREFIX = range(8, 12)
HIDDEN_LINK, SISTER_LINK = range(12, 14)
LISTED = 14

_KEY_MASK = (1 << 54) - 1
_MEANING_BITS = 8


def build_names(entries: Iterable[tuple[int, str, int]]) -> Bytes:
    """The table for (place, name, meaning) entries. A later entry replaces an earlier one."""
    meanings = {}
    for place, name, meaning in entries:
        # Keys fold the case of ASCII letters only.
        others = () if name.isascii() else (name.capitalize(), name.title(), name.upper())
        for spelling in map(str.encode, (name, *others)):
            meanings[_key(place, spelling, 0, len(spelling))] = meaning
    slots = [0] * (4 * len(meanings) + 1)
    for key, meaning in meanings.items():
        slots[_slot(slots, key)] = key << _MEANING_BITS | meaning
    return np.array(slots, np.int64)


@helper
def look_up(names: Bytes, place: int, text: Bytes, start: int, end: int) -> int:
    """The meaning of text[start:end], whatever its case, spaces and underscores."""
    return names[_slot(names, _key(place, text, start, end))] & ((1 << _MEANING_BITS) - 1)


@helper
def _key(place: int, text: Bytes, start: int, end: int) -> int:
    key = place
    for i in range(start, end):
        if text[i] > SPACE and text[i] != UNDERSCORE:
            key = (key * 257 + lower(text[i])) & _KEY_MASK
    return key


@helper
def _slot(slots: Bytes, key: int) -> int:
    slot = key % len(slots)
    while slots[slot] != 0 and slots[slot] >> _MEANING_BITS != key:
        slot = (slot + 1) % len(slots)
    return slot
