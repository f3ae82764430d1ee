"""What Slurm's commands say, and what a job's reason for waiting means.

None of it needs accounting, which some sites lack.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from corpora.errors import PhrasespaceError

CLUSTER_NAME = r"\w[\w.-]*"
_FILTERS = "SQUEUE_|SCANCEL_|SCONTROL_|SLURM_CLUSTERS"
# Other variables are the site's defaults, which a flag overrules. These are the build's to set.
_OURS = "SBATCH_(CLUSTERS|ARRAY_INX|CPUS_PER_GPU|ERROR|MEM_PER_|OPEN_MODE|WAIT)"
_ANSWER_SECONDS = 120
_ENDED = (
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
)

# Reasons are those of Slurm's page "Job Reason Codes". One that is not known here is waited for.
_ROUTINE = ("None", "Dependency", "Priority", "Resources")
_ACCOUNT_OR_QOS = "Name another with --sbatch account=NAME or --sbatch qos=NAME."
_ELSEWHERE = "or name another --partition or --sbatch qos=NAME."

# The first pattern that matches gives the advice.
_HOPELESS_EVERYWHERE = {
    "InvalidAccount|InvalidQOS": f"The account or QOS is not valid. {_ACCOUNT_OR_QOS}",
    "DependencyNeverSatisfied": "The job that it follows has failed. Check --sbatch dependency.",
}
_HOPELESS = {
    **_HOPELESS_EVERYWHERE,
    "AccountNotAllowed|QOSNotAllowed": f"The partition bars the account or QOS. {_ACCOUNT_OR_QOS}",
    r"PartitionTimeLimit|(QOS|Assoc)MaxWall\w+": f"Ask for less --time, {_ELSEWHERE}",
    r"BadConstraints|MaxMemPerLimit|(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?": (
        f"Ask for less with --time, --cores, --memory or --sbatch, {_ELSEWHERE}"
    ),
    r"QOSMin\w+": f"Ask for the least that the QOS demands, {_ELSEWHERE}",
}
_PASSING = {
    "Priority|Resources": "Other jobs come first.",
    "PartitionNodeLimit": "Nodes are down for now, or the partition never gives as many.",
    # A new job has this reason until the scheduler has looked at it, even for PartitionNodeLimit.
    "PartitionConfig": "It is outside one of the partition's present limits.",
    "JobHeldUser": "It starts after `scontrol release`.",
    r"(QOS|Assoc)Grp(\w+(?<!Run)Minutes(Limit)?|WallLimit)": (
        "The allotted time is used up. It starts once the site grants more."
    ),
    r"(QOS|Assoc)(Grp|Max)\w+|Max\w+PerAccount": (
        "It starts when other jobs under that limit end, unless it is over the limit by itself."
    ),
}


class SlurmError(PhrasespaceError):
    """Slurm is missing, silent or unwilling."""


class QueuedTask(NamedTuple):
    job: str
    state: str
    reason: str
    name: str

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED

    @property
    def can_work(self) -> bool:
        return not self.has_ended and self.state != "COMPLETING"


def as_flags(options: Mapping[str, object]) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]


def are_clusters(names: object) -> bool:
    """Whether it is a value for --clusters: names with commas between them."""
    return isinstance(names, str) and bool(
        re.fullmatch(rf"{CLUSTER_NAME}(,{CLUSTER_NAME})*", names)
    )


def submit(script: str, options: Mapping[str, object]) -> tuple[str, str]:
    """The job's number, and its cluster if sbatch names one. Slurm keeps the script itself."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "task.sh")).write_bytes(os.fsencode(script))
        try:
            answer = _ask("sbatch", "--parsable", *as_flags(options), str(path))
        except SlurmError as error:
            raise SlurmError(
                f"Slurm refused the jobs. {error} Check --partition, --time, --cores, --memory "
                "and --sbatch."
            ) from None
    if not (job := re.search(rf"(?m)^(\d+)(?:;({CLUSTER_NAME}))?$", answer)):
        raise SlurmError(f"Slurm's sbatch named no job: {answer[:200]!r}. Check --sbatch.")
    return job[1], job[2] or ""


def queued_tasks(user: str, names: list[str], clusters: Sequence[str]) -> list[QueuedTask]:
    """Those that ended in the last few minutes too. The cluster "" is this host's own."""
    lines = _queue_lines("%F|%T|%r|%j", user, names, clusters)
    found = (re.fullmatch(r"(\d+)\|(\w+)\|(.*)\|(.+)", line) for line in lines)
    return [QueuedTask(*fields.groups()) for fields in found if fields and fields[4] in names]


def never_starts(task: QueuedTask, user: str, clusters: Sequence[str]) -> bool:
    """Of a job that may run in several partitions, Slurm gives the reason for one alone."""
    return is_hopeless(task.reason) and (
        bool(_advice(_HOPELESS_EVERYWHERE, task.reason))
        or not any("," in line for line in _queue_lines("%P", user, [task.name], clusters))
    )


def cancel(user: str, names: list[str], clusters: Sequence[str], pending_only: bool) -> None:
    """By name, as job numbers come round again. The last go first, so that none of them starts."""
    filters, errors = [f"--user={user}", *["--state=PENDING"] * pending_only], []
    for cluster in clusters:
        try:
            for name in reversed(names):
                _ask("scancel", *_at(cluster), *filters, f"--name={name}")
        except SlurmError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def largest_array(clusters: Sequence[str] = ("",)) -> int:
    """That all those clusters take. 1 where a site allows no arrays."""
    config, errors = "", []
    for cluster in clusters:
        try:  # scontrol asks one cluster, and sbatch passes over any that is down
            config += _ask("scontrol", *_at("" if cluster == "all" else cluster), "show", "config")
        except SlurmError as error:
            errors.append(error)
    if len(errors) == len(clusters):
        raise errors[0]
    limits = re.findall(r"(?i)(?:^MaxArraySize\s*=\s*|max_array_tasks=)(\d+)", config, re.MULTILINE)
    return max(min(map(int, limits), default=1001), 1)


def _queue_lines(form: str, user: str, names: list[str], clusters: Sequence[str]) -> Iterator[str]:
    filters = ["--all", "--states=all", f"--user={user}", f"--name={','.join(names)}"]
    for cluster in clusters:
        answer = _ask(
            "squeue", *_at(cluster), "--noheader", "--array", f"--format={form}", *filters
        )
        yield from map(str.strip, answer.splitlines())


def _at(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def _ask(*command: str) -> str:
    """Without the user's own filters, which would hide jobs or spare them."""
    dropped = re.compile(f"{_FILTERS}|{_OURS}")
    variables = {name: value for name, value in os.environ.items() if not dropped.match(name)}
    try:
        answer = subprocess.run(
            command,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_ANSWER_SECONDS,
        )
    except FileNotFoundError:
        raise SlurmError(
            f"Slurm's {command[0]} is not on the PATH. Run this on the cluster's login node."
        ) from None
    except subprocess.TimeoutExpired:
        raise SlurmError(f"Slurm's {command[0]} does not answer. Try again later.") from None
    if answer.returncode:
        lines = (answer.stderr.strip() or answer.stdout.strip()).splitlines()[-2:]
        reason = "; ".join(re.sub(r"^(\w+: )?error: ", "", line) for line in lines)
        raise SlurmError(f"Slurm's {command[0]} failed: {reason.rstrip('.')}.")
    return answer.stdout


@dataclass(frozen=True)
class Wait:
    """A stage none of whose tasks runs. It `is_next` if no earlier stage has jobs left."""

    stage: str
    job: str
    reason: str
    is_hopeless: bool
    is_next: bool

    @property
    def is_routine(self) -> bool:
        return self.reason in _ROUTINE

    def __str__(self) -> str:
        job = f"job {self.job} of the {self.stage} stage ({self.reason})"
        if self.is_hopeless:
            return f"Slurm will never start {job}. {_advice(_HOPELESS, self.reason)}"
        if is_hopeless(self.reason):
            return f"Slurm has yet to start {job}. It can start only in another of its partitions."
        return f"Slurm has yet to start {job}. {_advice(_PASSING, self.reason)}".rstrip()


def is_hopeless(reason: str) -> bool:
    """Whether the job itself breaks a rule of its partition, whatever else is running."""
    return bool(_advice(_HOPELESS, reason))


def _advice(table: dict[str, str], reason: str) -> str:
    return next((text for pattern, text in table.items() if re.fullmatch(pattern, reason)), "")
