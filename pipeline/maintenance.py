"""Look after a build's directory: how far it is, whether it is sound, and what can go."""

from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from corpora.errors import AnyPath, DamagedError, InputError
from corpora.store.layout import BUILD_RECORD, MANIFEST, RETRIEVAL, SPOOL, STAGE_RECORD
from corpora.store.records import FileList, StageRecord, read_record
from corpora.store.tokens import TOKEN_STEPS
from pipeline.engine.directory import (
    Look,
    State,
    cast_doubt,
    faults,
    file_stats,
    remove,
    stale_paths,
    state_of,
)
from pipeline.engine.lock import Lock, live_holders
from pipeline.engine.record import BuildRecord, published_record, require_record, unfinished_record
from pipeline.engine.runner import Failure, StageProgress, stage_progress
from pipeline.executors.slurm.chain import CHAIN_RECORD, Chain, held, log_folders, read_chain
from pipeline.executors.slurm.queue import SlurmError, Wait
from pipeline.request import Request
from pipeline.run import run_build
from pipeline.stages import STAGES
from vectors.parts import open_built
from vectors.store.manifest import StoredRequest, read_manifest
from vectors.store.migrate import drop_cached_indexes, hides_documents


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


def status(directory: AnyPath) -> Status:
    """How far the build in a directory has come, and why it stopped.

    Example:
        >>> status("wiki").state
        'finished'

    Args:
        directory: the output of a build, finished or not
    """
    root = Path(directory).expanduser().absolute()
    # Who is at work is read first, so that a build which ends meanwhile does not seem dead.
    processes = [str(holder) for holder in live_holders(root)] if root.is_dir() else []
    found = Status("running" if processes else "", False, [], processes)
    has_record = (root / CHAIN_RECORD).exists()
    chain = read_chain(root)
    if has_record and chain is None and (root / CHAIN_RECORD).exists():
        found.notes.append(f"{root / CHAIN_RECORD} is damaged, and is ignored. Delete it.")
    is_dead = chain is not None and not _ask_slurm(root, chain, found) and not processes
    if unfinished_record(root) or (root / MANIFEST).exists() or not processes:
        record = require_record(root)
        found.stages = [stage_progress(record.job(root, stage)) for stage in STAGES]
    if chain and is_dead and chain.is_current(root):
        stage = found.stages[list(STAGES).index(chain.open_stage(root))]
        if stage.state != "failed":
            stage.state = "failed"
            never = [Failure("slurm", str(w), None) for w in found.slurm_waits if w.is_hopeless]
            stage.failures.insert(0, never[0] if never else chain.failure(root))
            stage.failed = max(stage.failed, 1)
    states = {stage.state for stage in found.stages}
    found.has_space = (root / MANIFEST).is_file()
    ending = "unfinished" if unfinished_record(root) or states != {"finished"} else "finished"
    found.state = found.state or next((s for s in ("failed", "damaged") if s in states), ending)
    return found


def _ask_slurm(root: Path, chain: Chain, found: Status) -> bool:
    """Whether the chain may yet finish."""
    found.slurm_cluster = chain.clusters or None
    try:
        found.slurm_jobs = chain.working_jobs()
        found.slurm_waits = chain.waits(chain.tasks())
        alive = chain.can_finish(root)
    except SlurmError as error:
        found.notes.append(f"The build was handed to Slurm. {error}")
        return True
    if alive:
        found.state = found.state or "queued"
    return alive


class Verdict(NamedTuple):
    """`faults` says, by its path in the space, what is wrong with each file that is not sound."""

    whole: bool
    files: int
    bytes: int
    faults: dict[str, str]


def verify(space: AnyPath) -> Verdict:
    """Compare every file of a space with its checksum. The next build redoes what is damaged.

    Example:
        >>> verify("wiki").whole
        True

    Args:
        space: a built directory
    """
    root, files = Path(space).expanduser(), FileList()
    if not root.is_dir():
        raise InputError(f"{root} is not a directory. Name one that holds a built space.")
    try:
        files = read_manifest(root).files
        found = {name: fault for name in files for fault in faults(root, {name: files[name]})}
        found |= _damaged_records(root)
        if not found:
            open_built(root)
    except DamagedError as error:
        found = {MANIFEST: f"{error.args[0]} is damaged ({error.args[1]})"}
    except InputError as error:
        if not str(error).startswith(str(root / MANIFEST)):
            raise
        found = {MANIFEST: str(error)}
    for folder in {name.partition("/")[0] for name in found}:
        cast_doubt(root / folder)
    return Verdict(not found, len(files), sum(facts.size for facts in files.values()), found)


def _damaged_records(root: Path) -> dict[str, str]:
    """Those that the manifest does not list, since only a later build reads them."""
    stages = (f"{folder}/{STAGE_RECORD}" for folder in _published_folders(root).values())
    kinds: dict[str, type] = {BUILD_RECORD: StoredRequest, **dict.fromkeys(stages, StageRecord)}
    found = {}
    for name in (name for name in kinds if (root / name).exists()):
        try:
            read_record(root / name, kinds[name])
        except DamagedError as error:
            found[name] = f"{root / name} is damaged ({error.args[1]})"
    return found


class Cleaning(NamedTuple):
    """The size of each path that goes; the bytes freed; and those that other spaces still hold."""

    paths: dict[str, int]
    freed: int
    shared: int


def clean(
    directory: AnyPath,
    *,
    tokens: bool = False,
    text: bool = False,
    unfinished: bool = False,
    dry_run: bool = False,
) -> Cleaning:
    """Free the disk that a space does not need: stale stages, half-written units, Slurm's logs.

    Example:
        >>> clean("wiki", tokens=True).freed

    Args:
        directory: the output of a build
        tokens: the same as `text`
        text: also remove the corpus: its text, tokens, fields and paths, and its rare words
        unfinished: also remove the work of an unfinished build
        dry_run: remove nothing
    """
    root, text = Path(directory).expanduser(), text or tokens
    require_record(root)
    published = published_record(root)
    if text and not (published or unfinished):
        raise InputError(
            f"{root} holds no finished space, and its build needs the corpus. Finish it first, or "
            "add --unfinished to remove it all."
        )
    is_masked = published is not None and hides_documents(root / published.folders["vocabulary"])
    with nullcontext() if dry_run else held(Lock(root)):
        stale = _stale(root, None if unfinished or text or is_masked else unfinished_record(root))
        stale += [*log_folders(root), *(root.glob(f"{RETRIEVAL}-*") if text else ())]
        stale += [root / BUILD_RECORD] if text and not published else []
        tokenised = published.folders["tokenise"] if published and (text or is_masked) else None
        corpus = [root / tokenised / step for step in TOKEN_STEPS] if tokenised else []
        going = list(dict.fromkeys([*stale, *filter(Path.exists, corpus)]))
        sizes = {str(path.relative_to(root)): sum(_sizes([path])) for path in going}
        cleaning = Cleaning(sizes, *_sizes(going))
        if dry_run:
            return cleaning
        # Stale files go first: on a full disk, nothing can be written until then.
        for path in stale:
            remove(path)
        drop_cached_indexes()
        if published and unfinished:
            published.save(root)
    if tokenised:
        run_build(Request.of({"out": root, "source": root, "no_text": text or None, "quiet": True}))
    return cleaning


def _stale(root: Path, unfinished: BuildRecord | None) -> list[Path]:
    """All but the finished space, and the work that the `unfinished` build would go on from."""
    wanted = set(_published_folders(root).values())
    wanted.update(unfinished.needed_folders if unfinished else ())
    paths = stale_paths(root, wanted)
    tokenised = (
        not unfinished
        or state_of(root / unfinished.folders["tokenise"], Look.NAMES) is not State.OPEN
    )
    return paths + [root / SPOOL] * (tokenised and (root / SPOOL).exists())


def _sizes(paths: Iterable[Path]) -> tuple[int, int]:
    """The bytes that removing these frees, and those that other spaces keep by hard links."""
    stats = [stat for path in paths for stat in file_stats(path)]
    links = Counter(stat.st_ino for stat in stats)
    files = {stat.st_ino: stat for stat in stats}.values()
    shared = sum(stat.st_size for stat in files if stat.st_nlink > links[stat.st_ino])
    return sum(stat.st_size for stat in files) - shared, shared


def _published_folders(root: Path) -> dict[str, str]:
    return read_manifest(root).stages if (root / MANIFEST).exists() else {}
