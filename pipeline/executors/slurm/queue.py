"""What Slurm's commands say. None of it needs accounting, which some sites lack."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from corpora.errors import PhrasespaceError

CLUSTER_NAME = r"\w[\w.-]*"
CLUSTER_VARIABLES = ("SLURM_CLUSTERS", "SBATCH_CLUSTERS")  # sbatch prefers the first
_FILTERS = ("SQUEUE_", "SCANCEL_", "SCONTROL_", "SLURM_CLUSTERS")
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


def clusters_of_environment() -> str:
    return next(filter(None, map(os.environ.get, CLUSTER_VARIABLES)), "")


def queued_tasks(user: str, names: list[str], clusters: Sequence[str]) -> list[QueuedTask]:
    """Those that ended in the last few minutes too. The cluster "" is this host's own."""
    lines = _queue_lines("%F|%T|%r|%j", user, names, clusters)
    found = (re.fullmatch(r"(\d+)\|(\w+)\|(.*)\|(.+)", line) for line in lines)
    return [QueuedTask(*fields.groups()) for fields in found if fields and fields[4] in names]


def has_several_partitions(user: str, name: str, clusters: Sequence[str]) -> bool:
    return any("," in line for line in _queue_lines("%P", user, [name], clusters))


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
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_FILTERS)}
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
        reason = (answer.stderr.strip() or answer.stdout.strip()).rpartition("\n")[2]
        reason = re.sub(r"^(\w+: )?error: ", "", reason)
        raise SlurmError(f"Slurm's {command[0]} failed: {reason.rstrip('.')}.")
    return answer.stdout
