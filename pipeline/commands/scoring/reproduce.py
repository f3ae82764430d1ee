"""`phrasespace reproduce`: run both papers' experiments on a space, and write the report."""

import argparse
from pathlib import Path

from corpora import datasets
from corpora.errors import InputError
from corpora.printable import one_line
from pipeline.commands.composing.arguments import add_space
from pipeline.commands.scoring.evaluate import add_shared_arguments
from pipeline.console import say, show
from vectors import report
from vectors.baselines import MODELS, baseline_path
from vectors.evaluation.models import sentence_model_system
from vectors.opening import open_rows
from vectors.report.measuring import CLIPPED, OWN
from vectors.report.writing import PAGE
from vectors.store.layout import require_harmless


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_space(parser)
    add("-o", "--output", required=True, type=Path, metavar="REPORT_DIR", help="where to write")
    add(
        "--vectors",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="add columns for a vector file or a space; repeat for more. A name with glove, "
        "skip-gram or word2vec in it goes beside the published column",
    )
    add("--baselines", type=Path, metavar="DIR", help="add what `phrasespace baseline` wrote there")
    add_shared_arguments(parser)
    add("--force", action="store_true", help="replace an earlier report")


def run(arguments: argparse.Namespace) -> None:
    folder, model = arguments.output, arguments.sentence_model
    report.check_folder(folder, arguments.force)
    paths = _other_vectors(arguments.vectors, arguments.baselines)
    require_harmless(report.outputs(folder), [arguments.space, *paths.values()])
    rows = open_rows(arguments.space)
    others = {name: open_rows(path) for name, path in paths.items()}
    sets = datasets.load_all(report.DATASETS, arguments.data, say)
    sources = report.Sources(rows, others, sentence_model_system(model) if model else None)
    folder.mkdir(parents=True, exist_ok=True)
    measured = report.measure(sources, {pairs.name: pairs for pairs in sets}, say)
    for claim in report.write_report(measured, folder, arguments.force):
        show(f"{claim.verdict:13}  {claim.statement}")
    say(f"Wrote {folder / PAGE}.")


def _other_vectors(named: list[str], baselines: Path | None) -> dict[str, Path]:
    paths = {}
    if baselines:
        paths = {model: baseline_path(baselines, model) for model in MODELS}
        paths = {model: path for model, path in paths.items() if path.is_file()}
        if not paths:
            raise InputError(
                f"{baselines} has no baseline. Train them with `phrasespace baseline SPACE -o DIR`."
            )
    for entry in named:
        name, _, file = entry.partition("=")
        if not name.strip() or not file:
            raise InputError(f"--vectors takes NAME=FILE, as in GloVe=glove.txt, not {entry!r}.")
        if name in (*paths, OWN, CLIPPED):
            raise InputError(f"The name {name!r} is taken. Give each --vectors a name of its own.")
        # A shell leaves the ~ of NAME=~/file alone.
        paths[one_line(name)] = Path(file).expanduser()
    return paths
