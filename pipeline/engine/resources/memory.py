"""How many workers fit in the memory that a build may use."""

import ctypes
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from corpora.errors import InputError
from pipeline.engine.requests.record import steps_of
from pipeline.engine.resources.limits import usable_cores, usable_memory
from pipeline.engine.stage import MB, Job, Step
from pipeline.settings import RunOptions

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
    if trim := _malloc_trim():
        trim(0)


@cache
def _malloc_trim() -> Callable[[int], int] | None:
    return getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
