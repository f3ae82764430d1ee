"""The request for a build, as build.json keeps it, and the stage folders that follow from it."""

import hashlib
import importlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.engine.inputs import InputFile
from pipeline.engine.stage import Job, Stage
from pipeline.settings import Settings, resolve_settings
from pipeline.settings.catalogue import STAGES
from vectors.store.layout import replace_json
from vectors.store.manifest import HEADER, read_own_json

BUILD_RECORD = "build.json"


def load_stage(name: str) -> Stage:
    return importlib.import_module(f"pipeline.{name}").STAGE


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
            digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
            folders[stage.name] = f"{stage.name}-{digest[:12]}"
        return folders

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
    path = root / BUILD_RECORD
    if not path.is_file():
        return None
    data = read_own_json(path)
    return BuildRecord.from_json(data) if data["inputs"] else None
