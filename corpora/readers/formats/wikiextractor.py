"""WikiExtractor's output: `<doc>` blocks, which are not XML, and JSON lines."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.formats.json_records import line_records, texts
from corpora.readers.formats.records import as_document, decode_entities
from corpora.readers.framing import Batch, Framing
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

_FRAMING = Framing(re.compile(rb"</doc>[ \t\r]{0,100}\n"), "<doc>")
_OPENING = re.compile(r'<doc(?: \w+=".*)?>\s*$')
# Quotation marks in a title are not escaped.
_TITLE = re.compile(r' title="(.*?)"(?: \w+="|>\s*$)')
_JSON_START = re.compile(r'\s*\{"id": ?"?\d+"?, ?(?:"revid": ?"?\d*"?, ?)?"url": ?"')
_PLACEHOLDER = re.compile(r"\b(?:formula|codice)_\d+\b")
_LINK_TAG = re.compile(r'<a href="[^"\n]{0,2000}">|</a>')
_UNCLOSED = "this <doc> has no </doc>. Extract or copy the file again."


def _document(title: str, text: str, reading: Reading) -> Iterator[Document]:
    # WikiExtractor escapes the text once more, over any entities that it left there.
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    if "formula_" in text or "codice_" in text:
        text = _PLACEHOLDER.sub("", text)
    if "</a>" in text:
        text = _LINK_TAG.sub("", text)
    if text.strip():
        yield from as_document(decode_entities(title), text, reading)
    else:
        reading.report.add_without_prose(title)


def _recognise_docs(head: Head, options: ReadOptions) -> Details | None:
    return {} if head.lines and _OPENING.match(head.lines[0]) else None


def _read_docs(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    for batch in batches:
        opened, title, stray = None, "", False
        lines: list[str] = []
        for number, line in batch.lines():
            if not line.strip() or not reading.is_text(number, line):
                continue
            if line.startswith("<doc") and _OPENING.match(line):
                if opened is not None:
                    reading.fault(opened, _UNCLOSED)
                match = _TITLE.search(line)
                opened, title, lines, stray = number, match[1] if match else "", [], False
            elif opened is None:
                if not stray:
                    reading.fault(number, "text outside any <doc>. Remove it.")
                stray = True
            elif line.strip() == "</doc>":
                if lines and decode_entities(lines[0].strip()) == decode_entities(title):
                    del lines[0]
                yield from _document(title, "\n".join(lines), reading)
                opened = None
            else:
                lines.append(line)
        if opened is not None:
            reading.fault(opened, _UNCLOSED)


def _read_json(batches: Iterator[Batch], reading: Reading) -> Iterator[Document]:
    for title, text in texts(line_records(batches, reading), reading):
        # Older versions repeat the title, as in a <doc>.
        repeated = "" if reading.options.text_fields else f"{title}\n\n"
        yield from _document(title, text.removeprefix(repeated), reading)


DOCS = Format(_recognise_docs, _read_docs, lambda options: _FRAMING)
JSON_LINES = Format(lambda head, options: {} if _JSON_START.match(head.text) else None, _read_json)
