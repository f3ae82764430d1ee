"""Methods that weigh words by how much they tell, and in which an unknown word matches itself.

Some also compare spellings. scripts/tune_sentences.py chooses the recipe of `auto`.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vectors.composition.affixes import is_number
from vectors.composition.batches import Batch, RowCache
from vectors.composition.readings import meanings
from vectors.composition.spelling import plain, spellings
from vectors.composition.terms import Finder, Options
from vectors.rows import unit

_SIF_SMOOTHING = 1e-3
# The share of plain meanings in `embed`, by the number of words in the text.
_PLAIN_SHARES = (1, 1, 1, 0.5, 0)


@dataclass(frozen=True)
class Recipe:
    """A word that a text has k times weighs k^repeats times its whitened length^length.

    Two words are as alike as their cosine^power, and at least `kin` if they share a stem or one
    misspells the other. `whole` is the soft cosine's share of the score.
    """

    repeats: float = 0.5
    length: float = 1
    power: float = 0.75
    kin: float = 0.8
    whole: float = 0.5


AUTO = Recipe()


class Likeness(NamedTuple):
    """Of a pair's terms, which lie at `places` in the batch: the first text's, up to `cut`."""

    places: np.ndarray
    cut: int
    meaning: np.ndarray
    spelling: np.ndarray


Likenesses = Callable[[Batch, np.ndarray], Iterator[Likeness]]


def lexical_overlap(left: list[str], right: list[str]) -> float:
    """The cosine of two bags of words."""
    first, second = Counter(left), Counter(right)
    shared = sum(count * second[word] for word, count in first.items())
    squares = sum(n * n for n in first.values()) * sum(n * n for n in second.values())
    return shared / math.sqrt(squares) if shared else 0.0


def sif(batch: Batch, options: Options) -> np.ndarray:
    return batch.weighted_sums(batch.counts * _rarities(batch, _SIF_SMOOTHING))


def embed(batch: Batch, options: Options) -> np.ndarray:
    """Long texts are told apart by the words that they share, and short ones by their meanings."""
    weights, lengths = batch.counts**AUTO.repeats, batch.lengths
    if lengths.min() >= len(_PLAIN_SHARES) - 1:
        return batch.weighted_sums(weights)
    sizes = np.diff(np.append(0, np.cumsum(batch.counts))[batch.offsets]).astype(int)
    shares = np.take(_PLAIN_SHARES, sizes, mode="clip").repeat(lengths)
    vectors = batch.weighted_sums(weights * (1 - shares))
    if len(slots := np.unique(batch.slots[shares > 0])):
        local = slots.searchsorted(batch.slots).clip(max=len(slots) - 1)
        vectors += batch.weighted_sums(weights * shares, _plain_words(batch.cache, slots), local)
    return vectors


def _plain_words(cache: RowCache, slots: np.ndarray) -> np.ndarray:
    """These words' vectors, turned to point at their meanings, if they have any."""
    terms, table = [cache.term_of_slot[slot] for slot in slots.tolist()], cache.table[slots]
    plain_meanings = np.zeros_like(table)
    found = meanings(cache.space, terms, cache.row_of_slot[slots])
    plain_meanings[:, : found.shape[1]] = found * np.linalg.norm(table, axis=1, keepdims=True)
    return np.where(found.any(axis=1, keepdims=True), plain_meanings, table)


def dynamax(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """The fuzzy Jaccard index over both texts' words (Zhelezniak and others 2019)."""
    weights = _rarities(batch, _SIF_SMOOTHING).astype(np.float32)
    scores = np.zeros(len(pairs))
    for index, (places, cut, products) in enumerate(_pair_cosines(batch, pairs)):
        products *= weights[places, None]
        ours, theirs = products[:cut].max(axis=0), products[cut:].max(axis=0)
        columns = weights[places] * batch.counts[places]
        scores[index] = np.minimum(ours, theirs) @ columns / (np.maximum(ours, theirs) @ columns)
    return scores


def auto(batch: Batch, pairs: np.ndarray, recipe: Recipe = AUTO) -> np.ndarray:
    lengths = np.linalg.norm(batch.table[batch.slots], axis=1).clip(1e-6)
    weights = batch.counts**recipe.repeats * lengths**recipe.length
    return _blended(auto_likenesses(batch, pairs, recipe), weights, recipe.whole)


def auto_likenesses(batch: Batch, pairs: np.ndarray, recipe: Recipe = AUTO) -> Iterator[Likeness]:
    known, words = spellings(batch.cache.space), list(map(plain, batch.terms))
    stems = {word: known.stem(word) for word in set(words)}
    numbers = {stem: number for number, stem in enumerate(stems.values())}
    numbered = np.array([numbers[stems[word]] for word in words])
    doubtful = {word for word in stems if known.slips_allowed(word)}
    for places, cut, cosines in _cosines_but_of_numbers(batch, pairs):
        kin, own = numbered[places, None] == numbered[places], [words[at] for at in places.tolist()]
        for at in (at for at, word in enumerate(own) if word in doubtful):
            alike = [known.are_alike(own[at], other) for other in own]
            kin[at, alike] = kin[alike, at] = True
        yield Likeness(places, cut, cosines**recipe.power, kin * np.float32(recipe.kin))


def have_any_likeness(texts: list[list[str]], pairs: np.ndarray, finder: Finder) -> np.ndarray:
    """Where `embed` gives more than the noise of its hashes: by meanings, a stem or a slip."""
    known = spellings(finder.space)
    blank = {t for t in set().union(*texts) if finder[t] is None and not known.stand_ins(plain(t))}
    found = ~np.fromiter(map(blank.issuperset, texts), bool, len(texts))[pairs].any(axis=1)
    blanks = [[plain(term) for term in blank.intersection(text)] for text in texts]
    for index in np.flatnonzero(~found):
        left, right = (blanks[text] for text in pairs[index])
        found[index] = any(known.are_alike(ours, theirs) for ours in left for theirs in right)
    return found


def _blended(likenesses: Iterator[Likeness], weights: np.ndarray, whole: float) -> np.ndarray:
    """The soft cosine (Sidorov and others 2014), and how well the less well covered text is."""
    weights, scores = weights.astype(np.float32), []
    for places, cut, meaning, spelling in likenesses:
        likeness, own = np.maximum(meaning, spelling), weights[places]
        ours, theirs = own[:cut], own[cut:]
        squares = (ours @ likeness[:cut, :cut] @ ours) * (theirs @ likeness[cut:, cut:] @ theirs)
        soft = min(1, ours @ likeness[:cut, cut:] @ theirs / np.sqrt(squares)) if squares else 0
        scores.append(whole * soft + (1 - whole) * min(_covered(own, cut, likeness)))
    return np.array(scores, float).clip(0, 1)


def _covered(weights: np.ndarray, cut: int, likeness: np.ndarray) -> tuple[float, float]:
    ours, theirs, across = weights[:cut], weights[cut:], likeness[:cut, cut:]
    return across.max(axis=1) @ ours / ours.sum(), across.max(axis=0) @ theirs / theirs.sum()


def _cosines_but_of_numbers(
    batch: Batch, pairs: np.ndarray
) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
    """1998 is nothing like 1999."""
    numbers = np.array(list(map(is_number, batch.terms)), bool)
    for places, cut, cosines in _pair_cosines(batch, pairs):
        if np.count_nonzero(numeric := numbers[places]) > 1:
            own = batch.slots[places]
            cosines[np.outer(numeric, numeric) & (own[:, None] != own)] = 0
        yield places, cut, cosines


def _pair_cosines(batch: Batch, pairs: np.ndarray) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
    """For each pair: its terms' places in the batch, the first text's length, and their cosines.

    None is below 0. A word with no meaning has 1 with itself, and 0 with every other.
    """
    slots, word_of_term = np.unique(batch.slots, return_inverse=True)
    if batch.cache.reading == "meant":
        table = unit(batch.table[slots, :-1])
    else:
        table = batch.table[slots] * (batch.cache.row_of_slot[slots, None] >= 0)
    every, offsets = np.arange(len(batch.slots)), batch.offsets.tolist()
    for first, second in pairs.tolist():
        left = every[offsets[first] : offsets[first + 1]]
        places = np.concatenate((left, every[offsets[second] : offsets[second + 1]]))
        own = word_of_term[places]
        words = table[own]
        cosines = words @ words.T
        np.maximum(cosines, own[:, None] == own, out=cosines)
        yield places, len(left), cosines


def _rarities(batch: Batch, smoothing: float) -> np.ndarray:
    """a / (a + p) for each term: the smooth inverse frequency of Arora, Liang and Ma (2017)."""
    return smoothing / (smoothing + batch.probabilities)
