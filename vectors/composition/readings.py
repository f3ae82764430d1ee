"""The vectors that a method may read: a stored view as it is, or something made from it.

Each reading takes terms and their rows, -1 for one that has none, and gives a vector for each.
"""

import hashlib
from collections.abc import Callable, KeysView
from functools import lru_cache, partial

import numpy as np

from corpora.text.dictionary import negations
from vectors.composition.affixes import is_number
from vectors.composition.inferred import from_spelling, infer
from vectors.composition.spelling import plain, spellings
from vectors.composition.whitening import rare_length, whiten
from vectors.parts import Parts
from vectors.rows import unit

# Hashed spellings need room, or unrelated ones would look alike.
SPELLING_WIDTH = 512
_SPELLING_SHARE = 0.5
# Against the rarest words that have rows.
_UNKNOWN_WEIGHT, _NEGATION_WEIGHT = 1.3, 0.7
_PLACES_A_TRIGRAM = 16


def hashed_vector(word: str, width: int) -> np.ndarray:
    """A unit vector of signs that depends on the spelling alone, in any process."""
    bits = np.unpackbits(np.frombuffer(_digest(word, (width + 7) // 8), np.uint8), count=width)
    return (bits * np.float32(2) - 1) * np.float32(width**-0.5)


def _digest(text: str, size: int) -> bytes:
    return hashlib.shake_128(text.encode("utf-8", "surrogatepass")).digest(size)


@lru_cache(1 << 16)
def trigrams(word: str) -> KeysView[str]:
    """A number stays whole: its digits say little of its likeness to another."""
    marked = f"<{word}>"
    parts = [marked] if is_number(word) else (marked[at : at + 3] for at in range(len(word)))
    return dict.fromkeys(parts).keys()


@lru_cache(1 << 16)
def _places(trigram: str) -> bytes:
    return _digest(trigram, 4 * _PLACES_A_TRIGRAM)


def spelling_vectors(words: list[str], width: int) -> np.ndarray:
    """Unit vectors whose cosines estimate the overlap of the words' letter trigrams."""
    hashed = [b"".join(map(_places, trigrams(word))) for word in words]
    codes = np.frombuffer(b"".join(hashed), "<u4")
    firsts = np.repeat(np.arange(len(words)) * width, [len(each) // 4 for each in hashed])
    table = np.zeros((len(words), width), np.float32)
    np.add.at(table.ravel(), firsts + (codes >> 1) % width, (codes & 1).astype(np.float32) * 2 - 1)
    return unit(table, out=table)


def _stored(view: str, space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    vectors = np.empty((len(ids), space.vectors.width(view)), np.float32)
    if (known := ids >= 0).any():
        vectors[known] = space.vectors.matrix(ids[known], view)
    for index in np.flatnonzero(~known).tolist():
        vectors[index] = hashed_vector(terms[index], vectors.shape[1])
    return vectors


def _unit(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    return unit(_stored("projected", space, terms, ids))


def _inferred(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    vectors = _unit(space, terms, ids)
    if unknown := np.flatnonzero(ids < 0).tolist():
        vectors[unknown] = [each.vector for each in infer(space, [terms[at] for at in unknown])]
    return vectors


def _whitened(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    vectors = _stored("projected", space, terms, ids)
    vectors[ids >= 0] = whiten(space, vectors[ids >= 0])
    vectors[ids < 0] *= _UNKNOWN_WEIGHT * rare_length(space)
    return vectors


def meanings(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    """Unit vectors. A word with no row has that of its stand-ins, or zeros."""
    vectors = _unit(space, terms, ids)
    for index in np.flatnonzero(ids < 0).tolist():
        vectors[index] = from_spelling(space, terms[index])
    return vectors


def _weighed(space: Parts, terms: list[str], ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The meanings' whitened directions, and how much each word tells."""
    vectors = meanings(space, terms, ids)
    whitened = whiten(space, vectors) * vectors.any(axis=1, keepdims=True)
    lengths = np.linalg.norm(whitened, axis=1)
    rare, denying = rare_length(space), negations(space.analyser.rules.language)
    lengths[(ids < 0) | (lengths < 1e-6)] = _UNKNOWN_WEIGHT * rare
    lengths[[plain(term) in denying for term in terms]] = _NEGATION_WEIGHT * rare
    return unit(whitened), lengths[:, None]


def _meant(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    """The direction, as long as the word tells much. A word with no meaning lies on a last axis."""
    directions, lengths = _weighed(space, terms, ids)
    return np.hstack([directions, ~directions.any(axis=1, keepdims=True)]) * lengths


def _spelt(space: Parts, terms: list[str], ids: np.ndarray) -> np.ndarray:
    """The direction and a hash of the stem, together as long as the word tells much."""
    directions, lengths = _weighed(space, terms, ids)
    known, width = spellings(space), width_of(space, "spelt")
    vectors = np.empty((len(terms), width), np.float32)
    for vector, word, direction in zip(vectors, map(plain, terms), directions, strict=True):
        if not direction.any() and known.slips_allowed(word):
            vector[:] = spelling_vectors([word], width)[0]  # its slips may be unknown too
        else:
            vector[:] = hashed_vector(known.stem(known.meant(word) or word), width)
    vectors *= np.float32(_SPELLING_SHARE**0.5)
    vectors[:, : directions.shape[1]] += np.float32(1 - _SPELLING_SHARE) ** 0.5 * directions
    return unit(vectors) * lengths


READINGS: dict[str, Callable[[Parts, list[str], np.ndarray], np.ndarray]] = {
    "weighted": partial(_stored, "weighted"),
    "projected": partial(_stored, "projected"),
    "unit": _unit,
    "inferred": _inferred,
    "whitened": _whitened,
    "meant": _meant,
    "spelt": _spelt,
}


def view_of(reading: str | None) -> str:
    """The stored view that it is made from."""
    return "weighted" if reading == "weighted" else "projected"


def width_of(space: Parts, reading: str) -> int:
    width = space.vectors.width(view_of(reading))
    return {"meant": width + 1, "spelt": max(width, SPELLING_WIDTH)}.get(reading, width)
