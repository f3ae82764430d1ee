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
from pipeline.executors.slurm.submitting import StageJobs, new_chain, submit

_LONGEST_PAUSE = 15.0
_PATIENCE_SECONDS = 600  # with a controller that does not answer
# Reasons for waiting that no amount of waiting mends.
_HOPELESS = ("PartitionTimeLimit", "PartitionConfig", "PartitionNodeLimit", "BadConstraints")


def run_on_slurm(request: Request, plan: Plan, stages: list[StageJobs], lock: Lock) -> None:
    root, chain = plan.root, new_chain(plan, lock.holder.since)
    for folder in log_folders(root):
        directory.remove(folder)
    for job in plan.jobs:
        tidy(job)
    chain.save(root)
    lock.share(plan.record.key)
    try:
        for stage, numbers in submit(request, plan, chain, stages).items():
            tell(request, f"Submitted {stage}: Slurm job {', '.join(numbers)}")
        if request.options.detach:
            with turn(lock):
                if chain.is_current(root):
                    replace(chain, detached=True).save(root)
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


def _wait(request: Request, plan: Plan, chain: Chain) -> None:
    """The last task forgets the chain when all is done."""
    root, jobs = plan.root, {job.stage: job for job in plan.jobs}
    stage, answered, waits = "", time.monotonic(), pauses(_LONGEST_PAUSE)
    with closing(Progress(request.options.quiet)) as progress:
        while chain.is_current(root):
            if stage != (stage := chain.open_stage(root)):
                warn_of_disk(jobs[stage], request.options.until)
                waits = pauses(_LONGEST_PAUSE)
            if progress.shown and (now := stage_progress(jobs[stage])).step:
                left = now.running + now.failed + now.waiting
                progress.show(stage, now.step, now.step_tasks - left, now.step_tasks)
            try:
                _check_queue(plan, chain)
                answered = time.monotonic()
            except SlurmError as error:
                if time.monotonic() - answered > _PATIENCE_SECONDS:
                    raise
                say(f"warning: {error} Still waiting.")
            time.sleep(next(waits) + 0.3)


def _check_queue(plan: Plan, chain: Chain) -> None:
    tasks = chain.tasks()
    for task in tasks:
        if task.state == "PENDING" and task.reason in _HOPELESS:
            raise PhrasespaceError(
                f"Slurm will never start job {task.job} ({task.reason}). Ask for less with --time, "
                "--cores or --memory, or for another --partition."
            )
    stage = chain.open_stage(plan.root)
    working = any(task.name == chain.job_name(stage) and not task.has_ended for task in tasks)
    if working or not chain.is_current(plan.root):
        return
    failures = stage_progress(plan.record.job(plan.root, stage)).failures
    failure = next((each for each in failures if not each.stopped), chain.failure(plan.root))
    remedy = "\nRun the same command again; finished work is kept." if failure.stopped else ""
    log = f"\nLog: {failure.log}" if failure.log and failure.log not in failure.error else ""
    raise PhrasespaceError(f"{failure.error}{log}{remedy}")
