"""The files in a zip or tar archive, as streams. A member's name is never used as a path."""

import itertools
import lzma
import os
import re
import stat
import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from corpora.errors import InputError
from corpora.files.read import (
    CHUNK_BYTES,
    DamagedArchiveError,
    as_stream,
    open_raw,
    peek,
    raising,
    unpack,
)

MAX_DEPTH = 3
MAX_MEMBERS = 1_000_000
# Text packs to a third, annotated text to a twentieth, and a bomb to a thousandth or less.
MAX_RATIO = 500
MIN_ALLOWED_BYTES = 256 << 20

_ZIP = re.compile(rb"PK(?:\x03\x04|\x05\x06)")
_TAR = re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL)
# A zip whose first member shows it to be one document: of Office, OpenDocument or EPUB.
ZIPPED_DOCUMENT = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|xl/|mimetype)", re.DOTALL
)
# Any part of an Office file may come first, but its directory always lists this one.
OFFICE_PART = "[Content_Types].xml"
# What zipfile lets through, beside its own error.
ZIP_ERRORS = (EOFError, OSError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


class TooLargeError(InputError):
    """An archive past a limit. None of it is read."""


class Member(NamedTuple):
    """`names` lead through the archives within archives. Read `chunks` before the next member."""

    names: tuple[str, ...]
    chunks: Iterator[bytes]


def is_archive(head: bytes) -> bool:
    return bool(_TAR.match(head) or (_ZIP.match(head) and not ZIPPED_DOCUMENT.match(head)))


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(MIN_ALLOWED_BYTES, MAX_RATIO * packed):
        raise TooLargeError(
            f"{name} unpacks to more than {MAX_RATIO} times its size, as a bomb does. "
            "If you trust it, unpack it yourself."
        )


def members(path: str, name: str, chunks: Iterator[bytes], scratch: Path) -> Iterator[Member]:
    """The plain files, unpacked, in the archive's order. `chunks` is what `path` unpacks to.

    Damage is raised by the `chunks` of a member: the one that it is in, or an archive's own.
    """
    return _Walk(path, name, scratch).enter((), chunks)


class _Walk:
    def __init__(self, path: str, name: str, scratch: Path) -> None:
        self._path, self._name, self._scratch = path, name, scratch
        self._packed = os.path.getsize(path)
        self._unpacked = self._members = 0

    def enter(self, names: tuple[str, ...], chunks: Iterator[bytes]) -> Iterator[Member]:
        shown = ": ".join([self._name, *names])
        try:
            head, chunks = peek(self._metered(chunks))
            if not is_archive(head):
                yield Member(names, chunks)
                return
            if len(names) == MAX_DEPTH:
                raise InputError(
                    f"{shown}: archives are nested more than {MAX_DEPTH} deep. "
                    "Unpack the outer ones."
                )
            entries = _tar(chunks, shown) if _TAR.match(head) else self._zip(chunks, shown, names)
            for name, data in entries:
                self._members += 1
                if self._members > MAX_MEMBERS:
                    raise TooLargeError(
                        f"{self._name} holds more than {MAX_MEMBERS:,} files. "
                        "Divide it, or save the texts as JSON lines."
                    )
                name = name.encode("utf-8", "replace").decode().replace("\\", "/")
                name = name.removeprefix("./")
                inner = (*names, name) if name else names
                yield from self.enter(inner, unpack(as_stream(data), f"{shown}: {name}"))
        except TooLargeError:
            raise
        except InputError as error:
            yield Member(names, raising(error))

    def _metered(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._unpacked += len(chunk)
            check_unpacked_size(self._name, self._packed, self._unpacked)
            yield chunk

    def _zip(
        self, chunks: Iterator[bytes], shown: str, names: tuple[str, ...]
    ) -> Iterator[tuple[str, Iterator[bytes]]]:
        """A zip is read from its end, so one that is not a file of its own is copied first."""
        with open_raw(self._path) as file:
            if not names and _ZIP.match(file.read(4)):
                yield from _zip(file, shown)
                return
        with tempfile.TemporaryFile(dir=self._scratch) as copy:
            copy.writelines(chunks)
            yield from _zip(copy, shown)


def _zip(file: IO[bytes], shown: str) -> Iterator[tuple[str, Iterator[bytes]]]:
    import zipfile

    def read(entry: zipfile.ZipInfo) -> Iterator[bytes]:
        name = f"{shown}: {entry.filename}"
        if entry.flag_bits & 1:
            raise InputError(f"{name} is encrypted. Unpack the archive with its password.")
        try:
            with archive.open(entry) as member:
                yield from iter(partial(member.read, CHUNK_BYTES), b"")
        except NotImplementedError:
            raise InputError(f"{name} is packed in a rare way. Unpack the archive first.") from None
        except (zipfile.BadZipFile, *ZIP_ERRORS) as error:
            raise DamagedArchiveError(name, entry.header_offset, f"corrupt ({error})") from None

    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, *ZIP_ERRORS):
        raise DamagedArchiveError(shown, file.seek(0, 2), "cut short or corrupt") from None
    if OFFICE_PART in archive.namelist():
        # It is handed on whole, behind a head that shows what it is. A zip is read from its end.
        file.seek(0)
        head = b"PK\x03\x04" + bytes(26) + OFFICE_PART.encode()
        yield "", itertools.chain([head], iter(partial(file.read, CHUNK_BYTES), b""))
        return
    for entry in archive.infolist():
        if not entry.filename.endswith(("/", "\\")) and not stat.S_ISLNK(entry.external_attr >> 16):
            yield entry.filename, read(entry)


def _tar(chunks: Iterator[bytes], shown: str) -> Iterator[tuple[str, Iterator[bytes]]]:
    import tarfile

    has_ended = is_broken = False

    class Header(tarfile.TarInfo):
        """Left alone, tarfile takes a damaged or missing header for the end."""

        @classmethod
        def fromtarfile(cls, archive: Any) -> Any:
            nonlocal has_ended
            had_ended, has_ended = has_ended, False
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                kind = type(error).__name__  # Its subclasses are not public.
                has_ended = kind == "EOFHeaderError"
                if has_ended or (had_ended and kind != "InvalidHeaderError"):
                    raise
                raise DamagedArchiveError(shown, archive.offset, "cut short or corrupt") from None

    def read(entry: tarfile.TarInfo) -> Iterator[bytes]:
        nonlocal is_broken
        member = archive.extractfile(entry)
        assert member
        try:
            yield from iter(partial(member.read, CHUNK_BYTES), b"")
        except (tarfile.TarError, DamagedArchiveError) as error:
            is_broken = True
            place = error.args[1:] or (entry.offset, "cut short")
            raise DamagedArchiveError(f"{shown}: {entry.name}", *place) from None

    offset = 0
    try:
        # Reading on past the end mark finds archives joined by `cat`, and reaches any checksum.
        with tarfile.open(
            None, "r|", as_stream(chunks), tarinfo=Header, ignore_zeros=True
        ) as archive:
            while not is_broken and (entry := archive.next()):
                offset = entry.offset
                vars(archive)["members"].clear()  # It would keep every header.
                if entry.isfile():
                    yield entry.name, read(entry)
    except InputError:
        raise
    except (tarfile.TarError, ValueError, RecursionError):
        raise DamagedArchiveError(shown, offset, "cut short or corrupt") from None
