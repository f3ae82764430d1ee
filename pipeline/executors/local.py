"""Run a step's units on this machine: on threads, with helper processes where the GIL binds."""

import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pipeline.engine.entry import UNIT_THREAD
from pipeline.engine.requests.record import steps_of
from pipeline.engine.resources.memory import Budget
from pipeline.engine.stage import MB, Job, Step
from pipeline.engine.work.blas import one_blas_thread
from pipeline.engine.work.units import Outcome, Unit, run_unit
from pipeline.executors.helper import Helper

_INPUT_A_HELPER = 4 * MB  # less is read before a helper has started


class LocalExecutor:
    """The main thread only waits, so it hears Ctrl-C at once."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._helpers: list[Helper] = []

    def __enter__(self) -> "LocalExecutor":
        one_blas_thread.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._keep_helpers(0)
        one_blas_thread.__exit__()

    def run(self, step: Step, units: Sequence[Unit]) -> Iterator[bool]:
        if not units:
            return
        workers = min(self._budget.workers(step), len(units))
        if not step.units:
            cores = self._budget.workers(step)
            units = [replace(unit, job=replace(unit.job, cores=cores)) for unit in units]
        if step.holds_gil:
            self._keep_helpers(workers - 1)
            yield from _share_out(units, [None, *self._helpers])
        else:
            self._keep_helpers(self._helpers_ahead(units[0].job, step))
            yield from _share_out(units, [None] * workers)

    def _helpers_ahead(self, job: Job, step: Step) -> int:
        """They take a while to start, so they start while the inputs are being divided."""
        first, *later = steps_of(job)
        if step.name != first.name or not (later and later[0].holds_gil):
            return 0
        worthwhile = sum(file.size for file in job.inputs) // _INPUT_A_HELPER
        return min(self._budget.workers(later[0]) - 1, worthwhile)

    def _keep_helpers(self, count: int) -> None:
        while len(self._helpers) > count:
            self._helpers.pop().stop()
        while len(self._helpers) < count:
            self._helpers.append(Helper())


def _share_out(units: Sequence[Unit], helpers: Sequence[Helper | None]) -> Iterator[bool]:
    """Each free worker takes the next unit. None stands for a thread of this process."""
    waiting, expected = deque(units), len(units)
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
    errors: list[Exception] = []
    try:
        for helper in helpers:
            work = (helper, waiting, outcomes)
            threading.Thread(target=_work, args=work, name=UNIT_THREAD, daemon=True).start()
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
    if errors:
        raise errors[0]


def _work(
    helper: Helper | None, waiting: deque[Unit], outcomes: "queue.SimpleQueue[Outcome]"
) -> None:
    if helper is None or helper.is_ready():
        for unit in _taken(waiting):
            try:
                outcome = helper.run(unit) if helper else run_unit(unit)
            except Exception as error:
                outcome = error
            outcomes.put(outcome)
            if isinstance(outcome, Exception):
                return


def _taken(waiting: deque[Unit]) -> Iterator[Unit]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()
