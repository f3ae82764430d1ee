"""What a shard is, and how a worker gets at the bytes of its spans."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from corpora.files.read import (
    CHUNK_BYTES,
    DamagedArchiveError,
    compression_of,
    open_raw,
    unpack,
    zstd_module,
)
from corpora.files.write import zstd_writer
from corpora.readers.inputs import shown_name

# JSON values that a format learns from a file's head, and needs in order to read any of it.
Details = dict[str, Any]
# Opening one more file is work too, as much as reading so many bytes.
FILE_COST = 8 << 10

# A larger text file is taken for a collection of texts, and not for one.
MAX_TEXT_BYTES = 8 << 20


class Source(msgspec.Struct, array_like=True):
    """What a worker must know of a file to start in its middle.

    `verbatim` says that the unpacked bytes need no recoding: they are UTF-8, with LF or CRLF.
    """

    format: str
    details: Details
    encoding: str = "utf-8"
    verbatim: bool = True


class Span(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A stretch of a file, or with no `source` all of it. `size` estimates its unpacked bytes."""

    file: str
    size: int
    source: Source | None = msgspec.field(default=None, name="layout")
    details: Details = {}  # beyond the source's own
    folder: str | None = None  # None if it is the corpus's only file
    # In place: the bytes of the file.
    start: int | None = None
    end: int | None = None
    # In a scratch copy: one of its parts. `damage` is the byte and the fault that ended the copy.
    staged: str | None = None
    part: int | None = None
    parts: int = 0
    earlier_lines: int | None = None
    damage: tuple[Any, ...] | None = ()
    # In Parquet: a row group, the file's rows before it, and some rows in it.
    group: int | None = None
    earlier_rows: int | None = None
    rows: tuple[int, int] | None = None
    # In an archive: a member, which is staged in parts, whole, or as these bytes of a shared copy.
    member: str | None = None
    stored: tuple[int, int] | None = None
    fault: str | None = None  # why it could not be copied

    @property
    def name(self) -> str:
        """What messages call it."""
        return shown_name(self.file) + (f": {self.member}" if self.member else "")

    @property
    def file_name(self) -> str:
        """The name of the file or the member, without folders. A pipe has none."""
        if self.member:
            return self.member.rpartition("/")[2].rpartition(": ")[2]
        name = os.path.basename(self.file).encode("utf-8", "replace").decode()
        return name if shown_name(self.file) == self.file else ""

    def is_read_whole(self, source: Source) -> bool:
        """Whether it is a text file that is one document, or can be cleaned only as a whole."""
        is_unit = self.folder is not None or source.details.get("whole", False)
        is_cut = self.part is not None or self.end is not None
        return source.format == "text" and is_unit and not is_cut and self.size <= MAX_TEXT_BYTES


class Split(NamedTuple):
    """The spans of a file or of an archive's member, and what the plan needs of its head."""

    spans: list[Span]
    language: str | None = None
    opening: Details | None = None  # of a MediaWiki dump

    @classmethod
    def of(cls, spans: list[Span], source: Source) -> "Split":
        return cls(spans, source.details.get("language"), source.details.get("opening"))


class Shard(msgspec.Struct):
    """One worker's share: some small files, or a stretch of a large one."""

    spans: list[Span] = msgspec.field(name="pieces")
    size: int

    @property
    def files(self) -> list[str]:
        """The absolute paths of the inputs that it reads, each once."""
        return list(dict.fromkeys(span.file for span in self.spans))

    @property
    def staged(self) -> list[str]:
        """The names of the scratch copies that it reads, each once."""
        return list(dict.fromkeys(span.staged for span in self.spans if span.staged is not None))


def compression(path: str) -> str | None:
    with open_raw(path) as file:
        return compression_of(file.read(16))


def read_range(path: str, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """What these bytes of a file unpack to. Only a plain or a bz2 file is read in part."""
    packing = compression(path)
    if packing == "bz2":
        from corpora.files.bzip2_blocks import unpack_blocks

        yield from unpack_blocks(path, start, end)
        return
    with open_raw(path) as file:
        if packing:
            yield from unpack(file, path)
            return
        end = os.path.getsize(path) if end is None else end
        file.seek(start)
        while chunk := file.read(min(CHUNK_BYTES, end - file.tell())):
            yield chunk


def stage(whole: Span, chunks: Iterator[bytes], stem: Path, part_bytes: int) -> list[Span]:
    """Copy a file that can be read only from its start into parts that are read on their own.

    A part has `part_bytes` or a little more, and ends with a chunk. It is packed with zstd, which
    costs less than the disk that a plain copy would need.
    """
    stem.parent.mkdir(parents=True, exist_ok=True)
    spans: list[Span] = []
    damage, line = None, 0
    chunk: bytes | None = b""
    while chunk is not None:
        span = msgspec.structs.replace(whole, part=len(spans), size=0, earlier_lines=line)
        # With a thread of its own, packing overlaps with the unpacking of the source.
        with zstd_writer(f"{stem}-{span.part}.zst", level=-1, threaded=True) as part:
            try:
                while chunk is not None and span.size < part_bytes:
                    part.write(chunk)
                    span.size += len(chunk)
                    line += chunk.count(b"\n")
                    chunk = next(chunks, None)
            except DamagedArchiveError as error:
                chunk, damage = None, error.args[1:]
        spans.append(span)
    for span in spans:
        span.staged, span.parts, span.damage = stem.name, len(spans), damage
    return spans


def read_stored(path: Path, start: int, end: int) -> Iterator[bytes]:
    """A small member of an archive, from the copy that it shares with others."""
    with open(path, "rb") as file:
        file.seek(start)
        yield zstd_module().decompress(file.read(end - start))


def read_parts(scratch: Path, span: Span, start: int, end: int) -> Iterator[bytes]:
    """A copy's parts from `start` up to `end`. The source's damage comes again after the last."""
    for index in range(start, end):
        with zstd_module().open(scratch / f"{span.staged}-{index}.zst") as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
        if index == span.parts - 1 and span.damage:
            raise DamagedArchiveError(span.file, *span.damage)
