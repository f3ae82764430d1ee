"""Ranked lists: a text's nearest keys, an analogy's answers, and a key's strongest contexts."""

import logging
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from corpora.errors import InputError, UnknownKeyError
from vectors.built_rows import StoredRows
from vectors.composition import METHODS, Composer, compose, default_vector_method
from vectors.composition.methods import reading_of
from vectors.composition.phrases import join_phrases, own_vectors
from vectors.composition.readings import view_of, width_of
from vectors.composition.terms import Lexicon, require_count
from vectors.explore.lookup import (
    inferred_vectors,
    near_spellings,
    require_row,
    unknown_key,
    warn_of_namesake,
)
from vectors.formats.selection import rows_among
from vectors.rows import Rows, resolve, unit
from vectors.store.records import Methods

# A weighted sum of rows can be taken in any view.
_SUMS = ("sum", "average", "sif")
_log = logging.getLogger("phrasespace")


def neighbours(
    rows: Rows,
    text: str | ArrayLike,
    k: int = 10,
    among: str = "words",
    *,
    method: str | None = None,
    all_ngrams: bool = False,
) -> list[tuple[str, float]]:
    """The k nearest keys and their cosines, among `words`, `ngrams` or `all`.

    A text that is no key is composed. So is a phrase, if the space has a method for that, and any
    text when `method` is given. N-grams that
    contain the query or have a stop word at an edge are left out, unless `all_ngrams` is set.
    A vector may stand in for the text.
    """
    k = _checked_k(k)
    searched = rows_among(rows, among)
    own_row = resolve(rows, text) if isinstance(text, str) else None
    if not isinstance(text, str):
        query, text = _given_query(rows, text, among, method), ""
    elif own_row is None or method or (rows.methods.neighbours and own_row >= rows.word_count):
        query = _composed_query(rows, text, among, method)
    else:
        warn_of_namesake(rows, text)
        query = rows.matrix(np.array([own_row]), rows.search_view(among))[0]
    phrase = " ".join(rows.analyse([text])[0]) if own_row is None else rows.key(own_row)

    def is_wanted(row: int) -> bool:
        if row == own_row:
            return False
        return row < rows.word_count or all_ngrams or _is_informative(rows, row, phrase)

    return _best(rows, rows.cosines(query, among), searched, k, is_wanted)


def analogy(rows: Rows, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
    """`a` is to `b` as `c` is to what: the other words nearest to b - a + c, as unit vectors."""
    k = _checked_k(k)
    given = [require_row(rows, key) for key in (a, b, c)]
    first, second, third = unit(rows.matrix(np.array(given), rows.search_view("words")))
    cosines = rows.cosines(second - first + third, "words")
    return _best(rows, cosines, range(rows.word_count), k, lambda row: row not in given)


def top_contexts(
    rows: Rows, key: str, k: int = 10, view: str = "weighted"
) -> list[tuple[str, float]]:
    """Up to k contexts with the highest positive weights, or counts."""
    k = _checked_k(k)
    if view not in ("weighted", "counts"):
        raise InputError(f"Only the views weighted and counts have contexts, not {view!r}.")
    contexts = rows.contexts
    if not contexts:
        raise InputError(f"{rows.name} is a vector file, which has no contexts. Use a built space.")
    values = rows.matrix(np.array([require_row(rows, key)]), view)[0]
    best = islice(ranked(values.astype(np.float64)), k)
    return [(contexts[column], values[column].item()) for column in best if values[column] > 0]


def _is_informative(rows: Rows, row: int, phrase: str) -> bool:
    key = rows.key(row)
    words = key.split(" ")
    return f" {phrase} " not in f" {key} " and rows.stop_words.isdisjoint((words[0], words[-1]))


def _best(
    rows: Rows, cosines: np.ndarray, searched: range, k: int, is_wanted: Callable[[int], bool]
) -> list[tuple[str, float]]:
    best = islice((index for index in ranked(cosines) if is_wanted(searched[index])), k)
    # Rounding can put a cosine just outside its range.
    return [(rows.key(searched[index]), float(np.clip(cosines[index], -1, 1))) for index in best]


def _checked_k(k: int) -> int:
    require_count("k", k)
    return min(int(k), sys.maxsize)


def ranked(scores: np.ndarray) -> Iterator[int]:
    """Indices by falling score. Ties go to the lower index."""
    given, wanted = 0, 256
    while given < len(scores):
        cut = max(len(scores) - wanted, 0)
        best = np.flatnonzero(~(scores < np.partition(scores, cut)[cut]))
        yield from best[np.argsort(-scores[best], kind="stable")][given:].tolist()
        given, wanted = len(best), 16 * len(best)


class _InOneView:
    """A space that answers in one view, whichever is asked for."""

    def __init__(self, rows: Rows, view: str) -> None:
        self._rows, self._view = rows, view
        self.methods = Methods(rows.methods.scores, rows.methods.vectors)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rows, name)

    def width(self, view: str) -> int:
        return self._rows.width(self._view)

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return self._rows.matrix(rows, self._view)


def _given_query(rows: Rows, vector: ArrayLike, among: str, method: str | None) -> np.ndarray:
    try:
        query = np.atleast_1d(np.squeeze(vector))
    except ValueError:
        query = np.array([None])
    if query.dtype.kind not in "fiu" or query.ndim != 1 or np.isscalar(vector):
        raise InputError(
            f"Expected a word or phrase as a string, or one vector, not {vector!r:.60}."
        )
    if method is not None:
        raise InputError("A vector is composed already. Leave out the method.")
    if not np.isfinite(query).all() or not query.any():
        raise InputError(
            "The vector is all zeros, or holds NaN or infinity, so nothing is near it."
        )
    # Scaled, so that single precision can hold its length.
    query = (query / np.abs(query).max()).astype(np.float32)
    view = rows.search_view(among)
    if len(query) == rows.width(view):
        return query
    # `embed` leaves room for spellings beyond a narrow space's own dimensions.
    is_embedded = reading_of(rows, default_vector_method(rows)) == "spelt"
    if is_embedded and len(query) == width_of(rows, "spelt"):
        query = query[: rows.width("projected")]
        if view == "projected":
            return query
        if isinstance(rows, StoredRows):  # a random projection keeps angles both ways
            return rows.parts.projection @ query
    # `compose` gives weighted vectors by sum and prod.
    if isinstance(rows, StoredRows) and len(query) == rows.width("weighted"):
        return query @ rows.parts.projection
    raise InputError(
        f"A search among {among} in {rows.name} compares {view} vectors of {rows.width(view):,} "
        f"values, and this has {len(query):,}. Take it from that view; if it is from another "
        "space, align this one first."
    )


def _composed_query(rows: Rows, text: str, among: str, method: str | None) -> np.ndarray:
    view = rows.search_view(among)
    usable = [
        name
        for name, candidate in METHODS.items()
        if name in _SUMS
        or (
            candidate.gives_vector
            and (view_of(reading_of(rows, name)) == view or not rows.contexts)
        )
    ]
    if method is None:
        # Other methods add vectors for spellings, which are only noise among a space's rows.
        default = default_vector_method(rows)
        method = default if default in _SUMS else "sum"
        method = rows.methods.neighbours if rows.methods.neighbours in usable else method
    if method not in usable:
        raise InputError(
            f"A search among {among} compares {view} vectors, and the method {method!r} makes "
            f"none. Choose from {', '.join(usable)}."
        )
    if reading_of(rows, method) == "inferred":
        return _joined_query(rows, text, method)
    _check_words(rows, text)
    is_in_view = view_of(reading_of(rows, method)) == view
    query = compose(rows if is_in_view else cast(Rows, _InOneView(rows, view)), [text], method)[0]
    if not query.any():
        raise UnknownKeyError(
            f"{text[:80]!r} composes to nothing by {method}, which may skip stop words. "
            "Add a word, or choose another method."
        )
    if resolve(rows, text) is None:
        _log.warning(
            f"{text[:80]!r} has no row of its own, so it was composed from its words, by {method}."
        )
    return query[: rows.width(view)]


def _joined_query(rows: Rows, text: str, method: str) -> np.ndarray:
    """The vector of any word or phrase, with a word on what it was made from."""
    row = resolve(rows, text)
    words = rows.analyse([text])[0] if row is None else rows.key(row).split(" ")
    if len(words) == 1 and row is None:
        return inferred_vectors(rows, [text])[0]
    composer = Composer(rows, method, {})
    (batch,) = composer.batches([words], Lexicon(rows))
    if not (query := join_phrases(batch, composer.options)[0]).any():
        raise unknown_key(rows, text)
    composer.tell_inferred()
    if row is None:
        times = int(own_vectors(rows, [words])[0][0])
        counted = f" and its {times:,} occurrence{'s' * (times > 1)}" * bool(times)
        _log.warning(
            f"{text[:80]!r} has no row of its own, so it was composed from its words{counted}."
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
    _log.warning(f"No vector for {', '.join(map(repr, unknown)):.200}.")
