"""Both papers' experiments, run on a space."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from corpora.datasets import DATASETS, Pairs
from corpora.errors import InputError
from corpora.log import log
from vectors.composition.composer import energy, similarities
from vectors.composition.explanation import explain
from vectors.evaluation.cached import keeping_analyses, keeping_rows
from vectors.evaluation.report import papers
from vectors.evaluation.report.lengths import (
    LengthCurve,
    length_curve,
    pair_lengths,
    pearson_by_half,
)
from vectors.evaluation.report.papers import CLIPPED, OWN, UNPROJECTED, at_max_n
from vectors.evaluation.report.projections import score_projections
from vectors.evaluation.results import Evaluation, Result, score_systems
from vectors.evaluation.statistics import MEASURES, resampled_means
from vectors.evaluation.systems import (
    Pair,
    Scores,
    System,
    baseline_model,
    describe,
    distinct_texts,
    encoder_system,
    has_encoder,
    is_tuned,
    pair_cosines,
    text_system,
    word_system,
)
from vectors.parts import Parts
from vectors.rows import unit

OPERATORS = ("prod", "sum", "pconv", "conv")
MU_METHODS = ("average", "subspace")
RESAMPLES = 1000
# The samples of a figure that is missing or undefined.
UNKNOWN = np.full(1, np.nan)
# Our own examples for Figure 1 of Mu et al.
_SENTENCE = "The band played a new song at the concert."
_PARTNERS = {
    "Alike in meaning": "Musicians performed their latest album on stage.",
    "Unrelated": "Heavy rain flooded the farms in the river valley.",
}


@dataclass(frozen=True)
class Scene:
    """Two sentences in three dimensions: each one's words, their points, and its plane's axes."""

    space: str
    title: str
    sentences: list[str]
    similarity: float
    words: list[list[str]]
    points: list[list[list[float]]]
    planes: list[list[list[float]]]


@dataclass(frozen=True)
class Measurements:
    """`spaces` describes each source by its name in the report.

    Arrays of "samples" hold a figure on the data, and then on each bootstrap resample.
    """

    spaces: dict[str, dict[str, Any]]
    polajnar: Evaluation
    mu: Evaluation
    # Samples of this space's lead over Mitchell and Lapata's on WS353.
    word_lead: np.ndarray
    # Both are empty without the tokens. The second has samples of each set's share.
    bigram_frequencies: dict[str, int]
    rare_bigrams: dict[str, np.ndarray]
    # By set, then by space and method.
    lengths: dict[str, dict[tuple[str, str], LengthCurve]]
    # The mean words in a sentence of each STS set.
    sts_lengths: list[float]
    # By space and method: samples of the mean Pearson on the sets' shorter and longer halves.
    halves: dict[str, dict[str, np.ndarray]]
    # By space: the real sentences' shares, and the random ones'.
    energies: dict[str, tuple[np.ndarray, np.ndarray]]
    scenes: list[Scene]

    def of_family(self, *families: str | None) -> list[str]:
        return _of_family(self.spaces, *families)

    @property
    def original(self) -> str:
        """The name of Mitchell and Lapata's space. Empty without one."""
        return next(iter(self.of_family(papers.ORIGINAL_PRESET)), "")

    def by_max_n(self, dataset: str, space: str, method: str) -> dict[int, Result]:
        found = {n: self.polajnar.find(dataset, space, at_max_n(method, n)) for n in range(1, 5)}
        return {n: result for n, result in found.items() if result}

    def spearman(self, dataset: str, method: str, space: str = OWN) -> np.ndarray:
        return _samples(self.polajnar.find(dataset, space, method), "spearman")

    def pearson(self, space: str, method: str, dataset: str = papers.STS_MEAN) -> np.ndarray:
        return _samples(self.mu.find(dataset, space, method), "pearson")


def _of_family(spaces: Mapping[str, Mapping[str, Any]], *families: str | None) -> list[str]:
    return [name for family in families for name in spaces if spaces[name]["family"] == family]


def _samples(result: Result | None, measure: str) -> np.ndarray:
    if result is None or result.samples is None:
        return UNKNOWN
    return result.samples[MEASURES.index(measure)]


def without_stop_words(method: str) -> str:
    return f"{method}:drop_stop_words"


def _clipped(space: Parts) -> Parts:
    """tTest with its negative weights set to zero: the weighting `ttest-positive`."""
    return space.with_matrix(lambda rows, view: np.maximum(space.vectors.matrix(rows, view), 0))


def measure(
    own: Parts,
    others: Mapping[str, Parts],
    ceiling: System | None,
    sets: Mapping[str, Pairs],
    projections: int,
) -> Measurements:
    """Score the space under test, other vectors by name, and a supervised model."""
    if has_encoder(own):
        raise InputError(f"{own.name} has no word vectors. Give it to --vectors.")
    everything = {OWN: own, **others}
    described = {name: _describe(name, rows) for name, rows in everything.items()}
    networks = [_network(name, others[name]) for name in _of_family(described, *papers.NETWORKS)]
    originals = {
        name: keeping_analyses(others[name])
        for name in _of_family(described, papers.ORIGINAL_PRESET)
    }
    if len(originals) > 1:
        raise InputError(
            f"{' and '.join(originals)} are each Mitchell and Lapata’s space. Give --vectors one."
        )
    word_spaces = _of_family(described, None, *papers.WORD_MODELS)
    spaces = {
        name: keeping_analyses(rows) for name, rows in everything.items() if name in word_spaces
    }

    log.info(f"{papers.POLAJNAR}: words, phrases and sentences")
    polajnar, frequencies = _polajnar(spaces, sets, projections)
    word_lead = UNKNOWN
    for name, rows in originals.items():
        _merge(polajnar, _original(name, rows, sets, projections))
        word_lead = _word_lead(spaces[OWN], rows, sets["ws353"])
    lengths = {name: _lengths(spaces[OWN], sets[name], polajnar) for name in papers.SENTENCE_SETS}

    log.info(f"{papers.MU}: the {len(papers.STS_SETS)} STS sets")
    sts = [sets[name] for name in papers.STS_SETS]
    systems = [
        replace(text_system(rows, method), space=name)
        for name, rows in spaces.items()
        for method in _mu_methods(name, rows)
    ]
    systems += [*networks, *([ceiling] if ceiling else [])]
    mu = score_systems(systems, sts, {papers.STS_MEAN: papers.STS_SETS}, RESAMPLES)
    words, _ = zip(*(pair_lengths(spaces[OWN], pairs) for pairs in sts), strict=True)
    judged = _of_family(described, *papers.WORD_MODELS)
    halves = {name: {m: _halves(mu, name, m, sts, words) for m in MU_METHODS} for name in judged}

    log.info(f"{papers.MU}: the energy of real and random sentences")
    texts = [text for pairs in sts for pair in pairs.pairs for text in pair]
    rank = max(papers.ENERGY)
    energies = {
        name: (energy(rows, texts, rank=rank), energy(rows, texts, rank=rank, random=True))
        for name, rows in spaces.items()
    }
    drawn = [*judged, OWN][0]
    scenes = (_scene(drawn, spaces[drawn], title) for title in _PARTNERS)
    return Measurements(
        described,
        polajnar,
        mu,
        word_lead,
        frequencies,
        _rare_shares(frequencies, sets),
        lengths,
        [float(each.mean()) for each in words],
        halves,
        {name: both for name, both in energies.items() if len(both[0])},
        [scene for scene in scenes if scene],
    )


def _describe(name: str, space: Parts) -> dict[str, Any]:
    """`family` says which of the published columns these vectors stand beside."""
    label = Path(space.name).name if name == OWN and not space.settings else name
    plain = label.casefold().replace("-", "").replace("_", "").replace(" ", "")
    family = "glove" if "glove" in plain else None
    family = "skip-gram" if "skipgram" in plain or "word2vec" in plain else family
    if space.settings.get("preset") == papers.ORIGINAL_PRESET:
        family = papers.ORIGINAL_PRESET
    if (model := baseline_model(space)) in (*papers.WORD_MODELS, *papers.NETWORKS):
        family = model
    if name == OWN and family not in papers.WORD_MODELS:
        family = None
    record = space.training if family == "skip-thought" else {}
    size = {key: record[key] for key in papers.SIZES if isinstance(record.get(key), int)}
    untrained = size.get("sentences") == 0
    return describe(space) | {"family": family, "size": size, "untrained": untrained}


def _network(name: str, space: Parts) -> System:
    """Siamese CBOW has no encoder: its sentence is the mean of its words."""
    system = encoder_system(space) if has_encoder(space) else text_system(space, "average")
    return replace(system, space=name, method=str(baseline_model(space)))


def _mu_methods(name: str, space: Parts) -> list[str]:
    methods = list(MU_METHODS)
    if name == OWN:
        methods += [*map(without_stop_words, MU_METHODS), "lex"]
    return [*methods, "auto"] if is_tuned(space.settings) else methods


def _polajnar(
    spaces: Mapping[str, Parts], sets: Mapping[str, Pairs], projections: int
) -> tuple[Evaluation, dict[str, int]]:
    phrase_sets = [sets[name] for name in papers.PHRASE_SETS]
    sentence_sets = [sets[name] for name in papers.SENTENCE_SETS]
    spans = [(phrase_sets, 1), (sentence_sets, spaces[OWN].keys.max_n)]
    merged = score_projections(OWN, spaces[OWN], OPERATORS[2:], spans, projections, RESAMPLES)

    own = keeping_rows(spaces[OWN])
    views = ["weighted", "projected"] if own.settings else ["projected"]
    words = [replace(word_system(own, view), space=OWN) for view in views]
    operators = [(OWN, own, method) for method in OPERATORS[:2]]
    if own.settings.get("weighting") == "ttest":
        clipped = _clipped(own)
        words.append(replace(word_system(clipped, "weighted"), space=CLIPPED))
        operators.append((CLIPPED, clipped, "prod"))

    def composing(max_n: int) -> list[System]:
        return [
            replace(text_system(rows, at_max_n(method, n)), space=name)
            for name, rows, method in operators
            for n in range(1, max_n + 1)
        ]

    bigrams, frequencies = _bigram_system(own, phrase_sets)
    lex = replace(text_system(own, "lex"), space=OWN)
    runs = [
        (words, [sets[name] for name in papers.WORD_SETS]),
        ([*composing(1), *bigrams], phrase_sets),
        ([*composing(own.keys.max_n), lex], sentence_sets),
    ]
    # Other vectors run on their own, so that their unknown words take no pairs from the space.
    for name, rows in spaces.items():
        if name != OWN:
            systems = [word_system(rows), text_system(rows, "sum")]
            held_out = [
                sets[each]
                for each in (*papers.WORD_SETS, *papers.PHRASE_SETS, *papers.SENTENCE_SETS)
                if not (is_tuned(rows.settings) and DATASETS[each].tuned_on)
            ]
            runs.append(([replace(system, space=name) for system in systems], held_out))

    for systems, chosen in runs:
        _merge(merged, score_systems(systems, chosen, resamples=RESAMPLES))
    return merged, frequencies


def _merge(merged: Evaluation, more: Evaluation) -> None:
    for name, results in more.results.items():
        merged.results.setdefault(name, []).extend(results)
        merged.scores.setdefault(name, []).extend(more.scores[name])


def _original(name: str, space: Parts, sets: Mapping[str, Pairs], projections: int) -> Evaluation:
    """Mitchell and Lapata's space as they used it, and with random indexing for Conv."""
    systems = [
        word_system(space, "weighted"),
        text_system(space, "prod"),
        text_system(space, "sum"),
    ]
    systems.append(
        replace(
            text_system(space.in_view("weighted"), "conv"),
            method=UNPROJECTED,
        )
    )
    words, phrases = ([sets[n] for n in names] for names in (papers.WORD_SETS, papers.PHRASE_SETS))
    systems = [replace(system, space=name) for system in systems]
    evaluation = score_systems(systems, words + phrases, resamples=RESAMPLES)
    projected = score_projections(name, space, ["conv"], [(phrases, 1)], projections, RESAMPLES)
    _merge(evaluation, projected)
    return evaluation


def _word_lead(own: Parts, original: Parts, pairs: Pairs) -> np.ndarray:
    systems = [word_system(rows, "weighted") for rows in (own, original)]
    ours, theirs = score_systems(systems, [pairs], resamples=RESAMPLES).results[pairs.name]
    return _samples(ours, "spearman") - _samples(theirs, "spearman")


def _bigram_system(space: Parts, sets: Sequence[Pairs]) -> tuple[list[System], dict[str, int]]:
    """Each phrase's own vector, counted from the corpus however rare the phrase is."""
    if not space.built:
        return [], {}
    phrases, _ = distinct_texts([pair for pairs in sets for pair in pairs.pairs])
    try:
        frequencies, counts = space.built.count_phrases(space.analyse(phrases))
    except InputError:  # the tokens have been cleaned away
        return [], {}
    vectors = space.vectors.transform(counts, "weighted")

    def score(pairs: Sequence[Pair]) -> Scores:
        numbered = np.array([[phrases.index(text) for text in pair] for pair in pairs])
        seen = np.asarray(frequencies)[numbered].all(axis=1)
        return Scores(pair_cosines(vectors.__getitem__, numbered), seen)

    return [System(OWN, "bigram", score)], dict(zip(phrases, map(int, frequencies), strict=True))


def _rare_shares(
    frequencies: Mapping[str, int], sets: Mapping[str, Pairs]
) -> dict[str, np.ndarray]:
    shares = {}
    for seed, name in enumerate(papers.PHRASE_SETS if frequencies else ()):
        phrases, _ = distinct_texts(sets[name].pairs)
        is_rare = np.array([frequencies[phrase] <= papers.RARE for phrase in phrases])
        shares[name] = resampled_means(is_rare, RESAMPLES, seed)
    return shares


def _similarities(evaluation: Evaluation, dataset: str) -> dict[tuple[str, str], np.ndarray]:
    both = zip(evaluation.results[dataset], evaluation.scores[dataset], strict=True)
    return {(result.space, result.method): scores.similarities for result, scores in both}


def _lengths(
    space: Parts, pairs: Pairs, evaluation: Evaluation
) -> dict[tuple[str, str], LengthCurve]:
    found, lengths = _similarities(evaluation, pairs.name), pair_lengths(space, pairs)
    systems = [(label, method) for method in (*OPERATORS, "lex") for label in (OWN, CLIPPED)]
    return {
        system: length_curve(found[system], pairs.judgements()[0], *lengths, RESAMPLES)
        for system in systems
        if system in found
    }


def _halves(
    mu: Evaluation, space: str, method: str, sets: Sequence[Pairs], lengths: Iterable[np.ndarray]
) -> np.ndarray:
    halves = [
        pearson_by_half(
            _similarities(mu, pairs.name)[space, method], pairs.judgements()[0], words, RESAMPLES
        )
        for pairs, words in zip(sets, lengths, strict=True)
    ]
    return np.mean(halves, axis=0)


def _scene(label: str, space: Parts, title: str) -> Scene | None:
    """None if the space knows too little to give each sentence a plane."""
    sentences = [_SENTENCE, _PARTNERS[title]]
    words = [
        [each.key for each in explain(space, text, "average", drop_stop_words=True) if each.used]
        for text in sentences
    ]
    if min(map(len, words)) < 2 or space.vectors.width("projected") < 3:
        return None
    tables = [
        unit(space.vectors.matrix(np.array([*map(space.keys.find, own)]), "projected"))
        for own in words
    ]
    axes = _directions(np.concatenate(tables), 3)
    points = [table @ axes.T for table in tables]
    pair = (sentences[0], sentences[1])
    (similarity,) = similarities(space, [pair], "subspace", drop_stop_words=True)
    planes = [_directions(own, 2).tolist() for own in points]
    places = [each.tolist() for each in points]
    return Scene(label, title, sentences, float(similarity), words, places, planes)


def _directions(points: np.ndarray, count: int) -> np.ndarray:
    """The top principal directions through the origin, each turned towards the points."""
    directions = np.linalg.svd(points, full_matrices=False).Vh[:count]
    return directions * np.where((points @ directions.T).sum(axis=0) < 0, -1, 1)[:, None]
