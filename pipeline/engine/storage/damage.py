"""Find damaged files, and take out the units that wrote them so that a build does those again."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.engine.storage import directory
from vectors.store.layout import STAGE_RECORD, UNIT_RECORD
from vectors.store.records import (
    FileFacts,
    FileList,
    UnitRecord,
    read_if_whole,
    size_faults,
    stage_record,
)

_NOT_STEPS = {STAGE_RECORD, directory.MARKS}


def faults(folder: Path, files: FileList) -> Iterator[str]:
    """By size, and by checksum where the list has one."""
    for name, facts in files.items():
        path = folder / name
        if fault := next(size_faults(folder, {name: facts}), None):
            yield fault
        elif facts.xxh3_128 is not None and FileFacts.of(path) != facts:
            yield f"{path} does not match its checksum"


def is_sound(folder: Path) -> bool:
    """Whether the stage is finished. Files that are younger than its record are read to see."""
    record = stage_record(folder)
    if record is None or not directory.is_finished(folder):
        return False
    closed = (folder / STAGE_RECORD).stat().st_mtime_ns
    files = record.files.items()
    touched = {name: facts for name, facts in files if (folder / name).stat().st_mtime_ns > closed}
    if any(faults(folder, touched)):
        return False
    if touched:
        with suppress(OSError):
            os.utime(folder / STAGE_RECORD)
    return True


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
                directory.remove(folder / unit)
    else:
        drop_broken_units(folder)
    for path in directory.leftovers(folder):
        directory.remove(path)
    (folder / STAGE_RECORD).unlink()


def drop_broken_units(folder: Path) -> None:
    """A machine that loses power can keep a unit's folder, but not all that was written in it."""
    for step in (folder / name for name in directory.names_in(folder) - _NOT_STEPS):
        names = directory.names_in(step)
        numbered = [] if UNIT_RECORD in names else [step / n for n in names if n.isdigit()]
        for unit in numbered or [step]:
            if not _is_whole(unit):
                directory.remove(unit)


def _is_whole(unit: Path) -> bool:
    record = read_if_whole(unit / UNIT_RECORD, UnitRecord)
    return record is not None and not any(faults(unit, record.files))
