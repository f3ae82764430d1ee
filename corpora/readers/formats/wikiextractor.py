"""WikiExtractor's output: `<doc>` blocks, which are not XML, and JSON lines."""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import (
    Fields,
    Format,
    Frame,
    Framing,
    Head,
    as_document,
    decode_entities,
)
from corpora.readers.formats.json_records import (
    first_record,
    line_records,
    other_fields,
    with_texts,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

_FRAMING = Framing(re.compile(rb"</doc>[ \t\r]{0,100}\n"), "<doc>")
_OPENING = re.compile(r'<doc(?: \w+=".*)?>\s*$')
# Quotation marks in a title are not escaped.
_ATTRIBUTE = re.compile(r' (\w+)="(.*?)(?:"(?= \w+="|>\s*$)|$)')
_JSON_START = re.compile(r'\s*\{"id": ?"?\d+"?, ?(?:"revid": ?"?\d*"?, ?)?"url": ?"')
_PLACEHOLDER = re.compile(r"\b(?:formula|codice)_\d+\b")
# Only MediaWiki's tags, and attributes only with a value: "<int>" and "a<b and c>d" are text.
_ATTRIBUTES = r"""(?:\s[\w\s:-]{0,100}=[^<>\n]{0,2000}+|\s*+/?\s*+)>"""
_NOT_PROSE = (
    "ce|chem|gallery|graph|hiero|imagemap|includeonly|indicator|inputbox|mapframe|maplink|math"
    "|references|score|source|syntaxhighlight|templatedata|timeline"
)
_PARTING = "blockquote|br|caption|center|d[dlt]|div|h[1-6r]|li|[ou]l|p|poem|pre|t[dhr]|table|tbody"
_INLINE = (
    "a|abbr|b|bd[io]|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|noinclude|nowiki|onlyinclude|q"
    "|r[bpt]|ref|ruby|s|samp|section|small|span|strike|strong|su[bp]|templatestyles|tt|u|var|wbr"
)
# A note ends on its line, so that the halves of two broken ones do not take the prose between.
_HIDDEN = re.compile(
    rf"<({_NOT_PROSE}){_ATTRIBUTES}(?<!/>)(?:[^<]++|<(?!/?\1\b))*+</\1\s*>"
    rf"|<ref{_ATTRIBUTES}(?<!/>)(?:[^<\n]++|<(?!/?ref\b))*+</ref\s*>",
    re.IGNORECASE,
)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}|{_NOT_PROSE}){_ATTRIBUTES}", re.IGNORECASE)
_PARTING_TAGS = re.compile(rf"(?:</?(?:{_PARTING}){_ATTRIBUTES} *)+", re.IGNORECASE)
_UNCLOSED = "this <doc> has no </doc>. Extract or copy the file again."


def _gap(tags: re.Match[str]) -> str:
    """A space, where the tags were all that parted two words."""
    before = tags.string[max(tags.start() - 1, 0) : tags.start()]
    after = tags.string[tags.end() : tags.end() + 1]
    return " " if before.strip() and after.strip() else ""


def _document(title: str, text: str, fields: Fields, reader: SpanReader) -> Iterator[Document]:
    # WikiExtractor escapes the text once more, over any entities that it left there.
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    if "formula_" in text or "codice_" in text:
        text = _PLACEHOLDER.sub("", text)
    if "<" in text:
        text = _PARTING_TAGS.sub(_gap, _INLINE_TAG.sub("", _HIDDEN.sub("", text)))
    if text.strip():
        yield from as_document(decode_entities(title), text, reader, fields)
    else:
        reader.report.add_without_prose(title)


def _recognise_docs(head: Head, options: ReadOptions) -> Details | None:
    if options.format:
        return None if head.lines[0].startswith("{") else {}
    return {} if _OPENING.match(head.lines[0]) else None


def _recognise_json(head: Head, options: ReadOptions) -> Details | None:
    if options.format or _JSON_START.match(head.text):
        return {}
    # Under Python 2 the fields came in any order.
    record = first_record(head)
    has_fields = record.keys() - {"revid"} == {"id", "url", "title", "text"}
    return {} if has_fields and "?curid=" in str(record["url"]) else None


def _read_docs(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    for frame in frames:
        opened, title, stray = None, "", False
        lines: list[str] = []
        stated: dict[str, str] = {}
        for number, line in frame.lines():
            if not line.strip() or not reader.is_text(number, line):
                continue
            if line.startswith("<doc") and _OPENING.match(line):
                if opened is not None:
                    reader.fault(opened, _UNCLOSED)
                stated = dict(_ATTRIBUTE.findall(line))
                opened, title, lines, stray = number, stated.get("title", ""), [], False
            elif opened is None:
                if not stray:
                    reader.misfit(number, "text outside any <doc>. Remove it.")
                stray = True
            elif line.strip() == "</doc>":
                if lines and decode_entities(lines[0].strip()) == decode_entities(title):
                    del lines[0]
                fields = {name: decode_entities(value) for name, value in stated.items() if value}
                yield from _document(title, "\n".join(lines), fields, reader)
                opened = None
            else:
                lines.append(line)
        if opened is not None:
            reader.misfit(opened, _UNCLOSED)


def _read_json(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    for record, title, text in with_texts(line_records(frames, reader), reader):
        fields = other_fields(record, reader.options)
        # Older versions repeat the title, as in a <doc>.
        repeated = "" if reader.options.text_fields else f"{title}\n\n"
        yield from _document(title, text.removeprefix(repeated), fields, reader)


DOCS = Format(("wikiextractor",), _recognise_docs, _read_docs, lambda options: _FRAMING)
JSON_LINES = Format(("wikiextractor",), _recognise_json, _read_json)
