"""One space in another's coordinates."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from corpora.errors import InputError
from vectors.rows import Rows, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_SHARED = 3
_FEW_SHARED = 100
_MOST_ANCHORS = 10_000
_USUAL_MIN_COUNT = 20


def shared_words(first: Rows, second: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The words that both spaces have, most frequent first.

    Returns their rows in each space, (2, words), and their `joint_frequency`.
    """
    found = ((row, second.find(first.key(row))) for row in range(first.word_count))
    pairs = [
        (row, other) for row, other in found if other is not None and other < second.word_count
    ]
    shared = f"{first.name} and {second.name} share {len(pairs)} words"
    if len(pairs) < _FEWEST_SHARED:
        raise InputError(
            f"{shared}, too few to align them. Use spaces of one language, whose keys have the "
            "same case and lemmas, or build with a lower --min-count."
        )
    if len(pairs) < _FEW_SHARED:
        logging.getLogger("phrasespace").warning(f"{shared}, so the result is rough.")
    rows = np.array(pairs).T
    frequencies = joint_frequency(
        first.word_probabilities()[rows[0]] * corpus_size(first),
        second.word_probabilities()[rows[1]] * corpus_size(second),
    )
    order = np.argsort(-frequencies, kind="stable")
    return rows[:, order], frequencies[order]


def joint_frequency(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The harmonic mean: noise falls as 1/f, so the lower frequency counts for more."""
    return 2 * one * other / np.maximum(one + other, np.finfo(float).tiny)


def corpus_size(rows: Rows) -> float:
    """In tokens. For another tool's file it is a guess, from a usual threshold for a word."""
    return rows.token_count or _USUAL_MIN_COUNT / rows.word_probabilities()[-1]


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


class AlignedRows:
    """The keys, meanings and corpus of `rows`, with the dimensions and contexts of `target`.

    It keeps nothing of the target but those, so a pickle does without it.
    """

    def __init__(self, rows: Rows, target: Rows) -> None:
        self._rows, self.name = rows, rows.name
        self.contexts = target.contexts if rows.contexts else []
        self.permutation = target.permutation
        self._columns = shared_contexts(rows, target)
        anchors = shared_words(rows, target)[0][:, :_MOST_ANCHORS]
        self.rotation = rotation(
            unit(rows.matrix(anchors[0], "projected")), unit(target.matrix(anchors[1], "projected"))
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._rows, name)

    def width(self, view: str) -> int:
        return len(self.contexts) if self._by_context(view) else self.rotation.shape[1]

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._moved(lambda own: self._rows.matrix(rows, own), view)

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        """Of counts in its own contexts, as `count_phrases` gives them."""
        return self._moved(lambda own: cast(Any, self._rows).transform(counts, own), view)

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        from scipy.sparse import csr_array

        own = cast(Any, self._rows).sparse(rows, view)
        if not self.contexts:
            return own
        cells = np.ones(self._columns.shape[1], own.dtype), tuple(self._columns)
        return own @ csr_array(cells, (own.shape[1], len(self.contexts)))

    def _moved(self, in_view: Callable[[str], np.ndarray], view: str) -> np.ndarray:
        if not self._by_context(view):
            return in_view("projected") @ self.rotation
        own = in_view(view)
        moved = np.zeros((len(own), self.width(view)), own.dtype)
        moved[:, self._columns[1]] = own[:, self._columns[0]]
        return moved

    def counted(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        frequencies, vectors = self._rows.counted(phrases)
        return frequencies, vectors @ self.rotation

    def fitted(self, name: str, shape: tuple[int, ...]) -> None:
        return None

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        view = self._rows.search_view(among)
        if not self._by_context(view):
            return self._rows.cosines(self.rotation @ query, among)
        own = np.zeros(self._rows.width(view))
        own[self._columns[0]] = query[self._columns[1]]
        return self._rows.cosines(own, among)

    def _by_context(self, view: str) -> bool:
        """Named columns are matched by name. A vector file has none, and one table."""
        self._rows.width(view)  # Refuses a view that there is not.
        return view != "projected" and bool(self.contexts)


def shared_contexts(first: Rows, second: Rows) -> np.ndarray:
    """The columns that have the same name in both spaces: (2, contexts)."""
    places = {name: column for column, name in enumerate(second.contexts)}
    pairs = [(column, places[name]) for column, name in enumerate(first.contexts) if name in places]
    return np.array(pairs, np.int64).reshape(-1, 2).T
