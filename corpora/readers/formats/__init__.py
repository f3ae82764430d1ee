"""The formats of text. A file is read by the first that recognises its head."""

from corpora.errors import InputError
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
    "sidecar": sidecars.SIDECAR,
    "wikiextractor": wikiextractor.DOCS,
    "mediawiki": mediawiki.XML,
    "cirrus": cirrus.CIRRUS,
    "wikiextractor-json": wikiextractor.JSON_LINES,
    "json": json_records.WHOLE_JSON,
    "json-lines": json_records.JSON_LINES,
    "conllu": conllu.CONLLU,
    "table": tables.TABLE,
    "text": plain.TEXT,
}
# What each value of --format leaves to choose from. Parquet is known before any text is decoded.
_NAMED = {
    "text": ("text",),
    "json": ("sidecar", "json", "json-lines"),
    "jsonl": ("sidecar", "json-lines"),
    "csv": ("sidecar", "table"),
    "tsv": ("sidecar", "table"),
    "conllu": ("sidecar", "conllu"),
    "mediawiki": ("sidecar", "mediawiki"),
    "wikiextractor": ("sidecar", "wikiextractor", "wikiextractor-json"),
    "cirrus": ("sidecar", "cirrus"),
    "parquet": ("sidecar",),
}


def recognise(head: Head, options: ReadOptions) -> tuple[str, Details]:
    """The format's name, and what it learnt from the head. Plain text takes any file."""
    if not head.lines:
        return "text", {}
    for name in _NAMED[options.format] if options.format else FORMATS:
        if (details := FORMATS[name].recognise(head, options)) is not None:
            return name, details
    raise InputError(
        f"{head.name}, line 1: this is not the start of a {options.format} file. "
        "Change --format, or leave it out."
    )
