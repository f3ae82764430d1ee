"""What a method makes of a text: its segments, what it skips, and how much it covers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vectors.composition.methods import choose, default_method
from vectors.composition.options import LONGEST_SEGMENT, Options
from vectors.composition.scoring import checked_texts, chunks
from vectors.composition.terms import Lexicon, best_segments
from vectors.rows import Rows


@dataclass(frozen=True)
class Segment:
    """`frequency` is None where the space has none, as in a vector file."""

    key: str
    frequency: int | None
    used: bool
    has_vector: bool
    stop_word: bool


class Coverage(NamedTuple):
    """For each text: its words, those that have a vector, and the terms that the method uses."""

    words: np.ndarray
    known: np.ndarray
    used: np.ndarray


def segment(rows: Rows, text: str, max_n: int | None = None) -> list[str]:
    """The text's best segments, skipped ones too. By default, as long as the space's n-grams."""
    options = Options(max_n=min(rows.max_n, LONGEST_SEGMENT) if max_n is None else max_n)
    (words,) = rows.analyse(list(checked_texts([text])))
    return best_segments(words, Lexicon(rows), options.max_n)


def explain(rows: Rows, text: str, method: str | None = None, **options: Any) -> list[Segment]:
    chosen, settings = choose(method or default_method(rows), options)
    lexicon = Lexicon(rows)
    (words,) = rows.analyse(list(checked_texts([text])))
    used = set(chosen.select(words, lexicon, settings))
    return [
        Segment(
            key, rows.frequency(key), key in used, lexicon[key] is not None, key in rows.stop_words
        )
        for key in best_segments(words, lexicon, settings.max_n)
    ]


def coverage(
    rows: Rows, texts: Iterable[str], method: str | None = None, **options: Any
) -> Coverage:
    """A text of which the method uses no term scores 0 with every other."""
    chosen, settings = choose(method or default_method(rows), options)
    counts = []
    for chunk in chunks(checked_texts(texts)):
        lexicon = Lexicon(rows)
        for words in rows.analyse(chunk):
            known = sum(lexicon[word] is not None for word in words)
            counts.append((len(words), known, len(chosen.select(words, lexicon, settings))))
    return Coverage(*np.array(counts, np.int64).reshape(-1, 3).T)
