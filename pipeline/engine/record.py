"""The request for a build, as build.json keeps it, and the stage folders that follow from it."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from corpora.errors import DamagedError, InputError, MissingFileError
from corpora.search.veiling import veiled_like
from corpora.store.layout import (
    BUILD_RECORD,
    MANIFEST,
    from_space,
    outside_space,
    require_no_links,
)
from corpora.store.records import read_if_whole, write_record
from corpora.version import __version__
from pipeline.options import left_to_size, names_a_file, resolve_settings
from pipeline.settings import BySize, Settings
from pipeline.stages import PIPELINE, STAGES
from pipeline.stages.base import Job, Stage
from pipeline.stages.sources import installed_versions
from vectors.store.manifest import Holding, InputFile, Manifest, Revision, StoredRequest
from vectors.store.migrate import current_request


def fingerprint(facts: object) -> str:
    spelt = json.dumps(facts, sort_keys=True, default=astuple)
    return hashlib.sha256(spelt.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class BuildRecord:
    """As `StoredRequest`, with absolute paths but for those of spooled files.

    `given` holds only the settings that the user chose, so a later preset can fill the rest.
    `reused` leads from the name that a stage's folder would get to the name that it has: an earlier
    release's, or that of a copy from which something was withheld.
    """

    given: dict[str, Any]
    inputs: tuple[InputFile, ...]
    versions: dict[str, str] = field(default_factory=dict)
    sized: bool = True
    named: tuple[str, ...] = ()
    home: int = 0
    holding: Holding = Holding()
    reused: dict[str, str] = field(default_factory=dict)
    revision: Revision | None = None

    @cached_property
    def settings(self) -> Settings:
        """For a large corpus. `where` is None if the corpus holds just those documents already."""
        settings, held = resolve_settings(self.given), self.holding.where
        is_met = not settings.where or veiled_like(settings.where, held) == held
        return replace(settings, where=None) if is_met else settings

    @cached_property
    def by_size(self) -> BySize:
        return left_to_size(self.given, self.settings) if self.sized else {}

    @cached_property
    def folders(self) -> dict[str, str]:
        folders: dict[str, str] = {}
        for stage in PIPELINE:
            name = self.fresh_name(stage, folders)
            folders[stage.name] = self.reused.get(name, name)
        return folders

    def fresh_name(self, stage: Stage, earlier: Mapping[str, str]) -> str:
        """A folder is named by a fingerprint of all that its content depends on.

        The corpus's size is not known yet, but follows from the inputs and the settings. So a
        fingerprint holds the stage's settings for every size.
        """
        sources: list[Any] = [earlier[need] for need in stage.needs]
        if stage.reads_inputs:
            sources = [self.versions, *(file.checksum for file in self.inputs)]
            sources += [file.is_metadata for file in self.inputs[-1:]]
            sources += [self.naming]
        if self.revision and stage in PIPELINE[:2]:
            sources.append(structs.astuple(self.revision))
        rows = [(0, {}), *self.by_size.items()]
        by_size = {
            below: [getattr(replace(self.settings, **row), name) for name in stage.settings]
            for below, row in rows
        }
        differing = {below: own for below, own in by_size.items() if own != by_size[0]}
        return f"{stage.name}-{fingerprint([stage.version, by_size[0], differing, sources])}"

    @property
    def naming(self) -> str:
        """A fingerprint of the files' names, which become fields where there are several."""
        files = [file for file in self.inputs if not file.is_metadata]
        names = [(file.folder, os.path.basename(file.path)) for file in files]
        return files[0].naming or fingerprint(names) if len(files) > 1 else ""

    def placed(self, folders: Mapping[str, str]) -> "BuildRecord":
        """With these folders for its stages, and fresh ones for any others."""
        names: dict[str, str] = {}
        reused = {}
        for stage in PIPELINE:
            fresh = self.fresh_name(stage, names)
            reused[fresh] = names[stage.name] = folders.get(stage.name, fresh)
        return replace(self, reused=reused)

    def afresh(self) -> "BuildRecord":
        """To be built from its inputs, by what is installed."""
        versions = installed_versions(self.settings)
        return replace(self, versions=versions, holding=Holding(), reused={})

    @property
    def files(self) -> list[tuple[str, str]]:
        """Where the inputs lie, and what they hold."""
        return [(file.path, file.checksum) for file in self.inputs]

    @property
    def needed_folders(self) -> list[str]:
        corpora = self.revision.corpora if self.revision else ()
        return [*self.folders.values(), *(name for pair in corpora for name in pair)]

    @property
    def key(self) -> str:
        """The same for all tasks of one build."""
        return fingerprint([self.folders, self.files])

    def job(self, root: Path, stage: str) -> Job:
        paths = (file.path and str(root / file.path) for file in self.inputs)
        inputs = _with_paths(self.inputs, paths)
        by_size = {} if STAGES[stage].reads_inputs else self.by_size
        return Job(
            root,
            self.settings,
            inputs,
            self.versions,
            self.folders,
            stage,
            1,
            by_size,
            self.revision,
        )

    def stored(self, root: Path) -> StoredRequest:
        home = os.path.realpath(root)
        return StoredRequest(
            given=self.given,
            inputs=_with_paths(self.inputs, (from_space(home, file.path) for file in self.inputs)),
            named=tuple(from_space(home, path) for path in self.named),
            home=self.home,
            versions=self.versions,
            sized=self.sized,
            release=__version__,
            folders=self.folders,
            holding=self.holding,
            revision=self.revision,
        )

    def save(self, root: Path) -> None:
        write_record(root / BUILD_RECORD, self.stored(root))

    @classmethod
    def of(cls, stored: StoredRequest, path: Path) -> "BuildRecord":
        if any(names_a_file(name, value) for name, value in stored.given.items()):
            raise DamagedError(path, "a setting names a file in place of its content")
        try:
            resolve_settings(stored.given)
            resolve_settings({"where": stored.holding.where})
        except InputError as error:
            raise InputError(
                f"{path} is damaged, or from a later release: {error} Restore it from a copy, or "
                "build in a new directory."
            ) from None
        home, stored = os.path.realpath(path.parent), current_request(stored, path.parent)
        inputs = _with_paths(stored.inputs, (outside_space(home, f.path) for f in stored.inputs))
        named = tuple(outside_space(home, each) for each in stored.named)
        record = cls(
            stored.given, inputs, stored.versions, stored.sized, named, stored.home, stored.holding
        )
        return replace(record, revision=stored.revision).placed(stored.folders)


def _with_paths(files: Iterable[InputFile], paths: Iterable[str]) -> tuple[InputFile, ...]:
    return tuple(structs.replace(file, path=path) for file, path in zip(files, paths, strict=True))


def saved_record(root: Path) -> BuildRecord | None:
    """The last request made of this directory."""
    stored = read_if_whole(root / BUILD_RECORD, StoredRequest)
    return BuildRecord.of(stored, root / BUILD_RECORD) if stored and stored.inputs else None


def begun_by_another_release(root: Path) -> bool:
    stored = read_if_whole(root / BUILD_RECORD, StoredRequest)
    return stored is not None and stored.release != __version__


def published_record(root: Path) -> BuildRecord | None:
    """The request that the finished space came from."""
    manifest = read_if_whole(root / MANIFEST, Manifest)
    return BuildRecord.of(manifest.build, root / MANIFEST) if manifest else None


def last_record(root: Path) -> BuildRecord | None:
    """It knows the finished space's folders too."""
    saved, published = saved_record(root), published_record(root)
    if saved and published:
        return replace(saved, reused={**published.reused, **saved.reused})
    return saved or published


def unfinished_record(root: Path) -> BuildRecord | None:
    """The last request, unless the finished space is what it asked for."""
    last, published = saved_record(root), published_record(root)
    return None if last and published and last.folders == published.folders else last


def require_record(root: Path) -> BuildRecord:
    require_no_links(root)
    if (record := last_record(root)) is None:
        raise MissingFileError(f"{root}: no build was begun there. Check the path.")
    return record
