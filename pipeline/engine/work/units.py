"""Run one work unit, so that its output appears whole or not at all."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corpora.errors import PhrasespaceError
from pipeline.console import describe
from pipeline.engine.requests.record import steps_of
from pipeline.engine.resources.memory import release_freed_memory
from pipeline.engine.stage import Job, Step
from pipeline.engine.storage.directory import is_closed, names_in
from pipeline.engine.work import marks
from pipeline.engine.work.blas import one_blas_thread
from vectors.store.layout import UNIT_RECORD, temporary_name
from vectors.store.records import FileFacts, UnitRecord, as_json


@dataclass(frozen=True)
class Unit:
    """Plain data, so it can travel to another process or host."""

    job: Job
    step: str
    index: int | None
    worker: marks.Worker

    @property
    def name(self) -> str:
        return marks.unit_name(self.step, self.index)

    def __str__(self) -> str:
        return f"task {self.name} of the {self.job.stage} stage"


# Whether a unit is done, or its error. It is returned, so that no executor adds a traceback.
Outcome = bool | Exception


def pending_units(job: Job, step: str, indices: Sequence[int | None]) -> list[int | None]:
    names = names_in(job.output(step))
    return [
        index
        for index in indices
        if (UNIT_RECORD if index is None else job.output(step, index).name) not in names
    ]


def _is_done(job: Job, step: str, index: int | None) -> bool:
    return (job.output(step, index) / UNIT_RECORD).exists()


def run_unit(unit: Unit) -> Outcome:
    """False if another task is running it."""
    job = unit.job
    if is_closed(job.folder()) or _is_done(job, unit.step, unit.index):
        return True
    try:
        if not marks.begin(job, unit.name, unit.worker):
            return False
    except (PhrasespaceError, OSError) as error:
        return _for_the_user(unit, error)
    try:
        with one_blas_thread:
            _write(unit, next(step for step in steps_of(job) if step.name == unit.step))
    except BaseException as error:  # a panic in a compiled library is no Exception
        return record_failure(unit, error)
    release_freed_memory()
    return True


def record_failure(unit: Unit, cause: BaseException) -> Exception:
    error = _for_the_user(unit, cause)
    marks.fail(unit.job, unit.name, unit.worker, cause, describe(error))
    return error


def lost_worker(unit: Unit) -> Exception:
    message = (
        f"A worker died in {unit}, perhaps killed for its memory. Run the same command again, "
        "with fewer --jobs if it was; finished work is kept."
    )
    return record_failure(unit, PhrasespaceError(message))


def _for_the_user(unit: Unit, error: BaseException) -> Exception:
    if isinstance(error, OSError) and error.errno and not error.filename:
        error.filename = str(unit.job.folder())
    if isinstance(error, PhrasespaceError | OSError):
        return error
    if isinstance(error, MemoryError):
        return MemoryError()
    log = marks.log_path(unit.job, unit.name)
    return PhrasespaceError(f"{unit} failed with {describe(error)}. The traceback is in {log}")


def _write(unit: Unit, step: Step) -> None:
    final = unit.job.output(step.name, unit.index)
    final.parent.mkdir(exist_ok=True)
    out = temporary_name(final)
    out.mkdir()
    try:
        started = time.perf_counter()
        result = step.run(unit.job, unit.index or 0, out) or {}
        facts = FileFacts.of if step.keep else _size
        written = sorted(path for path in out.rglob("*") if path.is_file())
        files = {path.relative_to(out).as_posix(): facts(path) for path in written}
        record = UnitRecord(result, files, time.perf_counter() - started)
        (out / UNIT_RECORD).write_text(as_json(record, indent=None), encoding="utf-8")
        try:
            out.rename(final)
        except OSError:
            # A twin of this unit, requeued or left by a killed build, wrote the same first.
            if not _is_done(unit.job, step.name, unit.index):
                raise
    finally:
        shutil.rmtree(out, ignore_errors=True)


def _size(path: Path) -> FileFacts:
    return FileFacts(path.stat().st_size)
