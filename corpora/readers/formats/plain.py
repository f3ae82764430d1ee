"""Plain text. Each line is a document; or, if lines are wrapped, each block of them."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import BLOCKS, LINES, Format, Frame, Framing, Head, as_document
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

# Some corpora are one endless line. A longer paragraph is cut, where a sentence ends if one does.
MAX_PARAGRAPH_BYTES = 8 << 20
_PAUSES = (b".\n", b"\n", b". ", "。".encode(), b" ", b"\t")


def _recognise(head: Head, options: ReadOptions) -> Details:
    is_unsaid = options.lines == "paragraph" and not options.pretokenised
    return {"seems_wrapped": True} if is_unsaid and _seems_wrapped(head) else {}


def _seems_wrapped(head: Head) -> bool:
    """Whether most lines stop in mid-sentence, close to one margin."""
    widths = sorted(len(line.rstrip()) for line in head.lines)
    if not widths or not 30 <= (margin := widths[len(widths) * 9 // 10]) <= 135:
        return False
    lines = [line.rstrip() for line in head.text.lstrip().split("\n", 200)[:200]]
    pairs = [pair for pair in itertools.pairwise(lines) if all(pair)]
    full = [line for line, _ in pairs if len(line) > 0.8 * margin and line[-1] not in '.!?"”»']
    has_sentences = any(". " in line or ", " in line for line in full)
    return has_sentences and len(full) >= 3 and 2 * len(full) > len(pairs)


def _framing(options: ReadOptions) -> Framing:
    framing = BLOCKS if options.lines_are_wrapped else LINES
    return replace(framing, record="word", limit=MAX_PARAGRAPH_BYTES, pauses=_PAUSES)


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    wrapped = reader.options.lines_are_wrapped
    fields = reader.file_field
    if reader.details.get("seems_wrapped"):
        reader.report.first_wrapped = reader.report.first_wrapped or reader.name
    for frame in frames:
        block: list[str] = []
        for number, line in frame.lines():
            blank = not line or line.isspace()
            if not blank and reader.is_text(number, line):
                block.append(line)
            if block and (blank or not wrapped):
                yield from as_document("", " ".join(block), reader, fields)
                block.clear()
        if block:
            yield from as_document("", " ".join(block), reader, fields)


TEXT = Format(("text",), _recognise, _read, _framing)
