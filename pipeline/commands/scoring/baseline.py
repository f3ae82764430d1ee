"""`phrasespace baseline`: skip-gram and doc2vec, trained on a space's tokens."""

import argparse

from corpora.errors import InputError
from pipeline.console import say
from pipeline.engine.resources import usable_cores
from vectors.baselines import MODELS, Training, baseline_path, train_baseline
from vectors.opening import open_rows
from vectors.store.layout import require_harmless

_SETTINGS = {
    "dim": "dimensions",
    "window": "skip-gram's widest window, to each side",
    "epochs": "passes over the corpus",
    "negative": "negative samples",
    "sample": "the subsampling threshold; 0 for none",
    "seed": "the random seed",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument(
        "-o", "--out", metavar="DIR", default="baselines", help="for MODEL.npz (default: baselines)"
    )
    parser.add_argument("--models", default=",".join(MODELS), help="default: %(default)s")
    for name, meaning in _SETTINGS.items():
        default = getattr(Training, name)
        parser.add_argument(
            f"--{name}", type=type(default), default=default, help=f"{meaning} (default: {default})"
        )
    parser.add_argument(
        "--min-count", type=int, help="the lowest frequency (default: 20, or the space's if lower)"
    )
    parser.add_argument("--jobs", type=int, help="threads (default: one for each core)")
    parser.add_argument("--force", action="store_true", help="replace models that exist")


def run(arguments: argparse.Namespace) -> None:
    training = Training(**{name: getattr(arguments, name) for name in (*_SETTINGS, "min_count")})
    models = [model.strip() for model in arguments.models.split(",")]
    paths = {model: baseline_path(arguments.out, model) for model in models}
    require_harmless(paths.values())
    for path in paths.values():
        if path.exists() and not arguments.force:
            raise InputError(f"{path} exists. Leave it out of --models, or add --force.")
    rows = open_rows(arguments.space)
    jobs = usable_cores() if arguments.jobs is None else arguments.jobs
    for model, path in paths.items():
        record = train_baseline(rows, model, arguments.out, training, jobs, arguments.force)
        say(
            f"Trained {model} for {record['words']:,} words in {record['seconds']:.1f} s, "
            f"with --jobs {jobs}: {path}"
        )
