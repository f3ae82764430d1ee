"""Run a plan on this machine: on threads, with helper processes where the GIL binds."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from corpora.errors import PhrasespaceError
from corpora.log import log
from corpora.workers import Pool
from pipeline.console import RESULT
from pipeline.engine.lock import Lock, turn
from pipeline.engine.plan import Plan
from pipeline.engine.publish import conclude
from pipeline.engine.resources import Budget, as_flag, memory_for, one_blas_thread, warn_of_disk
from pipeline.engine.runner import Share, StageRunner, UnitRunner
from pipeline.engine.summary import Progress, announce
from pipeline.engine.units import Unit
from pipeline.request import Request
from pipeline.stages import PIPELINE, steps_of
from pipeline.stages.base import MB, Job, Step

_INPUT_A_HELPER = 4 * MB  # less is read before a helper has started


class LocalExecutor:
    """This process drives the stages, alone or as one of the tasks that share a stage."""

    def __init__(self, request: Request, plan: Plan) -> None:
        self.request, self.plan, self.budget = request, plan, Budget.of(request.options)

    def preview(self) -> Iterator[str]:
        for job in self.plan.jobs:
            yield f"{job.stage} would run, in at least --memory {as_flag(memory_for([job]))}"

    def run(self, lock: Lock) -> bool:
        options = self.request.options
        share = Share()
        if options.by_hand:
            share = Share(options.task or 0, options.tasks or 1, options.merge)
        with self.workers() as run_units:
            self.plan.begin(self.request, lock)
            announce(self.request, self.plan.record)
            runner = StageRunner(lock, run_units, share, options.quiet)
            for job in self.plan.jobs:
                if job.settings.counts_documents:  # their number is not known at the start
                    self.require_memory(memory_for(self.plan.jobs[self.plan.jobs.index(job) :]))
                if share.task == 0:
                    warn_of_disk(job, options.until)
                if not runner.run(job):
                    return False
        with turn(lock):
            conclude(self.request, self.plan.record)
        return True

    def require_memory(self, for_a_worker: int) -> None:
        self.budget.require(for_a_worker)

    @contextmanager
    def workers(self) -> Iterator[UnitRunner]:
        self.require_memory(memory_for(self.plan.jobs))
        with local_workers(self.budget, self.request.options.quiet) as run_units:
            yield run_units


@contextmanager
def local_workers(budget: Budget, quiet: bool) -> Iterator[UnitRunner]:
    def compile_for(step: Step, job: Job) -> None:
        if not (own := step.compilations(job)):
            return
        later = [each for stage in PIPELINE for each in stage.compilations()]
        tasks = [*map(_Compilation, [*later, *own])]
        if not quiet:
            log.info("Compiling loops, which only the first build has to do.", extra=RESULT)
        pool.keep_helpers(min(budget.workers(step), len(tasks)) - 1)
        with closing(Progress(quiet)) as progress:
            progress.show(job.stage, "compile", 0, len(tasks))
            for done, _ in enumerate(pool.run(tasks, threads=1, helped=True), 1):
                progress.show(job.stage, "compile", done, len(tasks))

    def run_units(step: Step, units: Sequence[Unit]) -> Iterator[bool]:
        if not units:
            return
        compile_for(step, units[0].job)
        workers = min(budget.workers(step), len(units))
        if not step.units:
            cores = budget.workers(step)
            units = [replace(unit, job=replace(unit.job, cores=cores)) for unit in units]
        if step.holds_gil:
            pool.keep_helpers(workers - 1)
            yield from pool.run(units, threads=1, helped=True)
        else:
            pool.keep_helpers(_helpers_ahead(units[0].job, step, budget))
            yield from pool.run(units, threads=workers, helped=False)

    with one_blas_thread, Pool() as pool:
        yield run_units


@dataclass(frozen=True)
class _Compilation:
    call: Callable[[], object]

    def run(self) -> None:
        # Searching the compiler's millions of small objects would take a tenth of its time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            self.call()
        finally:
            if was_collecting:
                gc.enable()

    def lose(self) -> Exception:
        return PhrasespaceError(
            "a worker was killed, most likely for lack of memory. Use fewer --jobs."
        )


def _helpers_ahead(job: Job, step: Step, budget: Budget) -> int:
    """They take a while to start, so they start while the inputs are being divided."""
    first, *later = steps_of(job)
    if step.name != first.name or not (later and later[0].holds_gil):
        return 0
    worthwhile = sum(file.size for file in job.inputs) // _INPUT_A_HELPER
    return min(budget.workers(later[0]) - 1, worthwhile)
