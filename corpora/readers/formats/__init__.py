"""The table of formats, and which of them a file is in."""

from collections.abc import Iterator

from corpora.errors import InputError
from corpora.files.archives import is_archive
from corpora.files.read import detect_encoding, peek, recode, with_plain_line_ends
from corpora.readers.formats import (
    chats,
    cirrus,
    citations,
    conllu,
    delimited,
    json_records,
    markup,
    matrices,
    mediawiki,
    parquet,
    plain,
    subtitles,
    tei,
    vertical,
    web_page,
    wikiextractor,
    xlsx,
)
from corpora.readers.formats.base import Format, Head
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details, Source

# A file is read by the first that recognises its head. Plans store these keys.
FORMATS: dict[str, Format] = {
    "parquet": parquet.PARQUET,
    "xlsx": xlsx.XLSX,
    "sidecar": mediawiki.SIDECAR,
    "wos": citations.WEB_OF_SCIENCE,
    "ris": citations.RIS,
    "medline": citations.MEDLINE,
    "whatsapp": chats.WHATSAPP,
    "matrix": matrices.MATRIX,
    "tei": tei.TEI,
    "vrt": vertical.TEXTS,
    "vrt-docs": vertical.DOCS,
    "vrt-speeches": vertical.SPEECHES,
    "vrt-sentences": vertical.SENTENCES,
    "vrt-tokens": vertical.TOKENS,
    "wikiextractor": wikiextractor.DOCS,
    "html": web_page.HTML,
    "other-markup": markup.OTHER,
    "mediawiki": mediawiki.XML,
    "cirrus": cirrus.CIRRUS,
    "wikiextractor-json": wikiextractor.JSON_LINES,
    "json": json_records.WHOLE_JSON,
    "json-lines": json_records.JSON_LINES,
    "conllu": conllu.CONLLU,
    "subtitles": subtitles.SUBTITLES,
    "table": delimited.TABLE,
    "text": plain.TEXT,
}
# No format, but files that each have one.
ARCHIVE = "archive"


def binary_format(head: bytes) -> str | None:
    signatures = ((key, format.signature) for key, format in FORMATS.items())
    return next((key for key, signature in signatures if signature and signature.match(head)), None)


def open_source(
    name: str, chunks: Iterator[bytes], options: ReadOptions
) -> tuple[Source, Iterator[bytes]]:
    """What a file's head says that it is, and all its bytes: as UTF-8, if they are text."""
    head, chunks = peek(chunks)
    if key := ARCHIVE if is_archive(head) else binary_format(head):
        return Source(key, {}), chunks
    stated = options.encoding or mediawiki.declared_encoding(head)
    encoding = detect_encoding(head, name, stated or web_page.declared_encoding(head))
    recoded = b"".join(recode(iter([head]), encoding))
    verbatim = encoding == "utf-8" and (b"\n" in recoded or b"\r" not in recoded)
    text = b"".join(with_plain_line_ends(iter([recoded]))).decode("utf-8", "replace")
    key, details = _recognise(Head(name, text.lstrip("\ufeff")), options)
    if not verbatim:
        chunks = with_plain_line_ends(recode(chunks, encoding))
    return Source(key, details, encoding, verbatim), chunks


def _recognise(head: Head, options: ReadOptions) -> tuple[str, Details]:
    if not head.lines or options.format == "text":
        return "text", plain.TEXT.recognise(head, options) or {}
    for key, format in FORMATS.items():
        may_be = not options.format or not format.names or options.format in format.names
        if may_be and (details := format.recognise(head, options)) is not None:
            return key, details
    raise InputError(
        f"{head.name}, line 1: this is not the start of a {options.format} file. "
        "Change --format, or leave it out."
    )
