"""The things that are scored: a space with a view or a method, or a model of whole texts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from vectors.baselines.doc2vec import Doc2Vec, training_record
from vectors.composition import coverage, default_method, similarities
from vectors.composition.batches import unit
from vectors.composition.methods import choose
from vectors.evaluation.cached_rows import remembering
from vectors.formats.writer import require_gensim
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


def systems_of(rows: Rows, views: Sequence[str], methods: Sequence[str]) -> list[System]:
    """One for each view and each method, or for the space's own. doc2vec has only its inference."""
    if baseline_model(rows) == "doc2vec":
        return [doc2vec_system(rows)]
    rows = remembering(rows)
    words = [word_system(rows, view) for view in views or ["projected"]]
    return words + [text_system(rows, method) for method in methods or [default_method(rows)]]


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


def text_system(rows: Rows, method: str) -> System:
    """A sentence method with its options after colons, as in `subspace:rank=3:centre`."""
    name, options = _parse_method(method)

    def score(pairs: Sequence[Pair]) -> Scores:
        found = similarities(rows, pairs, name, **options)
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
    """`skip-gram` or `doc2vec` for a file that `phrasespace baseline` wrote."""
    return (training_record(rows) or {}).get("model")


def doc2vec_system(rows: Rows) -> System:
    # Before any other system is scored.
    require_gensim(f"The doc2vec baseline {rows.name}")

    def score(pairs: Sequence[Pair]) -> Scores:
        return _with_coverage(Doc2Vec(rows).similarities(pairs), rows, pairs, "average")

    return System(rows.name, "doc2vec", score)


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
    return settings.get("preset") == "best" or any("blend" in name.lower() for name in methods)


def describe(rows: Rows) -> dict[str, Any]:
    return {
        "name": rows.name,
        "tokens": rows.token_count,
        "words": rows.word_count,
        "dimensions": rows.width("projected"),
        "settings": dict(rows.settings),
    }
