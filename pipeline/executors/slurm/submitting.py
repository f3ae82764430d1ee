"""Turn a build's pending stages into job arrays, and hand them to Slurm through submitit."""

import getpass
import math
import re
import shlex
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from corpora.errors import InputError
from pipeline.engine.requests.planning import Plan
from pipeline.engine.requests.record import steps_of
from pipeline.engine.requests.request import Request
from pipeline.engine.resources.memory import Budget, as_flag, memory_for
from pipeline.engine.stage import MB, Job
from pipeline.engine.work.rounds import Share
from pipeline.executors.slurm import queue
from pipeline.executors.slurm.chain import Chain
from pipeline.executors.slurm.task import SlurmTask, portable

_INPUT_A_TASK = 32 * MB
_USUAL_TASKS = (2, 32)
_MAPPED_MEMORY = 512 * MB  # room for the files that a task maps, which some sites count
_USUAL_ARRAY_SIZE = 1001
_CLUSTER_OPTIONS = ("clusters", "cluster")


@dataclass(frozen=True)
class StageJobs:
    """A stage's arrays. Each counts from 0, since MaxArraySize limits the index."""

    stage: str
    arrays: list[range]
    budget: Budget

    @property
    def tasks(self) -> int:
        return self.arrays[-1].stop


def lay_out(request: Request, plan: Plan) -> list[StageJobs]:
    """Refuses what Slurm could not run. A dry run works without Slurm."""
    options = request.options
    if re.search(r"[%\\\n\r]", str(plan.root)):
        raise InputError(
            f"Slurm cannot write logs under {str(plan.root)!r}. Name a directory without a percent "
            "sign, a backslash or a line break in its path."
        )
    if options.memory:
        Budget.of(options).require(memory_for(plan.jobs))
    if not options.dry_run and not find_spec("submitit"):
        raise InputError(
            "--executor slurm needs submitit. Install it: pip install 'phrasespace[slurm]'"
        )
    try:
        largest = queue.largest_array(_clusters(request).split(","))
    except queue.SlurmError:
        if not options.dry_run:
            raise
        largest = _USUAL_ARRAY_SIZE
    return [_stage_jobs(request, plan, job, largest) for job in plan.jobs]


def new_chain(request: Request, plan: Plan, submitter: int) -> Chain:
    folders = {job.stage: job.folder().name for job in plan.jobs}
    return Chain(
        uuid.uuid4().hex[:8], getpass.getuser(), folders, submitter, clusters=_clusters(request)
    )


def describe_submission(request: Request, plan: Plan, stages: list[StageJobs]) -> Iterator[str]:
    chain = new_chain(request, plan, 0)
    earlier: list[str] = []
    for jobs in stages:
        names = [f"{jobs.stage.upper()}_{number}" for number in range(len(jobs.arrays))]
        for name, array in zip(names, jobs.arrays, strict=True):
            words = queue.as_flags(_sbatch_options(request, chain, jobs, earlier))
            words += [f"--array=0-{len(array) - 1}"] if len(array) > 1 else []
            yield f"{name}: {jobs.stage}, tasks {array[0]} to {array[-1]} of {jobs.tasks}"
            yield f"  sbatch {shlex.join(words)}"
        earlier = names


def submit(
    request: Request, plan: Plan, chain: Chain, jobs: StageJobs, array: range, earlier: list[str]
) -> tuple[str, str]:
    """One array, to follow the `earlier` jobs. Its number, and its cluster if sbatch names one."""
    from pipeline.executors.slurm.sbatch import submit_array

    shares = (Share(task, jobs.tasks) for task in array)
    tasks = [
        SlurmTask(portable(request), plan.record, chain, jobs.stage, share, jobs.budget)
        for share in shares
    ]
    options = _sbatch_options(request, chain, jobs, earlier)
    return submit_array(chain.logs(plan.root, jobs.stage), options, tasks)


def _stage_jobs(request: Request, plan: Plan, job: Job, largest: int) -> StageJobs:
    options, cores = request.options, request.options.cores or 1
    by_size = sum(file.size for file in plan.record.inputs) // _INPUT_A_TASK
    usual = min(max(by_size, _USUAL_TASKS[0]), _USUAL_TASKS[1])
    tasks = options.tasks or math.ceil((options.jobs or usual) / cores)
    if not any(step.units for step in steps_of(job)):
        tasks = cores = 1
    arrays = [range(first, min(first + largest, tasks)) for first in range(0, tasks, largest)]
    memory = options.memory or memory_for([job], cores) + _MAPPED_MEMORY
    return StageJobs(job.stage, arrays, Budget(cores, memory, is_given=True))


def _extra_options(request: Request) -> dict[str, str]:
    return {name: value for name, _, value in (o.partition("=") for o in request.options.sbatch)}


def _clusters(request: Request) -> str:
    """Empty for this host's own."""
    given = [value for name, value in _extra_options(request).items() if name in _CLUSTER_OPTIONS]
    clusters = given[-1] if given else queue.clusters_of_environment()
    if (given or clusters) and not queue.are_clusters(clusters):
        source = "--sbatch clusters" if given else " or ".join(queue.CLUSTER_VARIABLES)
        raise InputError(f"{source} must name clusters, as in east or east,west, not {clusters!r}.")
    return clusters


def _sbatch_options(
    request: Request, chain: Chain, jobs: StageJobs, earlier: list[str]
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
    }
    if earlier:
        flags["dependency"] = ":".join(["afterany", *earlier])
    return {name: value for name, value in flags.items() if value is not None}
