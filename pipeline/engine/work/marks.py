"""A small file for each unit that was begun: who runs it, and how it failed."""

import json
import os
import socket
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from corpora.errors import PhrasespaceError
from pipeline.engine.stage import Job
from pipeline.engine.storage.directory import MARKS
from pipeline.engine.storage.holders import Holder


@dataclass(frozen=True)
class Worker:
    """The holder of the lock under which units run, and the file that takes their output."""

    holder: Holder
    log: str | None = None


@dataclass(frozen=True)
class Mark:
    lock: str
    process: str
    log: str | None
    error: str | None = None
    failed_at: int = 0  # nanoseconds

    def is_running(self, root: Path, now: float | None = None) -> bool:
        holder = Holder.named(self.lock)
        return self.error is None and holder is not None and holder.is_alive(root, now)


def unit_name(step: str, index: int | None) -> str:
    return step if index is None else f"{step}-{index}"


def read_mark(job: Job, unit: str) -> Mark | None:
    for _ in range(2):
        try:
            return Mark(**json.loads(_path(job, unit).read_bytes()))
        except OSError:
            return None
        except (ValueError, TypeError):
            time.sleep(0.05)  # it is being written, or its writer was killed
    return None


def begin(job: Job, unit: str, worker: Worker) -> bool:
    """False if another task is running the unit. If two both get True, they only waste work."""
    path = _path(job, unit)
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


def fail(job: Job, unit: str, worker: Worker, error: BaseException, message: str) -> None:
    """Keep the message and the traceback, if the disk has room."""
    mark = replace(_own_mark(worker), error=message, failed_at=time.time_ns())
    log = log_path(job, unit)
    with suppress(OSError):
        lines = [f"{job.stage} {unit}, {mark.process}\n", *traceback.format_exception(error)]
        lines += [f"The job's output is in {worker.log}\n"] if worker.log else []
        log.write_text("".join(lines), encoding="utf-8", errors="backslashreplace")
        mark = replace(mark, log=str(log))
    with suppress(OSError):
        _path(job, unit).write_text(json.dumps(asdict(mark)), encoding="utf-8")


def log_path(job: Job, unit: str) -> Path:
    return _path(job, unit).with_suffix(".log")


def _path(job: Job, unit: str) -> Path:
    return job.folder() / MARKS / f"{unit}.json"


def _own_mark(worker: Worker) -> Mark:
    return Mark(worker.holder.name, f"process {os.getpid()} on {socket.gethostname()}", worker.log)
