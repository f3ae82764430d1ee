"""The corpus's words: each distinct form with its lemma, numbered once for all shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.text.interner import Interner
from corpora.text.packed import PackedStrings, offsets_of

# A presumed lemma starts with this many witnesses, and one more for each time that the corpus
# would fit into the size at which a common word is sure to be met.
_HEAD_START = 0.25
_TELLING_TOKENS = 1e6


class Analysis(NamedTuple):
    """The words of some pieces, n in all, of which d have a `Doubt`."""

    forms: PackedStrings  # n, then the doubts' two witnesses each
    lemmas: PackedStrings  # n, then the doubts' own
    counts: np.ndarray  # (n,)
    is_inside: np.ndarray  # (n,) whether nothing but the word explains its capitals
    doubted: np.ndarray  # (d,) which words
    weights: np.ndarray  # (d,)
    presumed: np.ndarray  # (d,)


class Strings(NamedTuple):
    """Numbered strings with their frequencies. `order` lists their numbers by code point."""

    packed: PackedStrings
    counts: np.ndarray
    order: np.ndarray


class Lexicon(NamedTuple):
    """A word is a form with one of its lemmas. A token is stored as the number of its word."""

    forms: Strings  # by code point
    lemmas: Strings  # by falling frequency, ties by code point
    word_forms: np.ndarray
    word_lemmas: np.ndarray
    word_counts: np.ndarray
    form_lemmas: np.ndarray  # each form's commonest; of equals, the lower id
    lemma_forms: np.ndarray  # likewise
    analysed_words: np.ndarray  # the number of each of the analyses' words, end to end


def merge_analyses(parts: Sequence[Analysis]) -> Lexicon:
    counts = np.concatenate([part.counts for part in parts])
    forms, form_ids, witnesses = _interned([part.forms for part in parts], parts)
    lemmas, lemma_ids, rivals = _interned([part.lemmas for part in parts], parts)

    starts = offsets_of([len(part.counts) for part in parts])
    doubted = np.concatenate([part.doubted + at for part, at in zip(parts, starts, strict=False)])
    is_inside, weights, presumed = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("is_inside", "weights", "presumed")
    )
    witnessed = _totals(form_ids, counts, len(forms))[witnesses].reshape(-1, 2).sum(axis=1)
    head_start = presumed * (_HEAD_START + _TELLING_TOKENS / max(counts.sum(), 1))
    own = _totals(form_ids, counts * is_inside, len(forms))[form_ids[doubted]]
    wins = weights * (witnessed + head_start) > own
    lemma_ids[doubted[wins]] = rivals[wins]
    return number_words(forms, form_ids, lemmas, lemma_ids, counts)


def number_words(
    forms: PackedStrings,
    form_ids: np.ndarray,
    lemmas: PackedStrings,
    lemma_ids: np.ndarray,
    counts: np.ndarray,
) -> Lexicon:
    """The form `form_ids[i]` has the lemma `lemma_ids[i]`, `counts[i]` times."""
    form_table, form_ids = _numbered(forms, form_ids, counts, by_frequency=False)
    lemma_table, lemma_ids = _numbered(lemmas, lemma_ids, counts, by_frequency=True)
    pairs, analysed = np.unique(form_ids.astype(np.int64) << 32 | lemma_ids, return_inverse=True)
    word_forms, word_lemmas = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    word_counts = _totals(analysed, counts, len(pairs))
    return Lexicon(
        form_table,
        lemma_table,
        word_forms,
        word_lemmas,
        word_counts,
        word_lemmas[_commonest(word_forms, word_counts)],
        word_forms[_commonest(word_lemmas, word_counts)],
        analysed.astype(np.int32),
    )


def _commonest(groups: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each group's item with the highest count; of equals, the first."""
    ranked = np.lexsort((-counts, groups))
    return ranked[np.diff(groups[ranked], prepend=-1) > 0]


def _interned(
    tables: Sequence[PackedStrings], parts: Sequence[Analysis]
) -> tuple[PackedStrings, np.ndarray, np.ndarray]:
    """The distinct strings; the numbers of the words' own; and those of their doubts'."""
    interner = Interner()
    split = [
        np.split(interner.add(table), [len(part.counts)])
        for table, part in zip(tables, parts, strict=True)
    ]
    own, of_doubts = (np.concatenate(ids) for ids in zip(*split, strict=True))
    return interner.strings(), own, of_doubts


def _totals(ids: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros(size, np.int64)
    np.add.at(totals, ids, counts)
    return totals


def _numbered(
    strings: PackedStrings, ids: np.ndarray, counts: np.ndarray, by_frequency: bool
) -> tuple[Strings, np.ndarray]:
    """The strings that occur, in their final order, and `ids` by that numbering."""
    totals = _totals(ids, counts, len(strings))
    by_text = strings.sorted_order()
    order = by_text = by_text[totals[by_text] > 0]
    if by_frequency:
        order = by_text[np.argsort(-totals[by_text], kind="stable")]
    new_ids = np.empty(len(strings), np.int32)
    new_ids[order] = np.arange(len(order), dtype=np.int32)
    return Strings(strings.take(order), totals[order], new_ids[by_text]), new_ids[ids]
