"""The command line of a whole build, and of one stage."""

import argparse
import atexit
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from corpora.version import __version__
from pipeline.console import guarded

UNIT_THREAD = "phrasespace unit"


def run(arguments: argparse.Namespace, stage: str | None = None) -> None:
    # The stages import this module, and the engine imports the stages.
    from pipeline.engine.building import run_build
    from pipeline.engine.requests.request import Request
    from pipeline.settings.flags import given_arguments

    with stopping_promptly():
        run_build(Request.of(given_arguments(arguments), stage))


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Treat a scheduler's SIGTERM as Ctrl-C, and after either wait for no unit."""
    in_main = threading.current_thread() is threading.main_thread()
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler) if in_main else None
    try:
        yield
    except KeyboardInterrupt:
        # Python joins the threads that a unit has started before it calls atexit's functions.
        getattr(threading, "_register_atexit", atexit.register)(_leave_running_units)
        raise
    finally:
        if earlier is not None:
            signal.signal(signal.SIGTERM, earlier)


def _leave_running_units() -> None:
    """Compiled loops cannot be interrupted, and would crash in an interpreter that is closing."""
    if any(thread.name == UNIT_THREAD for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(130)


def stage_main(stage: str | None, arguments: Sequence[str] | None = None) -> int:
    """Run one stage, or with None all of them."""
    return guarded(lambda: run(_parser(stage).parse_intermixed_args(arguments), stage))


def _parser(stage: str | None) -> argparse.ArgumentParser:
    from pipeline.settings.flags import add_build_arguments

    parser = argparse.ArgumentParser(
        prog=f"python -m pipeline.{stage or 'build_vectors'}",
        description=f"Run the {stage} stage." if stage else "Build a space from a corpus.",
        epilog="With no INPUT, the inputs and settings are those of DIR's last build; if it has "
        "none, a small sample of Wikipedia is built.",
    )
    parser.add_argument("--version", action="version", version=f"phrasespace {__version__}")
    add_build_arguments(parser)
    return parser
