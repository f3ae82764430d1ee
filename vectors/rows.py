"""Keys and their vectors, be they built here or read from a file."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VIEWS = ("counts", "weighted", "projected")


class Keys(ABC):
    """The names of the rows: the words by falling frequency, then n-grams of up to `max_n`."""

    word_count: int
    row_count: int
    max_n: int
    token_count: int | None  # of the corpus, if that is known

    @abstractmethod
    def key(self, row: int) -> str: ...

    @abstractmethod
    def tolist(self) -> list[str]:
        """Slow at first use on a large space."""

    @abstractmethod
    def words(self, most: int) -> list[str]: ...

    @abstractmethod
    def find(self, key: str) -> int | None:
        """The row of exactly this key. The words of an n-gram are joined by one space."""

    @abstractmethod
    def frequency(self, key: str) -> int | None:
        """Of exactly this key: a row, or any lemma of the corpus. None where it is not known."""

    @abstractmethod
    def word_probabilities(self) -> np.ndarray:
        """Each word's share of the tokens. A vector file estimates it from the rank."""


class Vectors(ABC):
    """The rows, in each view."""

    keys: Keys
    contexts: list[str]  # the columns of the counts and weighted views, if it has those
    permutation: np.ndarray  # the fixed shuffle of the projected dimensions that `pconv` uses

    @abstractmethod
    def width(self, view: str) -> int: ...

    @abstractmethod
    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        """The given rows, dense. A vector file has one table: it is `weighted` and `projected`."""

    @abstractmethod
    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        """The query's cosine with each of the `words`, the `ngrams` or `all` rows, in order."""

    def search_view(self, among: str) -> str:
        """The view in which `cosines` compares."""
        return "projected"

    def fitted(self, name: str, shape: tuple[int, ...]) -> np.ndarray | None:
        """What the build fitted to the projected vectors under this name, if it did."""
        return None

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        """The counts, or the weights where a zero count has a zero weight. It needs contexts."""
        raise NotImplementedError

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        """Rows that were counted in its corpus, as dense rows of a view. It needs contexts."""
        raise NotImplementedError


def unit(vectors: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Rows of length 1. A zero row stays zero."""
    norms = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.divide(vectors, np.where(norms > 0, norms, 1), out=out)
