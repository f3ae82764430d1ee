"""Run one work unit, so that its output appears whole or not at all, and mark who runs it."""

import json
import os
import shutil
import socket
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from corpora.errors import PhrasespaceError
from corpora.store.layout import UNIT_RECORD, temporary_name
from corpora.store.records import FileFacts, UnitRecord, as_json
from pipeline.console import describe
from pipeline.engine.directory import MARKS, Look, State, names_in, state_of
from pipeline.engine.lock import Holder
from pipeline.engine.resources import one_blas_thread, release_freed_memory
from pipeline.stages import steps_of
from pipeline.stages.base import Job, Step


@dataclass(frozen=True)
class Worker:
    """The holder of the lock under which units run, and the file that takes their output."""

    holder: Holder
    log: str | None = None


@dataclass(frozen=True)
class Mark:
    """A small file for each unit that was begun: who runs it, and how it failed."""

    lock: str
    process: str
    log: str | None
    error: str | None = None
    failed_at: int = 0  # nanoseconds

    def is_running(self, root: Path, now: float | None = None) -> bool:
        holder = Holder.named(self.lock)
        return self.error is None and holder is not None and holder.is_alive(root, now)


def task_name(step: str, index: int | None) -> str:
    return step if index is None else f"{step}-{index}"


def read_mark(job: Job, unit: str) -> Mark | None:
    for _ in range(2):
        try:
            return Mark(**json.loads(_mark_path(job, unit).read_bytes()))
        except OSError:
            return None
        except (ValueError, TypeError):
            time.sleep(0.05)  # it is being written, or its writer was killed
    return None


def _mark_begun(job: Job, unit: str, worker: Worker) -> bool:
    """False if another task is running the unit. If two both get True, they only waste work."""
    path = _mark_path(job, unit)
    path.parent.mkdir(exist_ok=True)
    if path.exists():
        mark, now = read_mark(job, unit), worker.holder.last_beat(job.root)
        if mark and mark.error and mark.failed_at > worker.holder.since:
            raise PhrasespaceError(mark.error)
        if mark and mark.lock != worker.holder.name and mark.is_running(job.root, now):
            return False
        path.unlink(missing_ok=True)
    try:
        with open(path, "x", encoding="utf-8") as file:
            json.dump(asdict(_own_mark(worker)), file)
    except FileExistsError:
        return False
    return True


def _record_failure(unit: "Unit", cause: BaseException) -> Exception:
    """The error for the user. Its message and the traceback are kept, if the disk has room."""
    job, worker, error = unit.job, unit.worker, _for_the_user(unit, cause)
    mark = replace(_own_mark(worker), error=describe(error), failed_at=time.time_ns())
    log = _log_path(job, unit.name)
    with suppress(OSError):
        lines = [f"{job.stage} {unit.name}, {mark.process}\n", *traceback.format_exception(cause)]
        lines += [f"The job's output is in {worker.log}\n"] if worker.log else []
        log.write_text("".join(lines), encoding="utf-8", errors="backslashreplace")
        mark = replace(mark, log=str(log))
    with suppress(OSError):
        _mark_path(job, unit.name).write_text(json.dumps(asdict(mark)), encoding="utf-8")
    return error


def _log_path(job: Job, unit: str) -> Path:
    return _mark_path(job, unit).with_suffix(".log")


def _mark_path(job: Job, unit: str) -> Path:
    return job.folder() / MARKS / f"{unit}.json"


def _own_mark(worker: Worker) -> Mark:
    return Mark(worker.holder.name, f"process {os.getpid()} on {socket.gethostname()}", worker.log)


@dataclass(frozen=True)
class Unit:
    """Plain data, so it can travel to another process or host."""

    job: Job
    step: str
    index: int | None
    worker: Worker

    @property
    def name(self) -> str:
        return task_name(self.step, self.index)

    def __str__(self) -> str:
        return f"task {self.name} of the {self.job.stage} stage"

    def run(self) -> bool | Exception:
        """Whether it is done: False if another task is running it.

        An error is returned, so that no executor adds a traceback.
        """
        job = self.job
        is_open = state_of(job.folder(), Look.NAMES) is State.OPEN
        if not is_open or _is_done(job, self.step, self.index):
            return True
        try:
            if not _mark_begun(job, self.name, self.worker):
                return False
        except (PhrasespaceError, OSError) as error:
            return _for_the_user(self, error)
        try:
            with one_blas_thread:
                _write(self, next(step for step in steps_of(job) if step.name == self.step))
        except BaseException as error:  # a panic in a compiled library is no Exception
            return _record_failure(self, error)
        release_freed_memory()
        return True

    def lose(self) -> Exception:
        message = (
            f"A worker died in {self}, perhaps killed for its memory. Run the same command again, "
            "with fewer --jobs if it was; finished work is kept."
        )
        return _record_failure(self, PhrasespaceError(message))


def pending_units(job: Job, step: str, indices: Sequence[int | None]) -> list[int | None]:
    names = names_in(job.output(step))
    return [
        index
        for index in indices
        if (UNIT_RECORD if index is None else job.output(step, index).name) not in names
    ]


def _is_done(job: Job, step: str, index: int | None) -> bool:
    return (job.output(step, index) / UNIT_RECORD).exists()


def _for_the_user(unit: Unit, error: BaseException) -> Exception:
    if isinstance(error, OSError) and error.errno and not error.filename:
        error.filename = str(unit.job.folder())
    if isinstance(error, PhrasespaceError | OSError):
        return error
    if isinstance(error, MemoryError):
        return MemoryError()
    log = _log_path(unit.job, unit.name)
    return PhrasespaceError(f"{unit} failed with {describe(error)}. The traceback is in {log}")


def _write(unit: Unit, step: Step) -> None:
    final = unit.job.output(step.name, unit.index)
    final.parent.mkdir(exist_ok=True)
    out = temporary_name(final)
    out.mkdir()
    try:
        started = time.perf_counter()
        result = step.run(unit.job, unit.index or 0, out) or {}
        facts = FileFacts.of if step.keep else lambda path: FileFacts(path.stat().st_size)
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
