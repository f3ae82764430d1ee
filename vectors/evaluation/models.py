"""Systems that make a text's vector without composing the rows of a space."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corpora.errors import InputError
from vectors.baselines import Doc2Vec, require_gensim, training_record
from vectors.evaluation.systems import (
    Pair,
    Scores,
    System,
    distinct_texts,
    pair_cosines,
    with_coverage,
)
from vectors.rows import Rows


def baseline_model(rows: Rows) -> str | None:
    """`skip-gram` or `doc2vec` for a file that `phrasespace baseline` wrote."""
    return (training_record(rows) or {}).get("model")


def doc2vec_system(rows: Rows) -> System:
    # Before any other system is scored.
    require_gensim(f"The doc2vec baseline {rows.name}")

    def score(pairs: Sequence[Pair]) -> Scores:
        return with_coverage(Doc2Vec(rows).similarities(pairs), rows, pairs, "average")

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
