"""Skip-thought (Kiros et al. 2015) as a baseline. Only its training needs torch."""

import math
from collections.abc import Iterable

import numpy as np

from corpora.errors import InputError
from corpora.given import checked_texts
from corpora.log import log
from vectors.composition.composer import chunks
from vectors.evaluation.baselines.interface import TextEncoder, Trained, Training
from vectors.evaluation.baselines.skip_thought_triples import Triples
from vectors.evaluation.baselines.skip_thought_weights import (
    gru_shapes,
    network_shapes,
    opened,
    read_weights,
)
from vectors.parts import Parts
from vectors.rows import unit

# The settings that decide each step. The others say only when to stop, and when to save.
_DECISIVE = ("dim", "units", "words", "batch", "rate", "bits", "seed")
# A weight, its gradient, and Adam's two moments.
_BYTES_A_WEIGHT = 16
_BLOCK_TEXTS, _BLOCK_WORDS = 256, 8192


def train(job: Training) -> Trained:
    from vectors.evaluation.baselines.skip_thought_training import Trainer

    settings = job.settings | {"words": min(job.settings["words"], len(job.counts))}
    words, dim, units = settings["words"], settings["dim"], settings["units"]
    if settings["bits"] not in (16, 32):
        raise InputError(f"bits must be 16 or 32, not {settings['bits']}.")
    _require_memory(words, dim, units)
    triples = Triples(job.tokens, words, settings["batch"], job.scratch / "tokens")
    all_steps = settings["epochs"] * triples.steps_an_epoch
    steps = settings["steps"] = min(settings["steps"], all_steps)
    training = Trainer(triples, {name: settings[name] for name in _DECISIVE}, job.checkpoint)
    training.run(steps, settings["interval"], job.threads)
    weights, progress = training.weights, training.progress
    vectors = _expanded(weights["words"][:words], job.space, len(job.counts))
    record = {"dim": dim, "units": units, "words": words, "expanded_words": len(vectors) - words}
    record |= {"sentences": triples.seen_in(steps), "steps": steps, "loss": progress.loss}
    record |= {"seconds": round(progress.seconds, 3), "cpu_seconds": round(progress.cpu_seconds, 3)}
    record |= {"device": training.device, "settings": settings}
    encoder = {name: weights[name] for name in gru_shapes("encoder", dim, units)}
    encoder["unknown"] = weights["words"][words]
    if can_go_on := 0 < steps < all_steps:
        log.info(f"{job.checkpoint} is kept: with more --steps and --force, the training goes on.")
    return Trained(vectors, record, encoder, keeps_checkpoint=can_go_on)


def _require_memory(words: int, dim: int, units: int) -> None:
    import psutil

    size = _BYTES_A_WEIGHT * sum(map(math.prod, network_shapes(words, dim, units).values()))
    if size > psutil.virtual_memory().total:
        raise InputError(
            f"This skip-thought network needs {size / 1e9:,.0f} GB, more than the machine has. "
            "Lower --units, --words or --dim."
        )


def _expanded(learnt: np.ndarray, space: Parts, most: int) -> np.ndarray:
    """The paper's vocabulary expansion: rarer words get a linear map of a space's vectors."""
    first, stop = len(learnt), min(most, space.keys.word_count)
    if stop <= first:
        return learnt

    def sources(start: int, end: int) -> np.ndarray:
        vectors = unit(space.vectors.matrix(np.arange(start, end), "projected"))
        return np.column_stack([vectors, np.ones(end - start, np.float32)])

    mapping = np.linalg.lstsq(sources(0, first), learnt, rcond=1e-5)[0]
    starts = range(first, stop, _BLOCK_WORDS)
    return np.vstack(
        [learnt, *(sources(at, min(at + _BLOCK_WORDS, stop)) @ mapping for at in starts)]
    )


class SkipThought(TextEncoder):
    """A text's vector is the encoder's state after its last word."""

    def __init__(self, space: Parts) -> None:
        super().__init__(space)
        units, dim = space.training.get("units"), space.vectors.width("projected")
        with opened(space.name, "Train the baseline again.") as archive:
            if not isinstance(units, int) or units < 1:
                raise ValueError("its record gives no number of units")
            shapes = gru_shapes("encoder", dim, units) | {"unknown": (dim,)}
            weights = read_weights(archive, shapes)
        self._input, self._recurrent, self._bias, self._unknown = weights.values()
        self._units = units

    def infer(self, texts: Iterable[str]) -> np.ndarray:
        blocks = [np.empty((0, self._units), np.float32)]
        for chunk in chunks(checked_texts(texts)):
            found = [list(map(self._row, words)) for words in self.space.analyse(chunk)]
            known = [at for at, text in enumerate(found) if max(text, default=-1) >= 0]
            known.sort(key=lambda at: -len(found[at]))
            blocks.append(np.zeros((len(chunk), self._units), np.float32))
            for start in range(0, len(known), _BLOCK_TEXTS):
                some = known[start : start + _BLOCK_TEXTS]
                blocks[-1][some] = self._encode([found[at] for at in some])
        return np.concatenate(blocks)

    def _row(self, word: str) -> int:
        return -1 if (row := self.space.keys.find(word)) is None else row

    def _encode(self, texts: list[list[int]]) -> np.ndarray:
        """Of texts by falling length, each as its words' rows."""
        from scipy.special import expit

        states, edge = np.zeros((len(texts), self._units), np.float32), 2 * self._units
        for place in range(len(texts[0])):
            rows = np.array([text[place] for text in texts if place < len(text)])
            vectors = self.space.vectors.matrix(rows.clip(0), "projected")
            vectors[rows < 0] = self._unknown
            state = states[: len(rows)]
            given, own = vectors @ self._input.T + self._bias, state @ self._recurrent.T
            reset, keep = np.hsplit(expit(given[:, :edge] + own[:, :edge]), 2)
            state[:] = keep * state + (1 - keep) * np.tanh(given[:, edge:] + reset * own[:, edge:])
        return states
