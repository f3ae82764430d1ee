"""The commands that make and change a space: `build`, `add` and `remove`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from phrasespace.commands import Command
from pipeline.console import stopping_promptly
from pipeline.launcher import add_build_arguments, add_option, build_from
from pipeline.options import READING, RUNNING


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="as for build, or another space")
    for name in (*READING, *RUNNING):
        add_option(parser, name)


def _remove_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    summary = 'the documents to erase, such as "id = 17"'
    parser.add_argument("--where", required=True, metavar="CONDITION", help=summary)
    for name in RUNNING:
        add_option(parser, name)


def _revise(verb: str, space: str, *arguments: Any, **options: Any) -> None:
    # Late, so that --help does not wait for the engine.
    from pipeline import revisions

    with stopping_promptly():
        getattr(revisions, verb)(space, *arguments, **options)


def _add(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in (*READING, *RUNNING)}
    _revise("add", arguments.space, arguments.inputs, **options)


def _remove(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in RUNNING}
    _revise("remove", arguments.space, arguments.where, **options)


COMMANDS = {
    "build": Command(add_build_arguments, build_from),
    "add": Command(_add_arguments, _add),
    "remove": Command(_remove_arguments, _remove),
}
