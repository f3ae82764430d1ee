"""A build's options as command-line flags."""

import argparse
from typing import Any

from pipeline.settings.config_file import read_config
from pipeline.settings.kinds import SWITCH
from pipeline.settings.resolving import OPTIONS, flag_of


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="files, folders or globs; - is standard input"
    )
    parser.add_argument("-o", "--out", "--output", metavar="DIR", help="the space (default: space)")
    parser.add_argument("--config", metavar="FILE.toml", help="settings; flags overrule them")
    groups = {}
    for name, field in OPTIONS.items():
        kind, title, about = (field.metadata[key] for key in ("kind", "group", "about"))
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        how: dict[str, Any] = {"metavar": kind.metavar}
        if kind is SWITCH:
            how = {"action": argparse.BooleanOptionalAction}
        elif kind.repeatable:
            how["action"] = "append"
        if kind is not SWITCH and field.default not in (None, ()):
            about += f" (default: {field.default})"
        groups[title].add_argument(flag_of(field), dest=name, help=about, **how)


def given_arguments(arguments: argparse.Namespace) -> dict[str, Any]:
    """The inputs, the output and the options, from the flags over the TOML file."""
    given = read_config(arguments.config) if arguments.config else {}
    for name in ("inputs", "out", *OPTIONS):
        if (value := getattr(arguments, name)) not in (None, []):
            given[name] = value
    return given
