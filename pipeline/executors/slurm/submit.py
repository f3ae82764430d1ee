"""Hand a build's pending stages to Slurm as job arrays, and leave them there or wait."""

import getpass
import math
import os
import re
import shlex
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

from corpora.errors import InputError, PhrasespaceError
from corpora.log import log
from pipeline.engine import directory
from pipeline.engine.lock import Lock, pauses, turn
from pipeline.engine.plan import Plan
from pipeline.engine.resources import Budget, as_flag, memory_for, warn_of_disk
from pipeline.engine.runner import stage_progress
from pipeline.engine.summary import Progress, announce, tell
from pipeline.executors.slurm import queue
from pipeline.executors.slurm.chain import Chain
from pipeline.executors.slurm.queue import SlurmError, Wait
from pipeline.executors.slurm.task import Tasks
from pipeline.request import Request
from pipeline.stages import steps_of
from pipeline.stages.base import MB, Job

_INPUT_A_TASK = 32 * MB
_USUAL_TASKS = (2, 32)
_MAPPED_MEMORY = 512 * MB  # room for the files that a task maps, which some sites count
_USUAL_ARRAY_SIZE = 1001
_CLUSTER_OPTIONS = ("clusters", "cluster")
_CLUSTER_VARIABLES = ("SLURM_CLUSTERS", "SBATCH_CLUSTERS")  # sbatch prefers the first

_LONGEST_PAUSE = 15.0
_PATIENCE_SECONDS = 600  # with a controller that does not answer
_BRIEF_SECONDS = 10  # a wait for one's turn that is not worth a word


@dataclass(frozen=True)
class _StageJobs:
    """A stage's arrays. Each counts from 0, since MaxArraySize limits the index."""

    stage: str
    arrays: list[range]
    budget: Budget

    @property
    def tasks(self) -> int:
        return self.arrays[-1].stop


class SlurmExecutor:
    def __init__(self, request: Request, plan: Plan) -> None:
        """Refuses what Slurm could not run. A dry run works without Slurm."""
        self._request, self._plan, options = request, plan, request.options
        if re.search(r"[%\\\n\r]", str(plan.root)):
            raise InputError(
                f"Slurm cannot write logs under {str(plan.root)!r}. Name a directory without a "
                "percent sign, a backslash or a line break in its path."
            )
        if options.memory:
            Budget.of(options).require(memory_for(plan.jobs))
        clusters, largest = _clusters(request), _USUAL_ARRAY_SIZE
        with suppress(*[SlurmError] * options.dry_run):
            largest = queue.largest_array(clusters.split(","))
        self._stages = [_stage_jobs(request, plan, job, largest) for job in plan.jobs]
        folders = {job.stage: job.folder().name for job in plan.jobs}
        self._chain = Chain(uuid.uuid4().hex[:8], getpass.getuser(), folders, 0, clusters=clusters)

    def preview(self) -> Iterator[str]:
        earlier: list[str] = []
        for jobs in self._stages:
            names = [f"{jobs.stage.upper()}_{number}" for number in range(len(jobs.arrays))]
            for name, array in zip(names, jobs.arrays, strict=True):
                options = _sbatch_options(self._request, self._chain, jobs, array, earlier)
                yield f"{name}: {jobs.stage}, tasks {array[0]} to {array[-1]} of {jobs.tasks}"
                yield f"  sbatch {shlex.join(queue.as_flags(options))}"
            earlier = names

    def run(self, lock: Lock) -> bool:
        request, plan = self._request, self._plan
        plan.begin(request, lock)
        announce(request, plan.record)
        for job in plan.jobs:
            directory.tidy(job.folder())
        self._chain = replace(self._chain, submitter=lock.holder.since)
        self._chain.save(plan.root)
        lock.share(self._chain.token)
        try:
            earlier: list[str] = []
            for jobs in self._stages:
                earlier = [self._submit(jobs, array, earlier, lock) for array in jobs.arrays]
                where = f" on cluster {self._chain.clusters}" if self._chain.clusters else ""
                tell(request, f"Submitted {jobs.stage}: Slurm job {', '.join(earlier)}{where}")
            if request.options.detach:
                self._update(lock, detached=True)
                return False
            _wait(request, plan, self._chain)
        except BaseException:
            with suppress(SlurmError):
                self._chain.cancel()
            raise
        with suppress(SlurmError):
            self._chain.cancel(pending_only=True)
            self._chain.wait_until_gone()
        return True

    def _submit(self, jobs: _StageJobs, array: range, earlier: list[str], lock: Lock) -> str:
        """The number of one array, which follows the `earlier` jobs."""
        request, chain = self._request, self._chain
        export = request.options.export
        asked: dict[str, str | bool | None] = {
            "out": str(request.root),
            "until": request.stages[-1].name,
            "export": export and os.path.abspath(export),
            "export_format": request.options.export_format,
            "force": request.options.force,
        }
        inputs = list(request.setting_files)
        tasks = Tasks(asked, inputs, chain.token, jobs.stage, array.start, jobs.tasks, jobs.budget)
        log = chain.log(lock.root, jobs.stage, "%j")
        log.parent.mkdir(parents=True, exist_ok=True)
        options = _sbatch_options(request, chain, jobs, array, earlier)
        number, cluster = queue.submit(tasks.script, {**options, "output": log})
        # A job can follow only jobs of its own cluster, so the first settles it for all.
        if cluster and cluster != chain.clusters:
            self._update(lock, clusters=cluster)
        return number

    def _update(self, lock: Lock, **changes: Any) -> None:
        """Save the changed chain, unless its jobs have finished the build already."""
        self._chain = replace(self._chain, **changes)
        with turn(lock):
            if self._chain.is_current(lock.root):
                self._chain.save(lock.root)


def _stage_jobs(request: Request, plan: Plan, job: Job, largest: int) -> _StageJobs:
    options, cores = request.options, request.options.cores or 1
    by_size = sum(file.size for file in plan.record.inputs) // _INPUT_A_TASK
    usual = min(max(by_size, _USUAL_TASKS[0]), _USUAL_TASKS[1])
    tasks = options.tasks or math.ceil((options.jobs or usual) / cores)
    if not any(step.units for step in steps_of(job)):
        tasks = cores = 1
    arrays = [range(first, min(first + largest, tasks)) for first in range(0, tasks, largest)]
    memory = options.memory or memory_for([job], cores) + _MAPPED_MEMORY
    return _StageJobs(job.stage, arrays, Budget(cores, memory, is_given=True))


def _extra_options(request: Request) -> dict[str, str]:
    return {name: value for name, _, value in (o.partition("=") for o in request.options.sbatch)}


def _clusters(request: Request) -> str:
    """Empty for this host's own."""
    given = [value for name, value in _extra_options(request).items() if name in _CLUSTER_OPTIONS]
    clusters = given[-1] if given else next(filter(None, map(os.getenv, _CLUSTER_VARIABLES)), "")
    if (given or clusters) and not queue.are_clusters(clusters):
        source = "--sbatch clusters" if given else " or ".join(_CLUSTER_VARIABLES)
        raise InputError(f"{source} must name clusters, as in east or east,west, not {clusters!r}.")
    return clusters


def _sbatch_options(
    request: Request, chain: Chain, jobs: _StageJobs, array: range, earlier: list[str]
) -> dict[str, Any]:
    options, extra = request.options, _extra_options(request)
    # sbatch refuses a resource that is asked for in two ways. It takes shortened names too.
    has_memory = any(name.startswith("mem-per-") for name in extra)
    has_cores = any(name.startswith("cpus-per-g") for name in extra)
    flags = {
        "partition": options.partition,
        "time": options.time,
        "cpus-per-task": None if has_cores else jobs.budget.jobs,
        "mem": None if has_memory else as_flag(jobs.budget.memory),
        **{name: value or True for name, value in extra.items() if name not in _CLUSTER_OPTIONS},
        "clusters": chain.clusters or None,
        "job-name": chain.job_name(jobs.stage),
        "array": f"0-{len(array) - 1}" if len(array) > 1 else None,
    }
    if earlier:
        flags["dependency"] = ":".join(["afterany", *earlier])
    return {name: value for name, value in flags.items() if value is not None}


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
                        log.warning(str(wait))
            except SlurmError as error:
                if time.monotonic() - answered > _PATIENCE_SECONDS:
                    raise
                log.warning(f"warning: {error} Still waiting.")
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
