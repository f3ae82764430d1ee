"""How far a stage is, as anyone can read it from the directory."""

from contextlib import suppress
from dataclasses import dataclass, field

from corpora.errors import PhrasespaceError
from pipeline.engine.requests.record import steps_of
from pipeline.engine.stage import Job
from pipeline.engine.storage import directory
from pipeline.engine.work import marks
from pipeline.engine.work.units import pending_units
from vectors.store.records import stage_record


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
    if folder.exists() and not directory.is_closed(folder):
        # A stage that ends meanwhile takes its plans away.
        with suppress(PhrasespaceError, OSError):
            _count_units(job, progress)
        progress.state = "running" if progress.running else "unfinished"
        if not all(failure.stopped for failure in progress.failures):
            progress.state = "failed"
    if directory.is_closed(folder):
        state = "finished" if directory.is_finished(folder) else "damaged"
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
        for name in (marks.unit_name(step.name, index) for index in pending):
            if (mark := marks.read_mark(job, name)) is None:
                progress.waiting += 1
            elif mark.is_running(job.root):
                progress.running += 1
            else:
                error = mark.error or f"{mark.process} was killed, cancelled or interrupted."
                progress.failures.append(Failure(name, error, mark.log, not mark.error))
        progress.failures.sort(key=lambda failure: failure.stopped)
        progress.failed = len(progress.failures)
        return
