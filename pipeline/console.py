"""How commands speak: errors without tracebacks, and sizes that people can read."""

import atexit
import errno
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from typing import IO, Any

from corpora.errors import PhrasespaceError
from corpora.log import log
from corpora.printable import printable, without_bidi

# The `extra` of a record that a command prints on standard output.
RESULT = {"is_result": True}


def guarded(command: Callable[[], int | None]) -> int:
    """Run a command, and turn what a user can mend into one message and an exit status."""
    _fill_closed_streams()
    atexit.register(gc.freeze)  # or Python would search all of numba's objects before it exits
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _showing_the_log(), redirect_stderr(_InReadingOrder(sys.stderr)):
            status = command() or 0
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        say("Interrupted. Finished work is kept.")
        return 130
    except BrokenPipeError:
        # The reader, `head` say, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (PhrasespaceError, OSError, MemoryError) as error:
        say(f"error: {describe(error)}")
        return 1


def _fill_closed_streams() -> None:
    """Or else the next file to be opened would take a closed stream's place."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115
            os.set_inheritable(nowhere.fileno(), True)
            setattr(sys, name, nowhere)


class _InReadingOrder:
    """For what libraries write: argparse's errors, warnings and progress bars."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(without_bidi(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Printing(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        (show if hasattr(record, "is_result") else say)(record.getMessage())


@contextmanager
def _showing_the_log() -> Iterator[None]:
    handler, level = _Printing(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def on_termination(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Handle SIGTERM inside the block, if this is the thread that can."""
    in_main = threading.current_thread() is threading.main_thread()
    earlier = signal.signal(signal.SIGTERM, handler) if in_main else None
    try:
        yield
    finally:
        if earlier is not None:
            signal.signal(signal.SIGTERM, earlier)


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Treat a scheduler's SIGTERM as Ctrl-C, and after either wait for no worker."""
    try:
        with on_termination(signal.default_int_handler):
            yield
    except KeyboardInterrupt:
        # Python joins the threads that a task has started before it calls atexit's functions.
        getattr(threading, "_register_atexit", atexit.register)(_leave_running_tasks)
        raise


def _leave_running_tasks() -> None:
    """Compiled loops cannot be interrupted, and would crash in an interpreter that is closing."""
    from corpora.workers import THREAD_NAME

    if any(thread.name == THREAD_NAME for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(130)


def describe(error: BaseException) -> str:
    if isinstance(error, PhrasespaceError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer --jobs, or give the job more memory."
    if not isinstance(error, OSError):
        return f"{type(error).__name__}: {error}"
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = "Free some disk, then run the same command again; finished work is kept."
    else:
        remedy = "Check the path and its permissions."
    return f"{place}{error.strerror or error}. {remedy}"


def say(message: str) -> None:
    """Talk on standard error, which leaves standard output to results."""
    print(printable(message), file=sys.stderr, flush=True)  # noqa: T201


def show(result: str) -> None:
    """Every result is printed here, so that no control character in it reaches the terminal."""
    print(printable(result), flush=True)  # noqa: T201


def readable_size(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"
