"""Submit a build to Slurm, and either leave it there or wait for its end."""

import shlex
import time
from contextlib import closing, suppress
from dataclasses import replace

from corpora.errors import PhrasespaceError
from pipeline.console import say
from pipeline.engine.reporting import Progress, tell
from pipeline.engine.requests.planning import Plan
from pipeline.engine.requests.request import Request
from pipeline.engine.resources.disk import warn_of_disk
from pipeline.engine.storage import directory
from pipeline.engine.storage.locks import Lock, pauses, turn
from pipeline.engine.work.progress import stage_progress
from pipeline.engine.work.rounds import tidy
from pipeline.executors.slurm.chain import Chain, log_folders
from pipeline.executors.slurm.queue import SlurmError
from pipeline.executors.slurm.reasons import Wait
from pipeline.executors.slurm.submitting import StageJobs, new_chain, submit

_LONGEST_PAUSE = 15.0
_PATIENCE_SECONDS = 600  # with a controller that does not answer
_BRIEF_SECONDS = 10  # a wait for one's turn that is not worth a word


def run_on_slurm(request: Request, plan: Plan, stages: list[StageJobs], lock: Lock) -> None:
    root, chain = plan.root, new_chain(request, plan, lock.holder.since)
    for folder in log_folders(root):
        directory.remove(folder)
    for job in plan.jobs:
        tidy(job)
    chain.save(root)
    lock.share(plan.record.key)
    try:
        earlier: list[str] = []
        for jobs in stages:
            numbers = []
            for array in jobs.arrays:
                number, cluster = submit(request, plan, chain, jobs, array, earlier)
                numbers.append(number)
                # A job can follow only jobs of its own cluster, so the first settles it for all.
                if cluster and cluster != chain.clusters:
                    chain = replace(chain, clusters=cluster)
                    _update(chain, lock)
            where = f" on cluster {chain.clusters}" if chain.clusters else ""
            tell(request, f"Submitted {jobs.stage}: Slurm job {', '.join(numbers)}{where}")
            earlier = numbers
        if request.options.detach:
            _update(replace(chain, detached=True), lock)
            out = shlex.quote(str(request.out))
            tell(request, f"Follow the build with: phrasespace status {out}")
            return
        _wait(request, plan, chain)
    except BaseException:
        with suppress(SlurmError):
            chain.cancel()
        raise
    with suppress(SlurmError):
        chain.cancel(pending_only=True)
        chain.wait_until_gone()
    for unread in chain.logs(root).glob("*/*.pkl"):
        unread.unlink(missing_ok=True)


def _update(chain: Chain, lock: Lock) -> None:
    """Unless its jobs have finished the build already."""
    with turn(lock):
        if chain.is_current(lock.root):
            chain.save(lock.root)


def _wait(request: Request, plan: Plan, chain: Chain) -> None:
    """The last task forgets the chain when all is done."""
    root, jobs = plan.root, {job.stage: job for job in plan.jobs}
    stage, answered, waits = "", time.monotonic(), pauses(_LONGEST_PAUSE)
    seen: dict[str, float] = {}
    told: set[tuple[str, str]] = set()
    with closing(Progress(request.options.quiet)) as progress:
        while chain.is_current(root):
            if stage != (stage := chain.open_stage(root)):
                warn_of_disk(jobs[stage], request.options.until)
                waits = pauses(_LONGEST_PAUSE)
            if progress.shown and (now := stage_progress(jobs[stage])).step:
                left = now.running + now.failed + now.waiting
                progress.show(stage, now.step, now.step_tasks - left, now.step_tasks)
            try:
                wait = _check_queue(plan, chain)
                answered = time.monotonic()
                if wait and (wait.stage, wait.reason) not in told:
                    is_long = answered - seen.setdefault(wait.stage, answered) > _BRIEF_SECONDS
                    if not wait.is_routine or (is_long and not request.options.quiet):
                        told.add((wait.stage, wait.reason))
                        progress.close()
                        say(str(wait))
            except SlurmError as error:
                if time.monotonic() - answered > _PATIENCE_SECONDS:
                    raise
                say(f"warning: {error} Still waiting.")
            time.sleep(next(waits) + 0.3)


def _check_queue(plan: Plan, chain: Chain) -> Wait | None:
    """What the chain waits for, if it does. Fails if it cannot finish."""
    tasks = chain.tasks()
    waits = chain.waits(tasks)
    for wait in waits:
        if wait.is_hopeless:
            raise PhrasespaceError(str(wait))
    stage = chain.open_stage(plan.root)
    working = any(task.name == chain.job_name(stage) and not task.has_ended for task in tasks)
    if working or not chain.is_current(plan.root):
        return waits[0] if waits else None
    failures = stage_progress(plan.record.job(plan.root, stage)).failures
    failure = next((each for each in failures if not each.stopped), chain.failure(plan.root))
    remedy = "\nRun the same command again; finished work is kept." if failure.stopped else ""
    log = f"\nLog: {failure.log}" if failure.log and failure.log not in failure.error else ""
    raise PhrasespaceError(f"{failure.error}{log}{remedy}")
