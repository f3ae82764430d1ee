"""The vector of a text that has no row, in the view that a search compares."""

import logging
from typing import Any, cast

import numpy as np

from corpora.errors import InputError, UnknownKeyError
from vectors.composition import METHODS, compose, default_vector_method
from vectors.exploring.lookup import near_spellings, unknown_key
from vectors.rows import Rows

# A weighted sum of rows can be taken in any view.
_SUMS = ("sum", "average", "sif")


class _InOneView:
    """A space that answers in one view, whichever is asked for."""

    def __init__(self, rows: Rows, view: str) -> None:
        self._rows, self._view = rows, view

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rows, name)

    def width(self, view: str) -> int:
        return self._rows.width(self._view)

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._rows.matrix(rows, self._view)


def composed_query(rows: Rows, text: str, among: str, method: str | None) -> np.ndarray:
    if method is None:
        # A blend adds vectors for spellings, which are only noise among a space's rows.
        method = default if (default := default_vector_method(rows)) in _SUMS else "sif"
    view = rows.search_view(among)
    usable = [
        name
        for name, candidate in METHODS.items()
        if name in _SUMS
        or (candidate.gives_vector and (candidate.view == view or not rows.contexts))
    ]
    if method not in usable:
        raise InputError(
            f"A search among {among} compares {view} vectors, and the method {method!r} makes "
            f"none. Choose from {', '.join(usable)}."
        )
    _check_words(rows, text)
    query = compose(cast(Rows, _InOneView(rows, view)), [text], method)[0]
    if not query.any():
        raise UnknownKeyError(
            f"{text[:80]!r} composes to nothing by {method}, which may skip stop words. "
            "Add a word, or choose another method."
        )
    return query


def _check_words(rows: Rows, text: str) -> None:
    """Refuse a text with nothing known, or a slip for a stored n-gram. Name other unknown words."""
    words = rows.analyse([text])[0]
    unknown = dict.fromkeys(word for word in words if rows.find(word) is None)
    if words and not unknown:
        return
    if set(words) <= unknown.keys() | rows.stop_words or near_spellings(rows, words):
        raise unknown_key(rows, text)
    logging.getLogger(__name__).warning(f"No vector for {', '.join(map(repr, unknown)):.200}.")
