"""The formats of text. A file is read by the first that recognises its head."""

from corpora.readers.formats import (
    cirrus,
    conllu,
    json_records,
    mediawiki,
    plain,
    sidecars,
    tables,
    wikiextractor,
)
from corpora.readers.formats.format import Details, Format, Head
from corpora.readers.options import ReadOptions

__all__ = ["FORMATS", "recognise"]

FORMATS: dict[str, Format] = {
    "wikiextractor": wikiextractor.DOCS,
    "mediawiki": mediawiki.XML,
    "cirrus": cirrus.CIRRUS,
    "wikiextractor-json": wikiextractor.JSON_LINES,
    "json": json_records.WHOLE_JSON,
    "json-lines": json_records.JSON_LINES,
    "conllu": conllu.CONLLU,
    "sidecar": sidecars.SIDECAR,
    "table": tables.TABLE,
    "text": plain.TEXT,
}


def recognise(head: Head, options: ReadOptions) -> tuple[str, Details]:
    """The format's name, and what it learnt from the head. Plain text takes any file."""
    found = ((name, reader.recognise(head, options)) for name, reader in FORMATS.items())
    return next((name, details) for name, details in found if details is not None)
