"""The things that are scored: a space with a view or a method, or a model of whole texts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.extras import require_extra
from vectors.composition.composer import coverage, similarities
from vectors.composition.methods import choose, default_method
from vectors.evaluation.baselines import MODELS
from vectors.evaluation.cached import keeping_analyses
from vectors.parts import Parts, Text
from vectors.rows import unit
from vectors.study.phrases import compositionality

Pair = tuple[str, str]

_BLOCK_PAIRS = 512
_TUNED = ("auto", "embed", "phrase")
_BLOCK_WORDS, _BLOCK_QUESTIONS = 1024, 128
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
    """It scores the sets of these `kinds`."""

    space: str
    method: str
    score: Callable[[Sequence[Pair]], Scores]
    kinds: tuple[str, ...] = ("phrases", "sentences", "properties")

    @property
    def reads_texts(self) -> bool:
        """Such a system has a score for every pair. Any other, only for those that it covers."""
        return "sentences" in self.kinds


def systems_of(space: Parts, views: Sequence[str], methods: Sequence[str]) -> list[System]:
    """One for each view and each method, or for the space's own, unless it has an encoder."""
    if has_encoder(space):
        return [encoder_system(space)]
    tasks = [
        analogy_system(space),
        *([compound_system(space)] if space.corpus else []),
    ]
    space = keeping_analyses(space)
    words = [word_system(space, view) for view in views or ["projected"]]
    texts = [text_system(space, method) for method in methods or [default_method(space)]]
    return [*words, *texts, *tasks]


def with_words_as_texts(systems: Sequence[System]) -> list[System]:
    """The methods for texts take over the word sets."""
    return [
        replace(system, kinds=(*system.kinds, "words")) if system.reads_texts else system
        for system in systems
        if "words" not in system.kinds
    ]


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


def _rows_of(space: Parts, words: Sequence[str]) -> np.ndarray:
    """-1 is unknown."""
    found = {word: Text(space, word).row for word in set(words)}
    return np.array([-1 if found[word] is None else found[word] for word in words])


def word_system(space: Parts, view: str = "projected") -> System:
    """The cosine of two keys' rows."""
    space.vectors.width(view)  # refuses a view that the space lacks, before any work

    def score(pairs: Sequence[Pair]) -> Scores:
        words, numbered = distinct_texts(pairs)
        paired = _rows_of(space, words)[numbered]
        covered, cosines = (paired >= 0).all(axis=1), np.zeros(len(pairs))
        cosines[covered] = pair_cosines(
            lambda block: space.vectors.matrix(block, view), paired[covered]
        )
        return Scores(cosines, covered, np.full(len(pairs), 2), (paired >= 0).sum(axis=1))

    return System(space.name, view, score, ("words",))


def compound_system(space: Parts) -> System:
    """How near each compound's own vector is to its words'. It covers those that occur."""

    def score(pairs: Sequence[Pair]) -> Scores:
        cosines = compositionality(space, map(" ".join, pairs))
        return Scores(np.nan_to_num(cosines), ~np.isnan(cosines))

    return System(space.name, "compositionality", score, ("compounds",))


def analogy_system(space: Parts) -> System:
    """1 for a right answer. It covers a question whose words are four different keys."""

    def score(pairs: Sequence[Pair]) -> Scores:
        words = [word for pair in pairs for half in pair for word in half.split()]
        found = _rows_of(space, words)
        # The questions are in lower case, and a space that keeps case may have only "Athens".
        unknown = np.flatnonzero(found < 0)
        found[unknown] = _rows_of(space, [words[place].title() for place in unknown])
        questions = found.reshape(-1, 4)
        known = ((questions >= 0) & (questions < space.keys.word_count)).sum(axis=1)
        covered = (known == 4) & np.diff(np.sort(questions)).all(axis=1)
        right = np.zeros(len(pairs))
        if covered.any():
            right[covered] = _answers(space, questions[covered, :3]) == questions[covered, 3]
        return Scores(right, covered, np.full(len(pairs), 4), known)

    return System(space.name, "3cosadd", score, ("analogies",))


def _answers(space: Parts, questions: np.ndarray) -> np.ndarray:
    """For rows a, b and c, the other word that is nearest to b - a + c, as unit vectors.

    Questions share their few words, so it adds those words' cosines, not their vectors.
    """
    distinct, back = np.unique(questions, axis=0, return_inverse=True)
    asked, places = np.unique(distinct.ravel(), return_inverse=True)
    vectors, (a, b, c) = unit(space.vectors.matrix(asked, "projected")), places.reshape(-1, 3).T
    best, answers = np.full(len(distinct), -np.inf), np.full(len(distinct), -1)
    for first in range(0, space.keys.word_count, _BLOCK_WORDS):
        words = np.arange(first, min(first + _BLOCK_WORDS, space.keys.word_count))
        cosines = vectors @ unit(space.vectors.matrix(words, "projected")).T
        plus, minus = (np.where(asked[:, None] == words, -np.inf, x) for x in (cosines, -cosines))
        for start in range(0, len(distinct), _BLOCK_QUESTIONS):
            some = slice(start, start + _BLOCK_QUESTIONS)
            scores = plus[b[some]] + minus[a[some]] + plus[c[some]]
            top = scores.max(axis=1)
            is_better = top > best[some]
            best[some][is_better] = top[is_better]
            answers[some][is_better] = words[scores[is_better].argmax(axis=1)]
    return answers[back.ravel()]


def text_system(space: Parts, method: str) -> System:
    """A sentence method with its options after colons, as in `subspace:rank=3:centre`."""
    name, options = _parse_method(method)

    def score(pairs: Sequence[Pair]) -> Scores:
        found = np.nan_to_num(similarities(space, pairs, name, **options))  # an empty text scores 0
        return _with_coverage(found, space, pairs, name, **options)

    return System(space.name, method, score)


def _with_coverage(
    found: np.ndarray, space: Parts, pairs: Sequence[Pair], method: str, **options: Any
) -> Scores:
    texts, numbered = distinct_texts(pairs)
    words, known, used = (each[numbered] for each in coverage(space, texts, method, **options))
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


def baseline_model(space: Parts) -> str | None:
    """The model's name, for a file that `phrasespace baseline` wrote."""
    return space.training.get("model")


def has_encoder(space: Parts) -> bool:
    """True of a baseline that is scored only on texts, and in its own way."""
    model = MODELS.get(str(baseline_model(space)))
    return bool(model and model.encoder)


def encoder_system(space: Parts) -> System:
    model = str(baseline_model(space))
    encoder = resolve_name(MODELS[model].encoder)(space)

    def score(pairs: Sequence[Pair]) -> Scores:
        return _with_coverage(encoder.similarities(pairs), space, pairs, "average")

    return System(space.name, model, score)


def sentence_model_system(name: str) -> System:
    """A sentence-transformers model, from the Hugging Face Hub or from a folder."""
    model = _load_sentence_model(name)

    def score(pairs: Sequence[Pair]) -> Scores:
        texts, numbered = distinct_texts(pairs)
        vectors = model.encode(texts, show_progress_bar=False)
        covered = np.array([bool(text.strip()) for text in texts])[numbered].all(axis=1)
        return Scores(np.where(covered, pair_cosines(vectors.__getitem__, numbered), 0), covered)

    return System(name, "supervised", score)


def _load_sentence_model(name: str) -> Any:
    package = require_extra("sentence_transformers", "transformers", "--sentence-model")
    try:
        # The other form of weights is a pickle.
        return package.SentenceTransformer(name, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not load the sentence model {name} ({' '.join(str(error).split())[:200]}). "
            "Give a name on the Hugging Face Hub, or a folder, with safetensors weights."
        ) from None


def is_tuned(settings: Mapping[str, Any], methods: Sequence[str] = ()) -> bool:
    """Whether the preset, or one of these methods, was chosen on the tuning sets."""
    return settings.get("preset") == "best" or any(
        name.lower().startswith(_TUNED) for name in methods
    )


def describe(space: Parts) -> dict[str, Any]:
    return {
        "name": space.name,
        "tokens": space.keys.token_count,
        "words": space.keys.word_count,
        "dimensions": space.vectors.width("projected"),
        "settings": dict(space.settings),
    }
