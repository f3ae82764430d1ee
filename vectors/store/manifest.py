"""space.json and build.json: what a finished space is made of, and what was last asked for."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from corpora.errors import InputError
from corpora.store.layout import MANIFEST, SPOOL, STAGE_FOLDER, require_no_links
from corpora.store.records import CorpusStatistics, Count, FileList, read_record

FORMAT_VERSION = 3
MAKER = "phrasespace"


class InputFile(Struct, frozen=True, omit_defaults=True):
    """A stored path starts at the space. It is empty once the space has let go of the file.

    The two times, in nanoseconds, are of the last change to its content and to its inode.
    `origin` is the run of a Wikipedia that the file is a part of. A table of metadata comes last.
    """

    path: str
    size: int
    modified: int
    checksum: str
    changed: int = 0
    origin: Annotated[str, Meta(pattern=r"(?a)\A(wikipedia:[a-z0-9-]{2,31}@[\d-]{10})?\Z")] = ""
    is_metadata: bool = False
    folder: str = ""  # as its documents' field
    naming: str = ""  # a fingerprint of all the inputs' names, once those are withheld


class Holding(Struct, frozen=True, omit_defaults=True):
    """How much of its inputs a space holds: the documents that meet `where`, or no text at all."""

    where: str = ""
    sealed: bool = False


class Revision(Struct, frozen=True, omit_defaults=True):
    """An `add` or a `remove` that is under way.

    `corpora` are the folders of `tokenise` and `vocabulary`: the space's own, and then those of any
    that join it. The build's inputs follow them, unless it has none to read.
    """

    corpora: Annotated[tuple[tuple[str, str], ...], Meta(min_length=1)]
    reads_inputs: bool = False
    removed: str = ""  # a condition


class _Versioned(Struct, frozen=True, kw_only=True):
    made_by: str = MAKER
    format_version: int = FORMAT_VERSION

    @staticmethod
    def require_readable(path: Path, data: Any) -> None:
        version = data.get("format_version") if isinstance(data, dict) else None
        if not isinstance(version, int) or data.get("made_by") != MAKER:
            raise InputError(f"{path} was not written by phrasespace. Name another directory.")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} "
                "that this release reads. Upgrade phrasespace."
            )


class StoredRequest(_Versioned, frozen=True, kw_only=True):
    """What a build was asked for, and the folders of its stages.

    `named` are the files, folders and globs that gave the inputs. `home` is the inode of the
    directory in which they were named, which no copy of the space has.
    """

    given: dict[str, Any]
    inputs: tuple[InputFile, ...]
    named: tuple[str, ...] = ()
    home: int = 0
    versions: dict[str, str] = {}  # of the programs that tokenise
    sized: bool = False  # whether its preset follows the corpus's size
    release: str | None = None  # of phrasespace
    folders: dict[str, str] = {}
    holding: Holding = Holding()
    revision: Revision | None = None

    def __post_init__(self) -> None:
        if any("\0" in path for path in (*self.named, *(file.path for file in self.inputs))):
            raise ValueError("an input has no proper path")

    @property
    def paths(self) -> Iterable[str]:
        """An input outside the space is only ever read, and only if its checksum is as stored."""
        yield from (file.path for file in self.inputs if file.path.startswith(SPOOL))
        yield from _stage_paths(self.folders)
        for tokenised, chosen in self.revision.corpora if self.revision else ():
            yield from _stage_paths({"tokenise": tokenised, "vocabulary": chosen})


def _stage_paths(folders: Mapping[str, str]) -> Iterator[str]:
    # A stage in any other folder would let `clean` loose on the user's files there.
    for stage, folder in folders.items():
        is_own = (match := STAGE_FOLDER.fullmatch(folder)) and match[1] == stage
        yield folder if is_own else f"./{folder}"


class Statistics(CorpusStatistics, frozen=True):
    lemmas: Count
    words: Count
    ngrams: Count
    contexts: Count
    seconds: dict[str, float]


class Methods(Struct, frozen=True, omit_defaults=True):
    """A space's default methods: for scores of pairs, for vectors of texts, and for `neighbours`.

    `reads` names, for some methods, the vectors that they read in place of their usual ones.
    """

    scores: str
    vectors: str
    neighbours: str | None = None
    reads: dict[str, Literal["weighted", "projected", "unit", "whitened"]] = {}


class _ReadSettings(Struct):
    """The settings that reading a space depends on."""

    preset: str
    projection: Annotated[str, Meta(pattern="^(random|svd)$")]
    min_count: Annotated[int, Meta(ge=1)]
    max_n: Annotated[int, Meta(ge=1, le=4)]
    dim: Annotated[int, Meta(ge=1)]


METHODS_OF = {
    "paper": Methods("auto", "embed"),
    "best": Methods(
        "auto", "embed", "phrase", {"sum": "unit", "average": "whitened", "subspace": "whitened"}
    ),
    "mitchell-lapata": Methods("sum", "sum"),
}
_STAGES = {"tokenise", "vocabulary", "count", "reweight", "project", "ngrams", "export"}


class Manifest(_Versioned, frozen=True, kw_only=True):
    """space.json: the one file that says what a finished space is made of.

    `blocks` and `weighting` are of types from above the store, into which their reader puts them.
    """

    versions: dict[str, str] = {}
    settings: dict[str, Any]
    statistics: Statistics
    blocks: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    weighting: dict[str, Any]
    build: StoredRequest
    stages: dict[str, str]
    files: FileList

    def __post_init__(self) -> None:
        msgspec.convert(self.settings, _ReadSettings)
        if not self.stages.keys() >= _STAGES:
            raise ValueError("a stage is missing")

    @property
    def paths(self) -> Iterable[str]:
        return (*_stage_paths(self.stages), *self.files, *self.build.paths)

    @property
    def default_methods(self) -> Methods:
        return METHODS_OF.get(self.settings["preset"], METHODS_OF["paper"])

    @property
    def needs_checksum(self) -> bool:
        """It came with the names of the folders."""
        return bool(self.build.folders)

    def files_of(self, stage: str) -> FileList:
        """By path from the stage's folder."""
        prefix = f"{self.stages[stage]}/"
        own = (name for name in self.files if name.startswith(prefix))
        return {name.removeprefix(prefix): self.files[name] for name in own}


def read_manifest(root: Path) -> Manifest:
    """Whatever has become of the files that it lists."""
    require_no_links(root)
    if not (root / MANIFEST).is_file():
        raise InputError(
            f"{root} holds no finished space: it has no {MANIFEST}. If a build was begun there, "
            f"finish it with `phrasespace build -o {root}`."
        )
    return read_record(root / MANIFEST, Manifest)
