"""Other models, trained on a space's own tokens, to compare it with."""

import math
import tempfile
import time
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from corpora.errors import AnyPath, InputError
from corpora.extras import require_extra
from corpora.files import new_file
from corpora.log import log
from corpora.machine import usable_cores
from corpora.store.layout import require_harmless
from vectors.evaluation.baselines.interface import Training
from vectors.formats.description import Description
from vectors.formats.writer import write_npz
from vectors.parts import Parts
from vectors.space import Space, parts_of


class Model(NamedTuple):
    """It takes the settings of which it has `defaults`, and `min_count` and `seed`.

    Code is named as `module:name`, and imported when it is used. `trainer` takes a `Training` and
    returns `Trained`. `encoder` is a `TextEncoder`; without one, the file is plain word vectors.
    `requires` is a module that comes with the extra of its package's name.
    """

    trainer: str
    defaults: Mapping[str, float]
    encoder: str = ""
    requires: str = ""
    reads_documents: bool = False


class Setting(NamedTuple):
    """A whole number up to `highest`, or if `lowest` is a float, any number below it."""

    meaning: str
    lowest: float
    highest: float


_GENSIM = Model(
    "vectors.evaluation.baselines.gensim_training:train",
    {"dim": 300, "window": 5, "epochs": 5, "negative": 5, "sample": 1e-4},
    requires="gensim",
)
MODELS = {
    "skip-gram": _GENSIM,
    "doc2vec": _GENSIM._replace(encoder="vectors.evaluation.baselines.doc2vec:Doc2Vec"),
    "glove": Model(
        "vectors.evaluation.baselines.glove:train",
        {"dim": 300, "window": 10, "epochs": 100, "rate": 0.05},
    ),
    "siamese-cbow": Model(
        "vectors.evaluation.baselines.siamese_cbow:train",
        {"dim": 300, "epochs": 1, "negative": 2, "batch": 100, "rate": 1e-4},
        reads_documents=True,
    ),
    "skip-thought": Model(
        "vectors.evaluation.baselines.skip_thought:train",
        {"dim": 620, "units": 2400, "words": 20_000, "epochs": 5, "steps": math.inf}
        | {"batch": 128, "rate": 2e-4, "bits": 32, "interval": 600},
        encoder="vectors.evaluation.baselines.skip_thought:SkipThought",
        requires="torch.accelerator",
        reads_documents=True,
    ),
}
USUAL_MODELS = ("skip-gram", "doc2vec")
# Each is a keyword of `baseline`, and a flag.
SETTINGS = {
    "dim": Setting("dimensions", 1, 10_000),
    "window": Setting("the widest window, to each side", 1, 1000),
    "epochs": Setting("passes over the corpus", 1, 1000),
    "negative": Setting("negative samples", 1, 1000),
    "sample": Setting("the subsampling threshold; 0 for none", 0.0, 1),
    "batch": Setting("sentences in a step", 1, 100_000),
    "rate": Setting("the first learning rate", 0.0, 1000),
    "units": Setting("the size of a sentence's vector", 1, 20_000),
    "words": Setting("the most words to learn", 2, 10_000_000),
    "steps": Setting("the most steps; 0 for an untrained network", 0, 2**62),
    "bits": Setting("32, or 16 on a processor that has bfloat16", 16, 32),
    "interval": Setting("seconds between checkpoints", 0, 2**62),
}
_USUAL_MIN_COUNT = 20


def baseline(
    space: Space | AnyPath,
    out: AnyPath = "baselines",
    *,
    models: str | Iterable[str] = USUAL_MODELS,
    dim: int | None = None,
    window: int | None = None,
    epochs: int | None = None,
    negative: int | None = None,
    sample: float | None = None,
    batch: int | None = None,
    rate: float | None = None,
    units: int | None = None,
    words: int | None = None,
    steps: int | None = None,
    bits: int | None = None,
    interval: int | None = None,
    min_count: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
) -> dict[str, Path]:
    """Train other models on a space's tokens, and return each one's vector file by its name.

    A setting goes to each model that has it. Where none is given, each has its own default.

    Args:
        space: A built space that still has its tokens, or its path.
        out: The folder for the files, each named `MODEL.npz`.
        models: "skip-gram", "doc2vec", "glove", "siamese-cbow", "skip-thought", or a list of them.
        dim: The number of dimensions.
        window: The widest window of skip-gram and GloVe, to each side.
        epochs: Passes over the corpus.
        negative: Negative samples for each word, or in Siamese CBOW for each sentence.
        sample: The subsampling threshold; 0 for none.
        batch: The sentences in one step of training.
        rate: The first learning rate, of any model but skip-gram and doc2vec.
        units: The size of skip-thought's vector for a sentence.
        words: The most words that skip-thought learns.
        steps: The most steps that skip-thought takes; 0 for the untrained network.
        bits: 32, or 16 for skip-thought to multiply in bfloat16.
        interval: The seconds between skip-thought's checkpoints.
        min_count: The lowest frequency of a word. By default 20, or the space's if lower.
        seed: The random seed. It gives the same vectors twice only with `jobs=1`.
        jobs: Threads. By default one for each core.
        force: Replace files that exist.

    Example:
        >>> files = baseline("wiki", models="skip-gram", dim=100)
        >>> Space.load(files["skip-gram"]).neighbours("film")
    """
    given = {name: value for name, value in locals().items() if name in SETTINGS}
    chosen = [models] if isinstance(models, str) else list(models)
    paths = {model: baseline_path(out, model) for model in chosen}
    if not paths:
        raise InputError(f"No baseline is named. Choose from {', '.join(MODELS)}.")
    require_harmless(paths.values())
    for path in paths.values():
        if path.exists() and not force:
            raise InputError(f"{path} exists. Leave it out of --models, or add --force.")
    parts = parts_of(space)
    corpus = parts.require_built("Training").corpus
    if min_count is None:
        min_count = min(_USUAL_MIN_COUNT, parts.settings["min_count"])
    shared = {
        "min_count": _whole("min_count", min_count),
        "seed": _whole("seed", seed, 0, 2**32 - 1),
    }
    settings = _settings(list(paths), given)
    jobs = _whole("jobs", usable_cores() if jobs is None else jobs)
    counts = corpus.lexicon.lemma_counts[corpus.lexicon.lemma_counts >= min_count].tolist()
    if len(counts) < 2:
        raise InputError(
            f"Fewer than two words of {parts.name} occur {min_count:,} times. Lower --min-count."
        )
    for model in paths:
        if MODELS[model].requires:
            require_extra(
                MODELS[model].requires,
                MODELS[model].requires.partition(".")[0],
                f"Training {model}",
            )
        if MODELS[model].reads_documents:
            corpus.require_documents(f"Training {model}")
    for model, path in paths.items():
        _write(parts, model, counts, settings[model] | shared, jobs, path, force)
    return paths


def baseline_path(folder: AnyPath, model: str) -> Path:
    if model not in MODELS:
        raise InputError(f"There is no baseline {model!r}. Choose from {', '.join(MODELS)}.")
    return Path(folder) / f"{model}.npz"


def _settings(models: list[str], given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each model's defaults, but for what is given."""
    settings = {model: dict(MODELS[model].defaults) for model in models}
    for name, value in given.items():
        if value is None:
            continue
        _, lowest, highest = SETTINGS[name]
        value = (_whole if isinstance(lowest, int) else _real)(name, value, lowest, highest)
        takers = [own for own in settings.values() if name in own]
        if not takers:
            raise InputError(f"--{name} is no setting of {' or '.join(models)}. Leave it out.")
        for own in takers:
            own[name] = value
    return settings


def _whole(name: str, value: Any, lowest: float = 1, highest: float = 2**62) -> int:
    if not (isinstance(value, Integral) and lowest <= int(value) <= highest):
        span = f"{lowest} or more" if highest == 2**62 else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} must be a whole number, {span}, not {value!r}.")
    return int(value)


def _real(name: str, value: Any, lowest: float, highest: float) -> float:
    if not (isinstance(value, Real) and lowest <= float(value) < highest):
        raise InputError(f"{name} must be at least {lowest:g} and below {highest:,}, not {value}.")
    return float(value)


def _write(
    space: Parts,
    model: str,
    counts: list[int],
    settings: dict[str, Any],
    jobs: int,
    path: Path,
    force: bool,
) -> None:
    """Train one model, and store it as an npz vector file with the record of its training."""
    train, tokens = resolve_name(MODELS[model].trainer), space.require_built("Training").corpus
    checkpoint = path.with_suffix(".checkpoint")
    with (
        new_file(path, force, binary=True) as file,
        # Beside the result, as the system's temporary folder may be too small for a corpus.
        tempfile.TemporaryDirectory(
            prefix=".training-", dir=path.parent, ignore_cleanup_errors=True
        ) as scratch,
    ):
        started, cpu_started = time.perf_counter(), time.process_time()
        trained = train(
            Training(model, tokens, counts, settings, jobs, Path(scratch), checkpoint, space)
        )
        counts = counts[: len(trained.vectors)]
        record: dict[str, Any] = {
            "model": model,
            "seconds": round(time.perf_counter() - started, 3),
            "cpu_seconds": round(time.process_time() - cpu_started, 3),
            "jobs": jobs,
            "tokens": space.keys.token_count,
            "words": len(counts),
            "settings": settings,
            **trained.record,
        }
        keys = [tokens.lexicon.lemmas[index] for index in range(len(counts))]
        stop_words = sorted(space.analyser.stop_words)
        description = Description(
            tokens.lexicon.rules, stop_words, False, space.keys.token_count, counts, record
        )
        write_npz(file, keys, [trained.vectors], description, further=trained.arrays.items())
    # Beside a model that saves none, a file of that name is the user's.
    if "interval" in settings and not trained.keeps_checkpoint:
        checkpoint.unlink(missing_ok=True)
    log.info(
        f"Trained {model} for {len(counts):,} words in {record['seconds']:.1f} s, "
        f"on {jobs} thread{'s' * (jobs > 1)}: {path}"
    )
