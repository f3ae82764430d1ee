"""The JSON files of a space. Each is read into a type, so that no later code meets a surprise."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import xxhash
from msgspec import Meta, Struct

from corpora.errors import DamagedError, MissingFileError
from corpora.store.layout import (
    STAGE_RECORD,
    require_inside,
    temporary_name,
)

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


class CorpusStatistics(Struct, frozen=True):
    documents: Count
    sentences: Count
    tokens: Annotated[int, Meta(ge=1)]
    cut_sentences: Count
    repeated_paragraphs: Count
    notes: list[str]


def read_record(path: Path, kind: type[Record]) -> Record:
    """Every record is read here, and every path that it names is checked here."""
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise gone(path) from None
    except (ValueError, RecursionError) as error:
        raise DamagedError(path, error) from None
    if hasattr(kind, "require_readable"):
        kind.require_readable(path, data)  # type: ignore[attr-defined]
    stated = data.pop(_SUM, None) if isinstance(data, dict) else None
    record = typed(data, kind, path)
    require_inside(path, getattr(record, "paths", ()))
    is_due = getattr(record, "needs_checksum", False)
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
        f"{path} is gone. If the space was changed or moved meanwhile, ask again, or load it again."
    )
