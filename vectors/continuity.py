"""Keep a space's coordinates when its corpus changes."""

from collections.abc import Iterator

import numpy as np

from vectors.built import Built
from vectors.projection import project, stacked
from vectors.rows import unit

_ANCHORS, _MEASURED = 5000, 1000
_WORDS_AT_ONCE = 250


def keep_coordinates(matrix: np.ndarray, new: Built, old: Built) -> float | None:
    """Change the projection in place. Returns the mean cosine of frequent words' two vectors.

    Random indexing keeps the rows of the contexts that it had, and an SVD's axes are turned.
    """
    if new.by_svd:
        overlap = np.zeros((new.dim, new.dim))
        for now, before in _pairs(matrix, new, old, _ANCHORS):
            overlap += now.T @ before
        left, _, right = np.linalg.svd(overlap)
        turn = (left @ right).astype(np.float32)
        for start in range(0, len(matrix), _ANCHORS):
            matrix[start : start + _ANCHORS] @= turn
    else:
        rows = {name: row for row, name in enumerate(old.context_names())}
        for row, name in zip(matrix, new.context_names(), strict=True):
            if name in rows:
                row[:] = old.projection[rows[name]]
    cosines = [np.vecdot(*pair) for pair in _pairs(matrix, new, old, _MEASURED)]
    return float(np.concatenate(cosines).mean()) if cosines else None


def _pairs(
    matrix: np.ndarray, new: Built, old: Built, most: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The new and the old unit vectors of the most frequent words, a few at a time."""
    lemmas = old.corpus.lexicon.lemmas[: min(most, old.vocabulary.word_count)]
    found = enumerate(map(new.corpus.lexicon.lemmas.find, lemmas))
    shared = [(now, at) for at, now in found if now is not None and now < len(new.word_counts)]
    offsets = new.weighter.column_terms.astype(np.float32) @ matrix
    for start in range(0, len(shared), _WORDS_AT_ONCE):
        rows, old_rows = np.array(shared[start : start + _WORDS_AT_ONCE]).T
        counts = new.word_counts.take(rows)
        counts.sort_indices()
        vectors = project(stacked([new.weighter.weigh(counts)]), matrix, offsets)
        yield unit(vectors), unit(old.word_vectors.take(old_rows))
