"""Turn a build's pending stages into job arrays, and hand them to Slurm through submitit."""

import getpass
import io
import math
import re
import shlex
import uuid
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass
from pathlib import Path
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
    if not options.dry_run:
        _import_submitit()
    try:
        largest = queue.largest_array()
    except queue.SlurmError:
        if not options.dry_run:
            raise
        largest = _USUAL_ARRAY_SIZE
    return [_stage_jobs(request, plan, job, largest) for job in plan.jobs]


def new_chain(plan: Plan, submitter: int) -> Chain:
    folders = {job.stage: job.folder().name for job in plan.jobs}
    return Chain(uuid.uuid4().hex[:8], getpass.getuser(), folders, submitter)


def describe_submission(request: Request, plan: Plan, stages: list[StageJobs]) -> Iterator[str]:
    chain = new_chain(plan, 0)
    earlier: list[str] = []
    for jobs in stages:
        names = [f"{jobs.stage.upper()}_{number}" for number in range(len(jobs.arrays))]
        for name, array in zip(names, jobs.arrays, strict=True):
            flags = _sbatch_options(request, chain, jobs, earlier)
            flags.update({"array": f"0-{len(array) - 1}"} if len(array) > 1 else {})
            words = [f"--{k}" if v is True else f"--{k}={v}" for k, v in flags.items()]
            yield f"{name}: {jobs.stage}, tasks {array[0]} to {array[-1]} of {jobs.tasks}"
            yield f"  sbatch {shlex.join(words)}"
        earlier = names


def submit(
    request: Request, plan: Plan, chain: Chain, stages: list[StageJobs]
) -> dict[str, list[str]]:
    """Each stage's job numbers."""
    numbers: dict[str, list[str]] = {}
    earlier: list[str] = []
    for jobs in stages:
        options = _sbatch_options(request, chain, jobs, earlier)
        earlier = numbers[jobs.stage] = []
        for array in jobs.arrays:
            shares = (Share(task, jobs.tasks) for task in array)
            tasks = [
                SlurmTask(portable(request), plan.record, chain, jobs.stage, share, jobs.budget)
                for share in shares
            ]
            earlier.append(_submit_array(chain.logs(plan.root, jobs.stage), options, tasks))
    return numbers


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


def _sbatch_options(
    request: Request, chain: Chain, jobs: StageJobs, earlier: list[str]
) -> dict[str, Any]:
    options = request.options
    extra = {name: value or True for name, _, value in (o.partition("=") for o in options.sbatch)}
    flags = {
        "job-name": chain.job_name(jobs.stage),
        "partition": options.partition,
        "time": options.time,
        "cpus-per-task": jobs.budget.jobs,
        "mem": None if "mem-per-cpu" in extra else as_flag(jobs.budget.memory),
        **extra,
    }
    if earlier:
        flags["dependency"] = ":".join(["afterany", *earlier])
    return {name: value for name, value in flags.items() if value is not None}


def _submit_array(folder: Path, options: dict[str, Any], tasks: list[SlurmTask]) -> str:
    submitit = _import_submitit()
    executor = submitit.SlurmExecutor(folder)
    executor.update_parameters(
        time=None,  # the partition's own limit, in place of submitit's five minutes
        wckey=None,
        use_srun=False,
        stderr_to_stdout=True,
        array_parallelism=len(tasks),
        additional_parameters={name.replace("-", "_"): value for name, value in options.items()},
    )
    try:
        with redirect_stderr(io.StringIO()):  # submitit prints the error that it raises
            jobs = executor.submit_array(tasks)
    except (submitit.core.utils.FailedJobError, submitit.core.utils.FailedSubmissionError) as error:
        reason = "; ".join(str(error).replace("sbatch: error: ", "").splitlines()).rstrip(".")
        raise queue.SlurmError(
            f"Slurm refused the jobs: {reason}. Check --partition, --time, --cores, --memory and "
            "--sbatch."
        ) from None
    # submitit leaves a link by its absolute path, which would dangle once the space is moved.
    for link in folder.glob(".submission_file_*"):
        with suppress(OSError):
            link.unlink()
    return jobs[0].job_id.partition("_")[0]


def _import_submitit() -> Any:
    try:
        import submitit
    except ImportError:
        raise InputError(
            "--executor slurm needs submitit. Install it: pip install 'phrasespace[slurm]'"
        ) from None
    return submitit
