"""Run a step's units on Dask's workers, which must all see the build directory."""

import logging
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil

from corpora.errors import InputError, PhrasespaceError
from corpora.extras import require_extra
from corpora.log import log
from corpora.workers import deaf_children
from pipeline.console import describe
from pipeline.engine.resources import PROCESS_MEMORY, memory_for
from pipeline.engine.runner import UnitRunner
from pipeline.engine.units import Unit
from pipeline.executors.local import LocalExecutor
from pipeline.stages.base import MB, Step

_DASK_MEMORY = 64 * MB  # in each of its processes
_CONNECT_SECONDS = 15
_CLOSING_SECONDS = 0.7


class DaskExecutor(LocalExecutor):
    """This process drives the stages, and sends their units to Dask."""

    def require_memory(self, for_a_worker: int) -> None:
        if not self.request.options.scheduler:  # for this process with the scheduler, and a worker
            self.budget.require(for_a_worker + 3 * _DASK_MEMORY)

    @contextmanager
    def workers(self) -> Iterator[UnitRunner]:
        self._scheduler, self._memory = self.request.options.scheduler, memory_for(self.plan.jobs)
        self.require_memory(self._memory)
        distributed = require_extra("distributed", "dask", "--executor dask")
        with ExitStack() as stack:
            self._client = self._connect(distributed, stack)
            yield self._run_within_memory

    def _run_within_memory(self, step: Step, units: Sequence[Unit]) -> Iterator[bool]:
        """Documents as columns can make a step larger than the local cluster was started for."""
        at_once = max(len(units), 1)
        if not self._scheduler and step.memory + PROCESS_MEMORY > self._memory:
            idle = (PROCESS_MEMORY + _DASK_MEMORY) * len(self._client.nthreads())
            at_once = self.budget.fitting(step.memory, beside=idle + 2 * _DASK_MEMORY)
        for start in range(0, len(units), at_once):
            yield from self._run_units(step, units[start : start + at_once])

    def _run_units(self, step: Step, units: Sequence[Unit]) -> Iterator[bool]:
        from distributed import KilledWorker, as_completed

        futures = self._client.map(_run_there, units, key=f"phrasespace-{step.name}", pure=False)
        unit_of = dict(zip(futures, units, strict=True))
        try:
            for future in as_completed(futures, loop=self._client.loop):
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = unit_of[future].lose()
                except Exception as error:
                    outcome = _dask_failure(error)
                if isinstance(outcome, Exception):
                    raise outcome
                yield outcome
        finally:
            for future in futures:
                future.release()

    def _connect(self, distributed: Any, stack: ExitStack) -> Any:
        # What goes wrong comes back as one message, so Dask's own reports of it are hushed.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        place = {"address": self._scheduler or self._start_cluster(distributed, stack)}
        if self._scheduler and os.path.isfile(self._scheduler):
            place = {"scheduler_file": self._scheduler}
        try:
            client = distributed.Client(**place, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self._scheduler} ({error}). Check the address."
            ) from None
        stack.callback(client.close)
        if not client.nthreads():
            log.warning(f"The scheduler at {self._scheduler} has no workers yet. Waiting for one.")
        return client

    def _start_cluster(self, distributed: Any, stack: ExitStack) -> Any:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # when it starts, it lets Ctrl-C through again
        with deaf_children():
            cluster = distributed.LocalCluster(
                n_workers=self.budget.fitting(self._memory + _DASK_MEMORY, beside=2 * _DASK_MEMORY),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,  # Dask would count mapped files
                silence_logs=logging.CRITICAL + 1,
            )
            stack.callback(_close_promptly, cluster)
            return cluster


def _close_promptly(cluster: Any) -> None:
    """Dask would wait some seconds for a running unit, which is safe to kill."""
    numbers = {nanny.pid for nanny in cluster.workers.values()}
    workers = [child for child in psutil.Process().children() if child.pid in numbers]

    def kill() -> None:
        for worker in workers:
            with suppress(psutil.Error):
                worker.kill()

    timer = threading.Timer(_CLOSING_SECONDS, kill)
    timer.start()
    try:
        cluster.close()
    finally:
        timer.cancel()


def _run_there(unit: Unit) -> bool | Exception:
    if not unit.job.folder().is_dir():
        return InputError(
            f"A Dask worker cannot see {unit.job.root}. Build in a directory that all workers "
            "share, under the same path."
        )
    return unit.run()


def _dask_failure(error: Exception) -> Exception:
    return PhrasespaceError(
        f"Dask could not run a task ({describe(error)}). Check that the scheduler is up and that "
        "its workers have this release of phrasespace, then run the same command again."
    )
