"""Run a stage round by round, alone or beside other tasks; and tell from outside how far it is."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from corpora.errors import PhrasespaceError
from corpora.store.layout import SPOOL
from corpora.store.records import stage_record
from pipeline.engine import directory
from pipeline.engine.directory import Look, State, state_of
from pipeline.engine.lock import Lock, pauses, turn
from pipeline.engine.summary import Progress
from pipeline.engine.units import Unit, Worker, pending_units, read_mark, task_name
from pipeline.stages import STAGES, steps_of
from pipeline.stages.base import Job, Step

# Runs some of a step's units. It yields whether each is done as it ends, or raises the first error.
UnitRunner = Callable[[Step, Sequence[Unit]], Iterator[bool]]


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
    run_units: UnitRunner
    share: Share
    quiet: bool
    log: str | None = None

    def run(self, job: Job) -> bool:
        """Whether the stage is finished."""
        started, folder = time.perf_counter(), job.folder()
        folder.mkdir(exist_ok=True)
        if self.lock.is_alone:
            directory.tidy(folder)
        try:
            with closing(Progress(self.quiet)) as progress:
                if not all(self._run_step(job, step, progress) for step in steps_of(job)):
                    return not _is_open(job)
        except (PhrasespaceError, OSError):
            # The task that finishes a stage removes the files that slower ones are reading.
            if _is_open(job):
                raise
        with turn(self.lock):
            if _is_open(job):
                directory.finish_stage(job, time.perf_counter() - started)
            if STAGES[job.stage].reads_inputs:
                directory.remove(job.root / SPOOL)
        return True

    def _run_step(self, job: Job, step: Step, progress: Progress) -> bool:
        """Whether to go on to the next step."""
        indices, worker = step.indices(job), Worker(self.lock.holder, self.log)
        pending, waits = list(indices), pauses()
        while pending := pending_units(job, step.name, pending):
            if not _is_open(job):
                return False
            self.lock.now()
            done = before = len(indices) - len(pending)
            progress.show(job.stage, step.name, done, len(indices))
            units = [Unit(job, step.name, index, worker) for index in self.share.choose(pending)]
            for ended in self.run_units(step, units):
                done += ended
                progress.show(job.stage, step.name, done, len(indices))
            if step.units and not self.share.merges:
                return False
            if done == before:
                time.sleep(next(waits))
        return True


def _is_open(job: Job) -> bool:
    return state_of(job.folder(), Look.NAMES) is State.OPEN


@dataclass(frozen=True)
class Failure:
    """`stopped` is for a task that left no error: it was killed, cancelled or interrupted."""

    task: str
    error: str
    log: str | None
    stopped: bool = False


@dataclass
class StageProgress:
    """The counts reach to the open `step`. The size of later ones is not known yet."""

    name: str
    state: str = "waiting"
    step: str | None = None
    step_tasks: int = 0
    done: int = 0
    running: int = 0
    failed: int = 0
    waiting: int = 0
    failures: list[Failure] = field(default_factory=list)


def stage_progress(job: Job) -> StageProgress:
    progress, folder = StageProgress(job.stage), job.folder()
    if folder.exists() and _is_open(job):
        # A stage that ends meanwhile takes its plans away.
        with suppress(PhrasespaceError, OSError):
            _count_units(job, progress)
        progress.state = "running" if progress.running else "unfinished"
        if not all(failure.stopped for failure in progress.failures):
            progress.state = "failed"
    if (found := state_of(folder)) is not State.OPEN:
        state = "damaged" if found is State.DAMAGED else "finished"
        units = record.units if (record := stage_record(folder)) else 0
        return StageProgress(job.stage, state, done=units)
    return progress


def _count_units(job: Job, progress: StageProgress) -> None:
    for step in steps_of(job):
        indices = step.indices(job)
        pending = pending_units(job, step.name, indices)
        progress.done += len(indices) - len(pending)
        if not pending:
            continue
        progress.step, progress.step_tasks = step.name, len(indices)
        for name in (task_name(step.name, index) for index in pending):
            if (mark := read_mark(job, name)) is None:
                progress.waiting += 1
            elif mark.is_running(job.root):
                progress.running += 1
            else:
                error = mark.error or f"{mark.process} was killed, cancelled or interrupted."
                progress.failures.append(Failure(name, error, mark.log, not mark.error))
        progress.failures.sort(key=lambda failure: failure.stopped)
        progress.failed = len(progress.failures)
        return
