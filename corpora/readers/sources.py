"""A file's unpacked bytes, from any place that allows it, and what its head says it is."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from corpora.files.compression import CHUNK_BYTES, compression_of, open_raw, unpack
from corpora.files.text import as_utf8, detect_encoding, peek, with_plain_line_ends
from corpora.readers.formats import recognise
from corpora.readers.formats.format import Head
from corpora.readers.formats.mediawiki import declared_encoding
from corpora.readers.formats.parquet import is_parquet
from corpora.readers.inputs import shown_name
from corpora.readers.options import ReadOptions

PARQUET = "parquet"


class Layout(NamedTuple):
    """What a worker must know of a file to start in its middle.

    `verbatim` says that the unpacked bytes need no recoding: they are UTF-8, with LF or CRLF.
    """

    format: str
    details: dict[str, Any]
    encoding: str = "utf-8"
    verbatim: bool = True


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


def open_source(path: str, options: ReadOptions) -> tuple[Layout, Iterator[bytes]]:
    """A file's layout, and its whole text as UTF-8."""
    name = shown_name(path)
    head, chunks = peek(read_range(path))
    if is_parquet(head):
        return Layout(PARQUET, {}), chunks
    encoding = detect_encoding(head, name, options.encoding or declared_encoding(head))
    recoded = b"".join(as_utf8(iter([head]), encoding))
    verbatim = encoding == "utf-8" and (b"\n" in recoded or b"\r" not in recoded)
    text = b"".join(with_plain_line_ends(iter([recoded]))).decode("utf-8", "replace")
    found, details = recognise(Head(name, text.lstrip("\ufeff")), options)
    if not verbatim:
        chunks = with_plain_line_ends(as_utf8(chunks, encoding))
    return Layout(found, details, encoding, verbatim), chunks
