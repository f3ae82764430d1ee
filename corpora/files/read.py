"""Open files as people save them: packed or not, in any Unicode encoding, with any line ends.

The loop over packed streams is our own. xopen and the standard library end in silence at a damaged
or padded second stream of bz2 or xz, and refuse a line end after gz or zstd.
"""

import bz2
import codecs
import io
import itertools
import lzma
import math
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, BinaryIO, TextIO

from corpora.errors import AnyPath, InputError, MissingFileError

CHUNK_BYTES = 1 << 20
_PACKED_CHUNK_BYTES = 1 << 16
HEAD_BYTES = 1 << 16
MAX_LINE_BYTES = 256 << 20
# What tapes, editors and transfers leave after a stream. Anything else may be a damaged stream.
PADDING = b"\0\t\n\r \x1a\xff"

_SIGNATURES = {
    "gz": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90|1?\Z)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an Office file. Unpack it, or save it as CSV or text",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file. Save it as xlsx, CSV or text",
    rb"%PDF-\d": "a PDF. Save its text as a plain file",
    rb"\{\\rtf1": "rich text (RTF). Save it as plain text",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive of files. Unpack it first",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_SAMPLE_BYTES = 4096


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


def unpack(raw: io.BufferedReader, name: AnyPath) -> Iterator[bytes]:
    """Yield a file's unpacked bytes in bounded chunks, up to its end or to the damage."""
    compression = compression_of(raw.peek(16))
    if compression is None:
        yield from iter(lambda: raw.read(CHUNK_BYTES), b"")
        return
    errors = (
        zstd_module().ZstdError if compression == "zstd" else (OSError, zlib.error, lzma.LZMAError)
    )
    state, position = None, 0
    while data := raw.read(_PACKED_CHUNK_BYTES):
        position += len(data)
        while data:
            if state is None:
                if not (data := data.lstrip(PADDING)):
                    break
                state = _UNPACKERS[compression]()
            try:
                while not state.eof and (chunk := state.decompress(data, CHUNK_BYTES)):
                    yield chunk
                    data = getattr(state, "unconsumed_tail", b"")  # zlib keeps no input itself.
            except errors as error:
                fault = f"corrupt at or before this byte ({error})"
                raise DamagedArchiveError(name, position, fault) from None
            if not state.eof:
                break
            data, state = state.unused_data, None
    if state is not None:
        raise DamagedArchiveError(name, position, "cut short")


def zstd_module() -> Any:
    """The standard library's, or before Python 3.14 its backport."""
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def _zstd_unpacker() -> Any:
    # Large corpora are often packed with --long=31.
    zstd = zstd_module()
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})


_UNPACKERS: dict[str, Callable[[], Any]] = {
    "gz": lambda: zlib.decompressobj(wbits=31),
    "bz2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": _zstd_unpacker,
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


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} is not a known encoding. Try utf-8, utf-16, cp1252 or latin-1."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def detect_encoding(head: bytes, name: AnyPath, encoding: str | None = None) -> str:
    """The encoding of a file that starts with `head`. A byte-order mark overrules `encoding`."""
    stated = codec_name(encoding) if encoding else "utf-8"
    if marked := _marked_encoding(head):
        return marked
    for magic, what in _NOT_TEXT.items():
        if re.match(magic, head):
            raise InputError(f"{name} is not a text file, but {what}.")
    if stated.startswith(("utf-16-", "utf-32-")):
        return stated
    sample = head[:_SAMPLE_BYTES]
    if wide := _wide_encoding(sample):
        return wide
    if stated in ("utf-16", "utf-32"):
        return f"{stated}-le"
    if len(controls := _CONTROL.findall(sample)) > max(0.02 * len(sample), 1):
        if re.match(rb"\d+ \d+\n", head):
            raise InputError(
                f"{name} is not a text file, but word2vec's vectors. They need no build: name the "
                "file in place of a space, as in `phrasespace neighbours FILE WORD`."
            )
        raise InputError(
            f"{name}, byte {head.index(controls[0]):,}: this is a binary file. Give a text file, "
            "or name its encoding, as in --encoding utf-16-le."
        )
    return stated


def _marked_encoding(head: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if head.startswith(mark)), None)


def _wide_encoding(sample: bytes) -> str | None:
    """UTF-16 or UTF-32 without a byte-order mark. Both have zeros, which other text has not."""
    if sample.count(0) < max(len(sample) // 50, 2):
        return None
    from charset_normalizer import from_bytes

    # Left to choose the byte order, it can take English for Chinese.
    order = "le" if sample[1::2].count(0) > sample[::2].count(0) else "be"
    wide = [f"utf_16_{order}", "utf_32_le", "utf_32_be"]
    # A sample that ends in half a UTF-16 character gets no answer.
    for whole in (sample, sample[:-2]):
        # Any threshold of oddness refuses some real text: symbols, logs, words in many scripts.
        match = from_bytes(
            whole, cp_isolation=wide, threshold=math.inf, enable_fallback=False
        ).best()
        if match is not None and not _CONTROL.search(match.output()):
            return codec_name(match.encoding)
    return None


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and all the chunks again. Damage after some bytes is raised in its turn."""
    head = bytearray()
    try:
        while len(head) < HEAD_BYTES and (chunk := next(chunks, None)) is not None:
            head += chunk
    except DamagedArchiveError as error:
        if not head:
            raise
        chunks = raising(error)
    return bytes(head[:HEAD_BYTES]), itertools.chain([bytes(head)], chunks)


def raising(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _mark_undecodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\udcff", error.end


codecs.register_error("phrasespace.mark", _mark_undecodable)


def recode(
    chunks: Iterator[bytes], encoding: str, errors: str = "phrasespace.mark"
) -> Iterator[bytes]:
    """To UTF-8. By default what cannot be decoded stays invalid, for a later reader to place."""
    if encoding == "utf-8":
        return chunks
    texts = codecs.iterdecode(chunks, encoding, errors)
    return (text.encode("utf-8", "surrogateescape") for text in texts)


def as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 as UTF-8, and anything else as it is, without a byte-order mark."""
    head, chunks = peek(chunks)
    encoding = _marked_encoding(head) or _wide_encoding(head[:_SAMPLE_BYTES]) or "utf-8"
    chunks = recode(chunks, encoding, "replace")
    yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield from chunks


def with_plain_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Turn CRLF and a lone CR into LF."""
    after_return = False
    for chunk in filter(None, chunks):
        start = after_return and chunk.startswith(b"\n")
        after_return = chunk.endswith(b"\r")
        chunk = chunk[start:]
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk


def wrong_encoding(encoding: str) -> str:
    return (
        f"the bytes are not {encoding.upper()}. Save the file as UTF-8, or name its encoding, "
        "as in --encoding cp1252."
    )


def _checked_text(chunks: Iterator[bytes], name: AnyPath, encoding: str | None) -> Iterator[bytes]:
    head, chunks = peek(chunks)
    encoding = detect_encoding(head, name, encoding)
    recoded = with_plain_line_ends(recode(chunks, encoding))
    checker = codecs.getincrementaldecoder("utf-8")()
    line, line_bytes = 1, 0
    try:
        for chunk in recoded:
            checker.decode(chunk)
            line_ends = chunk.count(b"\n")
            line_bytes = 0 if line_ends else line_bytes + len(chunk)
            line += line_ends
            if line_bytes > MAX_LINE_BYTES:
                raise InputError(
                    f"{name}, line {line:,}: longer than {MAX_LINE_BYTES >> 20} MiB. Break it up."
                )
            yield chunk
        checker.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}, line {line:,}: {wrong_encoding(encoding)}") from None


def open_text(path: AnyPath, encoding: str | None = None) -> TextIO:
    """A file's text, unpacked, with no byte-order mark, and with "\\n" for every line end."""
    raw = open_raw(path)
    stream = as_stream(_checked_text(unpack(raw, path), path, encoding), owner=raw)
    return io.TextIOWrapper(stream, encoding="utf-8-sig", newline="\n")


def read_lines(path: AnyPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line, blank ones too, with its number from 1 and without its line end."""
    with open_text(path, encoding) as text:
        for number, line in enumerate(text, 1):
            yield number, line.removesuffix("\n")
