"""The record of a build's Slurm jobs, which holds the directory while they wait in the queue."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from corpora.errors import PhrasespaceError
from corpora.store.records import read_if_whole, write_record
from pipeline.engine import directory
from pipeline.engine.directory import Look, State, state_of
from pipeline.engine.lock import Lock, live_holders, pauses
from pipeline.engine.record import saved_record
from pipeline.engine.runner import Failure
from pipeline.executors.slurm import queue
from pipeline.executors.slurm.queue import Wait, is_hopeless
from pipeline.stages import STAGES

CHAIN_RECORD = "slurm-jobs.json"
_TOKEN = "[0-9a-f]{8}"
_LOGS = re.compile(f"slurm-{_TOKEN}")
_ENDING_SECONDS = 90


@dataclass(frozen=True)
class Chain:
    """`submitter` is the `since` of its lock. Until it has `detached`, the chain is its own.

    `clusters` is where the jobs may be, as sbatch's flag lists them. It is empty for this host's
    own cluster.
    """

    token: str
    user: str
    folders: dict[str, str]
    submitter: int
    detached: bool = False
    clusters: str = ""

    def save(self, root: Path) -> None:
        write_record(root / CHAIN_RECORD, self)

    def is_current(self, root: Path) -> bool:
        saved = read_chain(root)
        return saved is not None and saved.token == self.token

    def job_name(self, stage: str) -> str:
        return f"{stage}-{self.token}"

    def log(self, root: Path, stage: str, job: str) -> Path:
        return root / f"slurm-{self.token}" / stage / f"{job}.out"

    def tasks(self, stage: str | None = None) -> list[queue.QueuedTask]:
        names = [self.job_name(stage)] if stage else self._names
        return queue.queued_tasks(self.user, names, self._places)

    def waits(self, tasks: list[queue.QueuedTask]) -> list[Wait]:
        """What holds up the jobs that are next to run, and any later ones that never can."""
        waits: list[Wait] = []
        is_next = True
        for stage in self.folders:
            own = [task for task in tasks if task.name == self.job_name(stage) and task.can_work]
            if own and all(task.state == "PENDING" for task in own):
                task = max(own, key=lambda task: (is_hopeless(task.reason), task.reason != "None"))
                never = queue.never_starts(task, self.user, self._places)
                wait = Wait(stage, task.job, task.reason, never, is_next)
                waits += [wait] if wait.is_next or wait.is_hopeless else []
            is_next = is_next and not own
        return waits

    def working_jobs(self) -> list[str]:
        return sorted({task.job for task in self.tasks() if task.can_work}, key=int)

    def open_stage(self, root: Path) -> str:
        """The first that is not finished; or the last, whose tasks publish the space."""
        # Publishing may put a copy, with something withheld, in a folder's place.
        begun, record = directory.names_in(root), saved_record(root)
        for stage, planned in self.folders.items():
            name = record.folders[stage] if record and planned not in begun else planned
            if name not in begun or state_of(root / name, Look.NAMES) is State.OPEN:
                return stage
        return list(self.folders)[-1]

    def can_finish(self, root: Path) -> bool:
        """The directory is read after the queue, so a stage that has just ended is no failure."""
        tasks = self.tasks()
        if any(wait.is_hopeless and wait.is_next for wait in self.waits(tasks)):
            return False
        working = {task.name for task in tasks if task.can_work}
        return self.job_name(self.open_stage(root)) in working

    def holds(self, root: Path) -> bool:
        if any(holder.since == self.submitter for holder in live_holders(root)):
            return True
        return self.detached and self.can_finish(root)

    def cancel(self, pending_only: bool = False) -> None:
        queue.cancel(self.user, self._names, self._places, pending_only)

    def cancel_command(self) -> str:
        flag = [f"--clusters={self.clusters}"] if self.clusters else []
        return " ".join(["scancel", *flag, *self.working_jobs()])

    def wait_until_gone(self) -> None:
        deadline, waits = time.monotonic() + _ENDING_SECONDS, pauses()
        while time.monotonic() < deadline and not all(task.has_ended for task in self.tasks()):
            time.sleep(next(waits) + 0.1)

    def failure(self, root: Path) -> Failure:
        """Why the open stage's jobs ended, as far as the queue and their logs tell."""
        stage, states = self.open_stage(root), set()
        with suppress(queue.SlurmError):
            states = {task.state for task in self.tasks(stage)} - {"COMPLETED", "COMPLETING"}
        error = f"The Slurm jobs of the {stage} stage ended before it was finished"
        error += f" ({', '.join(sorted(states))})." if states else "."
        found = self.log(root, stage, "*").parent.glob("*.out")
        logs = [log for log in found if _is_own_file(root, log)]
        logs.sort(key=lambda log: log.stat().st_mtime)
        if logs and (text := logs[-1].read_text(encoding="utf-8", errors="replace").strip()):
            error += f" The log ends: {text.splitlines()[-1]}"
        return Failure("slurm", error, str(logs[-1]) if logs else None, stopped=True)

    @property
    def _places(self) -> list[str]:
        return self.clusters.split(",")

    @property
    def _names(self) -> list[str]:
        return [self.job_name(stage) for stage in self.folders]


def read_chain(root: Path) -> Chain | None:
    """None too for a record that no build wrote, since its fields become paths and arguments."""
    path = root / CHAIN_RECORD
    if CHAIN_RECORD not in directory.names_in(root) or not _is_own_file(root, path):
        return None
    chain = read_if_whole(path, Chain)
    return chain if chain and _is_well_formed(chain) else None


def _is_well_formed(chain: Chain) -> bool:
    folders = chain.folders
    return bool(
        re.fullmatch(_TOKEN, chain.token)
        and re.fullmatch(r"\w[^,/]*", chain.user)
        and chain.user.isprintable()
        and folders
        and list(folders) == [stage for stage in STAGES if stage in folders]
        and all(re.fullmatch(stage + "-[0-9a-f]{12}", name) for stage, name in folders.items())
        and (not chain.clusters or queue.are_clusters(chain.clusters))
    )


def _is_own_file(root: Path, path: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(root.resolve())


def forget_chain(root: Path) -> None:
    (root / CHAIN_RECORD).unlink(missing_ok=True)


@contextmanager
def held(lock: Lock) -> Iterator[Lock]:
    """A dead chain's last tasks hold the lock, and a new chain can come before it is taken."""
    _clear_dead_chain(lock.root)
    with lock:
        _clear_dead_chain(lock.root)
        yield lock


def _clear_dead_chain(root: Path) -> None:
    """Refuse a directory that Slurm jobs are building. Cancel jobs that can no longer finish."""
    if (chain := read_chain(root)) is None:
        return
    try:
        if chain.holds(root):
            raise PhrasespaceError(
                f"{root} is locked: another build is running there on Slurm. Follow it with "
                f"`phrasespace status {root}`, or stop it with `{chain.cancel_command()}`."
            )
        chain.cancel()
        chain.wait_until_gone()
    except queue.SlurmError as error:
        if chain.detached or chain.holds(root):
            raise PhrasespaceError(
                f"{root} was handed to Slurm jobs, and may still be theirs. {error} If those jobs "
                f"are gone, delete {root / CHAIN_RECORD}."
            ) from None
    if chain.is_current(root):
        forget_chain(root)


def log_folders(root: Path) -> list[Path]:
    return [path for path in sorted(root.iterdir()) if _LOGS.fullmatch(path.name)]
