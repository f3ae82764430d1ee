"""The JSON files of a space. Each is read into a type, so that no later code meets a surprise."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import xxhash
from msgspec import Meta, Struct

from corpora.errors import DamagedError, InputError, MissingFileError
from vectors.store.layout import (
    MANIFEST,
    SPOOL,
    STAGE_FOLDER,
    STAGE_RECORD,
    require_inside,
    require_no_links,
    temporary_name,
)

FORMAT_VERSION = 3
MAKER = "phrasespace"
BLOCK_BYTES = 1 << 18
_SUM = "checksum"

Record = TypeVar("Record")
Count = Annotated[int, Meta(ge=0)]


class FileFacts(Struct, frozen=True, omit_defaults=True):
    """Scratch files have no checksum. A large file has one for each block too, end to end."""

    size: int
    xxh3_128: str | None = None
    blocks: bytes = b""

    @classmethod
    def of(cls, path: Path) -> "FileFacts":
        digest, blocks = xxhash.xxh3_128(), []
        with open(path, "rb") as file:
            while block := file.read(BLOCK_BYTES):
                digest.update(block)
                blocks.append(xxhash.xxh3_64_digest(block))
            return cls(file.tell(), digest.hexdigest(), b"".join(blocks) * (len(blocks) > 1))


# By path, with forward slashes, from the folder of the record.
FileList = dict[str, FileFacts]


class UnitRecord(Struct, frozen=True):
    result: dict[str, Any]
    files: FileList
    seconds: float

    @property
    def paths(self) -> Iterable[str]:
        return self.files


class StageRecord(Struct, frozen=True):
    seconds: float
    units: int
    files: FileList

    @property
    def paths(self) -> Iterable[str]:
        return self.files


class InputFile(Struct, frozen=True, omit_defaults=True):
    """A stored path starts at the space. It is empty once the space has let go of the file.

    The two times, in nanoseconds, are of the last change to its content and to its inode.
    `origin` is the run of a Wikipedia that the file is a part of.
    """

    path: str
    size: int
    modified: int
    checksum: str
    changed: int = 0
    origin: Annotated[str, Meta(pattern=r"(?a)\A(wikipedia:[a-z0-9-]{2,31}@[\d-]{10})?\Z")] = ""


class Holding(Struct, frozen=True, omit_defaults=True):
    """How much of its inputs a space holds: the documents that meet `where`, or no text at all."""

    where: str = ""
    sealed: bool = False


class StoredRequest(Struct, frozen=True, kw_only=True):
    """What a build was asked for, and the folders of its stages.

    `named` are the files, folders and globs that gave the inputs. `home` is the inode of the
    directory in which they were named, which no copy of the space has.
    """

    made_by: str = MAKER
    format_version: int = FORMAT_VERSION
    given: dict[str, Any]
    inputs: tuple[InputFile, ...]
    named: tuple[str, ...] = ()
    home: int = 0
    versions: dict[str, str] = {}  # of the programs that tokenise
    sized: bool = False  # whether its preset follows the corpus's size
    release: str | None = None  # of phrasespace
    folders: dict[str, str] = {}
    holding: Holding = Holding()

    def __post_init__(self) -> None:
        if any("\0" in path for path in (*self.named, *(file.path for file in self.inputs))):
            raise ValueError("an input has no proper path")

    @property
    def paths(self) -> Iterable[str]:
        """An input outside the space is only ever read, and only if its checksum is as stored."""
        yield from (file.path for file in self.inputs if file.path.startswith(SPOOL))
        yield from _stage_paths(self.folders)


def _stage_paths(folders: Mapping[str, str]) -> Iterator[str]:
    # A stage in any other folder would let `clean` loose on the user's files there.
    for stage, folder in folders.items():
        is_own = (match := STAGE_FOLDER.fullmatch(folder)) and match[1] == stage
        yield folder if is_own else f"./{folder}"


class CorpusStatistics(Struct, frozen=True):
    documents: Count
    sentences: Count
    tokens: Annotated[int, Meta(ge=1)]
    cut_sentences: Count
    repeated_paragraphs: Count
    notes: list[str]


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


class Manifest(Struct, frozen=True, kw_only=True):
    """space.json: the one file that says what a finished space is made of.

    `blocks` and `weighting` are of types from above the store, into which their reader puts them.
    """

    made_by: str = MAKER
    format_version: int = FORMAT_VERSION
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

    def files_of(self, stage: str) -> FileList:
        """By path from the stage's folder."""
        prefix = f"{self.stages[stage]}/"
        own = (name for name in self.files if name.startswith(prefix))
        return {name.removeprefix(prefix): self.files[name] for name in own}


def read_record(path: Path, kind: type[Record]) -> Record:
    """Every record is read here, and every path that it names is checked here."""
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise gone(path) from None
    except (ValueError, RecursionError) as error:
        raise DamagedError(path, error) from None
    if kind in (Manifest, StoredRequest):
        _require_readable(path, data)
    stated = data.pop(_SUM, None) if isinstance(data, dict) else None
    record = typed(data, kind, path)
    require_inside(path, getattr(record, "paths", ()))
    is_due = isinstance(record, Manifest) and record.format_version == FORMAT_VERSION
    if (is_due or stated is not None) and stated != _sum_of(data):
        raise DamagedError(path, "it does not match its checksum")
    return record


def _sum_of(data: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(data, sort_keys=True).encode())


def read_if_whole(path: Path, kind: type[Record]) -> Record | None:
    """None for a record that is missing or damaged, which the next build writes anew."""
    try:
        return read_record(path, kind)
    except (DamagedError, MissingFileError, NotADirectoryError):
        return None


def typed(data: object, kind: type[Record], path: Path) -> Record:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise DamagedError(path, error) from None


def _require_readable(path: Path, data: Any) -> None:
    version = data.get("format_version") if isinstance(data, dict) else None
    if not isinstance(version, int) or data.get("made_by") != MAKER:
        raise InputError(f"{path} was not written by phrasespace. Name another directory.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that "
            "this release reads. Upgrade phrasespace."
        )


def as_json(record: object, indent: int | None = 1) -> str:
    """With its own checksum."""
    data = msgspec.to_builtins(record, str_keys=True)
    # msgspec's own encoder refuses a file name that is not Unicode.
    return json.dumps({**data, _SUM: _sum_of(data)}, indent=indent)


def write_record(path: Path, record: object) -> None:
    """Readers see the file whole or not at all."""
    temporary = temporary_name(path)
    try:
        with open(temporary, "wb") as file:
            file.write(as_json(record).encode())
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def stage_record(folder: Path) -> StageRecord | None:
    return read_if_whole(folder / STAGE_RECORD, StageRecord)


def read_manifest(root: Path) -> Manifest:
    """Whatever has become of the files that it lists."""
    require_no_links(root)
    if not (root / MANIFEST).is_file():
        raise InputError(
            f"{root} holds no finished space: it has no {MANIFEST}. If a build was begun there, "
            f"finish it with `phrasespace build -o {root}`."
        )
    return read_record(root / MANIFEST, Manifest)


def size_faults(folder: Path, files: Mapping[str, FileFacts]) -> Iterator[str]:
    for name, facts in files.items():
        path = folder / name
        try:
            if (size := path.stat().st_size) != facts.size:
                yield f"{path} has {size:,} bytes in place of {facts.size:,}"
        except (FileNotFoundError, NotADirectoryError):
            yield f"{path} is missing"


def checksum(path: Path) -> str:
    digest, buffer = xxhash.xxh3_128(), memoryview(bytearray(1 << 20))
    with open(path, "rb", buffering=0) as file:
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


def gone(path: Path) -> MissingFileError:
    return MissingFileError(
        f"{path} is gone. If the space was rebuilt or moved since it was loaded, load it again."
    )
