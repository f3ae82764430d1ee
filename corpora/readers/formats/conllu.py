"""CoNLL-U, with its own sentences, words and lemmas. Each sentence is a document."""

import itertools
import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.framing import BLOCKS, Batch
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

_COLUMNS = 10
_ID = re.compile(r"[0-9]+(?:[-.][0-9]+)?")
_TEXT = re.compile(r"#\s*text\s*=(.*)")


def _cells(line: str) -> list[str] | None:
    cells = line.rstrip().split("\t")
    return cells if len(cells) == _COLUMNS and _ID.fullmatch(cells[0]) else None


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    words = [line for line in head.lines if not line.startswith("#")]
    if words and words[0].startswith(("0.", "1\t", "1-")):
        annotated = any(line.startswith(("# sent_id", "# text =")) for line in head.lines)
        if annotated or 2 * sum(bool(_cells(line)) for line in words) >= len(words):
            return {}
    return None


def _read(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    for batch in batches:
        for blank, lines in itertools.groupby(batch.lines(), lambda line: not line[1].strip()):
            if not blank and (document := _sentence(lines, reading)):
                yield document


def _sentence(lines: Iterator[tuple[int, str]], reading: Reading) -> Document | None:
    text, words = "", []
    for number, line in lines:
        if not reading.is_text(number, line):
            return None
        if line.startswith("#"):
            if match := _TEXT.match(line):
                text = match[1].strip()
        elif (cells := _cells(line)) is None:
            reading.fault(number, "not a CoNLL-U word: an ID and nine more fields, with tabs.")
            return None
        elif cells[0].isdigit():  # Ranges repeat their words, and empty nodes are not in the text.
            words.append((cells[1], "" if cells[2] == "_" else cells[2]))
    if not words:
        return None
    return Document("", text or " ".join(form for form, _ in words), True, [words])


CONLLU = Format(_recognise, _read, lambda options: BLOCKS)
