"""The flags of a build, and the launchers of a whole build and of each stage."""

import argparse
from collections.abc import Sequence
from typing import Any

from corpora.version import __version__
from pipeline.console import guarded, show, stopping_promptly
from pipeline.kinds import SWITCH
from pipeline.options import OPTIONS, about, flag_of, read_config

INPUTS = "files, folders, globs or wikipedia:CODE[@DATE]; - is standard input"


def add_option(parser: argparse._ActionsContainer, name: str) -> None:
    kind = OPTIONS[name].metadata["kind"]
    how: dict[str, Any] = {"metavar": kind.metavar, "action": "append" if kind.repeatable else None}
    if kind is SWITCH:
        how = {"action": argparse.BooleanOptionalAction}
        if name.startswith("no_"):
            how = {"action": "store_true", "default": None}
    parser.add_argument(flag_of(OPTIONS[name]), dest=name, help=about(name), **how)


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help=INPUTS)
    add("-o", "--out", "--output", metavar="DIR", help="the space (default: space)")
    add("--config", metavar="FILE.toml", help="settings; flags overrule them")
    titles = dict.fromkeys(field.metadata["group"] for field in OPTIONS.values())
    groups = {title: parser.add_argument_group(title) for title in titles}
    for name, field in OPTIONS.items():
        add_option(groups[field.metadata["group"]], name)


def given_arguments(arguments: argparse.Namespace) -> dict[str, Any]:
    """The inputs, the output and the options, from the flags over the TOML file."""
    given = read_config(arguments.config) if arguments.config else {}
    for name in ("inputs", "out", *OPTIONS):
        if (value := getattr(arguments, name)) not in (None, []):
            given[name] = value
    return given


def build_from(arguments: argparse.Namespace, stage: str | None = None) -> None:
    # Late, so that --help does not wait for the engine.
    from pipeline.engine.summary import next_steps
    from pipeline.request import Request
    from pipeline.run import run_build

    with stopping_promptly():
        request = Request.of(given_arguments(arguments), stage)
        is_finished = run_build(request)
    if not (request.options.quiet or request.options.dry_run):
        for line in next_steps(request, is_finished):
            show(line)


def launch(stage: str | None = None, arguments: Sequence[str] | None = None) -> int:
    """Run one stage, or all of them, and return the exit status."""
    parser = argparse.ArgumentParser(
        prog=f"python -m pipeline.{stage or 'build_vectors'}",
        description=f"Run the {stage} stage." if stage else "Build a space from a corpus.",
        epilog="With no INPUT, the inputs and settings are those of DIR's last build; if it has "
        "none, a small sample is built.",
    )
    parser.add_argument("--version", action="version", version=f"phrasespace {__version__}")
    add_build_arguments(parser)
    return guarded(lambda: build_from(parser.parse_intermixed_args(arguments), stage))
