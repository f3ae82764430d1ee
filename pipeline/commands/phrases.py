"""The command that ranks a corpus's collocations and idioms."""

import json
import math
from argparse import ArgumentParser, Namespace
from itertools import chain
from typing import Any

from corpora.files.write import require_table_name, write_table
from corpora.printable import aligned
from pipeline.console import Command, say, show, show_cells
from vectors.space import open_rows
from vectors.store.layout import require_harmless
from vectors.study.phrases import COLUMNS, SORTS, ranked_phrases

_SHOWN = {
    "phrase": "",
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
    form = parser.add_mutually_exclusive_group()
    form.add_argument("-o", "--out", help=".csv, .tsv or .xlsx; - is CSV on standard output")
    form.add_argument("--json", action="store_true", help="print a JSON list of objects")
    parser.add_argument("--force", action="store_true", help="replace OUT")


def _run(arguments: Namespace) -> None:
    out = arguments.out
    if out:
        require_table_name(out)
        require_harmless([out], [arguments.space])
    k = 50 if arguments.top is None and not out else arguments.top
    ranked = ranked_phrases(open_rows(arguments.space), arguments.sort, k, arguments.all_ngrams)
    found = map(_without_nan, ranked)
    if out:
        table = chain([COLUMNS], (tuple(each.values()) for each in found))
        if out == "-":
            show_cells(table, ",")
        else:
            write_table(out, table, arguments.force)
            say(f"Wrote {out}.")
    elif arguments.json:
        show(json.dumps(list(found), ensure_ascii=False))
    elif lines := [_line(each) for each in found]:
        show(aligned([list(_SHOWN), *lines], right=range(1, len(_SHOWN))))


def _without_nan(phrase: dict[str, Any]) -> dict[str, Any]:
    """Neither JSON nor a spreadsheet has NaN."""
    unknown = math.isnan(phrase["compositionality"])
    return {**phrase, "compositionality": None} if unknown else phrase


def _line(phrase: dict[str, Any]) -> list[str]:
    return [
        "-" if phrase[name] is None else format(phrase[name], as_) for name, as_ in _SHOWN.items()
    ]


COMMANDS = {"phrases": Command(_arguments, _run)}
