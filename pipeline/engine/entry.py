"""The command line of a whole build, and of one stage."""

import argparse
from collections.abc import Sequence

from pipeline.console import guarded
from pipeline.settings.flags import add_build_arguments, given_arguments


def run(arguments: argparse.Namespace, stage: str | None = None) -> None:
    # The stages import this module, and the engine imports the stages.
    from pipeline.engine.building import run_build
    from pipeline.engine.request import Request

    run_build(Request.of(given_arguments(arguments), stage))


def stage_main(stage: str | None, arguments: Sequence[str] | None = None) -> int:
    """Run one stage, or with None all of them."""
    parser = argparse.ArgumentParser(
        prog=f"python -m pipeline.{stage or 'build_vectors'}",
        description=f"Run the {stage} stage." if stage else "Build a space from a corpus.",
        epilog="With no INPUT, the inputs and settings are those of DIR's last build; if it has "
        "none, a small sample of Wikipedia is built.",
    )
    add_build_arguments(parser)
    return guarded(lambda: run(parser.parse_intermixed_args(arguments), stage))
