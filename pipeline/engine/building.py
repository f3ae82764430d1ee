"""Carry out a request: run the stages that are not finished, and publish the space."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pipeline.console import show
from pipeline.engine import reporting
from pipeline.engine.requests.planning import Plan, make_plan
from pipeline.engine.requests.preparing import settle
from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.requests.request import Request
from pipeline.engine.resources.disk import warn_of_disk
from pipeline.engine.resources.memory import Budget, as_flag, memory_for
from pipeline.engine.storage import directory
from pipeline.engine.storage.locks import Lock, turn
from pipeline.engine.storage.publishing import publish
from pipeline.engine.storage.vector_file import check_vector_file, write_vector_file
from pipeline.engine.work.rounds import Executor, Share, StageRunner
from pipeline.executors.local import LocalExecutor
from pipeline.executors.slurm.chain import clear_dead_chain
from vectors.store.layout import SPOOL
from vectors.store.records import stage_record


def run_build(request: Request) -> bool:
    """Whether the directory now holds the space that was asked for."""
    directory.check_ours(request.out)
    if request.options.dry_run:
        _show_plan(request)
        return False
    return _run_task(request) if request.options.by_hand else _run_alone(request)


@contextmanager
def held(lock: Lock) -> Iterator[Lock]:
    """A dead chain's last tasks hold the lock, and a new chain can come before it is taken."""
    clear_dead_chain(lock.root)
    with lock:
        clear_dead_chain(lock.root)
        yield lock


def _checked_plan(request: Request, spool_root: Path) -> Plan:
    plan = make_plan(request, settle(request, spool_root))
    check_vector_file(request, plan.record)
    return plan


def _run_alone(request: Request) -> bool:
    with held(Lock(request.root)) as lock:
        plan = _checked_plan(request, request.root)
        on_slurm = request.options.executor == "slurm" and bool(plan.jobs)
        taken = (_run_on_slurm if on_slurm else _run_here)(request, plan, lock)
        if on_slurm and request.options.detach:
            return False
        if "tokenise" in request.stages:
            directory.remove(request.root / SPOOL)
        if "export" in request.stages and not on_slurm:
            lock.now()
            publish(request.root, plan.record)
            write_vector_file(request, plan.record)
        _summarise(request, plan.record, taken)
    return "export" in request.stages


def _run_here(request: Request, plan: Plan, lock: Lock) -> dict[str, float]:
    """The seconds that each stage took."""
    taken = {}
    with _executor(request, plan) as executor:
        plan.apply()
        reporting.announce(request, plan.record)
        runner = StageRunner(lock, executor, Share(), request.options.quiet)
        for job in plan.jobs:
            warn_of_disk(job, request.options.until)
            started = time.perf_counter()
            runner.run(job)
            taken[job.stage] = time.perf_counter() - started
    return taken


def _run_on_slurm(request: Request, plan: Plan, lock: Lock) -> dict[str, float]:
    from pipeline.executors.slurm.following import run_on_slurm
    from pipeline.executors.slurm.submitting import lay_out

    stages = lay_out(request, plan)
    plan.apply()
    reporting.announce(request, plan.record)
    run_on_slurm(request, plan, stages, lock)
    records = {job.stage: stage_record(job.folder()) for job in plan.jobs}
    return {stage: record.seconds for stage, record in records.items() if record}


def _run_task(request: Request) -> bool:
    """One of several commands that share a stage. Only tasks of the same build are let in."""
    options, record = request.options, _checked_plan(request, request.root).record
    task, tasks = options.task or 0, options.tasks or 1
    with held(Lock(request.root, record.key)) as lock:
        plan = make_plan(request, record)
        with _executor(request, plan) as executor:
            if not plan.is_applied:
                with turn(lock):
                    make_plan(request, record).apply()
            runner = StageRunner(lock, executor, Share(task, tasks, options.merge), options.quiet)
            started = time.perf_counter()
            for job in plan.jobs:
                if task == 0:
                    warn_of_disk(job, request.options.until)
                if not runner.run(job):
                    reporting.tell_of_share(request)
                    return False
        if request.stage == "export":
            with turn(lock):
                if publish(request.root, record) or options.task is None:
                    write_vector_file(request, record)
        reporting.tell(request, f"The {request.stage} stage is done.")
        if options.task is None:
            _summarise(request, record, {j.stage: time.perf_counter() - started for j in plan.jobs})
    return request.stage == "export"


def _executor(request: Request, plan: Plan) -> AbstractContextManager[Executor]:
    options, budget = request.options, Budget.of(request.options)
    if options.executor != "dask" or not plan.jobs:
        budget.require(memory_for(plan.jobs))
        return LocalExecutor(budget)
    from pipeline.executors.dask import DaskExecutor, least_dask_memory

    if not options.scheduler:
        budget.require(least_dask_memory(plan.jobs))
    return DaskExecutor(options.scheduler, budget, plan.jobs)


def _summarise(request: Request, record: BuildRecord, taken: dict[str, float]) -> None:
    reporting.summarise(request, record, {stage: taken.get(stage) for stage in request.stages})


def _show_plan(request: Request) -> None:
    with tempfile.TemporaryDirectory() as spool_root:
        plan = _checked_plan(request, Path(spool_root))
    if not plan.jobs:
        show(f"Nothing would run: {request.out} holds these stages already.")
    elif request.options.executor == "slurm":
        from pipeline.executors.slurm.submitting import describe_submission, lay_out

        show("\n".join(describe_submission(request, plan, lay_out(request, plan))))
    else:
        for job in plan.jobs:
            show(f"{job.stage:<12}would run, in at least --memory {as_flag(memory_for([job]))}")
