"""Collocations and idioms: how strongly a phrase's words attract, and how far they explain it."""

import math
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from corpora.errors import DamagedError
from corpora.given import checked_texts, require_count
from corpora.log import log
from corpora.search.association import ASSOCIATIONS, Counts, chosen_sort
from vectors.built import Built
from vectors.explore.labels import labels
from vectors.parts import Parts, Text
from vectors.study.items import Items

_NGRAMS_AT_ONCE = 1 << 17
_CELLS_AT_ONCE = 1 << 21
# Of the words' vectors that are kept between blocks of phrases.
_CELLS_KEPT = 1 << 25

COLUMNS = ("phrase", "key", "frequency", *ASSOCIATIONS, "compositionality")
SORTS = ("logdice", "pmi", "log-likelihood", "frequency", "compositionality")


def ranked_phrases(
    space: Parts, sort: str = "logdice", k: int | None = 50, all_ngrams: bool = False
) -> Iterator[dict[str, Any]]:
    """The first k stored n-grams, each with `COLUMNS`. Ties go to the more frequent.

    All n-grams get the score that sorts them. Only those that are listed get the rest.
    """
    built = space.require_built("Ranking phrases")
    sort = chosen_sort(sort, SORTS)
    if k is not None:
        require_count("k", k)
    return _ranked(space, built, sort, k, all_ngrams)


def _ranked(
    space: Parts, built: Built, sort: str, k: int | None, all_ngrams: bool
) -> Iterator[dict[str, Any]]:
    ngrams = _candidates(space, built, all_ngrams)
    frequencies = built.ngram_frequencies[ngrams]
    if sort == "compositionality":
        costs = np.zeros(len(ngrams))
        for block in _blocks(len(ngrams), _NGRAMS_AT_ONCE):
            costs[block] = _compositionality(space, _keys(built, ngrams[block]))
    else:
        costs = -(frequencies if sort == "frequency" else _association(built, ngrams, sort))
    best = np.lexsort((-frequencies, costs))[:k]
    for block in _blocks(len(best), _NGRAMS_AT_ONCE):
        chosen = best[block]
        keys = _keys(built, ngrams[chosen])
        numbers = [
            frequencies[chosen],
            *(_association(built, ngrams[chosen], name) for name in ASSOCIATIONS),
            costs[chosen] if sort == "compositionality" else _compositionality(space, keys),
        ]
        for values in zip(labels(space, keys), keys, *(n.tolist() for n in numbers), strict=True):
            yield dict(zip(COLUMNS, values, strict=True))


def compositionality(space: Parts, texts: Iterable[str]) -> np.ndarray:
    """The cosine of each text's own vector with the sum of its words' unit vectors, or NaN."""
    space.require_built("Compositionality")
    return _compositionality(space, [Text(space, text).key for text in checked_texts(texts)])


def _blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def _candidates(space: Parts, built: Built, all_ngrams: bool) -> np.ndarray:
    """The numbers of the n-grams to rank. Says why, if there are none."""
    trie = built.ngrams
    ngrams = np.arange(len(trie))
    if not len(trie):
        remedy = "--max-n 4" if space.keys.max_n == 1 else "a lower --ngram-min-count"
        log.warning(f"{space.name} stores no n-grams. Build it with {remedy}.")
    if all_ngrams or not len(trie):
        return ngrams
    stops = [
        id
        for id in map(built.corpus.lexicon.lemmas.find, space.analyser.stop_words)
        if id is not None
    ]
    wanted = np.zeros(len(trie), bool)
    for places, words in _by_length(built, ngrams):
        wanted[places] = ~np.isin(words[:, [0, -1]], stops).any(axis=1)
    if not wanted.any():
        log.warning(
            f"Each n-gram of {space.name} has a stop word at an edge. Add --all-ngrams, or build "
            "it with a lower --ngram-min-count."
        )
    return ngrams[wanted]


def _by_length(built: Built, ngrams: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some places in `ngrams` at a time, and the lemma ids there (places, length)."""
    trie = built.ngrams
    for length, (first, end) in enumerate(pairwise(trie.first_rows), start=2):
        places = np.flatnonzero((first <= ngrams) & (ngrams < end))
        for block in _blocks(len(places), _NGRAMS_AT_ONCE):
            yield places[block], trie.spell(ngrams[places[block]])[:, :length]


def _keys(built: Built, ngrams: np.ndarray) -> list[str]:
    spelt = built.ngrams.spell(ngrams)
    ids = np.unique(spelt[spelt >= 0])
    lemmas = dict(
        zip(ids.tolist(), built.corpus.lexicon.lemmas.packed.take(ids).tolist(), strict=True)
    )
    return [" ".join([lemmas[id] for id in words if id >= 0]) for words in spelt.tolist()]


def _association(built: Built, ngrams: np.ndarray, name: str) -> np.ndarray:
    """Each n-gram's lowest score over its splits in two."""
    scores = np.zeros(len(ngrams))
    for places, words in _by_length(built, ngrams):
        both = built.ngram_frequencies[ngrams[places]].astype(float)
        splits = (
            (_frequencies(built, words[:, :cut]), _frequencies(built, words[:, cut:]))
            for cut in range(1, words.shape[1])
        )
        scored = [
            ASSOCIATIONS[name](both, *sides, built.corpus.statistics.tokens) for sides in splits
        ]
        scores[places] = np.min(scored, axis=0)
    return scores


def _frequencies(built: Built, words: np.ndarray) -> Counts:
    """Of parts of stored n-grams, which are at least as frequent, and so are stored too."""
    if words.shape[1] == 1:
        return built.corpus.lexicon.lemma_counts[words[:, 0]].astype(float)
    found = built.ngrams.find_all(words)
    if (found < 0).any():
        raise DamagedError(built.corpus.name, "it has an n-gram but lacks a part of it")
    return built.ngram_frequencies[found].astype(float)


def _compositionality(space: Parts, keys: Sequence[str]) -> np.ndarray:
    # The weighted view under random indexing, which would only add noise.
    view = space.vectors.search_view("all")
    width = space.vectors.width(view)
    split = [key.split(" ") for key in keys]
    uses = Counter(word for words in split for word in words)
    items = Items.gather(space, [*keys, *uses])
    common = [word for word, count in uses.most_common(_CELLS_KEPT // width) if count > 1]
    at_once = max(_CELLS_AT_ONCE // width, 1)

    def vectors(of: Sequence[str]) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        for block in _blocks(len(of), at_once):
            found.update(
                zip(of[block], items.unit_vectors(of[block], view, np.float32), strict=True)
            )
        return found

    kept, cosines = vectors(common), np.full(len(keys), math.nan)
    attested = [place for place, key in enumerate(keys) if items.has_vector(key)]
    for block in _blocks(len(attested), at_once):
        places = attested[block]
        needed = (key for place in places for key in (keys[place], *split[place]))
        unit = ChainMap(kept, vectors([key for key in dict.fromkeys(needed) if key not in kept]))
        for place in places:
            own, summed = unit[keys[place]], reduce(np.add, (unit[word] for word in split[place]))
            if scale := math.sqrt((own @ own) * (summed @ summed)):
                cosines[place] = own @ summed / scale
    return cosines.clip(-1, 1)
