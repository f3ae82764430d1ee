"""What Slurm's commands say. None of it needs accounting, which some sites lack."""

import re
import subprocess
from typing import NamedTuple

from corpora.errors import PhrasespaceError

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


def queued_tasks(user: str, names: list[str]) -> list[QueuedTask]:
    """Those that ended in the last few minutes too."""
    filters = ["--all", "--states=all", f"--user={user}", f"--name={','.join(names)}"]
    lines = _ask("squeue", "--noheader", "--array", "--format=%F|%T|%r|%j", *filters).splitlines()
    return [QueuedTask(*line.strip().split("|")) for line in lines if line.count("|") == 3]


def cancel(user: str, names: list[str], pending_only: bool = False) -> None:
    """By name, as job numbers come round again. The last go first, so that none of them starts."""
    for name in reversed(names):
        _ask("scancel", f"--user={user}", f"--name={name}", *["--state=PENDING"] * pending_only)


def largest_array() -> int:
    """1 where the site allows no arrays."""
    config = _ask("scontrol", "show", "config")
    limits = re.findall(r"(?i)(?:^MaxArraySize\s*=\s*|max_array_tasks=)(\d+)", config, re.MULTILINE)
    return max(min(map(int, limits), default=1001), 1)


def _ask(*command: str) -> str:
    try:
        answer = subprocess.run(
            command,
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
        raise SlurmError(f"Slurm's {command[0]} failed: {reason.rstrip('.')}.")
    return answer.stdout
