"""Decode text files: byte-order marks, UTF-16 and UTF-32, and any line ends."""

import codecs
import io
import itertools
import re
from collections.abc import Iterator
from typing import TextIO

from corpora.errors import InputError
from corpora.files.compression import AnyPath, DamagedArchiveError, as_stream, open_raw, unpack

MAX_LINE_BYTES = 256 << 20
HEAD_BYTES = 1 << 16

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an Office file. Unpack it, or save it as CSV or text",
    rb"\xd0\xcf\x11\xe0": "an Office file. Save it as CSV or text",
    rb"%PDF-\d": "a PDF. Save its text as a plain file",
    rb"\{\\rtf1": "rich text (RTF). Save it as plain text",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive of files. Unpack it first",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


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
    stated = codec_name(encoding) if encoding else None
    for mark, marked in _MARKS.items():
        if head.startswith(mark):
            return marked
    for magic, what in _NOT_TEXT.items():
        if re.match(magic, head):
            raise InputError(f"{name} is not a text file, but {what}.")
    if stated and stated.startswith(("utf-16-", "utf-32-")):
        return stated
    if wide := _unmarked_wide_encoding(head[:4096]):
        return wide
    if stated in ("utf-16", "utf-32"):
        return f"{stated}-le"
    controls = _CONTROL.findall(head[:4096])
    if len(controls) > max(0.02 * len(head[:4096]), 1):
        first = head.index(controls[0])
        raise InputError(f"{name}, byte {first:,}: this is a binary file. Give a text file.")
    return stated or "utf-8"


def _unmarked_wide_encoding(head: bytes) -> str | None:
    """Wide text has zeros in its high bytes, and reads as printable characters."""
    if head.count(0) < max(len(head) // 50, 2):
        return None
    order = "le" if head[1::2].count(0) > head[::2].count(0) else "be"
    for encoding in ("utf-32-le", "utf-32-be", f"utf-16-{order}"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeDecodeError:
            continue
        plain = sum(character < "\x80" for character in text)
        if 2 * plain >= head.count(0) // 2 and plain and not _CONTROL.search(text.encode()):
            return encoding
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
        chunks = _raising(error)
    return bytes(head[:HEAD_BYTES]), itertools.chain([bytes(head)], chunks)


def _raising(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _mark_undecodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\udcff", error.end


codecs.register_error("phrasespace.mark", _mark_undecodable)


def as_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Recode to UTF-8. What cannot be decoded stays invalid, for a later reader to place."""
    if encoding == "utf-8":
        yield from chunks
        return
    decoder = codecs.getincrementaldecoder(encoding)("phrasespace.mark")
    for chunk in chunks:
        yield decoder.decode(chunk).encode("utf-8", "surrogateescape")
    yield decoder.decode(b"", final=True).encode("utf-8", "surrogateescape")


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
    recoded = with_plain_line_ends(as_utf8(chunks, encoding))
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
