"""Web of Science, RIS and MEDLINE. Each record is a document: its title and its abstract."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import (
    BLOCKS,
    Format,
    Frame,
    Framing,
    Head,
    as_document,
    find_fields,
    note_fields,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

# Each field's tags in Web of Science, RIS and MEDLINE. The first that a record has counts.
_TAGS = {
    "title": ("TI", "TI T1", "TI BTI"),
    "abstract": ("AB", "AB N2", "AB OAB"),
    "year": ("PY EA", "PY Y1 DA", "DP"),
    "authors": ("AF AU", "AU A1", "FAU AU"),
    "source": ("SO", "JF T2 JO JA J2", "JT TA"),
    "keywords": ("DE ID", "KW", "OT MH"),
    "type": ("DT", "TY", "PT"),
    "language": ("LA", "LA", "LA"),
    "doi": ("DI", "DO", "AID LID"),
    "id": ("UT", "ID AN", "PMID"),
}
_END = "ER"
_TEXTS = ("title", "abstract")
_PARTS = {"year": re.compile(r"(?<!\d)\d{4}"), "doi": re.compile(r"\b10\.\d{4,}/[^\s;]+(?:;\S+)*")}


class _Dialect(NamedTuple):
    """`lists` are the tags whose further lines are new items. `last` is a record's last line."""

    name: str
    column: int  # of `_TAGS`
    opening: str  # of a file
    line: str
    first: str
    last: str = ""
    lists: tuple[str, ...] = ()


def _recognise(dialect: _Dialect, head: Head, options: ReadOptions) -> Details | None:
    if options.format:
        return {} if re.search(rf"^{dialect.first}[ -]", head.text, re.MULTILINE) else None
    return {} if re.match(dialect.opening, "\n".join(head.lines[:12])) else None


def _read(dialect: _Dialect, frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    tagged = re.compile(dialect.line)
    record: dict[str, list[str]] = {}
    tag, number = "", 0
    for frame in frames:
        for number, line in frame.lines():
            if not reader.is_text(number, line):
                continue
            match = tagged.fullmatch(line.rstrip())
            if match and not (match[1] == _END and match[2]):
                tag = match[1]
                if record and tag in (dialect.first, _END):
                    yield from _document(record, dialect, reader)
                    record = {}
                if record or tag == dialect.first:
                    record.setdefault(tag, []).append((match[2] or "").strip())
            elif record and line.strip():
                if tag in dialect.lists:
                    record[tag].append(line.strip())
                else:
                    record[tag][-1] += f" {line.strip()}"
    if record and dialect.last:
        problem = f"the file ends before this record's {_END}."
        reader.fault(number, f"{problem} Add that line, or export the records again.")
    elif record:
        yield from _document(record, dialect, reader)


def _document(
    record: dict[str, list[str]], dialect: _Dialect, reader: SpanReader
) -> Iterator[Document]:
    fields: dict[str, str] = {}
    for name, tags in _TAGS.items():
        for tag in tags[dialect.column].split():
            value = ("\n" if name == "abstract" else "; ").join(filter(None, record.get(tag, ())))
            if name in _PARTS:
                value = part[0] if (part := _PARTS[name].search(value)) else ""
            if value:
                fields.setdefault(name, value.strip())
    named = find_fields(_TAGS, reader.options.text_fields)
    note_fields(named, reader)
    texts = [list(_TAGS)[place] for place in named.values()] or _TEXTS
    text = "\n\n".join(fields[name] for name in texts if name in fields)
    fields.pop("abstract", None)
    return as_document(fields.get("title", ""), text, reader, fields)


def _format(dialect: _Dialect) -> Format:
    end = re.compile(rb"\n%b[ \t\r]{0,100}\n" % dialect.last.encode())
    framing = Framing(end, "record") if dialect.last else BLOCKS
    recognise, read = partial(_recognise, dialect), partial(_read, dialect)
    return Format((dialect.name,), recognise, read, lambda options: framing)


WEB_OF_SCIENCE = _format(
    _Dialect(
        "wos",
        0,
        r"FN .*\nVR \d|PT [A-Z] *\n[A-Z][A-Z\d] ",
        r"([A-Z][A-Z\d])(?: (.*))?",
        "PT",
        "ER",
        ("AU", "AF"),
    )
)
RIS = _format(
    _Dialect(
        "ris",
        1,
        r"(?:.{0,200}\n)*?TY  ?- \w+ *\n[A-Z][A-Z\d]  ?-",  # Publishers put a few lines above.
        r"([A-Z][A-Z\d])  ?-(?: (.*))?",
        "TY",
        "ER  ?-",
    )
)
MEDLINE = _format(_Dialect("medline", 2, r"PMID- *\d", r"(?=.{4}-)([A-Z]{2,4}) *-(.*)", "PMID"))
