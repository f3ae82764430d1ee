"""What a baseline's trainer is given and returns, and how its file is read again."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.store.corpus import Corpus
from vectors.composition.composer import chunks
from vectors.parts import Parts
from vectors.rows import unit


class Training(NamedTuple):
    """`counts` are those of the lemmas that are frequent enough, whose ids are the lowest.

    `scratch` is removed whatever happens. A file at `checkpoint` stays until the model is stored.
    """

    model: str
    tokens: Corpus
    counts: list[int]
    settings: dict[str, Any]
    threads: int
    scratch: Path
    checkpoint: Path
    space: Parts

    def progress(self, total: int, unit: str, stage: str = "") -> Any:
        from tqdm import tqdm

        title = f"{self.model} {stage}".strip()
        return tqdm(total=total, desc=title, unit=unit, disable=None, leave=False)


class Trained(NamedTuple):
    """A vector for each of the job's words, or for the first so many.

    `record` adds to the training record, and may replace its times. `arrays` are stored by name.
    """

    vectors: np.ndarray
    record: Mapping[str, Any] = {}
    arrays: Mapping[str, np.ndarray] = {}
    keeps_checkpoint: bool = False  # as the training can go on


class TextEncoder(ABC):
    """A stored baseline that has its own way from a text to a vector."""

    def __init__(self, space: Parts) -> None:
        self.space = space

    @abstractmethod
    def infer(self, texts: Iterable[str]) -> np.ndarray:
        """One row for each text: zeros where it has no known word."""

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        scores = [np.empty(0)]
        for chunk in chunks(pairs):
            texts = list(dict.fromkeys(chain.from_iterable(chunk)))
            vectors = dict(zip(texts, unit(self.infer(texts).astype(np.float64)), strict=True))
            scores.append(np.array([vectors[left] @ vectors[right] for left, right in chunk]))
        return np.concatenate(scores)


def require_finite(loss: float, training: Training) -> None:
    if not np.isfinite(loss):
        rate = training.settings["rate"]
        raise InputError(f"Training {training.model} diverged at a rate of {rate:g}. Lower --rate.")
