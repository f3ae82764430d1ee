"""The table of formats, and which of them a file is in."""

from collections.abc import Iterator

from corpora.errors import InputError
from corpora.files.read import detect_encoding, peek, recode, with_plain_line_ends
from corpora.readers.formats import (
    cirrus,
    conllu,
    delimited,
    json_records,
    mediawiki,
    parquet,
    plain,
    wikiextractor,
)
from corpora.readers.formats.base import Format, Head
from corpora.readers.inputs import ReadOptions, shown_name
from corpora.readers.shards import Details, Source, read_range

# A file is read by the first that recognises its head. Plans store these keys.
FORMATS: dict[str, Format] = {
    "parquet": parquet.PARQUET,
    "sidecar": mediawiki.SIDECAR,
    "wikiextractor": wikiextractor.DOCS,
    "mediawiki": mediawiki.XML,
    "cirrus": cirrus.CIRRUS,
    "wikiextractor-json": wikiextractor.JSON_LINES,
    "json": json_records.WHOLE_JSON,
    "json-lines": json_records.JSON_LINES,
    "conllu": conllu.CONLLU,
    "table": delimited.TABLE,
    "text": plain.TEXT,
}
FORMAT_NAMES = tuple(sorted({name for format in FORMATS.values() for name in format.names}))


def open_source(path: str, options: ReadOptions) -> tuple[Source, Iterator[bytes]]:
    """What a file's head says that it is, and its whole text as UTF-8."""
    name = shown_name(path)
    head, chunks = peek(read_range(path))
    for key, format in FORMATS.items():
        if format.signature and head.startswith(format.signature):
            return Source(key, {}), chunks
    encoding = detect_encoding(head, name, options.encoding or mediawiki.declared_encoding(head))
    recoded = b"".join(recode(iter([head]), encoding))
    verbatim = encoding == "utf-8" and (b"\n" in recoded or b"\r" not in recoded)
    text = b"".join(with_plain_line_ends(iter([recoded]))).decode("utf-8", "replace")
    key, details = _recognise(Head(name, text.lstrip("\ufeff")), options)
    if not verbatim:
        chunks = with_plain_line_ends(recode(chunks, encoding))
    return Source(key, details, encoding, verbatim), chunks


def _recognise(head: Head, options: ReadOptions) -> tuple[str, Details]:
    if not head.lines or options.format == "text":
        return "text", {}
    for key, format in FORMATS.items():
        may_be = not options.format or not format.names or options.format in format.names
        if may_be and (details := format.recognise(head, options)) is not None:
            return key, details
    raise InputError(
        f"{head.name}, line 1: this is not the start of a {options.format} file. "
        "Change --format, or leave it out."
    )
