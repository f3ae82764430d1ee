"""Run a step's units on this machine's cores."""

from collections.abc import Iterator, Sequence

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from pipeline.engine.stage import Job, Step
from pipeline.engine.units import run_unit
from pipeline.settings import RunOptions


def run_locally(
    job: Job, step: Step, pending: Sequence[int | None], options: RunOptions
) -> Iterator[None]:
    """Yield once for each unit that ends."""
    workers = max(min(options.jobs or cpu_count(), len(pending)), 1)
    backend = "loky" if step.holds_gil else "threading"
    # BLAS rounds by its number of threads, and the cores are busy with units anyway.
    with threadpool_limits(1):
        parallel = Parallel(workers, backend, return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(run_unit)(job, step.name, index) for index in pending)
