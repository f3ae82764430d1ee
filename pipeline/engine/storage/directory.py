"""The build directory, and the state of each stage's folder in it."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from corpora.errors import DamagedError, InputError
from pipeline.engine.requests.record import steps_of
from pipeline.engine.stage import Job
from pipeline.engine.storage.holders import LOCK_NAME
from pipeline.settings.catalogue import STAGES
from vectors.store.layout import (
    BUILD_RECORD,
    MANIFEST,
    SPOOL,
    STAGE_RECORD,
    TEMPORARY_NAME,
    UNIT_RECORD,
    require_no_links,
    temporary_name,
)
from vectors.store.records import (
    FileFacts,
    Manifest,
    StageRecord,
    StoredRequest,
    UnitRecord,
    read_record,
    size_faults,
    stage_record,
    write_record,
)

MARKS = "marks"
_STAGE_FOLDER = re.compile(rf"({'|'.join(STAGES)})-[0-9a-f]{{12}}")
_HARMLESS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found|\.gitkeep|\.gitignore")
_FIRST_FILES = (  # what a build writes before its record, as a task beside this one may be doing
    LOCK_NAME,
    TEMPORARY_NAME,
    _STAGE_FOLDER,
    re.compile(f"{SPOOL}|{re.escape(BUILD_RECORD)}"),
)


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


def is_closed(folder: Path) -> bool:
    """Whether the stage was finished, whatever has become of its files since."""
    return STAGE_RECORD in names_in(folder)


def names_in(folder: Path) -> set[str]:
    """NFS can deny for a minute that another host's new file exists, but lists a folder afresh."""
    try:
        return set(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return set()


def is_finished(folder: Path) -> bool:
    """Whether the stage was finished, and its files are still there at their sizes."""
    record = stage_record(folder)
    return record is not None and not any(size_faults(folder, record.files))


def lacks_tokens(folder: Path) -> bool:
    return bool((record := stage_record(folder)) and record.removed)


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


def adopt(source: Path, target: Path) -> None:
    """Take another space's finished stage, by hard links where the disk allows."""
    staging = temporary_name(target)
    try:
        for name in [*read_record(source / STAGE_RECORD, StageRecord).files, STAGE_RECORD]:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(source / name, staging / name)
            except OSError:
                shutil.copyfile(source / name, staging / name)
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
    return [path for name in sorted(wanted) for path in leftovers(root / name)] + [
        path
        for path in sorted(root.iterdir())
        if TEMPORARY_NAME.fullmatch(path.name)
        or (_STAGE_FOLDER.fullmatch(path.name) and path.name not in wanted)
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
