"""Ranked lists: a text's nearest keys, an analogy's answers, and a key's strongest contexts."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from corpora.errors import InputError, UnknownKeyError
from corpora.given import require_count
from corpora.log import log
from vectors.composition.composer import Composer
from vectors.composition.methods import METHODS, default_vector_method, reading_of
from vectors.composition.phrases import own_vectors
from vectors.composition.readings import view_of, width_of
from vectors.explore.lookup import (
    inferred_vectors,
    near_spellings,
    require_row,
    unknown_key,
    warn_of_namesake,
)
from vectors.formats.selection import rows_among
from vectors.parts import Parts, Text
from vectors.rows import unit
from vectors.store.manifest import Methods

# A weighted sum of rows can be taken in any view.
_SUMS = ("sum", "average", "sif")


def neighbours(
    space: Parts,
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
    searched = rows_among(space, among)
    own_row, phrase = None, ""
    if not isinstance(text, str):
        query = _given_query(space, text, among, method)
    else:
        asked = Text(space, text)
        own_row, phrase = asked.row, asked.key
        if (
            own_row is None
            or method
            or (space.methods.neighbours and own_row >= space.keys.word_count)
        ):
            query = _composed_query(space, asked, among, method)
        else:
            warn_of_namesake(space, asked)
            query = space.vectors.matrix(np.array([own_row]), space.vectors.search_view(among))[0]

    def is_wanted(row: int) -> bool:
        if row == own_row:
            return False
        return row < space.keys.word_count or all_ngrams or _is_informative(space, row, phrase)

    return _best(space, space.vectors.cosines(query, among), searched, k, is_wanted)


def analogy(space: Parts, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
    """`a` is to `b` as `c` is to what: the other words nearest to b - a + c, as unit vectors."""
    k = _checked_k(k)
    given = [require_row(space, key) for key in (a, b, c)]
    first, second, third = unit(
        space.vectors.matrix(np.array(given), space.vectors.search_view("words"))
    )
    cosines = space.vectors.cosines(second - first + third, "words")
    return _best(space, cosines, range(space.keys.word_count), k, lambda row: row not in given)


def top_contexts(
    space: Parts, key: str, k: int = 10, view: str = "weighted"
) -> list[tuple[str, float]]:
    """Up to k contexts with the highest positive weights, or counts."""
    k = _checked_k(k)
    if view not in ("weighted", "counts"):
        raise InputError(f"Only the views weighted and counts have contexts, not {view!r}.")
    space.require_built("Listing contexts")
    contexts = space.vectors.contexts
    values = space.vectors.matrix(np.array([require_row(space, key)]), view)[0]
    best = islice(ranked(values.astype(np.float64)), k)
    return [(contexts[column], values[column].item()) for column in best if values[column] > 0]


def _is_informative(space: Parts, row: int, phrase: str) -> bool:
    key = space.keys.key(row)
    words = key.split(" ")
    return f" {phrase} " not in f" {key} " and space.analyser.stop_words.isdisjoint(
        (words[0], words[-1])
    )


def _best(
    space: Parts, cosines: np.ndarray, searched: range, k: int, is_wanted: Callable[[int], bool]
) -> list[tuple[str, float]]:
    best = islice((index for index in ranked(cosines) if is_wanted(searched[index])), k)
    # Rounding can put a cosine just outside its range.
    return [
        (space.keys.key(searched[index]), float(np.clip(cosines[index], -1, 1))) for index in best
    ]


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


def _given_query(space: Parts, vector: ArrayLike, among: str, method: str | None) -> np.ndarray:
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
    view = space.vectors.search_view(among)
    if len(query) == space.vectors.width(view):
        return query
    # `embed` leaves room for spellings beyond a narrow space's own dimensions.
    is_embedded = reading_of(space, default_vector_method(space)) == "spelt"
    if is_embedded and len(query) == width_of(space, "spelt"):
        query = query[: space.vectors.width("projected")]
        if view == "projected":
            return query
        if space.built:  # a random projection keeps angles both ways
            return space.built.projection @ query
    # `compose` gives weighted vectors by sum and prod.
    if space.built and len(query) == space.vectors.width("weighted"):
        return query @ space.built.projection
    raise InputError(
        f"A search among {among} in {space.name} compares {view} vectors of "
        f"{space.vectors.width(view):,} values, and this has {len(query):,}. Take it from that "
        "view; if it is from another space, align this one first."
    )


def _composed_query(space: Parts, text: Text, among: str, method: str | None) -> np.ndarray:
    view = space.vectors.search_view(among)
    usable = [
        name
        for name, candidate in METHODS.items()
        if name in _SUMS
        or (
            candidate.gives_vector
            and (view_of(reading_of(space, name)) == view or not space.vectors.contexts)
        )
    ]
    if method is None:
        # Other methods add vectors for spellings, which are only noise among a space's rows.
        default = default_vector_method(space)
        method = default if default in _SUMS else "sum"
        method = space.methods.neighbours if space.methods.neighbours in usable else method
    if method not in usable:
        raise InputError(
            f"A search among {among} compares {view} vectors, and the method {method!r} makes "
            f"none. Choose from {', '.join(usable)}."
        )
    if reading_of(space, method) == "inferred":
        return _joined_query(space, text, method)
    _check_words(space, text)
    if view_of(reading_of(space, method)) != view:
        methods = Methods(space.methods.scores, space.methods.vectors)
        space = replace(space.in_view(view), methods=methods)
    query = Composer(space, method, {}).of_words(text.words)
    if not query.any():
        raise UnknownKeyError(
            f"{text} composes to nothing by {method}, which may skip stop words. "
            "Add a word, or choose another method."
        )
    if text.row is None:
        log.warning(
            f"{text} has no row of its own, so it was composed from its words, by {method}."
        )
    return query[: space.vectors.width(view)]


def _joined_query(space: Parts, text: Text, method: str) -> np.ndarray:
    """The vector of any word or phrase, with a word on what it was made from."""
    row, words = text.row, text.key.split()
    if len(words) == 1 and row is None:
        return inferred_vectors(space, [text])[0]
    composer = Composer(space, method, {})
    if not (query := composer.of_words(words)).any():
        raise unknown_key(space, text)
    composer.tell_inferred()
    if row is None:
        times = int(own_vectors(space, [words])[0][0])
        counted = f" and its {times:,} occurrence{'s' * (times > 1)}" * bool(times)
        log.warning(f"{text} has no row of its own, so it was composed from its words{counted}.")
    return query


def _check_words(space: Parts, text: Text) -> None:
    """Refuse a text with nothing known, or a slip for a stored n-gram. Name other unknown words."""
    words = text.words
    unknown = dict.fromkeys(word for word in words if space.keys.find(word) is None)
    if words and not unknown:
        return
    if set(words) <= unknown.keys() | space.analyser.stop_words or near_spellings(space, words):
        raise unknown_key(space, text)
    log.warning(f"No vector for {', '.join(map(repr, unknown)):.200}.")
