"""The commands that count: `occurrences`, `frequencies`, `collocates` and `keywords`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from corpora.search.collocates import SORTS
from corpora.search.rates import LEVEL
from phrasespace.commands import Command
from phrasespace.commands.shared import add_choice, add_plot, add_query, add_top, top, with_group
from phrasespace.output import COLUMNS, add_output, in_columns, require_output, write
from pipeline.console import say, show
from vectors.space import Space


def _occurrences(arguments: Namespace) -> None:
    require_output(arguments)
    text, space = " ".join(arguments.text), Space.load(arguments.space)
    found = space.occurrences(text, arguments.by, exact=arguments.exact, where=arguments.where)
    if isinstance(found, int) and not arguments.out:
        show(str(found))
        return
    counts = {None: found} if isinstance(found, int) else found
    rows = ({"value": value, "occurrences": count} for value, count in counts.items())
    columns = {"value": "", "occurrences": ","}
    write(arguments, rows, columns, for_people=partial(in_columns, columns=columns, header=False))


def _frequencies_arguments(parser: ArgumentParser) -> None:
    add_query(parser, "*")
    add_top(parser, 50)
    add_plot(parser)


def _frequencies(arguments: Namespace) -> None:
    require_output(arguments)
    rows = Space.load(arguments.space).frequencies(
        arguments.text or None,
        arguments.by,
        k=top(arguments, 50),
        exact=arguments.exact,
        where=arguments.where,
        plot=arguments.plot,
        force=arguments.force,
    )
    columns = COLUMNS["frequencies"] | ({"forms": None} if arguments.text else {})
    write(arguments, rows, with_group(arguments, columns))


def _collocates_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    add = parser.add_argument
    add("--window", type=int, default=5, metavar="N", help="words on each side (default: 5)")
    add("--sort", default="logdice", help=f"{', '.join(SORTS)} (default: logdice)")
    add_top(parser, 20)


def _collocates(arguments: Namespace) -> None:
    require_output(arguments)
    text = " ".join(arguments.text)
    how = {name: getattr(arguments, name) for name in ("sort", "exact", "where", "by")}
    rows = Space.load(arguments.space).collocates(text, arguments.window, top(arguments, 20), **how)
    write(arguments, rows, with_group(arguments, COLUMNS["collocates"]))
    if not rows:
        say(f"{text!r} never occurs beside another word there.")


def _keywords_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("--against", metavar="SPACE", help="in place of the other documents")
    add_choice(parser)
    add_top(parser, 20)
    add_output(parser)


def _keywords(arguments: Namespace) -> None:
    require_output(arguments, arguments.against)
    rows = Space.load(arguments.space).keywords(
        arguments.where, top(arguments, 20), against=arguments.against, by=arguments.by
    )
    write(arguments, rows, with_group(arguments, COLUMNS["keywords"]))
    if not any(row["q"] < LEVEL for row in rows):
        say("None of these words has q < .05, so chance may explain them all.")


COMMANDS = {
    "occurrences": Command(add_query, _occurrences),
    "frequencies": Command(_frequencies_arguments, _frequencies),
    "collocates": Command(_collocates_arguments, _collocates),
    "keywords": Command(_keywords_arguments, _keywords),
}
