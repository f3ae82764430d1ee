"""The record of a build's Slurm jobs, which holds the directory while they wait in the queue."""

import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from corpora.errors import InputError, PhrasespaceError
from pipeline.engine.storage import directory
from pipeline.engine.storage.locks import live_holders, pauses
from pipeline.engine.work.progress import Failure
from pipeline.executors.slurm import queue
from vectors.store.layout import read_json, replace_json

CHAIN_RECORD = "slurm-jobs.json"
_LOGS = re.compile(r"slurm-[0-9a-f]{8}")
_ENDING_SECONDS = 90


@dataclass(frozen=True)
class Chain:
    """`submitter` is the `since` of its lock. Until it has `detached`, the chain is its own."""

    token: str
    user: str
    folders: dict[str, str]
    submitter: int
    detached: bool = False

    def save(self, root: Path) -> None:
        replace_json(root / CHAIN_RECORD, asdict(self))

    def is_current(self, root: Path) -> bool:
        saved = read_chain(root)
        return saved is not None and saved.token == self.token

    def job_name(self, stage: str) -> str:
        return f"{stage}-{self.token}"

    def logs(self, root: Path, stage: str = "") -> Path:
        return root / f"slurm-{self.token}" / stage

    def tasks(self, stage: str | None = None) -> list[queue.QueuedTask]:
        return queue.queued_tasks(self.user, [self.job_name(stage)] if stage else self._names)

    def working_jobs(self) -> list[str]:
        return sorted({task.job for task in self.tasks() if task.can_work}, key=int)

    def open_stage(self, root: Path) -> str:
        """The first that is not finished; or the last, whose tasks publish the space."""
        begun = directory.names_in(root)
        for stage, name in self.folders.items():
            if not (name in begun and directory.is_closed(root / name)):
                return stage
        return list(self.folders)[-1]

    def can_finish(self, root: Path) -> bool:
        """The directory is read after the queue, so a stage that has just ended is no failure."""
        working = {task.name for task in self.tasks() if task.can_work}
        return self.job_name(self.open_stage(root)) in working

    def holds(self, root: Path) -> bool:
        if any(holder.since == self.submitter for holder in live_holders(root)):
            return True
        return self.detached and self.can_finish(root)

    def cancel(self, pending_only: bool = False) -> None:
        queue.cancel(self.user, self._names, pending_only)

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
        logs = sorted(self.logs(root, stage).glob("*.out"), key=lambda log: log.stat().st_mtime)
        if logs and (text := logs[-1].read_text(encoding="utf-8", errors="replace").strip()):
            error += f" The log ends: {text.splitlines()[-1]}"
        return Failure("slurm", error, str(logs[-1]) if logs else None, stopped=True)

    @property
    def _names(self) -> list[str]:
        return [self.job_name(stage) for stage in self.folders]


def read_chain(root: Path) -> Chain | None:
    if CHAIN_RECORD not in directory.names_in(root):
        return None
    try:
        return Chain(**read_json(root / CHAIN_RECORD))
    except (FileNotFoundError, InputError, TypeError):
        return None


def forget_chain(root: Path) -> None:
    (root / CHAIN_RECORD).unlink(missing_ok=True)


def clear_dead_chain(root: Path) -> None:
    """Refuse a directory that Slurm jobs are building. Cancel jobs that can no longer finish."""
    if (chain := read_chain(root)) is None:
        return
    try:
        if chain.holds(root):
            jobs = " ".join(chain.working_jobs())
            raise PhrasespaceError(
                f"{root} is locked: another build is running there on Slurm. Follow it with "
                f"`phrasespace status {root}`, or stop it with `scancel {jobs}`."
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
