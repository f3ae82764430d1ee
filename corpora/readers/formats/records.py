"""From a record of any format to a document, by one rule, so that formats agree."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from corpora.document import Document
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

# The semicolon is required: "R&D" and "?a=1&copy=2" are not entities.
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_BLANK_LINES = re.compile(r"\n\s*\n")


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


def note_fields(found: Iterable[str], reading: Reading) -> None:
    """Count the named fields, so that one that no input has can be told in the end."""
    reading.report.fields.update({name: name in found for name in reading.options.text_fields})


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


def as_document(title: str, text: str, reading: Reading) -> Iterator[Document]:
    """The document that a user's text makes, unless it is blank."""
    options = reading.options
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not options.pretokenised:
        text = decode_entities(text)
    if options.lines_are_wrapped:
        text = "\n".join(" ".join(block.split()) for block in _BLANK_LINES.split(text))
    if text := text.strip():
        yield Document(title.strip(), text, options.lines_are_sentences)
    else:
        reading.report.left_out["records without text"] += 1
