"""The build directory, and the state of each stage's folder in it."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from pipeline.engine.record import BUILD_RECORD, BuildRecord, load_stage
from pipeline.engine.stage import Job
from pipeline.engine.units import unit_indices
from pipeline.settings.catalogue import STAGES
from vectors.store.layout import TEMPORARY, UNIT_RECORD, read_json, replace_json, temporary_name
from vectors.store.manifest import MANIFEST, file_facts, read_own_json, size_faults

STAGE_RECORD = "stage.json"
_STAGE_FOLDER = re.compile(rf"({'|'.join(STAGES)})-[0-9a-f]{{12}}")
_TEMPORARY_NAME = re.compile(rf"\..+\.[0-9a-f]{{12}}{re.escape(TEMPORARY)}")
_HARMLESS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found|\.gitkeep|\.gitignore")


def check_ours(root: Path) -> None:
    """Refuse a path that holds anything but a build that this release can read."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Name a new or empty directory with -o.")
    ours = [
        read_own_json(root / name) for name in (MANIFEST, BUILD_RECORD) if (root / name).exists()
    ]
    if ours or not root.exists():
        return
    for name in sorted(os.listdir(root)):
        if not (_HARMLESS.fullmatch(name) or _TEMPORARY_NAME.fullmatch(name)):
            raise InputError(
                f"{root} is not empty and is not a space: it holds {name}. "
                "Name a new or empty directory with -o."
            )


def claim(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    if not (root / BUILD_RECORD).exists():
        BuildRecord({}, ()).save(root)


def stage_record(folder: Path) -> dict[str, Any] | None:
    """The `seconds` and `files` of a stage that is finished."""
    return read_json(folder / STAGE_RECORD) if (folder / STAGE_RECORD).is_file() else None


def is_finished(folder: Path) -> bool:
    """Whether the stage was finished, and its files are still there at their sizes."""
    try:
        record = stage_record(folder)
    except InputError:
        return False
    return record is not None and not any(size_faults(folder, record["files"]))


def open_stage(folder: Path) -> None:
    """Make the folder of a stage that is to run. One that was finished is damaged, and goes."""
    if (folder / STAGE_RECORD).exists():
        remove(folder)
    folder.mkdir(exist_ok=True)


def finish_stage(job: Job, seconds: float) -> None:
    """List the files that stay, which marks the stage as finished; then remove the others."""
    folder, files = job.folder(), {}
    kept = [step for step in load_stage(job.stage).steps(job.settings) if step.keep]
    for step in kept:
        for index in unit_indices(job, step):
            unit = job.output(step.name, index)
            listed = read_json(unit / UNIT_RECORD)["files"]
            listed[UNIT_RECORD] = file_facts(unit / UNIT_RECORD)
            prefix = unit.relative_to(folder).as_posix()
            files.update({f"{prefix}/{name}": facts for name, facts in listed.items()})
    replace_json(folder / STAGE_RECORD, {"seconds": seconds, "files": files})
    staying = {STAGE_RECORD, *(step.name for step in kept)}
    for path in [*folder.iterdir(), *folder.glob(f"*/.*{TEMPORARY}")]:
        if path.name not in staying:
            remove(path)


def adopt(source: Path, target: Path) -> None:
    """Take another space's finished stage, by hard links where the disk allows."""
    staging = temporary_name(target)
    for name in [*read_json(source / STAGE_RECORD)["files"], STAGE_RECORD]:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(source / name, staging / name)
        except OSError:
            shutil.copyfile(source / name, staging / name)
    remove(target)
    staging.rename(target)


def stale_paths(root: Path, wanted: Iterable[str]) -> list[Path]:
    """Stage folders other than the wanted ones, and what dead processes left."""
    wanted = set(wanted)
    return [
        path
        for path in sorted(root.iterdir())
        if _TEMPORARY_NAME.fullmatch(path.name)
        or (_STAGE_FOLDER.fullmatch(path.name) and path.name not in wanted)
    ]


def remove(path: Path) -> None:
    """A folder is renamed first, so that no half of it is ever taken for the whole."""
    try:
        if not path.is_dir():
            path.unlink(missing_ok=True)
            return
        if not _TEMPORARY_NAME.fullmatch(path.name):
            path = path.rename(temporary_name(path))
    except PermissionError:
        # Windows lets no mapped file go. A later build or `phrasespace clean` takes it.
        return
    shutil.rmtree(path, ignore_errors=True)
