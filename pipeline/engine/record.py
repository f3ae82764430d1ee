"""The request for a build, as build.json keeps it, and the stage folders that follow from it."""

import hashlib
import json
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from corpora.errors import DamagedError, InputError, MissingFileError
from pipeline.options import names_a_file, resolve_settings
from pipeline.settings import Settings
from pipeline.stages import PIPELINE
from pipeline.stages.base import Job
from vectors.store.layout import BUILD_RECORD, MANIFEST, require_no_links
from vectors.store.records import InputFile, Manifest, StoredRequest, read_if_whole, write_record


def _plain(setting: Any) -> object:
    return getattr(setting, "fingerprint", None) or astuple(setting)


def _fingerprint(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=_plain).encode()).hexdigest()[
        :12
    ]


@dataclass(frozen=True)
class BuildRecord:
    """`given` holds only the settings that the user chose, so a later preset can fill the rest.

    `versions` are of the programs that tokenise. The first release recorded none.
    """

    given: dict[str, Any]
    inputs: tuple[InputFile, ...]
    versions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def settings(self) -> Settings:
        return resolve_settings(self.given)

    @cached_property
    def folders(self) -> dict[str, str]:
        """Each stage's folder, named by a fingerprint of all that its output depends on."""
        folders: dict[str, str] = {}
        for stage in PIPELINE:
            later = [name for name in stage.later_settings if getattr(self.settings, name)]
            named = {name: getattr(self.settings, name) for name in (*stage.settings, *later)}
            facts = [stage.version, named, [folders[need] for need in stage.needs]]
            if stage.reads_inputs:
                facts[2] = [file.checksum for file in self.inputs]
                facts += [self.versions] if self.versions else []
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
        inputs = tuple(replace(file, path=str(root / file.path)) for file in self.inputs)
        return Job(root, self.settings, inputs, self.versions, self.folders, stage)

    @property
    def stored(self) -> StoredRequest:
        return StoredRequest(given=self.given, inputs=self.inputs, versions=self.versions)

    def save(self, root: Path) -> None:
        write_record(root / BUILD_RECORD, self.stored)

    @classmethod
    def of(cls, stored: StoredRequest, path: Path) -> "BuildRecord":
        if any(names_a_file(name, value) for name, value in stored.given.items()):
            raise DamagedError(path, "a setting names a file in place of its content")
        try:
            resolve_settings(stored.given)
        except InputError as error:
            raise InputError(
                f"{path} is damaged, or from a later release: {error} Restore it from a copy, or "
                "build in a new directory."
            ) from None
        return cls(stored.given, stored.inputs, stored.versions)


def saved_record(root: Path) -> BuildRecord | None:
    """The last request made of this directory."""
    stored = read_if_whole(root / BUILD_RECORD, StoredRequest)
    return BuildRecord.of(stored, root / BUILD_RECORD) if stored and stored.inputs else None


def published_record(root: Path) -> BuildRecord | None:
    """The request that the finished space came from."""
    manifest = read_if_whole(root / MANIFEST, Manifest)
    return BuildRecord.of(manifest.build, root / MANIFEST) if manifest else None


def last_record(root: Path) -> BuildRecord | None:
    return saved_record(root) or published_record(root)


def unfinished_record(root: Path) -> BuildRecord | None:
    """The last request, unless the finished space is what it asked for."""
    last, published = saved_record(root), published_record(root)
    return None if last and published and last.folders == published.folders else last


def require_record(root: Path) -> BuildRecord:
    require_no_links(root)
    if (record := last_record(root)) is None:
        raise MissingFileError(f"{root}: no build was begun there. Check the path.")
    return record
