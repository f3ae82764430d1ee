"""What a format provides, and what all formats share: fields, entities and documents."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from corpora.document import Document, Token
from corpora.files.read import MAX_LINE_BYTES
from corpora.readers.faults import SpanReader
from corpora.readers.inputs import ReadOptions
from corpora.readers.repairs import repaired
from corpora.readers.shards import Details, Span

MAX_WHOLE_FILE_BYTES = 64 << 20

Fields = Mapping[str, str | int | float | bool]

# The semicolon is required: "R&D" and "?a=1&copy=2" are not entities.
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Framing:
    """A record ends with `end`, and may hold `limit` bytes.

    A longer one is cut after the last match of the first of `pauses` that it holds.
    """

    end: re.Pattern[bytes]
    record: str = "line"
    limit: int = MAX_LINE_BYTES
    pauses: tuple[bytes, ...] = ()


LINES = Framing(re.compile(rb"\n"))
BLOCKS = Framing(re.compile(rb"\n[ \t\r]{0,100}\n"), "block of lines")


class Frame(NamedTuple):
    """Whole records, and the number of their first line. `last` is what ends the file."""

    line: int
    data: bytes
    last: bool = False

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line and its number. Bytes that are not UTF-8 come as lone surrogates."""
        text = self.data.decode("utf-8", "surrogateescape")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = text.replace("\ufeff", "").split("\n")
        return enumerate(lines if lines[-1] else lines[:-1], self.line)


@dataclass(frozen=True)
class Head:
    """A file's name and its first 64 KiB, decoded."""

    name: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank. The last may be cut short."""
        return [line for line in self.text.lstrip().split("\n", 200)[:200] if line.strip()]

    def has_suffix(self, pattern: str) -> bool:
        """In any letter case, and before a compression's suffix too."""
        return bool(re.search(rf"\.(?:{pattern})(?:\.\w+)?$", self.name, re.IGNORECASE))


@dataclass(frozen=True)
class Format:
    """How one kind of file is known, cut and read.

    names: the values of `--format` that choose it. One with none is tried under any but `text`.
    recognise: None for a file of another kind, or else what `read` finds in `reading.details`.
        Where `--format` names the format, it takes whatever it can read.
    read: the documents in frames of whole records.
    framing: what ends a record.
    regroup: where no pattern marks the end of a record, it finds the ends in one pass, and yields
        chunks that stop at them.
    splits: whether a worker can start in the middle of a file.
    signature, divide: a binary format's first bytes, and how a file of it, at a path, is cut into
        spans of about a size. Its `read` opens `reading.path` itself, and leaves the frames alone.
    """

    names: tuple[str, ...]
    recognise: Callable[[Head, ReadOptions], Details | None]
    read: Callable[[Iterator[Frame], SpanReader], Iterator[Document]]
    framing: Callable[[ReadOptions], Framing] = lambda options: LINES
    regroup: Callable[[Iterator[bytes], Details], Iterator[bytes]] | None = None
    splits: bool = True
    signature: re.Pattern[bytes] | None = None
    divide: Callable[[Span, str, ReadOptions, int], list[Span]] | None = None


def field_key(name: str) -> str:
    return name.strip().casefold()


def wanted_fields(options: ReadOptions) -> Sequence[str]:
    return options.text_fields or ("text",)


def find_fields(names: Iterable[str], wanted: Sequence[str]) -> dict[str, int]:
    """Where each wanted field is among `names`. Its exact spelling wins over another case."""
    names = list(names)
    keys = [field_key(name) for name in names]
    return {
        field: names.index(field) if field in names else keys.index(field_key(field))
        for field in wanted
        if field_key(field) in keys
    }


def note_fields(found: Iterable[str], reader: SpanReader) -> None:
    """Count the named fields, so that one that no input has can be told in the end."""
    for name in reader.options.text_fields:
        reader.report.fields[name] += name in found


def missing_field(names: Iterable[str], options: ReadOptions) -> str:
    wanted = " or ".join(f'"{name}"' for name in wanted_fields(options))
    present = ", ".join(f'"{name[:40]}"' for name in list(names)[:20]) or "none"
    return f"there is no field {wanted}; the fields are {present}. Name one with --text-field."


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_decode_entity, text) if "&" in text else text


def _decode_entity(match: re.Match[str]) -> str:
    decoded = html.unescape(match[0])
    # An unknown name that only starts with a known one, such as "&notes;", stays.
    return decoded if len(decoded) <= 2 else match[0]


def cleaned(text: str, reader: SpanReader) -> str:
    """The prose in a text, with a paragraph on each line."""
    options = reader.options
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if options.pretokenised:
        return text
    if not options.verbatim:
        text = repaired(text, reader)
    if options.lines_are_wrapped:
        text = "\n".join(" ".join(block.split()) for block in _BLANK_LINES.split(text))
    return decode_entities(text)


def as_document(
    title: str, text: str, reader: SpanReader, fields: Fields | None = None
) -> Iterator[Document]:
    """The document that a text makes, unless it is blank. One rule, so that formats agree."""
    options, text = reader.options, cleaned(text, reader)
    if text := text.strip():
        yield Document(title.strip(), text, options.lines_are_sentences, None, fields or None)
    else:
        reader.report.left_out["records without text"] += 1


def whole_text(frames: Iterator[Frame], reader: SpanReader) -> str | None:
    """All of a file that is one document, or None after a fault."""
    data = bytearray()
    for frame in frames:
        data += frame.data
        if len(data) > MAX_WHOLE_FILE_BYTES:
            size = f"{MAX_WHOLE_FILE_BYTES >> 20} MiB"
            reader.fail(f"{reader.name} is one document of more than {size}. Break it up.")
            return None
    text = data.decode("utf-8", "surrogateescape").replace("\ufeff", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if reader.is_text(1, text) else None


def file_document(
    fields: Mapping[str, str],
    lines: list[str],
    reader: SpanReader,
    annotated: list[list[Token]] | None = None,
) -> Iterator[Document]:
    """The document that a whole file makes. Its markup has said where paragraphs end."""
    if lines:
        known = {name: value for name, value in fields.items() if value} | reader.file_field
        are_sentences = annotated is not None or reader.options.lines_are_sentences
        title = known.get("title", "")
        yield Document(title, "\n".join(lines), are_sentences, annotated, known or None)
    else:
        reader.report.left_out["records without text"] += 1
