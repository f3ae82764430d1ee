"""`phrasespace norms`: a user's table of stimuli, with frequencies and similarities added."""

import argparse
from itertools import chain, count
from pathlib import Path

from corpora.errors import InputError
from corpora.files.spreadsheets import write_table
from corpora.stimuli import read_stimuli
from pipeline.commands.composing import arguments as shared
from pipeline.console import say
from vectors.norms import norms
from vectors.opening import open_rows

# Every two columns get their own columns of similarities.
MOST_COLUMNS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_space(parser)
    parser.add_argument("file", metavar="FILE", help="a table with commas, semicolons or tabs")
    shared.add_table(parser, "the columns of words, phrases or sentences", required=True)
    parser.add_argument("-o", "--out", help=".csv or .tsv; by default standard output")
    parser.add_argument(
        "--decimal-comma",
        action="store_true",
        help="write semicolons and decimal commas, as Excel expects in much of Europe",
    )
    parser.add_argument("--force", action="store_true", help="replace OUT")
    shared.add_method(parser)


def run(arguments: argparse.Namespace) -> None:
    if len(arguments.columns) > MOST_COLUMNS:
        raise InputError(f"--columns takes at most {MOST_COLUMNS}. Name fewer at a time.")
    if Path(arguments.out or "").suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"Cannot write {arguments.out}. Name a .csv file: Excel opens it.")
    shared.require_harmless_output(arguments)
    table = read_stimuli(
        arguments.file, arguments.columns, not arguments.no_header, arguments.encoding
    )
    for note in table.notes:
        say(note)
    names = _distinct([table.header[at].strip() or f"column{at + 1}" for at in table.places], [])
    columns = dict(zip(names, map(table.column, table.places), strict=True))
    options = shared.method_options(arguments)
    added = norms(open_rows(arguments.space), columns, arguments.method, **options)
    body = ([*row, *cells] for row, *cells in zip(table.rows, *added.values(), strict=True))
    rows = chain([[*table.header, *_distinct(list(added), table.header)]], body)
    if arguments.out in (None, "-"):
        shared.show_cells(rows, ";" if arguments.decimal_comma else ",")
    else:
        write_table(arguments.out, rows, arguments.force, arguments.decimal_comma)
    gaps = sum(None in cells for cells in zip(*added.values(), strict=True))
    say(f"Wrote {len(table.rows):,} rows; {gaps:,} have empty cells, which their notes explain.")
    if table.delimiter == ";" and not arguments.decimal_comma:
        say("Your table has semicolons. If your spreadsheet expects them, add --decimal-comma.")


def _distinct(names: list[str], taken: list[str]) -> list[str]:
    """The names, numbered where the table has them already."""
    used, distinct = set(taken), []
    for name in names:
        candidates = chain([name], (f"{name}_{number}" for number in count(2)))
        distinct.append(next(each for each in candidates if each not in used))
        used.add(distinct[-1])
    return distinct
