"""The cores, memory and disk that a build may use, and will need."""

import ctypes
import math
import os
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from corpora.errors import InputError
from corpora.log import log
from corpora.machine import ONE_THREAD, usable_cores, usable_memory
from pipeline.console import readable_size
from pipeline.options import RunOptions
from pipeline.stages import PIPELINE, STAGES, steps_of
from pipeline.stages.base import MB, Job, Step

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None

# Beside its units: Python, the libraries, a lemmatiser's tables, and numba while it compiles.
PROCESS_MEMORY = 320 * MB


@dataclass(frozen=True)
class Budget:
    jobs: int
    memory: int
    is_given: bool

    @classmethod
    def of(cls, options: RunOptions) -> "Budget":
        memory = options.memory or usable_memory()
        return cls(options.jobs or usable_cores(), memory, bool(options.memory))

    def workers(self, step: Step) -> int:
        """Threads share one process. A step that holds the GIL takes a process for each worker."""
        if step.holds_gil:
            return self.fitting(PROCESS_MEMORY + step.memory, beside=0)
        return self.fitting(step.memory, beside=PROCESS_MEMORY)

    def fitting(self, each: int, beside: int) -> int:
        return max(min(self.jobs, (self.memory - beside) // each), 1)

    def require(self, least: int) -> None:
        if self.memory >= least:
            return
        size, enough = f"{self.memory // MB}M", as_flag(least)
        if self.is_given:
            raise InputError(f"--memory {size} is too small. The least that works is {enough}.")
        raise InputError(
            f"This machine or job allows {size} of memory, which is too small. The least that "
            f"works is {enough}. Ask for that much, or add --memory {enough} to try all the same."
        )


def memory_for(jobs: Iterable[Job], workers: int = 1) -> int:
    """What the hungriest step of these stages takes, with that many workers on one machine."""

    def need(step: Step) -> int:
        count = workers if step.units else 1
        return PROCESS_MEMORY * (count if step.holds_gil else 1) + step.memory * count

    return max((need(step) for job in jobs for step in steps_of(job)), default=0)


def as_flag(size: int) -> str:
    return f"{math.ceil(size / MB)}M"


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, which would count against the next step."""
    if _LIBC and hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)


def disk_needed(job: Job, last: str = PIPELINE[-1].name) -> int:
    """The most that the stages from this job's to the last hold at once, scratch included."""
    names = list(STAGES)
    total = peak = 0.0
    for stage in PIPELINE[names.index(job.stage) : max(map(names.index, (last, job.stage))) + 1]:
        kept, scratch = stage.disk(job) if stage.disk else (0, 0)
        total += kept
        peak = max(peak, total + scratch)
    return int(peak)


def warn_of_disk(job: Job, last: str | None) -> None:
    """Speaks only before the first stage that can say what it needs."""
    if job.stage != next(stage.name for stage in PIPELINE if stage.disk):
        return
    needed, free = disk_needed(job, last or PIPELINE[-1].name), shutil.disk_usage(job.root).free
    if needed > free:
        log.warning(
            f"warning: the rest of the build needs about {readable_size(needed)} of disk, but "
            f"only {readable_size(free)} is free. Free some, or lower --max-n or --dim, or "
            "raise --min-count. If the disk fills, finished work is kept."
        )


class _SharedLimit:
    """BLAS rounds by its number of threads, so every unit on every executor gives it one.

    The limit is the whole process's, so it holds until the last thread leaves.
    """

    def __init__(self) -> None:
        self._guard, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._guard:
            if not self._users:
                self._limit.enter_context(_limited())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._users -= 1
            if not self._users:
                self._limit.close()


@contextmanager
def _limited() -> Iterator[None]:
    """A library that is loaded meanwhile, as scipy's is, reads its limit from the environment."""
    loaded = ThreadpoolController()
    threads = {library["filepath"]: library["num_threads"] for library in loaded.info()}
    earlier = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    loaded.limit(limits=1)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(earlier)
        usual = max(threads.values(), default=1)
        for library in ThreadpoolController().lib_controllers:
            library.set_num_threads(threads.get(library.filepath, usual))


one_blas_thread = _SharedLimit()
