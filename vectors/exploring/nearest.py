"""The keys nearest to a word, an n-gram, a composed text or an analogy's answer."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from vectors.composition.batches import unit
from vectors.exploring.lookup import require_row, require_text
from vectors.exploring.queries import composed_query
from vectors.exploring.ranking import ranked, require_k
from vectors.formats.selection import rows_among
from vectors.rows import Rows, resolve


def neighbours(
    rows: Rows,
    text: str,
    k: int = 10,
    among: str = "words",
    *,
    method: str | None = None,
    all_ngrams: bool = False,
) -> list[tuple[str, float]]:
    """The k nearest keys and their cosines, among `words`, `ngrams` or `all`.

    A text that is no key is composed, and so is any text when `method` is given. N-grams that
    contain the query or have a stop word at an edge are left out, unless `all_ngrams` is set.
    """
    k = require_k(k)
    searched = rows_among(rows, among)
    own_row = resolve(rows, require_text(text))
    if own_row is None or method is not None:
        query = composed_query(rows, text, among, method)
    else:
        query = rows.matrix(np.array([own_row]), rows.search_view(among))[0]
    phrase = " ".join(rows.analyse([text])[0]) if own_row is None else rows.key(own_row)

    def is_wanted(row: int) -> bool:
        if row == own_row:
            return False
        return row < rows.word_count or all_ngrams or _is_informative(rows, row, phrase)

    return _best(rows, rows.cosines(query, among), searched, k, is_wanted)


def analogy(rows: Rows, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
    """`a` is to `b` as `c` is to what: the other words nearest to b - a + c, as unit vectors."""
    k = require_k(k)
    given = [require_row(rows, key) for key in (a, b, c)]
    first, second, third = unit(rows.matrix(np.array(given), rows.search_view("words")))
    cosines = rows.cosines(second - first + third, "words")
    return _best(rows, cosines, range(rows.word_count), k, lambda row: row not in given)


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
