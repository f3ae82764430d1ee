"""The build directory, and the state of each stage's folder in it."""

import errno
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from corpora.errors import DamagedError, InputError
from corpora.files.write import link
from corpora.store.layout import (
    BUILD_RECORD,
    MANIFEST,
    RETRIEVAL,
    SPOOL,
    STAGE_RECORD,
    TEMPORARY_NAME,
    UNIT_RECORD,
    require_no_links,
    retrieval_folder,
    temporary_name,
)
from corpora.store.records import (
    FileFacts,
    FileList,
    StageRecord,
    UnitRecord,
    checksum,
    read_if_whole,
    read_record,
    size_faults,
    stage_record,
    write_record,
)
from pipeline.engine.lock import LOCK_NAME
from pipeline.stages import STAGES, steps_of
from pipeline.stages.base import Job
from vectors.store.manifest import Manifest, StoredRequest

MARKS = "marks"
_STAGE_FOLDER = re.compile(rf"({'|'.join(STAGES)}|{RETRIEVAL})-[0-9a-f]{{12}}")
_HARMLESS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found|\.gitkeep|\.gitignore")
_FIRST_FILES = (  # what a build writes before its record, as a task beside this one may be doing
    LOCK_NAME,
    TEMPORARY_NAME,
    _STAGE_FOLDER,
    re.compile(f"{SPOOL}|{re.escape(BUILD_RECORD)}"),
)

_NOT_STEPS = {STAGE_RECORD, MARKS}


class State(Enum):
    """A stage's folder is open until its record is written, and is one of the others after."""

    OPEN = auto()
    DAMAGED = auto()
    FINISHED = auto()


class Look(Enum):
    """How far to look: at a folder's names, at its files' sizes, or into those touched since."""

    NAMES = auto()
    SIZES = auto()
    CONTENTS = auto()


def check_ours(root: Path) -> None:
    """Refuse a path that holds anything but a build that this release can read."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Name a new or empty directory with -o.")
    require_no_links(root)
    if any([_is_ours(root / MANIFEST, Manifest), _is_ours(root / BUILD_RECORD, StoredRequest)]):
        return
    for name in sorted(names_in(root)):
        if not any(pattern.fullmatch(name) for pattern in (_HARMLESS, *_FIRST_FILES)):
            raise InputError(
                f"{root} is not empty and is not a space: it holds {name}. "
                "Name a new or empty directory with -o."
            )


def _is_ours(path: Path, kind: type) -> bool:
    """A damaged record is ours if stage folders lie beside it, and a build writes it anew."""
    if not path.exists():
        return False
    try:
        read_record(path, kind)
    except DamagedError:
        return any(map(_STAGE_FOLDER.fullmatch, os.listdir(path.parent)))
    return True


def state_of(folder: Path, look: Look = Look.SIZES) -> State:
    """A shallow look misses damage that a deeper one would find."""
    if STAGE_RECORD not in names_in(folder):
        return State.OPEN
    if look is Look.NAMES:
        return State.FINISHED
    record = stage_record(folder)
    if record is None or any(size_faults(folder, record.files)):
        return State.DAMAGED
    if look is Look.CONTENTS:
        closed = (folder / STAGE_RECORD).stat().st_mtime_ns
        files = record.files.items()
        touched = {name: it for name, it in files if (folder / name).stat().st_mtime_ns > closed}
        if any(faults(folder, touched)):
            return State.DAMAGED
        if touched:
            with suppress(OSError):
                os.utime(folder / STAGE_RECORD)
    return State.FINISHED


def names_in(folder: Path) -> set[str]:
    """NFS can deny for a minute that another host's new file exists, but lists a folder afresh."""
    try:
        return set(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return set()


def finish_stage(job: Job, seconds: float) -> None:
    """List the files that stay, which marks the stage as finished; then remove the others."""
    folder, files, units = job.folder(), {}, 0
    for step in steps_of(job):
        indices = step.indices(job)
        units += len(indices)
        for index in indices if step.keep else ():
            unit = job.output(step.name, index)
            listed = read_record(unit / UNIT_RECORD, UnitRecord).files
            listed[UNIT_RECORD] = FileFacts.of(unit / UNIT_RECORD)
            prefix = unit.relative_to(folder).as_posix()
            files.update({f"{prefix}/{name}": facts for name, facts in listed.items()})
    write_record(folder / STAGE_RECORD, StageRecord(seconds, units, files))
    for path in leftovers(folder):
        remove(path)


def leftovers(folder: Path) -> list[Path]:
    """What a stage no longer needs: half-written units and, once it is finished, its scratch."""
    record = stage_record(folder)
    names = names_in(folder)
    if record is None:
        staying = {name for name in names if not TEMPORARY_NAME.fullmatch(name)}
    else:
        staying = {STAGE_RECORD, *(name.partition("/")[0] for name in record.files)}
    inside = (folder / step / name for step in staying for name in names_in(folder / step))
    half_written = (path for path in inside if TEMPORARY_NAME.fullmatch(path.name))
    return sorted([*(folder / name for name in names - staying), *half_written])


def drop_scratch(job: Job) -> None:
    """Leave an unfinished stage only the units that it would keep."""
    folder = job.folder()
    if folder.exists() and state_of(folder, Look.NAMES) is State.OPEN:
        for name in names_in(folder) - {step.name for step in steps_of(job) if step.keep}:
            remove(folder / name)


def adopt(source: Path, target: Path) -> None:
    """Take another space's finished stage, by hard links where the disk allows."""
    staging = temporary_name(target)
    try:
        for name in [*read_record(source / STAGE_RECORD, StageRecord).files, STAGE_RECORD]:
            link(source / name, staging / name)
        remove(target)
        staging.rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def file_stats(path: Path) -> Iterator[os.stat_result]:
    """Of a file, or of all files in a folder, but for those that vanish meanwhile."""
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in inside if path.is_dir() else [path]:
        with suppress(FileNotFoundError):
            yield file.stat()


def stale_paths(root: Path, wanted: Iterable[str]) -> list[Path]:
    """Stage folders other than the wanted ones, and what dead processes left."""
    wanted = set(wanted)
    indexes = set(map(retrieval_folder, wanted))
    return [path for name in sorted(wanted) for path in leftovers(root / name)] + [
        path
        for path in sorted(root.iterdir())
        if TEMPORARY_NAME.fullmatch(path.name)
        or (_STAGE_FOLDER.fullmatch(path.name) and path.name not in wanted | indexes)
    ]


def remove(path: Path) -> None:
    """A folder is renamed first, so that nobody takes half of it for the whole, or publishes it."""
    try:
        if not path.is_dir():
            path.unlink(missing_ok=True)
            return
        path = path.rename(temporary_name(path.with_name("removed")))
    except (PermissionError, FileNotFoundError):
        # Windows lets no mapped file go. A later build or `phrasespace clean` takes it.
        return
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
    shutil.rmtree(path, ignore_errors=True)


def faults(folder: Path, files: FileList) -> Iterator[str]:
    """By size, and by checksum where the list has one."""
    for name, facts in files.items():
        path = folder / name
        if fault := next(size_faults(folder, {name: facts}), None):
            yield fault
        elif facts.xxh3_128 is not None and checksum(path) != facts.xxh3_128:
            yield f"{path} does not match its checksum"


def cast_doubt(folder: Path) -> None:
    """Make the next build read all of a stage's files: a failing disk changes no file's time."""
    with suppress(OSError):
        os.utime(folder / STAGE_RECORD, (0, 0))


def reopen(folder: Path) -> None:
    """Make a finished stage unfinished. Its sound units stay, as the space may be in use."""
    if record := stage_record(folder):
        units = defaultdict[Path, FileList](dict)
        for name, facts in record.files.items():
            step, inside = [*name.split("/"), ""][:2]
            units[Path(step, inside if inside.isdigit() else "")][name] = facts
        for unit, files in units.items():
            if any(faults(folder, files)):
                remove(folder / unit)
    else:
        _drop_broken_units(folder)
    for path in leftovers(folder):
        remove(path)
    (folder / STAGE_RECORD).unlink()


def tidy(folder: Path) -> None:
    """Clear what a dead build left of a stage. Only for one that holds the directory alone."""
    for path in leftovers(folder):
        remove(path)
    _drop_broken_units(folder)


def _drop_broken_units(folder: Path) -> None:
    """A machine that loses power can keep a unit's folder, but not all that was written in it."""
    for step in (folder / name for name in names_in(folder) - _NOT_STEPS):
        names = names_in(step)
        numbered = [] if UNIT_RECORD in names else [step / n for n in names if n.isdigit()]
        for unit in numbered or [step]:
            record = read_if_whole(unit / UNIT_RECORD, UnitRecord)
            if record is None or any(faults(unit, record.files)):
                remove(unit)
