"""Unpack gz, bz2, xz and zstd, told by content.

The standard library's file classes take a damaged later stream for trailing rubbish and end in
silence, so the loop over streams is our own.
"""

import bz2
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from typing import Any, BinaryIO

from corpora.errors import InputError, MissingFileError

AnyPath = str | os.PathLike[str]
CHUNK_BYTES = 1 << 20
_PACKED_CHUNK_BYTES = 1 << 16
# What tapes, editors and transfers leave after a stream. Anything else may be a damaged stream.
PADDING = b"\0\t\n\r \x1a\xff"

_SIGNATURES = {
    "gz": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90|1?\Z)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}


class DamagedArchiveError(InputError):
    """A compressed file that is cut short or corrupt. Reading can go on at byte `resume`."""

    def __init__(self, name: AnyPath, byte: int, fault: str, resume: int | None = None) -> None:
        super().__init__(name, byte, fault)
        self.resume = resume

    def __str__(self) -> str:
        name, byte, fault = self.args
        return f"{name}, byte {byte:,}: the archive is {fault}. Download or copy it again."


def compression_of(head: bytes) -> str | None:
    return next((name for name, magic in _SIGNATURES.items() if magic.match(head)), None)


def open_raw(path: AnyPath) -> io.BufferedReader:
    """The file's own bytes. "-" is standard input."""
    if os.fspath(path) == "-":
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file in it.")
    try:
        return open(path, "rb")
    except FileNotFoundError:
        raise MissingFileError(f"{path}: no such file. Check the path.") from None


def open_binary(path: AnyPath) -> BinaryIO:
    """The file's bytes, unpacked if they are compressed. Only a plain file can seek."""
    raw = open_raw(path)
    if compression_of(raw.peek(16)) is None:
        return raw
    return as_stream(unpack(raw, path), owner=raw)


def unpack(raw: io.BufferedReader, name: AnyPath) -> Generator[bytes, None, None]:
    """Yield a file's unpacked bytes in bounded pieces, up to its end or to the damage."""
    compression = compression_of(raw.peek(16))
    if compression is None:
        yield from iter(lambda: raw.read(CHUNK_BYTES), b"")
        return
    decoder, position = None, 0
    while data := raw.read(_PACKED_CHUNK_BYTES):
        position += len(data)
        while data:
            if decoder is None:
                if not (data := data.lstrip(PADDING)):
                    break
                decoder = _DECODERS[compression]()
            try:
                data = yield from decoder(data)
            except (OSError, zlib.error, lzma.LZMAError) as error:
                fault = f"corrupt at or before this byte ({error})"
                raise DamagedArchiveError(name, position, fault) from None
            if data is None:
                break
            decoder = None
    if decoder is not None:
        raise DamagedArchiveError(name, position, "cut short")


# A decoder yields what its input unpacks to. It returns None while its stream goes on, and then
# the bytes that follow the stream.
_Output = Generator[bytes, None, Any]
_Decoder = Callable[[bytes], _Output]


def _buffering_decoder(state: bz2.BZ2Decompressor | lzma.LZMADecompressor) -> _Decoder:
    def decode(data: bytes) -> _Output:
        yield state.decompress(data, CHUNK_BYTES)
        while not state.eof and (more := state.decompress(b"", CHUNK_BYTES)):
            yield more
        return state.unused_data if state.eof else None

    return decode


def _gzip_decoder() -> _Decoder:
    state = zlib.decompressobj(wbits=31)

    def decode(data: bytes) -> _Output:
        while data and not state.eof:
            yield state.decompress(data, CHUNK_BYTES)
            data = state.unconsumed_tail
        return state.unused_data if state.eof else None

    return decode


def _zstd_decoder() -> _Decoder:
    import zstandard

    # Large corpora are often packed with --long=31.
    state = zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
    step = 2048  # The output cannot be capped, so the input is.

    def decode(data: bytes) -> _Output:
        for start in range(0, len(data), step):
            try:
                output = state.decompress(data[start : start + step])
            except zstandard.ZstdError as error:
                raise OSError(str(error)) from None
            for at in range(0, len(output), CHUNK_BYTES):
                yield output[at : at + CHUNK_BYTES]
            if state.eof:
                return state.unused_data + data[start + step :]
        return None

    return decode


_DECODERS: dict[str, Callable[[], _Decoder]] = {
    "gz": _gzip_decoder,
    "bz2": lambda: _buffering_decoder(bz2.BZ2Decompressor()),
    "xz": lambda: _buffering_decoder(lzma.LZMADecompressor()),
    "zstd": _zstd_decoder,
}


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], owner: BinaryIO | None) -> None:
        self._chunks, self._owner = chunks, owner
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        while not self._rest:
            if (chunk := next(self._chunks, None)) is None:
                return 0
            self._rest = memoryview(chunk)
        size = min(len(target), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        if self._owner:
            self._owner.close()
        super().close()


def as_stream(chunks: Iterator[bytes], owner: BinaryIO | None = None) -> io.BufferedReader:
    """A file that reads from `chunks`, and closes `owner` when it is closed."""
    return io.BufferedReader(_ChunkReader(chunks, owner), _PACKED_CHUNK_BYTES)
