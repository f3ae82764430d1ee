"""Plain text. Each line is a document; or, if lines are wrapped, each block of them."""

from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document
from corpora.readers.faults import Reading
from corpora.readers.formats.base import BLOCKS, LINES, Format, Frame, Framing, as_document
from corpora.readers.inputs import ReadOptions

# Some corpora are one endless line. A longer paragraph is cut, where a sentence ends if one does.
MAX_PARAGRAPH_BYTES = 8 << 20
_PAUSES = (b".\n", b"\n", b". ", "。".encode(), b" ", b"\t")


def _framing(options: ReadOptions) -> Framing:
    framing = BLOCKS if options.lines_are_wrapped else LINES
    return replace(framing, record="word", limit=MAX_PARAGRAPH_BYTES, pauses=_PAUSES)


def _read(frames: Iterator[Frame], reading: Reading) -> Iterator[Document]:
    wrapped = reading.options.lines_are_wrapped
    for frame in frames:
        block: list[str] = []
        for number, line in frame.lines():
            blank = not line or line.isspace()
            if not blank and reading.is_text(number, line):
                block.append(line)
            if block and (blank or not wrapped):
                yield from as_document("", " ".join(block), reading)
                block.clear()
        if block:
            yield from as_document("", " ".join(block), reading)


TEXT = Format(("text",), lambda head, options: {}, _read, _framing)
