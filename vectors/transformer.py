"""Sentence vectors as a step of a scikit-learn pipeline."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from corpora.errors import InputError
from vectors.composition.composer import Composer, compose
from vectors.composition.methods import METHODS, default_vector_method, reading_of
from vectors.composition.readings import view_of
from vectors.parts import Parts
from vectors.rows import unit
from vectors.space import Space, parts_of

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
        space = self._parts()
        self.method_ = self._composer(space, self.method or self._default(space)).name
        self.features_ = _features(space, self.method_)
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """One row for each text of `X`: a list, a series or a table of one column.

        >>> SentenceVectors("wiki").transform(["A dog runs.", "Cats sleep."])
        """
        space = self._parts()
        if not self._is_as_fitted(space):
            raise InputError(
                f"{space.name} has other vectors than when this model was fitted. "
                "Restore the space, or fit again."
            )
        vectors = compose(space, X, self._composer(space).name, max_n=self.max_n)
        return unit(vectors, out=vectors) if self.normalise else vectors

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The contexts, for `sum` and `prod` on a built space. Otherwise numbered names.

        `input_features` is ignored.

        >>> SentenceVectors("wiki", "sum").get_feature_names_out()
        """
        space = self._parts()
        composer = self._composer(space)
        (width,) = composer.shape
        if composer.cache.reading == "weighted" and len(set(space.vectors.contexts)) == width:
            return np.array(space.vectors.contexts, object)
        return np.array([f"sentencevectors{index}" for index in range(width)], object)

    def _parts(self) -> Parts:
        if isinstance(self.space, Space):
            return self.space.parts
        if not isinstance(self.space, str | os.PathLike):
            raise InputError(f"space must be a Space or a path, not {self.space!r:.60}.")
        path = Path(self.space).absolute()
        marker = path / "space.json" if path.is_dir() else path
        return _opened(path, marker.stat().st_mtime_ns if marker.exists() else None)

    def _is_as_fitted(self, space: Parts) -> bool:
        if (then := getattr(self, "features_", None)) is None:
            return True
        now = _features(space, self.method_)
        return now.shape == then.shape and np.linalg.norm(now - then) <= 1e-4 * np.linalg.norm(then)

    def _default(self, space: Parts) -> str:
        return default_vector_method(space, {"max_n": self.max_n})

    def _composer(self, space: Parts, name: str | None = None) -> Composer:
        name = name or self.method or getattr(self, "method_", None) or self._default(space)
        composer = Composer(space, name, {"max_n": self.max_n})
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
        path = self.space.parts.path if isinstance(self.space, Space) else self.space
        return {**super().__getstate__(), "space": os.path.abspath(path) if path else self.space}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


@lru_cache(maxsize=2)
def _opened(path: Path, modified: int | None) -> Parts:
    """A vector file is slow to read, so the folds and candidates in one process share it."""
    return parts_of(path)


def _features(space: Parts, method: str) -> np.ndarray:
    """The start of one word's vector, as the method reads it, by which to know the space again."""
    row, reading = space.keys.word_count // 2, reading_of(space, method)
    if reading == "spelt":
        return compose(space, [space.keys.key(row)], method)[0, :_SAMPLED_FEATURES]
    return space.vectors.matrix(np.array([row]), view_of(reading))[0, :_SAMPLED_FEATURES].copy()
