"""The things that are scored: a space with a view or a method, or a model of whole texts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from vectors.baselines import MODELS
from vectors.baselines.interface import training_record
from vectors.built_rows import StoredRows
from vectors.composition import coverage, default_method, similarities
from vectors.composition.methods import choose
from vectors.evaluation.cached_rows import remembering
from vectors.rows import Rows, unit
from vectors.study.phrases import compositionality

Pair = tuple[str, str]

_BLOCK_PAIRS = 512
_TUNED = ("blend", "auto", "embed", "phrase")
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


def systems_of(rows: Rows, views: Sequence[str], methods: Sequence[str]) -> list[System]:
    """One for each view and each method, or for the space's own, unless it has an encoder."""
    if has_encoder(rows):
        return [encoder_system(rows)]
    tasks = [
        analogy_system(rows),
        *([compound_system(rows)] if isinstance(rows, StoredRows) else []),
    ]
    rows = remembering(rows)
    words = [word_system(rows, view) for view in views or ["projected"]]
    texts = [text_system(rows, method) for method in methods or [default_method(rows)]]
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


def _rows_of(rows: Rows, words: Sequence[str]) -> np.ndarray:
    """A word is tried as it is, then as the corpus would have it. -1 is unknown."""
    found = {word: rows.find(word) for word in words}
    missing = [word for word, row in found.items() if row is None]
    for word, lemmas in zip(missing, rows.analyse(missing), strict=True):
        found[word] = rows.find(" ".join(lemmas))
    return np.array([-1 if found[word] is None else found[word] for word in words])


def word_system(rows: Rows, view: str = "projected") -> System:
    """The cosine of two keys' rows."""
    rows.width(view)  # refuses a view that the space lacks, before any work

    def score(pairs: Sequence[Pair]) -> Scores:
        words, numbered = distinct_texts(pairs)
        paired = _rows_of(rows, words)[numbered]
        covered, cosines = (paired >= 0).all(axis=1), np.zeros(len(pairs))
        cosines[covered] = pair_cosines(lambda block: rows.matrix(block, view), paired[covered])
        return Scores(cosines, covered, np.full(len(pairs), 2), (paired >= 0).sum(axis=1))

    return System(rows.name, view, score, ("words",))


def compound_system(rows: Rows) -> System:
    """How near each compound's own vector is to its words'. It covers those that occur."""

    def score(pairs: Sequence[Pair]) -> Scores:
        cosines = compositionality(rows, map(" ".join, pairs))
        return Scores(np.nan_to_num(cosines), ~np.isnan(cosines))

    return System(rows.name, "compositionality", score, ("compounds",))


def analogy_system(rows: Rows) -> System:
    """1 for a right answer. It covers a question whose words are four different keys."""

    def score(pairs: Sequence[Pair]) -> Scores:
        words = [word for pair in pairs for half in pair for word in half.split()]
        found = _rows_of(rows, words)
        # The questions are in lower case, and a space that keeps case may have only "Athens".
        unknown = np.flatnonzero(found < 0)
        found[unknown] = _rows_of(rows, [words[place].title() for place in unknown])
        questions = found.reshape(-1, 4)
        known = ((questions >= 0) & (questions < rows.word_count)).sum(axis=1)
        covered = (known == 4) & np.diff(np.sort(questions)).all(axis=1)
        right = np.zeros(len(pairs))
        if covered.any():
            right[covered] = _answers(rows, questions[covered, :3]) == questions[covered, 3]
        return Scores(right, covered, np.full(len(pairs), 4), known)

    return System(rows.name, "3cosadd", score, ("analogies",))


def _answers(rows: Rows, questions: np.ndarray) -> np.ndarray:
    """For rows a, b and c, the other word that is nearest to b - a + c, as unit vectors.

    Questions share their few words, so it adds those words' cosines, not their vectors.
    """
    distinct, back = np.unique(questions, axis=0, return_inverse=True)
    asked, places = np.unique(distinct.ravel(), return_inverse=True)
    vectors, (a, b, c) = unit(rows.matrix(asked, "projected")), places.reshape(-1, 3).T
    best, answers = np.full(len(distinct), -np.inf), np.full(len(distinct), -1)
    for first in range(0, rows.word_count, _BLOCK_WORDS):
        words = np.arange(first, min(first + _BLOCK_WORDS, rows.word_count))
        cosines = vectors @ unit(rows.matrix(words, "projected")).T
        plus, minus = (np.where(asked[:, None] == words, -np.inf, x) for x in (cosines, -cosines))
        for start in range(0, len(distinct), _BLOCK_QUESTIONS):
            some = slice(start, start + _BLOCK_QUESTIONS)
            scores = plus[b[some]] + minus[a[some]] + plus[c[some]]
            top = scores.max(axis=1)
            is_better = top > best[some]
            best[some][is_better] = top[is_better]
            answers[some][is_better] = words[scores[is_better].argmax(axis=1)]
    return answers[back.ravel()]


def text_system(rows: Rows, method: str) -> System:
    """A sentence method with its options after colons, as in `subspace:rank=3:centre`."""
    name, options = _parse_method(method)

    def score(pairs: Sequence[Pair]) -> Scores:
        found = np.nan_to_num(similarities(rows, pairs, name, **options))  # an empty text scores 0
        return _with_coverage(found, rows, pairs, name, **options)

    return System(rows.name, method, score)


def _with_coverage(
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


def baseline_model(rows: Rows) -> str | None:
    """The model's name, for a file that `phrasespace baseline` wrote."""
    return (training_record(rows) or {}).get("model")


def has_encoder(rows: Rows) -> bool:
    """True of a baseline that is scored only on texts, and in its own way."""
    model = MODELS.get(str(baseline_model(rows)))
    return bool(model and model.encoder)


def encoder_system(rows: Rows) -> System:
    model = str(baseline_model(rows))
    encoder = resolve_name(MODELS[model].encoder)(rows)

    def score(pairs: Sequence[Pair]) -> Scores:
        return _with_coverage(encoder.similarities(pairs), rows, pairs, "average")

    return System(rows.name, model, score)


doc2vec_system = encoder_system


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
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError(
            "--sentence-model needs the sentence-transformers package. "
            "Install it with: pip install 'phrasespace[transformers]'"
        ) from None
    try:
        # The other form of weights is a pickle.
        return SentenceTransformer(name, model_kwargs={"use_safetensors": True})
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


def describe(rows: Rows) -> dict[str, Any]:
    return {
        "name": rows.name,
        "tokens": rows.token_count,
        "words": rows.word_count,
        "dimensions": rows.width("projected"),
        "settings": dict(rows.settings),
    }
