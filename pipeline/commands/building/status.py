"""`phrasespace status`: how far a build has come, and why it stopped."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipeline.console import show
from pipeline.engine.requests.record import require_record, unfinished_record
from pipeline.engine.storage.locks import live_holders
from pipeline.engine.work.progress import Failure, StageProgress, stage_progress
from pipeline.executors.slurm.chain import CHAIN_RECORD, Chain, read_chain
from pipeline.executors.slurm.queue import SlurmError
from pipeline.executors.slurm.reasons import Wait
from pipeline.settings.catalogue import STAGES
from vectors.store.layout import MANIFEST

_MOST_FAILURES = 3
_COUNTS = ("done", "running", "failed", "waiting")


@dataclass
class Status:
    """`has_space` can be true of an unfinished build: the earlier space stays until it ends."""

    state: str
    has_space: bool
    stages: list[StageProgress]
    processes: list[str]
    slurm_jobs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    slurm_cluster: str | None = None
    slurm_waits: list[Wait] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="the directory of a build")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    root = Path(arguments.directory).expanduser()
    status = _status(root.absolute())
    show(json.dumps(asdict(status)) if arguments.json else "\n".join(_lines(root, status)))


def _status(root: Path) -> Status:
    # Who is at work is read first, so that a build which ends meanwhile does not seem dead.
    processes = [str(holder) for holder in live_holders(root)] if root.is_dir() else []
    status = Status("running" if processes else "", False, [], processes)
    has_record = (root / CHAIN_RECORD).exists()
    chain = read_chain(root)
    if has_record and chain is None and (root / CHAIN_RECORD).exists():
        status.notes.append(f"{root / CHAIN_RECORD} is damaged, and is ignored. Delete it.")
    is_dead = chain is not None and not _ask_slurm(root, chain, status) and not processes
    if unfinished_record(root) or (root / MANIFEST).exists() or not processes:
        record = require_record(root)
        status.stages = [stage_progress(record.job(root, stage)) for stage in STAGES]
    if chain and is_dead and chain.is_current(root):
        stage = status.stages[STAGES.index(chain.open_stage(root))]
        if stage.state != "failed":
            stage.state = "failed"
            never = [Failure("slurm", str(w), None) for w in status.slurm_waits if w.is_hopeless]
            stage.failures.insert(0, never[0] if never else chain.failure(root))
            stage.failed = max(stage.failed, 1)
    states = {stage.state for stage in status.stages}
    status.has_space = (root / MANIFEST).is_file()
    ending = "unfinished" if unfinished_record(root) or states != {"finished"} else "finished"
    status.state = status.state or next((s for s in ("failed", "damaged") if s in states), ending)
    return status


def _ask_slurm(root: Path, chain: Chain, status: Status) -> bool:
    """Whether the chain may yet finish."""
    status.slurm_cluster = chain.clusters or None
    try:
        status.slurm_jobs = chain.working_jobs()
        status.slurm_waits = chain.waits(chain.tasks())
        alive = chain.can_finish(root)
    except SlurmError as error:
        status.notes.append(f"The build was handed to Slurm. {error}")
        return True
    if alive:
        status.state = status.state or "queued"
    return alive


def _lines(root: Path, status: Status) -> Iterator[str]:
    yield f"{root}: {status.state}"
    yield f"  {'stage':<12}{'state':<12}" + "".join(f"{name:>9}" for name in _COUNTS) + "  step"
    for stage in status.stages:
        counts = "".join(f"{getattr(stage, name):>9,}" for name in _COUNTS)
        yield f"  {stage.name:<12}{stage.state:<12}{counts}  {stage.step or ''}".rstrip()
    for stage in status.stages:
        for failure in stage.failures[:_MOST_FAILURES]:
            yield f"{stage.name}, task {failure.task}: {failure.error}"
            yield from [f"  log: {failure.log}"] if failure.log else []
        if (more := len(stage.failures) - _MOST_FAILURES) > 0:
            yield f"{stage.name}: {more:,} more failed. --json lists them."
    yield from status.notes
    if status.processes:
        more = len(status.processes) - 1
        yield f"At work: {status.processes[0]}" + (f", and {more:,} more" if more else "")
    if status.slurm_jobs:
        where = f" on cluster {status.slurm_cluster}" if status.slurm_cluster else ""
        yield f"Slurm jobs{where}: {' '.join(status.slurm_jobs)}"
    if status.state != "failed":
        yield from map(str, status.slurm_waits)
    if status.has_space and status.state not in ("finished", "damaged"):
        yield "The space that was last finished here can still be read."
    is_refused = any(wait.is_hopeless for wait in status.slurm_waits)
    if status.state not in ("finished", "running", "queued") and not is_refused:
        yield "Run the same command again. It redoes only what is missing."
