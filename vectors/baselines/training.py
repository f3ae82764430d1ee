"""Training a baseline, and storing it as an npz vector file with the record of its training."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora.errors import InputError
from corpora.files import new_file
from vectors.baselines.corpus_file import word_codes, write_corpus_file
from vectors.formats.description import Description
from vectors.formats.npz import write_npz
from vectors.rows import Rows

if TYPE_CHECKING:
    from vectors.store.tokens import TokenStore

MODELS = ("skip-gram", "doc2vec")
USUAL_MIN_COUNT = 20
# doc2vec learns a vector for each passage of about this many tokens.
PASSAGE_TOKENS = 100
_LIMITS = {"dim": 10_000, "window": 1000, "epochs": 1000, "negative": 1000, "min_count": 2**62}


@dataclass(frozen=True)
class Training:
    """Without `min_count`: 20, or the space's own if that is lower. doc2vec has no window."""

    dim: int = 300
    window: int = 5
    epochs: int = 5
    negative: int = 5
    sample: float = 1e-4
    min_count: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, highest in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not 1 <= value <= highest:
                allowed = "1 or more" if name == "min_count" else f"from 1 to {highest:,}"
                raise InputError(f"{name} must be {allowed}, not {value}.")
        if not 0 <= self.sample < 1:
            raise InputError(f"sample must be at least 0 and below 1, not {self.sample}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be from 0 to {2**32 - 1}, not {self.seed}.")


def require_gensim(purpose: str) -> Any:
    """The package, which an installation may lack."""
    try:
        import gensim
    except ImportError:
        raise InputError(
            f"{purpose} needs gensim, which is not installed. Run `pip install gensim`, on a "
            "Python for which it has wheels: 3.11 to 3.13."
        ) from None
    return gensim


def baseline_path(folder: str | os.PathLike[str], model: str) -> Path:
    if model not in MODELS:
        raise InputError(f"There is no baseline {model!r}. Choose from {', '.join(MODELS)}.")
    return Path(folder) / f"{model}.npz"


def train_baseline(
    rows: Rows,
    model: str,
    folder: str | os.PathLike[str],
    training: Training | None = None,
    jobs: int = 1,
    force: bool = False,
) -> dict[str, Any]:
    """Write the model into `folder`, and return its record. One job gives repeatable vectors.

    The record's `seconds` are gensim's training alone, without writing its input or its result.
    """
    path = baseline_path(folder, model)
    tokens, settings = _tokens_of(rows), asdict(training or Training())
    if jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    if settings["min_count"] is None:
        settings["min_count"] = min(USUAL_MIN_COUNT, rows.settings["min_count"])
    counts = tokens.lemma_counts[tokens.lemma_counts >= settings["min_count"]].tolist()
    if len(counts) < 2:
        raise InputError(
            f"Fewer than two words of {rows.name} occur {settings['min_count']:,} times. "
            "Lower --min-count."
        )
    gensim = require_gensim(f"Training {model}")
    with (
        new_file(path, force, binary=True) as file,
        # Beside the result, as the system's temporary folder may be too small for a corpus.
        tempfile.TemporaryDirectory(
            prefix=".training-", dir=path.parent, ignore_cleanup_errors=True
        ) as scratch,
    ):
        vectors, times = _train(tokens, counts, model, settings, jobs, Path(scratch))
        record: dict[str, Any] = {"model": model, **times, "jobs": jobs, "tokens": rows.token_count}
        record |= {"words": len(counts), "gensim": gensim.__version__, "settings": settings}
        keys = [tokens.lemmas[index] for index in range(len(counts))]
        stop_words = sorted(rows.stop_words)
        description = Description(tokens.rules, stop_words, False, rows.token_count, counts, record)
        write_npz(file, keys, [vectors], description)
    return record


def untrained(model: str, settings: dict[str, Any], frequencies: dict[str, int], jobs: int) -> Any:
    """gensim's model, with its vocabulary."""
    from gensim.models import Doc2Vec, Word2Vec

    shared = {name: settings[name] for name in ("window", "epochs", "negative", "sample", "seed")}
    shared |= {"vector_size": settings["dim"], "min_count": 1, "sorted_vocab": 0, "workers": jobs}
    network = Word2Vec(sg=1, **shared) if model == "skip-gram" else Doc2Vec(dm=0, **shared)
    network.build_vocab_from_freq(frequencies)
    return network


def _tokens_of(rows: Rows) -> "TokenStore":
    if not rows.settings:
        raise InputError(f"{rows.name} is a vector file, which has no tokens. Give a built space.")
    return rows.tokens  # type: ignore[attr-defined]


def _train(
    tokens: "TokenStore",
    counts: list[int],
    model: str,
    settings: dict[str, Any],
    jobs: int,
    scratch: Path,
) -> tuple[np.ndarray, dict[str, float]]:
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    corpus = scratch / "corpus.txt"
    line_tokens = PASSAGE_TOKENS if model == "doc2vec" else 1
    lines = write_corpus_file(tokens, len(counts), line_tokens, corpus)
    jobs = min(jobs, lines)
    started, cpu_started = time.perf_counter(), time.process_time()
    network = untrained(
        model, settings, dict(zip(word_codes(len(counts)), counts, strict=True)), jobs
    )
    if model == "doc2vec":
        _add_passages(network, lines, scratch / "passages.bin")
    with (
        threadpool_limits(1),
        tqdm(total=network.epochs, desc=model, unit="epoch", disable=None, leave=False) as bar,
    ):
        network.train(
            corpus_file=str(corpus),
            total_words=sum(counts),
            # Each worker lowers its learning rate by its own progress through this many lines.
            total_examples=lines // jobs,
            epochs=network.epochs,
            callbacks=[_after_each_epoch(bar.update)],
        )
    times = {
        "seconds": round(time.perf_counter() - started, 3),
        "cpu_seconds": round(time.process_time() - cpu_started, 3),
    }
    # Distributed bag of words learns, for each word, only the weights that predict it.
    return (network.syn1neg if model == "doc2vec" else network.wv.vectors), times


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


def _after_each_epoch(call: Callable[[], object]) -> Any:
    from gensim.models.callbacks import CallbackAny2Vec

    class Callback(CallbackAny2Vec):
        def on_epoch_end(self, model: Any) -> None:
            call()

    return Callback()
