"""Siamese CBOW (Kenter, Borisov and de Rijke 2016): word vectors that are trained to be averaged.

An example is a sentence, the two beside it in its document, and some from anywhere.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.jit import kernel
from corpora.text.packed import offsets_of
from vectors.evaluation.baselines.interface import Trained, Training, require_finite

_FIRST_SPREAD = 0.01
_TASK_EXAMPLES = 10_000


class Sentences(NamedTuple):
    """Sentence i is `tokens[starts[i] : starts[i + 1]]`, without its rare words.

    `middles` are those with a sentence of their document on each side, none of the three empty.
    """

    tokens: np.ndarray
    starts: np.ndarray
    middles: np.ndarray


def train(training: Training) -> Trained:
    """Threads share the vectors without a lock."""
    dim, epochs, batch, seed = (
        training.settings[name] for name in ("dim", "epochs", "batch", "seed")
    )
    tokens, starts, middles = read_sentences(training)
    anywhere = np.flatnonzero(np.diff(starts))
    generator = np.random.default_rng(seed)
    vectors = generator.standard_normal((len(training.counts), dim), np.float32) * _FIRST_SPREAD
    size = batch * -(-_TASK_EXAMPLES // batch)
    firsts = range(0, len(middles), size)

    def learn(epoch: int, first: int) -> float:
        own = middles[first : first + size]
        shape = len(own), training.settings["negative"]
        others = np.random.default_rng([seed, epoch + 1, first]).choice(anywhere, shape)
        examples = np.column_stack([own, own - 1, own + 1, others])
        done = (epoch + (first + np.arange(0, len(own), batch)) / len(middles)) / epochs
        return descend(
            vectors, tokens, starts, examples, batch, training.settings["rate"] * (1 - done)
        )

    losses = [0.0] * epochs
    with (
        ThreadPoolExecutor(training.threads) as pool,
        training.progress(epochs * len(firsts), "part") as bar,
    ):
        for epoch in range(epochs):
            generator.shuffle(middles)
            for loss in pool.map(learn, [epoch] * len(firsts), firsts):
                require_finite(loss, training)
                losses[epoch] += loss / len(middles)
                bar.update()
    return Trained(vectors, {"examples": len(middles), "losses": losses})


def read_sentences(training: Training) -> Sentences:
    """The tokens go to a file, as they grow with the corpus."""
    path, sizes, documents = training.scratch / "tokens.bin", [], []
    with open(path, "wb") as file:
        for chunk in map(training.tokens.chunk, range(training.tokens.chunk_count)):
            assert chunk.documents is not None
            kept = chunk.tokens < len(training.counts)
            file.write(chunk.tokens[kept].astype(np.uint32).data)
            sizes.append(np.diff(offsets_of(kept)[chunk.sentences]))
            documents.append(chunk.documents)
    size, document = np.concatenate(sizes), np.concatenate(documents)
    joined = (document[:-1] == document[1:]) & (size[:-1] > 0) & (size[1:] > 0)
    middles = np.flatnonzero(joined[:-1] & joined[1:]) + 1
    if not len(middles):
        raise InputError(
            f"{training.model} learns from three sentences in a row, and no document has them. "
            "Build the space from whole documents, or lower --min-count."
        )
    return Sentences(np.asarray(np.memmap(path, np.uint32, "r")), offsets_of(size), middles)


@kernel(fastmath={"reassoc", "contract"})
def descend(
    vectors: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    examples: np.ndarray,
    batch: int,
    rates: np.ndarray,
) -> float:
    """One step on the mean loss of each batch, at `rates` (batches,). Returns the losses' sum.

    `vectors` is (words, dim). A row of `examples` (examples, 3 + negatives) numbers a sentence,
    its two neighbours and the others. `tokens` and `starts` are as in `Sentences`.
    """
    dim, width, loss = vectors.shape[1], examples.shape[1], 0.0
    # A cosine is the same for the words' sum as for their mean.
    sums = np.empty((min(batch, len(examples)) * width, dim), np.float32)
    for step in range(len(rates)):
        sentences = examples[step * batch : (step + 1) * batch].ravel()
        sums[:] = 0
        for place, sentence in enumerate(sentences):
            for token in tokens[starts[sentence] : starts[sentence + 1]]:
                for axis in range(dim):
                    sums[place, axis] += vectors[token, axis]
        for first in range(0, len(sentences), width):
            loss += _to_gradients(sums[first : first + width])
        rate = np.float32(rates[step] * width / len(sentences))
        for place, sentence in enumerate(sentences):
            for token in tokens[starts[sentence] : starts[sentence + 1]]:
                for axis in range(dim):
                    vectors[token, axis] -= rate * sums[place, axis]
    return loss


@kernel(fastmath={"reassoc", "contract"})
def _to_gradients(sums: np.ndarray) -> float:
    """Replace an example's `sums` (3 + negatives, dim) by the gradients of its loss. Returns it."""
    width, dim = sums.shape
    scales, cosines = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for row in range(width):
        square, product = np.float32(1e-30), np.float32(0)
        for axis in range(dim):
            square += sums[row, axis] * sums[row, axis]
            product += sums[row, axis] * sums[0, axis]
        scales[row] = 1 / np.sqrt(square)
        cosines[row] = product * scales[row] * scales[0]
    total = np.exp(cosines[1:]).sum()
    own = sums[0] * scales[0]
    sums[0] = 0
    for row in range(1, width):
        slope = np.float32(np.exp(cosines[row]) / total - (0.5 if row < 3 else 0))
        cosine, scale, own_scale = cosines[row], scales[row], scales[0]
        for axis in range(dim):
            other = sums[row, axis] * scale
            sums[0, axis] += slope * own_scale * (other - cosine * own[axis])
            sums[row, axis] = slope * scale * (own[axis] - cosine * other)
    return np.log(total) - (cosines[1] + cosines[2]) / 2
