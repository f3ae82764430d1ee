"""`phrasespace evaluate`: score spaces against human judgements."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from corpora import datasets
from corpora.datasets import DATASETS, Pairs
from corpora.errors import InputError
from corpora.files import new_file
from pipeline.console import say, show
from vectors.evaluation import System, describe, evaluate, output, text_system, word_system
from vectors.evaluation.models import baseline_model, doc2vec_system, sentence_model_system
from vectors.evaluation.remembering import remembering
from vectors.evaluation.systems import is_tuned
from vectors.formats.description import source_files
from vectors.opening import open_rows
from vectors.rows import Rows
from vectors.store.layout import require_harmless

MOST_RESAMPLES = 100_000


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that `reproduce` takes too."""
    parser.add_argument(
        "--sentence-model",
        metavar="MODEL",
        help="add a sentence-transformers model, such as all-MiniLM-L6-v2, as a ceiling",
    )
    parser.add_argument(
        "--data", metavar="DIR", help="the sets, as fetch-data leaves them (default: download once)"
    )


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "type": comma_list, "default": []}
    add("spaces", nargs="+", metavar="SPACE", help="a built directory or a vector file")
    add_shared_arguments(parser)
    add("--datasets", metavar="A,B", help="sets, groups or files (default: all)", **several)
    add("--methods", metavar="M,N", help="for texts, such as lex,sum:max_n=2", **several)
    add("--views", metavar="V,W", help="for words: projected (default), weighted", **several)
    add("--mean", action="store_true", help="add the mean of the chosen sets of each kind")
    add("--resamples", type=int, default=1000, metavar="N", help="of the bootstrap; 0 for none")
    add("--seed", type=int, default=0, help="of the bootstrap")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON")
    form.add_argument("--csv", action="store_true", help="write CSV")
    add("-o", "--output", metavar="FILE", help="write here; .json and .csv choose the format")
    add("--force", action="store_true", help="replace the output file")

    add = parser.add_argument_group("your own pairs").add_argument
    add("--pairs", action="append", default=[], metavar="FILE", help="two texts and a score a row")
    add("--gold", metavar="FILE", help="the scores, line for line, if they are kept apart")
    add("--columns", type=comma_list, metavar="A,B,SCORE", help="by header, or number from 1")
    add("--kind", choices=("words", "sentences"), help="default: as the texts look")
    add("--encoding", help="default: UTF-8, or as the byte-order mark says")


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.resamples <= MOST_RESAMPLES or arguments.seed < 0:
        raise InputError(f"Give --resamples from 0 to {MOST_RESAMPLES}, and --seed of 0 or more.")
    path = arguments.output
    if not path:
        show(_evaluate(arguments).removesuffix("\n"))
        return
    vector_files = (file for space in arguments.spaces for file in source_files(space))
    own = [*arguments.pairs, *arguments.datasets, arguments.gold]
    require_harmless([path], [*vector_files, *own, *datasets.files_in(arguments.data)])
    with new_file(path, arguments.force) as out:
        out.write(_evaluate(arguments))


def _evaluate(arguments: argparse.Namespace) -> str:
    files = [*arguments.pairs, *filter(_is_file, arguments.datasets)]
    asked = [name for name in arguments.datasets if name not in files] or ([] if files else ["all"])
    names = datasets.expand(*asked)
    own = _read_own(list(dict.fromkeys(files)), arguments)
    spaces = [open_rows(path) for path in dict.fromkeys(map(Path, arguments.spaces))]
    systems = [system for rows in spaces for system in _systems(rows, arguments)]
    if arguments.sentence_model:
        systems.append(sentence_model_system(arguments.sentence_model))
    sets = [*datasets.load_all(names, arguments.data, say), *own]
    if not any(system.for_words for system in systems) and any(s.kind == "words" for s in sets):
        raise InputError("A doc2vec baseline has no word vectors. Give --datasets sentences.")
    means = _means(asked, sets, arguments.mean)
    evaluation = evaluate(systems, sets, means, arguments.resamples, arguments.seed)

    described = [describe(rows) for rows in spaces]
    notes = [note for pairs in own for note in pairs.notes] + _notes(sets, spaces, arguments)
    suffix = "" if arguments.json or arguments.csv else Path(arguments.output or "").suffix.lower()
    if arguments.json or suffix == ".json":
        bootstrap = {"resamples": arguments.resamples, "seed": arguments.seed}
        return output.as_json(evaluation, described, means=means, bootstrap=bootstrap, notes=notes)
    if arguments.csv or suffix == ".csv":
        for note in notes:
            say(note)
        # Without the mark, Excel misreads names beyond ASCII.
        return ("\ufeff" if arguments.output else "") + output.as_csv(evaluation, described)
    return output.as_text(evaluation, described, notes)


def _is_file(name: str) -> bool:
    return Path(name).exists() and not Path(name).is_dir()


def _read_own(files: Sequence[str], arguments: argparse.Namespace) -> list[Pairs]:
    if arguments.gold and len(files) != 1:
        raise InputError("--gold holds the scores of one file. Give exactly one --pairs FILE.")
    if not files and (arguments.columns or arguments.kind or arguments.encoding):
        raise InputError("--columns, --kind and --encoding describe a file. Add --pairs FILE.")
    own = []
    for file in files:
        pairs = datasets.read_pairs(
            file,
            scored=True,
            columns=arguments.columns,
            gold_file=arguments.gold,
            encoding=arguments.encoding,
        )
        name = f"./{file}" if datasets.find_name(file) == file else file
        own.append(replace(pairs, name=name, kind=arguments.kind or pairs.kind))
    return own


def _systems(rows: Rows, arguments: argparse.Namespace) -> list[System]:
    if baseline_model(rows) == "doc2vec":
        return [doc2vec_system(rows)]
    rows = remembering(rows)
    return [
        *(word_system(rows, view) for view in dict.fromkeys(arguments.views or ["projected"])),
        *(text_system(rows, method) for method in dict.fromkeys(arguments.methods or [None])),
    ]


def _means(asked: Sequence[str], sets: Sequence[Pairs], by_kind: bool) -> dict[str, Sequence[str]]:
    """The means that the literature gives, wherever all their sets are there."""
    groups = ["sts", "sts2016", *(datasets.find_name(name) or name for name in asked)]
    chosen = {pairs.name for pairs in sets}
    means: dict[str, Sequence[str]] = {
        f"{group} mean": datasets.AVERAGED[group]
        for group in groups
        if group in datasets.AVERAGED and chosen.issuperset(datasets.AVERAGED[group])
    }
    for kind in ("words", "phrases", "sentences") if by_kind else ():
        if len(members := [pairs.name for pairs in sets if pairs.kind == kind]) > 1:
            means[f"{kind} mean"] = members
    return means


def _notes(
    sets: Sequence[Pairs], spaces: Sequence[Rows], arguments: argparse.Namespace
) -> list[str]:
    kinds, notes = {pairs.kind for pairs in sets}, []
    if "words" in kinds:
        shared = " in any space" if len(spaces) > 1 else ""
        notes.append(f"Word sets leave out the pairs with a word that is unknown{shared}.")
    if kinds == {"words"} and arguments.methods:
        notes.append("Words are compared by cosine: --methods applies to phrases and sentences.")
    if kinds - {"words"}:
        notes.append("Phrase and sentence sets keep all pairs; a text with no known word scores 0.")
    tuned = [each.name for each in sets if each.name in DATASETS and DATASETS[each.name].tuned_on]
    if tuned and any(is_tuned(rows.settings, arguments.methods) for rows in spaces):
        notes.append(f"Not held out for the preset best or the method blend: {', '.join(tuned)}.")
    return notes
