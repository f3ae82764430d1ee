"""Write a file whole or not at all, and never over another unasked."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from corpora.errors import InputError
from corpora.files.compression import AnyPath


def _zstd_writer(raw: IO[bytes]) -> Any:
    import zstandard

    return zstandard.ZstdCompressor(write_checksum=True).stream_writer(raw, closefd=False)


_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda raw: gzip.GzipFile("", "wb", compresslevel=6, fileobj=raw, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
    ".zst": _zstd_writer,
    ".zstd": _zstd_writer,
}


def _check_free(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.is_file() and not force:
        raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")


@contextmanager
def _replacing(path: Path, force: bool) -> Iterator[IO[bytes]]:
    _check_free(path, force)
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/null, must not be replaced by a file.
        with open(path, "wb") as raw:
            yield raw
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with open(temporary, "xb") as raw:
            yield raw
        _check_free(path, force)
        os.replace(temporary, target)
    except OSError as error:
        if error.filename in (temporary, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def new_file(path: AnyPath, force: bool = False, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that takes its name only when the block ends well.

    Text is UTF-8, with line ends as written. The suffix .gz, .bz2, .xz or .zst compresses it.
    Missing folders are made.
    """
    path = Path(path)
    with ExitStack() as stack:
        stream: Any = stack.enter_context(_replacing(path, force))
        if compressor := _COMPRESSORS.get(path.suffix.lower()):
            stream = stack.enter_context(compressor(stream))
        if not binary:
            stream = stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8", newline=""))
        yield stream
