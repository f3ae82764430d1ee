"""A phrase's own vector, joined with the composition of its words by how much evidence there is."""

from collections.abc import Sequence

import numpy as np

from corpora.text.dictionary import negations
from vectors.composition.batches import Batch
from vectors.composition.spelling import plain
from vectors.composition.terms import Finder, Options
from vectors.parts import Parts
from vectors.rows import unit

_STOP_WEIGHT = 0.2
# From so many occurrences on, a phrase's own vector counts as much as the composition.
_FULL_EVIDENCE = 28
_ORDER_SHARE = 1 / 3
_USUAL_FREQUENCY = 50
_LONGEST_COUNTED = 8
_LONGEST_SHORT = 3


def are_short(texts: Sequence[list[str]], pairs: np.ndarray, finder: Finder) -> np.ndarray:
    """Which pairs are of two phrases, or of a word and any text. One word has little to align."""

    def is_phrase(words: list[str]) -> bool:
        if len(words) <= _LONGEST_SHORT:
            return True
        return len(words) <= finder.space.keys.max_n and finder[" ".join(words)] is not None

    fewest = np.array([len(words) for words in texts])[pairs].min(axis=1)
    return (fewest == 1) | (fewest > 1) & np.array([*map(is_phrase, texts)])[pairs].all(axis=1)


def join_phrases(batch: Batch, options: Options) -> np.ndarray:
    rows, terms = batch.cache.space, batch.terms
    weights = np.where(_are_content(rows, terms), 1, _STOP_WEIGHT)
    frequencies, own = own_vectors(rows, [terms[batch.span(text)] for text in range(len(batch))])
    evidence = np.sqrt(frequencies / _FULL_EVIDENCE).clip(max=1)
    return unit(unit(batch.weighted_sums(weights)) + evidence[:, None] * unit(own))


def match_phrases(batch: Batch, pairs: np.ndarray) -> np.ndarray:
    """The phrases' cosine, and that of their content words in like places: first with first.

    A pair gets 0 if a content word has no vector, since the others alone would mislead.
    """
    joined, is_content = (
        join_phrases(batch, Options()),
        _are_content(batch.cache.space, batch.terms),
    )
    spans = map(batch.span, range(len(batch)))
    content = [batch.slots[at][is_content[at] | ~is_content[at].any()] for at in spans]
    is_whole = [batch.table[slots].any(axis=1).all() for slots in content]
    scores = (1 - _ORDER_SHARE) * np.vecdot(joined[pairs[:, 0]], joined[pairs[:, 1]])
    for index, pair in enumerate(pairs.tolist()):
        fewer, more = sorted((content[text] for text in pair), key=len)
        facing = fewer[np.linspace(0, len(fewer) - 1, len(more)).round().astype(int)]
        scores[index] += _ORDER_SHARE * np.vecdot(batch.table[facing], batch.table[more]).mean()
    return scores.clip(-1, 1) * np.array(is_whole)[pairs].all(axis=1)


def _are_content(space: Parts, terms: list[str]) -> np.ndarray:
    denying = negations(space.analyser.rules.language)
    return np.array(
        [t not in space.analyser.stop_words or plain(t) in denying for t in terms], bool
    )


def own_vectors(space: Parts, texts: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Each phrase's frequency, and its row or what is counted now. Zeros for any other text."""
    frequencies = np.zeros(len(texts), np.int64)
    vectors = np.zeros((len(texts), space.vectors.width("projected")), np.float32)
    keys = {at: " ".join(t) for at, t in enumerate(texts) if 1 < len(t) <= _LONGEST_COUNTED}
    found = {at: row for at, key in keys.items() if (row := space.keys.find(key)) is not None}
    if found:
        vectors[list(found)] = space.vectors.matrix(np.array(list(found.values())), "projected")
        # Another tool's file has no frequencies.
        frequencies[list(found)] = [
            space.keys.frequency(keys[at]) or _USUAL_FREQUENCY for at in found
        ]
    if rest := [at for at in keys if at not in found]:
        frequencies[rest], vectors[rest] = space.counted([texts[at] for at in rest])
    return frequencies, vectors
