"""`phrasespace extract`: a corpus's clean prose as JSON lines."""

import argparse

from phrasespace.commands import Command
from phrasespace.extraction import extract
from pipeline.launcher import INPUTS, add_option
from pipeline.options import check_option

# The options that it shares with `build`.
_SHARED = (
    "format",
    "text_fields",
    "lines",
    "encoding",
    "on_error",
    "pretokenised",
    "verbatim",
    "templates",
    "language",
    "jobs",
)


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=INPUTS)
    add("-o", "--out", "--output", metavar="FILE", help="default: standard output")
    add("--force", action="store_true", help="replace FILE if it exists")
    add("--quiet", action="store_true", help="show no progress, and no summary but of faults")
    for name in _SHARED:
        add_option(parser, name)


def _run(arguments: argparse.Namespace) -> None:
    given = {name: value for name in _SHARED if (value := getattr(arguments, name)) is not None}
    options = {name: check_option(name, value) for name, value in given.items()}
    extract(
        arguments.inputs, arguments.out, force=arguments.force, quiet=arguments.quiet, **options
    )


COMMANDS = {"extract": Command(_add_arguments, _run)}
