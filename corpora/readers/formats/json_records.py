"""JSON objects with a text field: one a line, or in an array."""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from corpora.document import Document
from corpora.readers.faults import SpanReader, first_surrogate
from corpora.readers.formats.base import (
    Fields,
    Format,
    Frame,
    Head,
    as_document,
    field_key,
    missing_field,
    note_fields,
    wanted_fields,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

MAX_WHOLE_JSON_BYTES = 64 << 20

Record = dict[str, Any]

_OBJECT = re.compile(r"""\s*\{\s*(?:"[^"\n]*"\s*:|'[^'\n]*':|\}\s*$)""")
_SPREAD_OUT = re.compile(r'\s*(?:\[\s*\{\s*"|\{[ \t]*\n\s*"|\[\s*"(?:[^"\\\n]|\\.)*"\s*[],])')
_KEYED = re.compile(r"""[\s\[]*\{\s*(?:"[^"\n]*"\s*:|'[^'\n]*':)""")
_TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\]|\\.)*+"?)|(?P<opening>[\[{])|(?P<closing>[\]}])'
    r"|-?\d[\d.eE+-]*|(?:true|false|null|NaN|Infinity)\b|(?P<word>[^\W\d])",
    re.DOTALL,
)
_SUFFIXES = "jsonl?|ndjson"
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder(strict=False)  # People leave tabs in strings.
_MISSING = object()
_key = lru_cache(1024)(field_key)


def first_record(head: Head) -> Record:
    """The object on the file's first line, or an empty one."""
    try:
        record = _DECODER.decode(head.lines[0]) if head.lines else None
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def line_records(frames: Iterator[Frame], reader: SpanReader) -> Iterator[tuple[int, Record]]:
    for frame in frames:
        for number, line in frame.lines():
            if not line or line.isspace() or not reader.is_text(number, line):
                continue
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                reader.misfit(number, _not_json(error))
                continue
            if isinstance(record, dict):
                yield number, record
            else:
                reader.misfit(number, 'not a JSON object. Write it as {"text": "..."}.')


def _not_json(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply. Keep it within 500 levels."
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). Mend it."
    return "a number in the JSON is too long. Put it in quotes."


def _look_up(record: Any, name: str) -> Any:
    """A field in any case. Dots lead into nested objects, and into each one of a list."""
    if isinstance(record, list):
        found = [_look_up(item, name) for item in _flattened(record)]
        present = [value for value in found if value is not _MISSING]
        return list(_flattened(present)) if present or not found else _MISSING
    if not isinstance(record, dict):
        return _MISSING
    if name in record:
        return record[name]
    wanted = _key(name)
    for key, value in record.items():
        if _key(key) == wanted:
            return value
    outer, dot, inner = name.partition(".")
    return _look_up(_look_up(record, outer), inner) if dot else _MISSING


def _flattened(values: list[Any]) -> Iterator[Any]:
    pending = values[::-1]
    while pending:
        if isinstance(value := pending.pop(), list):
            pending += reversed(value)
        else:
            yield value


def _as_text(value: Any) -> str | None:
    """None for what is not text. A list of strings is a list of paragraphs."""
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, list) and all(isinstance(item, str | None) for item in value):
        value = "\n\n".join(filter(None, value))
    if isinstance(value, str):
        if first_surrogate(value) >= 0:  # Half an emoji, left where a text was cut short.
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return value
    if value is None or value != value:  # pandas writes NaN for a missing text.
        return ""
    return str(value) if type(value) in (int, float) else None


def title_and_text(record: Record, reader: SpanReader) -> tuple[str, str] | str:
    """A record's title and text, or else what is wrong with it."""
    texts = {}
    for name in wanted_fields(reader.options):
        if (value := _look_up(record, name)) is not _MISSING:
            if (text := _as_text(value)) is None:
                return f'the field "{name}" is not text. Name another with --text-field.'
            texts[name] = text
    if not texts:
        return missing_field(record, reader.options)
    note_fields(texts, reader)
    return _as_text(_look_up(record, "title")) or "", "\n\n".join(texts.values())


def other_fields(record: Record, options: ReadOptions) -> Fields:
    """The scalar values that are neither missing, empty nor the text."""
    text_keys = _text_keys(options.text_fields)
    fields: dict[str, str | int | float | bool] = {}
    for name, value in record.items():
        kind = type(value)
        if kind is str:
            if value and not value.isspace() and _key(name) not in text_keys:
                fields[name] = value if value.isascii() else _as_text(value) or ""
        elif (kind in (int, bool) or (kind is float and math.isfinite(value))) and (
            _key(name) not in text_keys
        ):
            fields[name] = value
    return fields


@lru_cache
def _text_keys(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(field_key, names or ["text"]))


def with_texts(
    records: Iterator[tuple[int, Record]], reader: SpanReader
) -> Iterator[tuple[Record, str, str]]:
    """Each sound record, with its title and its text."""
    for number, record in records:
        if isinstance(found := title_and_text(record, reader), str):
            reader.misfit(number, found)
        else:
            yield record, *found


def _documents(records: Iterator[tuple[int, Record]], reader: SpanReader) -> Iterator[Document]:
    for record, title, text in with_texts(records, reader):
        yield from as_document(title, text, reader, other_fields(record, reader.options))


def _is_prose(text: str) -> bool:
    """Whether a text that opens like JSON goes on in words, as JSON with a slip in it does not."""
    if keyed := _KEYED.match(text):
        text = text.lstrip().partition("\n")[0]
        if text.rstrip(" \t,]").endswith("}"):
            return False
    depth = strings = 0
    for token in _TOKEN.finditer(text):
        depth += (token.lastgroup == "opening") - (token.lastgroup == "closing")
        strings += token.lastgroup == "string"
        if token.lastgroup != "word":
            continue
        if depth <= 0:
            return True
        if not keyed:
            # A stray quotation mark also bares words, but their line still ends as a string.
            line = text[token.start() :].partition("\n")[0]
            return strings < 4 and not line.rstrip(" \t,]}").endswith('"')
    return False


def _recognise_lines(head: Head, options: ReadOptions) -> Details | None:
    opening = head.text.lstrip()
    if options.format or (head.has_suffix(_SUFFIXES) and opening.startswith("{")):
        return {}
    objects = sum(bool(_OBJECT.match(line)) and not _is_prose(line) for line in head.lines)
    if 2 * objects >= len(head.lines):
        return {}
    opens_object = opening.startswith('{"') or _OBJECT.match(head.lines[0])
    return {} if opens_object and not _is_prose(opening) else None


def _recognise_whole(head: Head, options: ReadOptions) -> Details | None:
    if options.format:
        is_cut_object = len(head.lines) == 1 and _OBJECT.match(head.lines[0])
        # JSON lines are often called JSON, and their own reader has no limit of size.
        return None if first_record(head) or is_cut_object else {}
    if not _SPREAD_OUT.match(head.text):
        return None
    return {} if head.has_suffix(_SUFFIXES) or not _is_prose(head.text) else None


def _read_lines(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    return _documents(line_records(frames, reader), reader)


def _whole_records(frames: Iterator[Frame], reader: SpanReader) -> Iterator[tuple[int, Record]]:
    data = bytearray()
    for frame in frames:
        data += frame.data
        if len(data) > MAX_WHOLE_JSON_BYTES:
            size = f"{MAX_WHOLE_JSON_BYTES >> 20} MiB"
            reader.fault(1, f"JSON above {size} must have an object a line, as from jq -c '.[]'.")
            return
    text = data.decode("utf-8-sig", "surrogateescape")
    if not reader.is_text(1, text):
        return
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reader.misfit(getattr(error, "lineno", line), _not_json(error))
            return
        yield line, record if isinstance(record, dict) else {"text": record}
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        reader.misfit(line, "the JSON array is not closed. Copy the file again.")


def _read_whole(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    return _documents(_whole_records(frames, reader), reader)


JSON_LINES = Format(("json", "jsonl"), _recognise_lines, _read_lines)
WHOLE_JSON = Format(("json",), _recognise_whole, _read_whole, splits=False)
