"""Run a stage round by round, alone or beside other tasks."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from corpora.errors import PhrasespaceError
from pipeline.engine.reporting import Progress
from pipeline.engine.requests.record import steps_of
from pipeline.engine.stage import Job, Step
from pipeline.engine.storage import damage, directory
from pipeline.engine.storage.locks import Lock, pauses, turn
from pipeline.engine.work.marks import Worker
from pipeline.engine.work.units import Unit, pending_units
from vectors.store.layout import SPOOL


class Executor(Protocol):
    def run(self, step: Step, units: Sequence[Unit]) -> Iterator[bool]:
        """Yield each unit's outcome as it ends, or raise the first error."""


@dataclass(frozen=True)
class Share:
    """Task I of N owns the units I, I + N, and so on. One that `merges` also sees to the rest."""

    task: int = 0
    tasks: int = 1
    merges: bool = True

    def choose(self, indices: Sequence[int | None]) -> list[int | None]:
        own = [index for index in indices if index is None or index % self.tasks == self.task]
        # Their owners go forwards, so a helper that goes backwards seldom meets them.
        others = sorted(set(indices).difference(own), key=lambda index: -(index or 0))
        return own + others if self.merges else own


@dataclass(frozen=True)
class StageRunner:
    lock: Lock
    executor: Executor
    share: Share
    quiet: bool
    log: str | None = None

    def run(self, job: Job) -> bool:
        """Whether the stage is finished."""
        started, folder = time.perf_counter(), job.folder()
        folder.mkdir(exist_ok=True)
        if self.lock.is_alone:
            tidy(job)
        try:
            with closing(Progress(self.quiet)) as progress:
                if not all(self._run_step(job, step, progress) for step in steps_of(job)):
                    return directory.is_closed(folder)
        except (PhrasespaceError, OSError):
            # The task that finishes a stage removes the files that slower ones are reading.
            if not directory.is_closed(folder):
                raise
        with turn(self.lock):
            if not directory.is_closed(folder):
                directory.finish_stage(job, time.perf_counter() - started)
            if job.stage == "tokenise":
                directory.remove(job.root / SPOOL)
        return True

    def _run_step(self, job: Job, step: Step, progress: Progress) -> bool:
        """Whether to go on to the next step."""
        indices, worker = step.indices(job), Worker(self.lock.holder, self.log)
        pending, waits = list(indices), pauses()
        while pending := pending_units(job, step.name, pending):
            if directory.is_closed(job.folder()):
                return False
            self.lock.now()
            done = before = len(indices) - len(pending)
            progress.show(job.stage, step.name, done, len(indices))
            units = [Unit(job, step.name, index, worker) for index in self.share.choose(pending)]
            for ended in self.executor.run(step, units):
                done += ended
                progress.show(job.stage, step.name, done, len(indices))
            if step.units and not self.share.merges:
                return False
            if done == before:
                time.sleep(next(waits))
        return True


def tidy(job: Job) -> None:
    """Clear what a dead build left of a stage. Only for one that holds the directory alone."""
    for path in directory.leftovers(job.folder()):
        directory.remove(path)
    damage.drop_broken_units(job.folder())
