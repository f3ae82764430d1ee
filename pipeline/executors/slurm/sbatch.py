"""One call of sbatch, through submitit, in which the environment overrules nothing."""

import io
import re
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any

from submitit import Job, SlurmExecutor, SlurmJob
from submitit.core.utils import DelayedSubmission, FailedJobError, FailedSubmissionError

from pipeline.executors.slurm.queue import CLUSTER_NAME, CLUSTER_VARIABLES, SlurmError, as_flags
from pipeline.executors.slurm.task import SlurmTask

# Other variables are the site's defaults, which a flag overrules. These are the build's to set.
_UNSET = (
    *CLUSTER_VARIABLES,
    "SBATCH_ARRAY_INX",
    "SBATCH_CPUS_PER_GPU",
    "SBATCH_ERROR",
    "SBATCH_JOB_NAME",
    "SBATCH_MEM_PER_CPU",
    "SBATCH_MEM_PER_GPU",
    "SBATCH_MEM_PER_NODE",
    "SBATCH_OPEN_MODE",
    "SBATCH_OUTPUT",
    "SBATCH_WAIT",
)


def submit_array(folder: Path, options: dict[str, Any], tasks: list[SlurmTask]) -> tuple[str, str]:
    """The job's number, and its cluster if sbatch names one."""
    executor = _Executor(folder, as_flags(options))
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
    except (FailedJobError, FailedSubmissionError) as error:
        reason = "; ".join(str(error).replace("sbatch: error: ", "").splitlines()).rstrip(".")
        raise SlurmError(
            f"Slurm refused the jobs: {reason}. Check --partition, --time, --cores, --memory and "
            "--sbatch."
        ) from None
    # submitit leaves a link by its absolute path, which would dangle once the space is moved.
    for link in folder.glob(".submission_file_*"):
        with suppress(OSError):
            link.unlink()
    return jobs[0].job_id.partition("_")[0], executor.accepting_cluster


class _Executor(SlurmExecutor):
    """Repeats the #SBATCH lines, which variables overrule, as flags, and notes the cluster."""

    def __init__(self, folder: Path, flags: list[str]) -> None:
        super().__init__(folder)
        self._flags, self.accepting_cluster = flags, ""

    def _make_submission_command(self, submission_file_path: Path) -> list[str]:
        unset = (word for name in _UNSET for word in ("-u", name))
        return ["env", *unset, "sbatch", *self._flags, str(submission_file_path)]

    def _get_job_id_from_submission_command(self, string: bytes | str) -> str:  # type: ignore[override]
        if named := re.search(rf"job \d+ on cluster ({CLUSTER_NAME})", str(string)):
            self.accepting_cluster = named[1]
        return super()._get_job_id_from_submission_command(string)

    def _internal_process_submissions(
        self, delayed_submissions: list[DelayedSubmission]
    ) -> list[Job[Any]]:
        """submitit would hand an array to a new executor of its own class."""
        if len(delayed_submissions) == 1:
            return super()._internal_process_submissions(delayed_submissions)
        pickles = [self.folder / f"task-{index}.pkl" for index in range(len(delayed_submissions))]
        self.folder.mkdir(parents=True, exist_ok=True)
        for submission, path in zip(delayed_submissions, pickles, strict=True):
            submission.set_timeout(self.parameters["time"], self.max_num_timeout)
            submission.dump(path)
        self.parameters["map_count"] = len(pickles)
        array = self._submit_command(self._submitit_command_str)
        for index, path in enumerate(pickles):
            path.rename(SlurmJob(self.folder, f"{array.job_id}_{index}").paths.submitted_pickle)
        return [array]
