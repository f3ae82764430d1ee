"""The things that are scored: a space with a view of its words, or with a sentence method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from vectors.composition import coverage, default_method, similarities
from vectors.composition.batches import unit
from vectors.composition.methods import choose
from vectors.rows import Rows

Pair = tuple[str, str]

_BLOCK_PAIRS = 512
_SWITCHES = {"": True, "true": True, "yes": True, "false": False, "no": False}


class Scores(NamedTuple):
    """For each pair: its similarity, and whether both texts gave the system something to use.

    A system with a vocabulary also counts each pair's words, and those of them that it knows.
    """

    similarities: np.ndarray
    covered: np.ndarray
    words: np.ndarray | None = None
    known: np.ndarray | None = None


@dataclass(frozen=True)
class System:
    """One that is `for_words` scores the word sets; any other, the phrase and sentence sets."""

    space: str
    method: str
    score: Callable[[Sequence[Pair]], Scores]
    for_words: bool = False


def distinct_texts(pairs: Sequence[Pair]) -> tuple[list[str], np.ndarray]:
    """Each text once, and the pairs as indices into them."""
    places = {text: place for place, text in enumerate(dict.fromkeys(chain.from_iterable(pairs)))}
    return list(places), np.array([(places[first], places[second]) for first, second in pairs])


def pair_cosines(vectors: Callable[[np.ndarray], np.ndarray], pairs: np.ndarray) -> np.ndarray:
    """The cosine of each pair of indices, fetching the vectors a block at a time."""
    cosines = np.empty(len(pairs))
    for start in range(0, len(pairs), _BLOCK_PAIRS):
        wanted, local = np.unique(pairs[start : start + _BLOCK_PAIRS].ravel(), return_inverse=True)
        table = unit(vectors(wanted).astype(np.float64))
        products = np.einsum("ij,ij->i", table[local[::2]], table[local[1::2]])
        cosines[start : start + _BLOCK_PAIRS] = products.clip(-1, 1)
    return cosines


def word_system(rows: Rows, view: str = "projected") -> System:
    """The cosine of two keys' rows. A key is tried as it is, then as the corpus would have it."""
    rows.width(view)  # refuses a view that the space lacks, before any work

    def score(pairs: Sequence[Pair]) -> Scores:
        words, numbered = distinct_texts(pairs)
        found = {word: rows.find(word) for word in words}
        missing = [word for word, row in found.items() if row is None]
        for word, lemmas in zip(missing, rows.analyse(missing), strict=True):
            found[word] = rows.find(" ".join(lemmas))
        paired = np.array([-1 if row is None else row for row in found.values()])[numbered]
        covered, cosines = (paired >= 0).all(axis=1), np.zeros(len(pairs))
        cosines[covered] = pair_cosines(lambda block: rows.matrix(block, view), paired[covered])
        return Scores(cosines, covered, np.full(len(pairs), 2), (paired >= 0).sum(axis=1))

    return System(rows.name, view, score, for_words=True)


def text_system(rows: Rows, method: str | None = None) -> System:
    """A sentence method with its options after colons, as in `subspace:rank=3:centre`."""
    method = method or default_method(rows)
    name, options = _parse_method(method)

    def score(pairs: Sequence[Pair]) -> Scores:
        found = similarities(rows, pairs, name, **options)
        return with_coverage(found, rows, pairs, name, **options)

    return System(rows.name, method, score)


def with_coverage(
    found: np.ndarray, rows: Rows, pairs: Sequence[Pair], method: str, **options: Any
) -> Scores:
    texts, numbered = distinct_texts(pairs)
    words, known, used = (each[numbered] for each in coverage(rows, texts, method, **options))
    return Scores(found, used.all(axis=1), words.sum(axis=1), known.sum(axis=1))


def _parse_method(method: str) -> tuple[str, Mapping[str, Any]]:
    name, *settings = (part.strip() for part in method.lower().split(":"))
    options: dict[str, Any] = {}
    for setting in settings:
        option, _, value = setting.partition("=")
        option = option.replace("-", "_")
        takes_number = option in ("max_n", "rank")
        if not (value.isdecimal() if takes_number else value in _SWITCHES):
            raise InputError(
                f"{setting!r} in the method {method!r} is not understood. "
                "Write options as in sum:max_n=2 or subspace:rank=3:centre."
            )
        options[option] = int(value) if takes_number else _SWITCHES[value]
    choose(name, options)
    return name, options


def is_tuned(settings: Mapping[str, Any], methods: Sequence[str] = ()) -> bool:
    """Whether the preset, or one of these methods, was chosen on the tuning sets."""
    return settings.get("preset") == "best" or any("blend" in name.lower() for name in methods)


def describe(rows: Rows) -> dict[str, Any]:
    return {
        "name": rows.name,
        "tokens": rows.token_count,
        "words": rows.word_count,
        "dimensions": rows.width("projected"),
        "settings": dict(rows.settings),
    }
