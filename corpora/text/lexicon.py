"""The corpus's words: each distinct form with its lemma, numbered once for all shards."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpora.text.packed import PackedStrings
from corpora.text.spilled import Room

# A presumed lemma starts with this many witnesses, and one more for each time that the corpus
# would fit into the size at which a common word is sure to be met.
_HEAD_START = 0.25
_TELLING_TOKENS = 1e6
_LEMMA_BITS, _CASE_BITS = 30, 3


def case_of(is_inside: bool, doubted_at: int | None) -> int:
    """What must be kept of a word, to settle its lemma again when the corpus has changed.

    That is whether nothing but the word explains its capitals; and, if it has a `Doubt`, its cue.
    """
    return (not is_inside) | (0 if doubted_at is None else doubted_at + 1) << 1


def cues_of_doubts(cases: np.ndarray) -> np.ndarray:
    """-1 for a word that has no doubt."""
    return (cases >> 1).astype(np.int8) - 1


class Analysis(NamedTuple):
    """The words of some pieces, n in all, with d `Doubt`s among them."""

    forms: PackedStrings  # n, then the doubts' two witnesses each
    lemmas: PackedStrings  # n, then the doubts' own
    counts: np.ndarray  # (n,)
    cases: np.ndarray  # (n,) as `case_of` gives them
    doubted: np.ndarray  # (d,) which words
    weights: np.ndarray  # (d,)
    presumed: np.ndarray  # (d,)


class Strings(NamedTuple):
    """Numbered strings with their frequencies. `order` lists their numbers by code point."""

    packed: PackedStrings
    counts: np.ndarray
    order: np.ndarray


class WordTables(NamedTuple):
    """A word is a form with one of its lemmas and cases. A token is stored as its number."""

    forms: Strings  # by code point
    lemmas: Strings  # by falling frequency, ties by code point
    word_forms: np.ndarray
    word_lemmas: np.ndarray
    word_counts: np.ndarray
    word_cases: np.ndarray
    form_lemmas: np.ndarray  # each form's commonest; of equals, the lower id
    lemma_forms: np.ndarray  # likewise
    analysed_words: np.ndarray  # the number of each of the analyses' words, end to end


def merge_analyses(parts: Sequence[Analysis], room: Room) -> WordTables:
    forms, part_forms = room.distinct([part.forms for part in parts])
    lemmas, part_lemmas = room.distinct([part.lemmas for part in parts])
    totals, inside = room.zeros(len(forms), np.int64), room.zeros(len(forms), np.int64)
    form_ids = [ids[: len(part.counts)] for ids, part in zip(part_forms, parts, strict=True)]
    lemma_ids = [ids[: len(part.counts)] for ids, part in zip(part_lemmas, parts, strict=True)]
    for part, ids in zip(parts, form_ids, strict=True):
        np.add.at(totals, ids, part.counts)
        np.add.at(inside, ids, part.counts * (part.cases & 1 == 0))

    head_start = _HEAD_START + _TELLING_TOKENS / max(totals.sum(), 1)
    for part, own_forms, own_lemmas in zip(parts, part_forms, part_lemmas, strict=True):
        witnesses, rivals = own_forms[len(part.counts) :], own_lemmas[len(part.counts) :]
        witnessed = totals[witnesses].reshape(-1, 2).sum(axis=1) + part.presumed * head_start
        wins = np.flatnonzero(part.weights * witnessed > inside[own_forms[part.doubted]])
        wins = wins[witnessed[wins].argsort(kind="stable")]  # of a word's doubts, the last stays
        own_lemmas[part.doubted[wins]] = rivals[wins]
    del totals, inside
    counts, cases = (
        room.joined([getattr(part, it) for part in parts]) for it in ("counts", "cases")
    )
    return _numbered_words(
        forms, room.joined(form_ids), lemmas, room.joined(lemma_ids), counts, cases, room
    )


def _numbered_words(
    forms: PackedStrings,
    form_ids: np.ndarray,
    lemmas: PackedStrings,
    lemma_ids: np.ndarray,
    counts: np.ndarray,
    cases: np.ndarray,
    room: Room,
) -> WordTables:
    """The form `form_ids[i]` has the lemma `lemma_ids[i]`, `counts[i]` times.

    The strings are in order of code points.
    """
    form_table, form_ids = _numbered(forms, form_ids, counts, room, by_frequency=False)
    lemma_table, lemma_ids = _numbered(lemmas, lemma_ids, counts, room, by_frequency=True)
    word_forms, word_lemmas, analysed = (room.zeros(len(counts), np.int32) for _ in range(3))
    form_lemmas = room.zeros(len(form_table.counts), np.int32)
    lemma_forms = room.zeros(len(lemma_table.counts), np.int32)
    word_counts, most = room.zeros(len(counts), np.int64), room.zeros(len(lemma_forms), np.int64)
    by_form, starts = room.order(len(counts), lambda span: form_ids[span] // room.share)
    words, word_cases = slice(0, 0), room.zeros(len(counts), np.uint8)
    for items in (by_form[start:stop] for start, stop in pairwise(starts)):
        codes = (form_ids[items].astype(np.int64) << _LEMMA_BITS | lemma_ids[items]) << _CASE_BITS
        codes, own = np.unique(codes | cases[items], return_inverse=True)
        pairs, words = codes >> _CASE_BITS, slice(words.stop, words.stop + len(codes))
        analysed[items], word_cases[words] = words.start + own, codes % (1 << _CASE_BITS)
        word_forms[words], word_lemmas[words] = np.divmod(pairs, 1 << _LEMMA_BITS)
        np.add.at(word_counts[words], own, counts[items])
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        own_forms, own_lemmas = np.divmod(pairs[firsts], 1 << _LEMMA_BITS)
        own_counts = np.add.reduceat(word_counts[words], firsts)
        best = _commonest(own_forms, own_counts)
        form_lemmas[own_forms[best]] = own_lemmas[best]
        best = _commonest(own_lemmas, own_counts)
        best = best[own_counts[best] > most[own_lemmas[best]]]
        lemma_forms[own_lemmas[best]], most[own_lemmas[best]] = own_forms[best], own_counts[best]
    used = slice(words.stop)
    word_tables = word_forms[used], word_lemmas[used], word_counts[used], word_cases[used]
    return WordTables(form_table, lemma_table, *word_tables, form_lemmas, lemma_forms, analysed)


def _commonest(groups: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each group's item with the highest count; of equals, the first."""
    ranked = np.lexsort((-counts, groups))
    return ranked[np.diff(groups[ranked], prepend=-1) > 0]


def _numbered(
    strings: PackedStrings, ids: np.ndarray, counts: np.ndarray, room: Room, by_frequency: bool
) -> tuple[Strings, np.ndarray]:
    """The strings that occur, in their final order, and `ids` by that numbering."""
    totals = room.zeros(len(strings), np.int64)
    for span in room.spans(len(ids)):
        np.add.at(totals, ids[span], counts[span])
    occurring = np.count_nonzero(totals)
    order = by_text = room.order(len(totals), lambda span: totals[span] == 0)[0][:occurring]
    if by_frequency:
        order = room.order(len(totals), lambda span: -totals[span])[0][:occurring]
    new_ids = room.zeros(len(strings), np.int32)
    for span in room.spans(len(order)):
        new_ids[order[span]] = np.arange(span.start, span.stop)
    packed, totals = room.picked_strings(strings, order), room.picked(totals, order)
    return Strings(packed, totals, room.picked(new_ids, by_text)), room.picked(new_ids, ids)
