"""The request for a build, as build.json keeps it, and the stage folders that follow from it."""

import hashlib
import importlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from corpora.errors import InputError, MissingFileError
from pipeline.engine.requests.inputs import InputFile
from pipeline.engine.stage import Job, Stage, Step
from pipeline.settings import Settings, resolve_settings
from pipeline.settings.catalogue import STAGES
from vectors.store.layout import read_json, replace_json
from vectors.store.manifest import HEADER, MANIFEST, read_own_json

BUILD_RECORD = "build.json"


def load_stage(name: str) -> Stage:
    return importlib.import_module(f"pipeline.{name}").STAGE


def steps_of(job: Job) -> list[Step]:
    return load_stage(job.stage).steps(job.settings)


def _fingerprint(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class BuildRecord:
    """`given` holds only the settings that the user chose, so a later preset can fill the rest."""

    given: dict[str, Any]
    inputs: tuple[InputFile, ...]

    @cached_property
    def settings(self) -> Settings:
        return resolve_settings(self.given)

    @cached_property
    def folders(self) -> dict[str, str]:
        """Each stage's folder, named by a fingerprint of all that its output depends on."""
        folders: dict[str, str] = {}
        for stage in map(load_stage, STAGES):
            sources = [folders[need] for need in stage.needs]
            facts = [
                stage.version,
                {name: getattr(self.settings, name) for name in stage.settings},
                sources or [file.checksum for file in self.inputs],
            ]
            folders[stage.name] = f"{stage.name}-{_fingerprint(facts)}"
        return folders

    @property
    def files(self) -> list[tuple[str, str]]:
        """Where the inputs lie, and what they hold."""
        return [(file.path, file.checksum) for file in self.inputs]

    @property
    def key(self) -> str:
        """The same for all tasks of one build."""
        return _fingerprint([self.folders, self.files])

    def job(self, root: Path, stage: str) -> Job:
        paths = tuple(str(root / file.path) for file in self.inputs)
        return Job(root, self.settings, paths, self.folders, stage)

    def as_json(self) -> dict[str, Any]:
        inputs = [asdict(file) for file in self.inputs]
        return {**HEADER, "given": self.given, "inputs": inputs}

    def save(self, root: Path) -> None:
        replace_json(root / BUILD_RECORD, self.as_json())

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "BuildRecord":
        return cls(data["given"], tuple(InputFile(**file) for file in data["inputs"]))


def read_record(root: Path) -> BuildRecord | None:
    """The last request made of this directory."""
    data = _read_whole(root / BUILD_RECORD)
    return BuildRecord.from_json(data) if data and data["inputs"] else None


def published_record(root: Path) -> BuildRecord | None:
    """The request that the finished space came from."""
    data = _read_whole(root / MANIFEST)
    return BuildRecord.from_json(data["build"]) if data and "build" in data else None


def _read_whole(path: Path) -> dict[str, Any] | None:
    """None for a file that is missing or cut short, which the next build replaces."""
    try:
        read_json(path)
    except (InputError, FileNotFoundError, NotADirectoryError):
        return None
    return read_own_json(path)


def last_record(root: Path) -> BuildRecord | None:
    return read_record(root) or published_record(root)


def unfinished_record(root: Path) -> BuildRecord | None:
    """The last request, unless the finished space is what it asked for."""
    last, published = read_record(root), published_record(root)
    return None if last and published and last.folders == published.folders else last


def require_record(root: Path) -> BuildRecord:
    if (record := last_record(root)) is None:
        raise MissingFileError(f"{root}: no build was begun there. Check the path.")
    return record
