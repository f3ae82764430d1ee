"""A worker process, for units that hold the GIL.

It reads units from a pipe and dies when the pipe closes, so it cannot outlive even a killed build.
It never imports the user's main module, and shares no semaphore that could leak.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, cast

from pipeline.engine.work.blas import ONE_THREAD
from pipeline.engine.work.units import Outcome, Unit, lost_worker, run_unit


class Helper:
    def __init__(self) -> None:
        with deaf_children():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(_import_path())},
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        self._units = cast(IO[bytes], self._process.stdin)
        self._outcomes = cast(IO[bytes], self._process.stdout)
        self._starting, self._started = threading.Lock(), False

    def is_ready(self) -> bool:
        """Wait until it has started. False if it died first."""
        with self._starting, suppress(OSError, ValueError):
            self._started = self._started or bool(self._outcomes.read(1))
        return self._started

    def run(self, unit: Unit) -> Outcome:
        try:
            pickle.dump(unit, self._units)
            self._units.flush()
            return pickle.load(self._outcomes)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return False if self._units.closed else lost_worker(unit)

    def stop(self) -> None:
        with suppress(OSError):
            self._units.close()
        self._process.kill()
        self._process.wait()
        self._outcomes.close()


@contextmanager
def deaf_children() -> Iterator[None]:
    """Processes and threads begun inside do not hear Ctrl-C. Their parent does, and stops them."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _import_path() -> list[str]:
    return [os.path.abspath(folder) for folder in sys.path]


def _listen(pipe: IO[bytes], units: "queue.SimpleQueue[Unit]") -> None:
    try:
        while True:
            units.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # as with Ctrl-C, it is the parent's to act on
    # Libraries may use the standard streams, so the pipes move out of their way.
    pipe, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    units: queue.SimpleQueue[Unit] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, units), daemon=True).start()
    import_module("corpora.jit")
    try:
        outcomes.write(b".")
        while True:
            outcomes.flush()
            pickle.dump(run_unit(units.get()), outcomes)
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    _serve()
