"""Running both papers' experiments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from corpora.datasets import DATASETS as CATALOGUE
from corpora.datasets import Pairs
from corpora.errors import InputError
from vectors.composition import default_method, energy
from vectors.evaluation import Evaluation, Result, Scores, System, describe, evaluate
from vectors.evaluation.models import baseline_model, doc2vec_system
from vectors.evaluation.remembering import Wrapped, keeping_rows, remembering
from vectors.evaluation.systems import (
    Pair,
    distinct_texts,
    is_tuned,
    pair_cosines,
    text_system,
    word_system,
)
from vectors.report import published
from vectors.report.geometry import Scene, scenes
from vectors.report.lengths import LengthCurve, length_curve
from vectors.rows import Rows

DATASETS = (
    *published.WORD_SETS,
    *published.PHRASE_SETS,
    *published.SENTENCE_SETS,
    *published.STS_SETS,
)
OWN = "This space"
CLIPPED = "This space, clipped"
OPERATORS = ("prod", "sum", "pconv", "conv")
MU_METHODS = ("average", "subspace")
RESAMPLES = 1000


@dataclass(frozen=True)
class Sources:
    """The space under test, other vectors by name, and a supervised model."""

    rows: Rows
    others: Mapping[str, Rows] = field(default_factory=dict)
    ceiling: System | None = None


@dataclass(frozen=True)
class Measurements:
    """`spaces` describes each source by its name in the report.

    `lengths` goes by set, then by space and method. `energies` goes by space, and holds the real
    sentences' shares and the random ones'. `bigram_frequencies` is empty without the tokens.
    """

    spaces: dict[str, dict[str, Any]]
    polajnar: Evaluation
    mu: Evaluation
    bigram_frequencies: dict[str, int]
    lengths: dict[str, dict[tuple[str, str], LengthCurve]]
    energies: dict[str, tuple[np.ndarray, np.ndarray]]
    scenes: list[Scene]

    @property
    def word_spaces(self) -> list[str]:
        """The names of those that have word vectors."""
        return [name for name, space in self.spaces.items() if space["family"] != "doc2vec"]

    def by_max_n(self, dataset: str, space: str, method: str) -> dict[int, Result]:
        found = {n: self.polajnar.find(dataset, space, _at(method, n)) for n in range(1, 5)}
        return {n: result for n, result in found.items() if result}


def _at(method: str, max_n: int) -> str:
    return method if max_n == 1 else f"{method}:max_n={max_n}"


def without_stop_words(method: str) -> str:
    return f"{method}:drop_stop_words"


class _Clipped(Wrapped):
    """tTest with its negative weights set to zero: the weighting `ttest-positive`."""

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        return np.maximum(self._rows.matrix(rows, view), 0)


def measure(
    sources: Sources, sets: Mapping[str, Pairs], say: Callable[[str], None]
) -> Measurements:
    everything = {OWN: sources.rows, **sources.others}
    described = {name: _describe(name, rows) for name, rows in everything.items()}
    doc2vec = {name for name, space in described.items() if space["family"] == "doc2vec"}
    if OWN in doc2vec:
        raise InputError(f"{sources.rows.name} has no word vectors. Give it to --vectors.")
    spaces = {name: remembering(rows) for name, rows in everything.items() if name not in doc2vec}

    say(f"{published.POLAJNAR}: words, phrases and sentences")
    polajnar, frequencies = _polajnar(spaces, sets)
    lengths = {
        name: _lengths(spaces[OWN], sets[name], polajnar) for name in published.SENTENCE_SETS
    }

    say(f"{published.MU}: the {len(published.STS_SETS)} STS sets")
    sts = [sets[name] for name in published.STS_SETS]
    systems = [
        replace(text_system(rows, method), space=name)
        for name, rows in spaces.items()
        for method in _mu_methods(name, rows)
    ]
    systems += [replace(doc2vec_system(everything[name]), space=name) for name in sorted(doc2vec)]
    systems += [sources.ceiling] if sources.ceiling else []
    mu = evaluate(systems, sts, {published.STS_MEAN: published.STS_SETS}, RESAMPLES)

    say(f"{published.MU}: the energy of real and random sentences")
    texts = [text for pairs in sts for pair in pairs.pairs for text in pair]
    rank = max(published.ENERGY)
    energies = {
        name: (energy(rows, texts, rank=rank), energy(rows, texts, rank=rank, random=True))
        for name, rows in spaces.items()
    }
    energies = {name: both for name, both in energies.items() if len(both[0])}
    return Measurements(
        described, polajnar, mu, frequencies, lengths, energies, scenes(spaces[OWN])
    )


def _describe(name: str, rows: Rows) -> dict[str, Any]:
    """`family` says which of the published columns these vectors stand beside."""
    plain = name.casefold().replace("-", "").replace("_", "").replace(" ", "")
    named = "glove" if "glove" in plain else None
    named = "skip-gram" if "skipgram" in plain or "word2vec" in plain else named
    return describe(rows) | {"family": baseline_model(rows) or named}


def _mu_methods(name: str, rows: Rows) -> list[str]:
    methods = list(MU_METHODS)
    if name == OWN:
        methods += [*map(without_stop_words, MU_METHODS), "lex"]
    return [*methods, default_method(rows)] if is_tuned(rows.settings) else methods


def _polajnar(
    spaces: Mapping[str, Rows], sets: Mapping[str, Pairs]
) -> tuple[Evaluation, dict[str, int]]:
    own = keeping_rows(spaces[OWN])
    views = ["weighted", "projected"] if own.settings else ["projected"]
    words = [replace(word_system(own, view), space=OWN) for view in views]
    operators = [(OWN, own, method) for method in OPERATORS]
    if own.settings.get("weighting") == "ttest":
        clipped = cast(Rows, _Clipped(own))
        words.append(replace(word_system(clipped, "weighted"), space=CLIPPED))
        operators.append((CLIPPED, clipped, "prod"))

    def composing(max_n: int) -> list[System]:
        return [
            replace(text_system(rows, _at(method, n)), space=name)
            for name, rows, method in operators
            for n in range(1, max_n + 1)
        ]

    phrase_sets = [sets[name] for name in published.PHRASE_SETS]
    bigrams, frequencies = _bigram_system(own, phrase_sets)
    lex = replace(text_system(own, "lex"), space=OWN)
    runs = [
        (words, [sets[name] for name in published.WORD_SETS]),
        ([*composing(1), *bigrams], phrase_sets),
        ([*composing(own.max_n), lex], [sets[name] for name in published.SENTENCE_SETS]),
    ]
    # Other vectors run on their own, so that their unknown words take no pairs from the space.
    for name, rows in spaces.items():
        if name != OWN:
            systems = [word_system(rows), text_system(rows, "sum")]
            held_out = [
                sets[each]
                for each in (*published.WORD_SETS, *published.PHRASE_SETS, *published.SENTENCE_SETS)
                if not (is_tuned(rows.settings) and CATALOGUE[each].tuned_on)
            ]
            runs.append(([replace(system, space=name) for system in systems], held_out))

    merged = Evaluation({}, {})
    for systems, chosen in runs:
        evaluation = evaluate(systems, chosen, resamples=RESAMPLES)
        for name, results in evaluation.results.items():
            merged.results.setdefault(name, []).extend(results)
            merged.scores.setdefault(name, []).extend(evaluation.scores[name])
    return merged, frequencies


def _bigram_system(rows: Any, sets: Sequence[Pairs]) -> tuple[list[System], dict[str, int]]:
    """Each phrase's own vector, counted from the corpus however rare the phrase is."""
    if not hasattr(rows, "count_phrases"):
        return [], {}
    phrases, _ = distinct_texts([pair for pairs in sets for pair in pairs.pairs])
    try:
        frequencies, counts = rows.count_phrases(rows.analyse(phrases))
    except InputError:  # the tokens have been cleaned away
        return [], {}
    vectors = rows.transform(counts, "weighted")

    def score(pairs: Sequence[Pair]) -> Scores:
        numbered = np.array([[phrases.index(text) for text in pair] for pair in pairs])
        seen = np.asarray(frequencies)[numbered].all(axis=1)
        return Scores(pair_cosines(vectors.__getitem__, numbered), seen)

    return [System(OWN, "bigram", score)], dict(zip(phrases, map(int, frequencies), strict=True))


def _lengths(
    rows: Rows, pairs: Pairs, evaluation: Evaluation
) -> dict[tuple[str, str], LengthCurve]:
    texts, numbered = distinct_texts(pairs.pairs)
    lengths = np.array([len(words) for words in rows.analyse(texts)])[numbered].mean(axis=1)
    gold, _ = pairs.judgements()
    return {
        (result.space, result.method): length_curve(scores.similarities, gold, lengths, RESAMPLES)
        for result, scores in zip(
            evaluation.results[pairs.name], evaluation.scores[pairs.name], strict=True
        )
        if result.space in (OWN, CLIPPED) and result.method in (*OPERATORS, "lex")
    }
