"""Plain text. Among several files, each is a document. Otherwise each paragraph is."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import (
    BLOCKS,
    LINES,
    Format,
    Frame,
    Framing,
    Head,
    as_document,
    cleaned,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.repairs import GUTENBERG_START
from corpora.readers.shards import MAX_TEXT_BYTES, Details, Source
from corpora.readers.wrapping import margin_of

# Some corpora are one endless line. A longer paragraph is cut, where a sentence ends if one does.
MAX_PARAGRAPH_BYTES = 8 << 20
_PAUSES = (b".\n", b"\n", b". ", "。".encode(), b" ", b"\t")


def _recognise(head: Head, options: ReadOptions) -> Details:
    if options.verbatim or options.pretokenised or options.lines == "document":
        return {}
    is_markdown = head.has_suffix("md|markdown|[rq]md")
    margin = options.lines == "paragraph" and margin_of(head.text)
    is_whole = is_markdown or margin or "\n```" in head.text or GUTENBERG_START.search(head.text)
    found = {"markdown": is_markdown, "margin": margin, "whole": bool(is_whole)}
    return {name: value for name, value in found.items() if value}


def _framing(options: ReadOptions) -> Framing:
    framing = BLOCKS if options.lines_are_wrapped else LINES
    return replace(framing, record="word", limit=MAX_PARAGRAPH_BYTES, pauses=_PAUSES)


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    if reader.options.lines != "document" and reader.span.is_read_whole(
        Source("text", reader.details)
    ):
        held, size = [], 0
        while size <= MAX_TEXT_BYTES and (frame := next(frames, None)):
            held.append(frame)
            size += len(frame.data)
        if size <= MAX_TEXT_BYTES:  # A packed file's size was only an estimate.
            yield from _read_whole(held, reader)
            return
        frames = itertools.chain(held, frames)
    fields = reader.file_field
    in_blocks = reader.options.lines_are_wrapped or "margin" in reader.details
    for frame in frames:
        block: list[str] = []
        for number, line in itertools.chain(frame.lines(), [(0, "")]):
            if not line or line.isspace():
                if block:
                    yield from _paragraphs("\n".join(block), reader)
                    block.clear()
            elif reader.is_text(number, line):
                if in_blocks:
                    block.append(line)
                else:
                    yield from as_document("", line, reader, fields)


def _read_whole(frames: list[Frame], reader: SpanReader) -> Iterator[Document]:
    lines = (line for frame in frames for line in frame.lines())
    text = "\n".join(line for number, line in lines if reader.is_text(number, line))
    if reader.span.folder is None:
        return _paragraphs(text, reader)
    return as_document("", text, reader, reader.file_field)


def _paragraphs(text: str, reader: SpanReader) -> Iterator[Document]:
    fields, are_sentences = reader.file_field or None, reader.options.lines_are_sentences
    for line in filter(None, map(str.strip, cleaned(text, reader).split("\n"))):
        yield Document("", line, are_sentences, None, fields)


TEXT = Format(("text",), _recognise, _read, _framing)
