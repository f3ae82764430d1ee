"""Other models, trained on a space's own tokens, to compare it with."""

import logging
import tempfile
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.files import new_file
from vectors.baselines.gensim_training import train
from vectors.built_rows import StoredRows
from vectors.formats.description import Description
from vectors.formats.writer import require_gensim, write_npz
from vectors.space import Space, open_rows
from vectors.store.layout import AnyPath, require_harmless

MODELS = ("skip-gram", "doc2vec")
_USUAL_MIN_COUNT = 20


def baseline(
    space: Space | AnyPath,
    out: AnyPath = "baselines",
    *,
    models: str | Iterable[str] = MODELS,
    dim: int = 300,
    window: int = 5,
    epochs: int = 5,
    negative: int = 5,
    sample: float = 1e-4,
    min_count: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
) -> dict[str, Path]:
    """Train other models on a space's tokens, and return each one's vector file by its name.

    Args:
        space: A built space that still has its tokens, or its path.
        out: The folder for the files, each named `MODEL.npz`.
        models: "skip-gram", "doc2vec", or a list of them.
        dim: The number of dimensions.
        window: Skip-gram's widest window, to each side. doc2vec has none.
        epochs: Passes over the corpus.
        negative: Negative samples for each word.
        sample: The subsampling threshold; 0 for none.
        min_count: The lowest frequency of a word. By default 20, or the space's if lower.
        seed: The random seed. It gives the same vectors twice only with `jobs=1`.
        jobs: Threads. By default one for each core.
        force: Replace files that exist.

    Example:
        >>> files = baseline("wiki", models="skip-gram", dim=100)
        >>> Space.load(files["skip-gram"]).neighbours("film")
    """
    from joblib import cpu_count

    chosen = [models] if isinstance(models, str) else list(models)
    paths = {model: baseline_path(out, model) for model in chosen}
    if not paths:
        raise InputError(f"No baseline is named. Choose from {', '.join(MODELS)}.")
    require_harmless(paths.values())
    for path in paths.values():
        if path.exists() and not force:
            raise InputError(f"{path} exists. Leave it out of --models, or add --force.")
    rows = space.rows if isinstance(space, Space) else open_rows(space)
    if not isinstance(rows, StoredRows):
        raise InputError(f"{rows.name} is a vector file, which has no tokens. Give a built space.")
    if not 0 <= sample < 1:
        raise InputError(f"sample must be at least 0 and below 1, not {sample}.")
    if min_count is None:
        min_count = min(_USUAL_MIN_COUNT, rows.settings["min_count"])
    settings = {
        "dim": _whole("dim", dim, highest=10_000),
        "window": _whole("window", window, highest=1000),
        "epochs": _whole("epochs", epochs, highest=1000),
        "negative": _whole("negative", negative, highest=1000),
        "sample": float(sample),
        "min_count": _whole("min_count", min_count),
        "seed": _whole("seed", seed, 0, 2**32 - 1),
    }
    jobs = _whole("jobs", cpu_count() if jobs is None else jobs)
    for model, path in paths.items():
        _write(rows, model, settings, jobs, path, force)
    return paths


def baseline_path(folder: AnyPath, model: str) -> Path:
    if model not in MODELS:
        raise InputError(f"There is no baseline {model!r}. Choose from {', '.join(MODELS)}.")
    return Path(folder) / f"{model}.npz"


def _whole(name: str, value: int, lowest: int = 1, highest: int = 2**62) -> int:
    if not (isinstance(value, Integral) and lowest <= value <= highest):
        span = f"{lowest} or more" if highest == 2**62 else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} must be a whole number, {span}, not {value!r}.")
    return int(value)


def _write(
    rows: StoredRows, model: str, settings: dict[str, Any], jobs: int, path: Path, force: bool
) -> None:
    """Train one model, and store it as an npz vector file with the record of its training."""
    tokens, least = rows.tokens, settings["min_count"]
    counts = tokens.lemma_counts[tokens.lemma_counts >= least].tolist()
    if len(counts) < 2:
        raise InputError(
            f"Fewer than two words of {rows.name} occur {least:,} times. Lower --min-count."
        )
    gensim = require_gensim(f"Training {model}")
    with (
        new_file(path, force, binary=True) as file,
        # Beside the result, as the system's temporary folder may be too small for a corpus.
        tempfile.TemporaryDirectory(
            prefix=".training-", dir=path.parent, ignore_cleanup_errors=True
        ) as scratch,
    ):
        vectors, times = train(tokens, counts, model, settings, jobs, Path(scratch))
        record: dict[str, Any] = {"model": model, **times, "jobs": jobs, "tokens": rows.token_count}
        record |= {"words": len(counts), "gensim": gensim.__version__, "settings": settings}
        keys = [tokens.lemmas[index] for index in range(len(counts))]
        stop_words = sorted(rows.stop_words)
        description = Description(tokens.rules, stop_words, False, rows.token_count, counts, record)
        write_npz(file, keys, [vectors], description)
    logging.getLogger("phrasespace").info(
        f"Trained {model} for {len(counts):,} words in {times['seconds']:.1f} s, "
        f"on {jobs} thread{'s' * (jobs > 1)}: {path}"
    )
