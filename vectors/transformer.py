"""Sentence vectors as a step of a scikit-learn pipeline."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from corpora.errors import InputError
from vectors.composition import METHODS, Composer, compose, default_vector_method
from vectors.composition.methods import reading_of
from vectors.composition.readings import view_of
from vectors.rows import Rows, unit
from vectors.space import Space, open_rows

_SAMPLED_FEATURES = 64


class SentenceVectors(TransformerMixin, BaseEstimator):
    """Turn texts into one float32 row each. A text with nothing to compose gives zeros.

    Nothing is learnt from the texts, so `fit` is optional. A clone shares the space and a pickle
    holds only its path: no array is copied, and the space must stay where it is.

    Args:
        space: A `Space`, or the path of one or of a vector file.
        method: Any method that makes a vector. By default the space's own.
        max_n: For sum, prod, conv and pconv, the longest segment.
        normalise: Whether to make each row's length 1.

    >>> model = make_pipeline(SentenceVectors("wiki"), LogisticRegression())
    """

    def __init__(
        self,
        space: Space | str | os.PathLike[str],
        method: str | None = None,
        *,
        max_n: int = 1,
        normalise: bool = True,
    ) -> None:
        self.space = space
        self.method = method
        self.max_n = max_n
        self.normalise = normalise

    def fit(self, X: Any = None, y: Any = None) -> "SentenceVectors":
        """Note the method and the space, so that a change is noticed. `X` and `y` are ignored.

        >>> vectoriser = SentenceVectors("wiki").fit()
        """
        rows = self._rows()
        self.method_ = self._composer(rows, self.method or default_vector_method(rows)).name
        self.features_ = _features(rows, self.method_)
        self.sample_ = _sample(rows)
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """One row for each text of `X`: a list, a series or a table of one column.

        >>> SentenceVectors("wiki").transform(["A dog runs.", "Cats sleep."])
        """
        rows = self._rows()
        if not self._is_as_fitted(rows):
            raise InputError(
                f"{rows.name} has other vectors than when this model was fitted. "
                "Restore the space, or fit again."
            )
        vectors = compose(rows, _texts(X), self._composer(rows).name, max_n=self.max_n)
        return unit(vectors, out=vectors) if self.normalise else vectors

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The contexts, for `sum` and `prod` on a built space. Otherwise numbered names.

        `input_features` is ignored.

        >>> SentenceVectors("wiki", "sum").get_feature_names_out()
        """
        rows = self._rows()
        composer = self._composer(rows)
        (width,) = composer.shape
        if composer.cache.reading == "weighted" and len(set(rows.contexts)) == width:
            return np.array(rows.contexts, object)
        return np.array([f"sentencevectors{index}" for index in range(width)], object)

    def _rows(self) -> Rows:
        if isinstance(self.space, Space):
            return self.space.rows
        if not isinstance(self.space, str | os.PathLike):
            raise InputError(f"space must be a Space or a path, not {self.space!r:.60}.")
        path = Path(self.space).absolute()
        marker = path / "space.json" if path.is_dir() else path
        return _opened(path, marker.stat().st_mtime_ns if marker.exists() else None)

    def _is_as_fitted(self, rows: Rows) -> bool:
        """A model of the first release has no `features_`."""
        if hasattr(self, "sample_") and not _is_same(self.sample_, _sample(rows)):
            return False
        return not hasattr(self, "features_") or _is_same(
            self.features_, _features(rows, self.method_)
        )

    def _composer(self, rows: Rows, name: str | None = None) -> Composer:
        name = name or self.method or getattr(self, "method_", None) or default_vector_method(rows)
        composer = Composer(rows, name, {"max_n": self.max_n})
        if not composer.method.gives_vector:
            makers = ", ".join(name for name, method in METHODS.items() if method.gives_vector)
            raise InputError(f"The method {name} makes no vector. Choose from {makers}.")
        return composer

    def __sklearn_clone__(self) -> "SentenceVectors":
        # scikit-learn's own clone makes a deep copy of every parameter.
        clone = type(self)(**self.get_params(deep=False))
        if hasattr(self, "_sklearn_output_config"):
            clone._sklearn_output_config = dict(self._sklearn_output_config)
        return clone

    def __getstate__(self) -> dict[str, Any]:
        # Absolute, because a worker or a later process may run in another folder.
        path = self.space
        if isinstance(path, Space) and hasattr(path.rows, "rotation"):  # it has no path of its own
            return super().__getstate__()
        if isinstance(path, Space):
            path = getattr(path.rows, "root", path.rows.name)
        return {**super().__getstate__(), "space": os.path.abspath(path)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


@lru_cache(maxsize=2)
def _opened(path: Path, modified: int | None) -> Rows:
    """A vector file is slow to read, so the folds and candidates in one process share it."""
    return open_rows(path)


def _sample(rows: Rows) -> np.ndarray:
    """One vector, by which to know the space again."""
    return np.array(rows.matrix(np.array([rows.word_count // 2]), "projected")[0])


def _features(rows: Rows, method: str) -> np.ndarray:
    """The start of that vector in the method's own view, which an export may not hold.

    Where the method makes more of it than a view, it is composed.
    """
    if reading_of(rows, method) == "spelt":
        return compose(rows, [rows.key(rows.word_count // 2)], method)[0, :_SAMPLED_FEATURES]
    view = view_of(reading_of(rows, method))
    return np.array(rows.matrix(np.array([rows.word_count // 2]), view)[0, :_SAMPLED_FEATURES])


def _is_same(first: np.ndarray, second: np.ndarray) -> bool:
    tolerance = 1e-4 * np.linalg.norm(first)
    return first.shape == second.shape and bool(np.linalg.norm(first - second) <= tolerance)


def _texts(given: Any) -> Iterable[str]:
    """Iterating over a data frame would give its column names."""
    if getattr(given, "ndim", 1) != 2:
        return given
    if given.shape[1] != 1:
        raise InputError(f"Expected one column of texts, but got {given.shape[1]}. Select one.")
    return np.asarray(given, object)[:, 0]
