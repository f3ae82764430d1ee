"""The table of sentence methods."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpora.errors import InputError
from vectors.composition import matching, operators, phrases, terms
from vectors.composition.batches import Batch
from vectors.composition.terms import OPTION_DEFAULTS, Options
from vectors.parts import Parts
from vectors.rows import VIEWS


@dataclass(frozen=True)
class Method:
    """A method composes each text and compares the results, or matches the words of a pair.

    `compose` gives (texts, width), or (texts, rank, width) for a subspace. `compare` takes two
    such stacks, and `match` a batch with (pairs, 2) indices of its texts; each gives (pairs,).
    A method that does neither, and `reads` no vectors, compares the terms as bags of words.
    """

    summary: str
    reads: str | None  # one of READINGS
    select: Callable[[list[str], terms.Finder, Options], list[str]]
    compose: Callable[[Batch, Options], np.ndarray] | None = None
    compare: Callable[[np.ndarray, np.ndarray, Options], np.ndarray] = operators.cosines
    match: Callable[[Batch, np.ndarray], np.ndarray] | None = None
    options: tuple[str, ...] = ()
    # Whether it takes the terms one by one, in order, rather than as a bag.
    stepwise: bool = False
    likenesses: matching.Likenesses | None = None  # those that `match` goes by
    # For a pair of words or phrases, on a batch of the method `phrase`.
    match_short: Callable[[Batch, np.ndarray], np.ndarray] | None = None

    @property
    def gives_vector(self) -> bool:
        return self.compose is not None and self.compare is operators.cosines


def _operator(
    summary: str, reads: str, compose: Callable[[Batch, Options], np.ndarray], stepwise: bool = True
) -> Method:
    return Method(
        summary, reads, terms.known_segments, compose, options=("max_n",), stepwise=stepwise
    )


def _of_all_words(summary: str, reads: str = "unit", **more: Any) -> Method:
    return Method(summary, reads, terms.all_words, **more)


METHODS = {
    "sum": _operator("the sum of the vectors", "weighted", operators.add, stepwise=False),
    "prod": _operator("their element-wise product", "weighted", operators.multiply),
    "conv": _operator("circular convolution", "projected", operators.convolve),
    "pconv": _operator("convolution that keeps order", "projected", operators.permute_and_convolve),
    "lex": Method("the overlap of lemmas, with no vectors", None, terms.content_words),
    "average": Method(
        "the mean word vector",
        "projected",
        terms.known_words,
        operators.average,
        options=("drop_stop_words",),
    ),
    "subspace": Method(
        "the span of the words' main directions",
        "projected",
        terms.known_words,
        operators.bases,
        operators.overlaps,
        options=("rank", "centre", "divide_by_rank", "drop_stop_words"),
    ),
    "sif": _of_all_words("a sum that favours rare words", compose=matching.sif),
    "dynamax": _of_all_words("the overlap of fuzzy sets of words", match=matching.dynamax),
    "phrase": _of_all_words(
        "a phrase's own vector, joined with those of its words",
        "inferred",
        compose=phrases.join_phrases,
        stepwise=True,
    ),
    "embed": _of_all_words(
        "a weighted sum: of meanings if short, and else of whitened vectors and stems",
        "spelt",
        compose=matching.embed,
    ),
    "auto": _of_all_words(
        "phrase and word order for short texts, and else an alignment of whitened vectors",
        "meant",
        match=matching.auto,
        likenesses=matching.auto_likenesses,
        match_short=phrases.match_phrases,
    ),
}


def default_method(space: Parts, options: Mapping[str, Any] | None = None) -> str:
    return _unless_segments(space.methods.scores, options or {})


def default_vector_method(space: Parts, options: Mapping[str, Any] | None = None) -> str:
    return _unless_segments(space.methods.vectors, options or {})


def _unless_segments(default: str, options: Mapping[str, Any]) -> str:
    """Only the operators take segments, so to ask for those is to ask for their sum."""
    return default if options.get("max_n") in (None, 1) else "sum"


def reading_of(space: Parts, name: str) -> str:
    """The vectors that a method reads here. A space may have its own for those that read a view."""
    usual = METHODS[name].reads or "projected"
    return space.methods.reads.get(name, usual) if usual in VIEWS else usual


def choose(name: str, given: Mapping[str, Any]) -> tuple[Method, Options]:
    """A method and its options. One that it would ignore is refused, unless at its default."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    given = known_options(given)
    for option, value in given.items():
        if option not in METHODS[name].options and value != OPTION_DEFAULTS[option]:
            takers = ", ".join(key for key, method in METHODS.items() if option in method.options)
            raise InputError(f"The method {name} takes no {option}. Use it with {takers}.")
    return METHODS[name], Options(**given)


def known_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None. One that no method takes is refused."""
    given = {option: value for option, value in given.items() if value is not None}
    if unknown := [option for option in given if option not in OPTION_DEFAULTS]:
        known = ", ".join(OPTION_DEFAULTS)
        raise InputError(f"There is no option {unknown[0]!r}. Choose from {known}.")
    return given
