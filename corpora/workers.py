"""The one pool of workers: threads, and helper processes for work that holds the GIL.

A helper reads tasks from a pipe and dies when the pipe closes, so it cannot outlive even a killed
build. It never imports the user's main module, and shares no semaphore that could leak.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any, Protocol, TypeVar, cast

from corpora.machine import ONE_THREAD

THREAD_NAME = "phrasespace worker"
_TASKS_AHEAD = 3  # for each worker, of a slow reader of the results

Outcome = TypeVar("Outcome", covariant=True)
Item = TypeVar("Item")
Made = TypeVar("Made")


class Task(Protocol[Outcome]):
    """Plain data, so that it can travel to a helper."""

    def run(self) -> Outcome | Exception: ...

    def lose(self) -> Exception:
        """The error for a helper that died while running it."""


class Pool:
    """The thread that calls it only waits, so it hears Ctrl-C at once."""

    def __init__(self) -> None:
        self._helpers: list[_Helper] = []

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self.keep_helpers(0)

    def keep_helpers(self, count: int) -> None:
        while len(self._helpers) > count:
            self._helpers.pop().stop()
        while len(self._helpers) < count:
            self._helpers.append(_Helper())

    def run(
        self, tasks: Sequence[Task[Outcome]], threads: int, helped: bool
    ) -> Generator[Outcome, None, None]:
        """Yield each result as it comes. After an error no task begins, and the first is raised."""
        workers = [*[None] * threads, *(self._helpers if helped else [])]
        waiting, expected, errors = deque(tasks), len(tasks), []
        outcomes: queue.Queue[Outcome | Exception] = queue.Queue(_TASKS_AHEAD * len(workers))

        def work(helper: _Helper | None) -> None:
            # Where threads can do the work, a helper that is slow to start, or dies, takes none.
            if helper and not helper.is_ready() and threads:
                return
            for task in _taken(waiting):
                try:
                    outcome = helper.run(task) if helper else task.run()
                except Exception as error:
                    outcome = error
                outcomes.put(outcome)
                if isinstance(outcome, Exception):
                    return

        try:
            for helper in workers:
                threading.Thread(target=work, args=[helper], name=THREAD_NAME, daemon=True).start()
            while expected:
                # Windows delivers Ctrl-C only between waits.
                with suppress(queue.Empty):
                    outcome = outcomes.get(timeout=0.2)
                    expected -= 1
                    if isinstance(outcome, Exception):
                        errors.append(outcome)
                        expected -= sum(1 for _ in _taken(waiting))
                    else:
                        yield outcome
        finally:
            waiting.clear()
            while not outcomes.empty():  # so that no worker waits for ever to hand one in
                outcomes.get()
        if errors:
            raise errors[0]


def _taken(waiting: deque[Task[Outcome]]) -> Iterator[Task[Outcome]]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def in_order(work: Callable[[Item], Made], items: Iterable[Item], threads: int) -> Iterator[Made]:
    """`map` on threads, which get no further ahead of the reader than their number."""
    with ThreadPoolExecutor(threads) as pool:
        begun: deque[Future[Made]] = deque()
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


class _Helper:
    def __init__(self) -> None:
        import_path = os.pathsep.join(map(os.path.abspath, sys.path))
        with deaf_children():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **ONE_THREAD, "PYTHONPATH": import_path},
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        self._tasks = cast(IO[bytes], self._process.stdin)
        self._outcomes = cast(IO[bytes], self._process.stdout)
        self._starting, self._started = threading.Lock(), False

    def is_ready(self) -> bool:
        """Wait until it has started. False if it died first."""
        with self._starting, suppress(OSError, ValueError):
            self._started = self._started or bool(self._outcomes.read(1))
        return self._started

    def run(self, task: Task[Outcome]) -> Outcome | Exception:
        try:
            pickle.dump(task, self._tasks)
            self._tasks.flush()
            return pickle.load(self._outcomes)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            # A helper that was stopped on purpose has lost nothing.
            return InterruptedError() if self._tasks.closed else task.lose()

    def stop(self) -> None:
        with suppress(OSError):
            self._tasks.close()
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


def _listen(pipe: IO[bytes], tasks: "queue.SimpleQueue[Task[Any]]") -> None:
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # as with Ctrl-C, it is the parent's to act on
    # Libraries may use the standard streams, so the pipes move out of their way.
    pipe, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[Task[Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, tasks), daemon=True).start()
    import_module("corpora.jit")
    try:
        outcomes.write(b".")
        while True:
            outcomes.flush()
            pickle.dump(tasks.get().run(), outcomes)
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    _serve()
