"""One space in another's coordinates."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora.errors import InputError
from corpora.log import log
from vectors.parts import Parts
from vectors.rows import Vectors, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_SHARED = 3
_FEW_SHARED = 100
_MOST_ANCHORS = 10_000
_USUAL_MIN_COUNT = 20


def shared_words(first: Parts, second: Parts) -> tuple[np.ndarray, np.ndarray]:
    """The words that both spaces have, most frequent first.

    Returns their rows in each space, (2, words), and their `joint_frequency`.
    """
    found = ((row, second.keys.find(first.keys.key(row))) for row in range(first.keys.word_count))
    pairs = [
        (row, other) for row, other in found if other is not None and other < second.keys.word_count
    ]
    shared = f"{first.name} and {second.name} share {len(pairs)} words"
    if len(pairs) < _FEWEST_SHARED:
        raise InputError(
            f"{shared}, too few to align them. Use spaces of one language, whose keys have the "
            "same case and lemmas, or build with a lower --min-count."
        )
    if len(pairs) < _FEW_SHARED:
        log.warning(f"{shared}, so the result is rough.")
    rows = np.array(pairs).T
    frequencies = joint_frequency(
        first.keys.word_probabilities()[rows[0]] * corpus_size(first),
        second.keys.word_probabilities()[rows[1]] * corpus_size(second),
    )
    order = np.argsort(-frequencies, kind="stable")
    return rows[:, order], frequencies[order]


def joint_frequency(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The harmonic mean: noise falls as 1/f, so the lower frequency counts for more."""
    return 2 * one * other / np.maximum(one + other, np.finfo(float).tiny)


def corpus_size(space: Parts) -> float:
    """In tokens. For another tool's file it is a guess, from a usual threshold for a word."""
    return space.keys.token_count or _USUAL_MIN_COUNT / space.keys.word_probabilities()[-1]


def rotation(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal R that brings `source @ R` nearest to `target` (orthogonal Procrustes).

    The widths may differ. Into fewer dimensions, R drops the directions that match least.
    """
    count, narrower = len(source), min(source.shape[1], target.shape[1])
    if count >= narrower:
        left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
        return left @ right
    # Only the span of the rows needs a fit, which is far smaller. The rest is carried along.
    (left, inside), (right, aim) = (np.linalg.qr(each.T, "complete") for each in (source, target))
    left[:, :count] = left[:, :count] @ rotation(inside[:count].T, aim[:count].T)
    return left[:, :narrower] @ right[:, :narrower].T


def aligned(space: Parts, target: Parts) -> Parts:
    """The keys, meanings and corpus of `space`, with the dimensions and contexts of `target`."""
    ours, theirs = shared_words(space, target)[0][:, :_MOST_ANCHORS]
    turn = rotation(
        unit(space.vectors.matrix(ours, "projected")),
        unit(target.vectors.matrix(theirs, "projected")),
    )
    return _turned(space, turn, target.vectors.contexts, target.vectors.permutation)


def _turned(space: Parts, *alignment: Any) -> Parts:
    """It keeps no hold on the target, so a pickle does without that."""
    vectors, recipe = _Aligned(space.vectors, *alignment), (_turned, (space, *alignment))
    return replace(space, vectors=vectors, recipe=recipe, path=None)


class _Aligned(Vectors):
    def __init__(
        self, vectors: Vectors, rotation: np.ndarray, contexts: list[str], permutation: np.ndarray
    ) -> None:
        self._own, self._rotation, self.permutation = vectors, rotation, permutation
        self.keys, self.contexts = vectors.keys, contexts if vectors.contexts else []
        self._columns = shared_contexts(vectors, self)

    def search_view(self, among: str) -> str:
        return self._own.search_view(among)

    def width(self, view: str) -> int:
        return len(self.contexts) if self._by_context(view) else self._rotation.shape[1]

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._moved(lambda own: self._own.matrix(rows, own), view)

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        """Of counts in its own contexts, as `count_phrases` gives them."""
        return self._moved(lambda own: self._own.transform(counts, own), view)

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        from scipy.sparse import csr_array

        own = self._own.sparse(rows, view)
        if not self.contexts:
            return own
        cells = np.ones(self._columns.shape[1], own.dtype), tuple(self._columns)
        return own @ csr_array(cells, (own.shape[1], len(self.contexts)))

    def _moved(self, in_view: Callable[[str], np.ndarray], view: str) -> np.ndarray:
        if not self._by_context(view):
            return in_view("projected") @ self._rotation
        own = in_view(view)
        moved = np.zeros((len(own), self.width(view)), own.dtype)
        moved[:, self._columns[1]] = own[:, self._columns[0]]
        return moved

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        view = self._own.search_view(among)
        if not self._by_context(view):
            return self._own.cosines(self._rotation @ query, among)
        own = np.zeros(self._own.width(view))
        own[self._columns[0]] = query[self._columns[1]]
        return self._own.cosines(own, among)

    def _by_context(self, view: str) -> bool:
        """Named columns are matched by name. A vector file has none, and one table."""
        self._own.width(view)  # Refuses a view that there is not.
        return view != "projected" and bool(self.contexts)


def shared_contexts(first: Vectors, second: Vectors) -> np.ndarray:
    """The columns that have the same name in both spaces: (2, contexts)."""
    places = {name: column for column, name in enumerate(second.contexts)}
    pairs = [(column, places[name]) for column, name in enumerate(first.contexts) if name in places]
    return np.array(pairs, np.int64).reshape(-1, 2).T
