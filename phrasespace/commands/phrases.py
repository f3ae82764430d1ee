"""The command that ranks a corpus's collocations and idioms."""

from argparse import ArgumentParser, Namespace

from phrasespace.commands import Command
from phrasespace.output import add_output, require_output, write
from vectors.space import parts_of
from vectors.study.phrases import SORTS, ranked_phrases

_COLUMNS = {
    "phrase": "",
    "key": None,
    "frequency": ",",
    "logdice": ".2f",
    "pmi": ".2f",
    "log_likelihood": ",.1f",
    "compositionality": ".3f",
}


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument(
        "--sort",
        type=lambda name: name.lower().replace("_", "-"),
        choices=SORTS,
        default="logdice",
        help="highest first, but compositionality lowest first (default: logdice)",
    )
    parser.add_argument(
        "-k", "--top", type=int, metavar="N", help="how many to list (default: 50; with -o, all)"
    )
    parser.add_argument(
        "--all-ngrams", action="store_true", help="keep n-grams that have a stop word at an edge"
    )
    add_output(parser)


def _run(arguments: Namespace) -> None:
    require_output(arguments)
    k = 50 if arguments.top is None and not arguments.out else arguments.top
    ranked = ranked_phrases(parts_of(arguments.space), arguments.sort, k, arguments.all_ngrams)
    write(arguments, ranked, _COLUMNS)


COMMANDS = {"phrases": Command(_arguments, _run)}
