"""HTML: a saved page, or a fragment of one. The file is one document."""

import re
from collections.abc import Iterator, Mapping

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.read import codec_name
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, Head, file_document, whole_text
from corpora.readers.formats.markup import (
    TAGS,
    attributes_of,
    declared_language,
    root_of,
    tag_names,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

MAX_DEPTH = 10_000

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | tag_names(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hr html legend li main nav ol p pre section summary "
    "table tbody td th tr ul"
)
_INLINE = tag_names("a b br em font i img span strong u")
_OF_THE_HEAD = tag_names("base head link meta script style title")
_NOT_PROSE = tag_names(
    "aside audio button canvas datalist dialog footer iframe math menu nav noembed noframes "
    "noscript object rp rt script select style svg template textarea title video"
)
_CONTENT = {"article", "main"}
_NAVIGATION_ROLES = {"banner", "complementary", "contentinfo", "menu", "navigation", "search"}
# A whole id or class: "has-sidebar" may hold the page.
_NAVIGATION_NAME = re.compile(
    r"(?<!\S)(?:(?:(?:main|site|top|page)[-_]?)?(?:nav|navbar|navigation|menu|footer|sidebar)"
    r"|breadcrumbs?|toc|navbox|mw-editsection|cookie-(?:banner|notice))(?!\S)",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DOCTYPE = re.compile(r"<!DOCTYPE\s+html", re.IGNORECASE)
_HTML_TAG = re.compile(r"<html\b([^<>]*)", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</(?:{'|'.join(sorted(_BLOCKS))})\s*>|<(?:p|br ?/?)>", re.IGNORECASE)
_ANY_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)[^<>]*+>", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n\s*\n")


def declared_encoding(head: bytes) -> str | None:
    """The encoding that a page's <meta> names, as browsers understand it."""
    if not head.lstrip().startswith(b"<") or not (match := _CHARSET.search(head)):
        return None
    import webencodings

    known = webencodings.lookup(label := match[1].decode())
    try:
        name = codec_name(known.codec_info.name if known else label)
    except InputError:
        return None
    text = head.decode("utf-8", "replace")[:-1]
    # An editor that saves a page as UTF-8 leaves the old <meta> in it.
    if name.startswith("utf") or not (text.isascii() or "\ufffd" in text):
        return None
    return "gb18030" if name == "gbk" else name


def _is_html(head: Head) -> bool:
    root = root_of(head)
    if root is None:
        is_named = head.has_suffix("x?html?") and not head.text.lstrip().startswith(("{", "["))
        return is_named and bool(_ANY_TAG.search(head.text) or head.lines[0].startswith("<!"))
    name = root["name"].lower()
    if name == "html" or _DOCTYPE.search(head.text, 0, root.end()):
        return bool(_ANY_TAG.search(head.text, root.end()) or head.has_suffix("x?html?"))
    known = _BLOCKS | _INLINE | _OF_THE_HEAD
    if name not in known:
        return False
    if head.has_suffix("x?html?"):
        return True
    # DocBook, JATS and others open with <article> or <section> too.
    is_xml = head.has_suffix("xml") or head.text.lstrip().startswith("<?xml")
    names = [name.lower() for _, name in _ANY_TAG.findall(head.text)]
    if is_xml and not set(names) <= known | _NOT_PROSE:
        return False
    return bool(_BLOCK_TAG.search(head.text)) and 2 * sum(n in known for n in names) > len(names)


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if not (options.format or _is_html(head)):
        if _HTML_TAG.match(head.text.lstrip()):
            raise InputError(
                f"{head.name}, line 1: this opens as HTML, but has no other tag. "
                "Add --format html or --format text."
            )
        return None
    tag = _HTML_TAG.search(head.text)
    stated = attributes_of(tag[1].lower()) if tag else {}
    return {"language": declared_language(stated.get("lang"), stated.get("xml:lang"))}


class _Page:
    """Takes the events of lxml's parser, which supplies the end tags that HTML may leave out."""

    def __init__(self) -> None:
        self.title = ""
        self.paragraphs: list[str] = []
        self.is_too_deep = False
        self._parts: list[str] = []
        self._open: list[tuple[str, bool]] = []  # each tag, and whether it hides its content
        self._hidden = self._links = self._content = self._headings = self._preformatted = 0
        self._has_own_words = self._after_break = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        hides = not self._hidden and self._hides(tag, attributes)
        if tag in _BLOCKS or (tag == "br" and self._after_break):
            self._end_paragraph()
        elif tag == "br" and not self._hidden:
            self._parts.append(" ")
            self._after_break = True
        self._open.append(("link" if tag == "a" and "href" in attributes else tag, hides))
        self._count(*self._open[-1], 1)
        self.is_too_deep |= len(self._open) > MAX_DEPTH

    def end(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
        self._count(*self._open.pop(), -1)

    def data(self, text: str) -> None:
        if self._hidden:
            if self._open[-1] == ("title", True):
                self.title += text
            return
        for place, part in enumerate(_BLANK_LINE.split(text) if self._preformatted else [text]):
            if place:
                self._end_paragraph()
            self._parts.append(part)
            self._after_break &= not part.strip()
            if not self._has_own_words and (self._headings or not self._links):
                self._has_own_words = any(map(str.isalnum, part))

    def close(self) -> None:
        self._end_paragraph()

    def _count(self, tag: str, hides: bool, step: int) -> None:
        self._hidden += step * hides
        self._links += step * (tag == "link")
        self._content += step * (tag in _CONTENT)
        self._headings += step * (tag in _HEADINGS)
        self._preformatted += step * (tag == "pre")

    def _hides(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _NOT_PROSE or (tag == "header" and not self._content):
            return True
        if not attributes or tag in ("html", "body", *_CONTENT):
            return False
        names = f"{attributes.get('id', '')} {attributes.get('class', '')}"
        return (
            "hidden" in attributes
            or attributes.get("role") in _NAVIGATION_ROLES
            or bool(_HIDING_STYLE.search(attributes.get("style", "")))
            or (tag == "sup" and "reference" in names)
            or (tag not in _HEADINGS and bool(_NAVIGATION_NAME.search(names)))
        )

    def _end_paragraph(self) -> None:
        """One of nothing but links is a menu."""
        if self._hidden:
            return
        if self._has_own_words:
            self.paragraphs.append(" ".join("".join(self._parts).split()))
        self._parts.clear()
        self._has_own_words = self._after_break = False


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    from lxml.etree import HTMLParser

    if (text := whole_text(frames, reader)) is None:
        return
    page = _Page()
    parser = HTMLParser(target=page, no_network=True, huge_tree=True)
    step = 1 << 16
    for start in range(0, len(text) + 1, step):
        parser.feed(text[start : start + step] or " ")
        if page.is_too_deep:
            reader.fail(f"{reader.name}: tags are nested more than {MAX_DEPTH:,} deep. Close them.")
            return
    parser.close()
    title = " ".join(page.title.split())
    yield from file_document({"title": title}, page.paragraphs, reader)


HTML = Format(("html",), _recognise, _read, lambda options: TAGS, splits=False)
