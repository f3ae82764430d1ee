"""Training skip-gram and doc2vec by gensim, from the text file that it reads without Python's lock.

In that file each word is a short code. As all codes are equally long, gensim's workers, which
divide the file by bytes, get equally many tokens.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np

from corpora.store.corpus import Corpus
from vectors.evaluation.baselines.interface import Trained, Training

# doc2vec learns a vector for each passage of about this many tokens.
_PASSAGE_TOKENS = 100
_FIRST_DIGIT, _DIGITS = ord("!"), 94


def untrained(model: str, settings: dict[str, Any], frequencies: dict[str, int], jobs: int) -> Any:
    """gensim's model, with its vocabulary."""
    from gensim.models import Doc2Vec, Word2Vec

    shared = {name: settings[name] for name in ("window", "epochs", "negative", "sample", "seed")}
    shared |= {"vector_size": settings["dim"], "min_count": 1, "sorted_vocab": 0, "workers": jobs}
    network = Word2Vec(sg=1, **shared) if model == "skip-gram" else Doc2Vec(dm=0, **shared)
    network.build_vocab_from_freq(frequencies)
    return network


def train(training: Training) -> Trained:
    """The recorded times are those of gensim's training alone."""
    import gensim
    from gensim.models.callbacks import CallbackAny2Vec
    from threadpoolctl import threadpool_limits

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: Any) -> None:
            bar.update()

    model, counts = training.model, training.counts
    corpus = training.scratch / "corpus.txt"
    line_tokens = _PASSAGE_TOKENS if model == "doc2vec" else 1
    lines = write_corpus_file(training.tokens, len(counts), line_tokens, corpus)
    jobs = min(training.threads, lines)
    started, cpu_started = time.perf_counter(), time.process_time()
    network = untrained(
        model, training.settings, dict(zip(word_codes(len(counts)), counts, strict=True)), jobs
    )
    if model == "doc2vec":
        _add_passages(network, lines, training.scratch / "passages.bin")
    with (
        threadpool_limits(1),
        training.progress(network.epochs, "epoch") as bar,
    ):
        network.train(
            corpus_file=str(corpus),
            total_words=sum(counts),
            # Each worker lowers its learning rate by its own progress through this many lines.
            total_examples=lines // jobs,
            epochs=network.epochs,
            callbacks=[Progress()],
        )
    record = {
        "seconds": round(time.perf_counter() - started, 3),
        "cpu_seconds": round(time.process_time() - cpu_started, 3),
        "gensim": gensim.__version__,
    }
    # Distributed bag of words learns, for each word, only the weights that predict it.
    return Trained(network.syn1neg if model == "doc2vec" else network.wv.vectors, record)


def _add_passages(network: Any, count: int, path: Path) -> None:
    """Random starting vectors, as gensim's own, but in a file: they grow with the corpus."""
    width = network.vector_size
    generator = np.random.default_rng(network.seed)
    with open(path, "wb") as file:
        for start in range(0, count, 4096):
            block = generator.random((min(4096, count - start), width), np.float32)
            file.write(((2 * block - 1) / width).data)
    network.dv.vectors = np.memmap(path, np.float32, "r+", shape=(count, width))
    network.dv.index_to_key = range(count)


def word_codes(word_count: int) -> list[str]:
    return _code_table(word_count).tobytes().decode().split()


def write_corpus_file(corpus: Corpus, word_count: int, line_tokens: int, path: Path) -> int:
    """Write the most frequent `word_count` lemmas, and return the number of lines.

    A line ends at the first sentence's end after each multiple of `line_tokens` tokens, so 1 gives
    a sentence a line.
    """
    table = _code_table(word_count)
    lines = 0
    with open(path, "wb") as file:
        for index in range(corpus.chunk_count):
            chunk = corpus.chunk(index)
            kept = chunk.tokens < word_count
            text = table[chunk.tokens[kept]]
            if not len(text):
                continue
            ends = np.append(0, np.cumsum(kept))[chunk.sentences]
            ends = np.union1d(ends[1:][np.diff(ends // line_tokens) > 0], [len(text)])
            text[ends - 1, -1] = ord("\n")
            file.write(text.data)
            lines += len(ends)
    return lines


def _code_table(word_count: int) -> np.ndarray:
    """One row of bytes for each word: its digits and a space."""
    length = 1
    while _DIGITS**length < word_count:
        length += 1
    table = np.full((word_count, length + 1), ord(" "), np.uint8)
    places = _DIGITS ** np.arange(length)
    table[:, :length] = _FIRST_DIGIT + np.arange(word_count)[:, None] // places % _DIGITS
    return table
