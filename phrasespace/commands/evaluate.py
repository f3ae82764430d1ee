"""The commands that score vectors against human judgements.

Each argument is stored under the name of the parameter that takes it in the public function.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from corpora.datasets import GROUPS
from corpora.errors import InputError
from corpora.printable import aligned
from phrasespace.commands import Command
from pipeline.console import show
from vectors.evaluation.baselines import MODELS, SETTINGS, USUAL_MODELS, baseline
from vectors.evaluation.report import PROJECTIONS, reproduce
from vectors.evaluation.scoring import KINDS, evaluate, fetch_data


def _comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _add_model_and_data(parser: ArgumentParser) -> None:
    add = parser.add_argument
    ceiling = "add a sentence-transformers model, such as all-MiniLM-L6-v2, as a ceiling"
    add("--sentence-model", metavar="MODEL", help=ceiling)
    sets = "the sets, as fetch-data leaves them (default: download once)"
    add("--data", metavar="DIR", help=sets)


def _evaluate_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "type": _comma_list, "default": []}
    add("spaces", nargs="+", metavar="SPACE", help="a built directory or a vector file")
    _add_model_and_data(parser)
    add("--datasets", metavar="A,B", help="sets, groups or files (default: all)", **several)
    add("--methods", metavar="M,N", help="for texts, such as lex,sum:max_n=2", **several)
    add("--views", metavar="V,W", help="for words: projected (default), weighted", **several)
    add("--all-pairs", action="store_true", help="score every pair of words, by --methods")
    add("--mean", action="store_true", help="add the mean of the chosen sets of each kind")
    add("--resamples", type=int, default=1000, metavar="N", help="of the bootstrap; 0 for none")
    add("--seed", type=int, default=0, help="of the bootstrap")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--json", dest="format", action="store_const", const="json", help="write JSON")
    either("--csv", dest="format", action="store_const", const="csv", help="write CSV")
    where = "write here; .json and .csv choose the format"
    add("-o", "--output", dest="out", metavar="FILE", help=where)
    add("--force", action="store_true", help="replace the output file")

    add = parser.add_argument_group("your own pairs").add_argument
    add("--pairs", action="append", default=[], metavar="FILE", help="two texts and a score a row")
    add("--gold", metavar="FILE", help="the scores, line for line, if they are kept apart")
    add("--columns", type=_comma_list, metavar="A,B,SCORE", help="by header, or number from 1")
    add("--kind", choices=KINDS, help="default: as the texts look")
    add("--encoding", help="default: UTF-8, or as the byte-order mark says")

    add = parser.add_argument_group("your own queries, for retrieve").add_argument
    add("--queries", metavar="FILE", help="an id and a text a row, or JSON Lines")
    add("--qrels", metavar="FILE", help="a query, a document and a grade a row, as TREC or BEIR")
    add("--id-field", metavar="NAME", help="by which they name documents (default: what fits)")


def _evaluate(arguments: Namespace) -> None:
    scoreboard = evaluate(**vars(arguments))
    if not arguments.out:
        show(scoreboard.format(arguments.format or "text").removesuffix("\n"))


def _fetch_data_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help="to give to --data later (default: your cache)")
    add("--datasets", type=_comma_list, metavar="A,B", help="sets or groups (default: every set)")
    listing = "show the sets, their credits and licences, and stop"
    add("--list", dest="dry_run", action="store_true", help=listing)
    add("--force", action="store_true", help="replace files that differ from the published ones")


def _fetch_data(arguments: Namespace) -> None:
    sets = fetch_data(**vars(arguments))
    if arguments.dry_run:
        show(aligned((s["name"], s["kind"], f"{s['credit']} ({s['licence']})") for s in sets))
        show("\nGroups:")
        show(aligned((group, ", ".join(members)) for group, members in GROUPS.items()))


def _baseline_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built directory")
    where = "for MODEL.npz (default: baselines)"
    add("-o", "--out", metavar="DIR", default="baselines", help=where)
    which = f"of {', '.join(MODELS)} (default: %(default)s)"
    add("--models", type=_comma_list, default=",".join(USUAL_MODELS), help=which)
    for name, setting in SETTINGS.items():
        usual = ", ".join(
            f"{model} {each.defaults[name]}"
            for model, each in MODELS.items()
            if name in each.defaults
        )
        add(f"--{name}", type=type(setting.lowest), help=f"{setting.meaning} (default: {usual})")
    add("--min-count", type=int, help="the lowest frequency (default: 20, or the space's if lower)")
    add("--seed", type=int, default=0, help="the random seed (default: 0)")
    add("--jobs", type=int, help="threads (default: one for each core)")
    add("--force", action="store_true", help="replace models that exist")


def _baseline(arguments: Namespace) -> None:
    baseline(**vars(arguments))


def _reproduce_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built space, or a vector file")
    add("-o", "--output", dest="out", required=True, metavar="REPORT_DIR", help="where to write")
    add(
        "--vectors",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="add columns for a vector file or a space; repeat for more. A name with glove, "
        "skip-gram or word2vec in it goes beside the published column, as does a space of the "
        "preset mitchell-lapata",
    )
    add("--baselines", metavar="DIR", help="add what `phrasespace baseline` wrote there")
    seeds = "random projections, over which Conv and pConv are averaged (default: %(default)s)"
    add("--projections", type=int, default=PROJECTIONS, metavar="N", help=seeds)
    _add_model_and_data(parser)
    add("--force", action="store_true", help="replace an earlier report")


def _reproduce(arguments: Namespace) -> None:
    vectors = {}
    for entry in arguments.vectors:
        name, _, file = entry.partition("=")
        if not name.strip() or not file:
            raise InputError(f"--vectors takes NAME=FILE, as in GloVe=glove.txt, not {entry!r}.")
        if name in vectors:
            raise InputError(f"The name {name!r} is taken. Give each --vectors a name of its own.")
        vectors[name] = file
    arguments.vectors = vectors
    claims = reproduce(**vars(arguments))
    show(aligned((claim["verdict"], claim["statement"]) for claim in claims))
    if remedies := dict.fromkeys(claim["remedy"] for claim in claims if claim["remedy"]):
        show("\n  ".join(["\nTo test more:", *remedies]))


COMMANDS = {
    "evaluate": Command(_evaluate_arguments, _evaluate),
    "fetch-data": Command(_fetch_data_arguments, _fetch_data),
    "baseline": Command(_baseline_arguments, _baseline),
    "reproduce": Command(_reproduce_arguments, _reproduce),
}
