"""MediaWiki's XML export, schemas 0.3 to 0.11, and the files that come with it.

Pages are found by their tags, which cannot occur in escaped text, and each is parsed on its own.
So a worker can start anywhere, and broken XML costs one page.
"""

import bisect
import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.read import codec_name
from corpora.readers.faults import IF_PLAIN_TEXT, SpanReader
from corpora.readers.formats.base import Format, Frame, Framing, Head
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details
from corpora.wikitext import Wiki, clean

MAX_REVISION_BYTES = 32 << 20
MAX_TAGS = 2_000_000

# A part's last page is not cut off from the next part's first, where `cat` has joined them.
_PAGE_END = re.compile(rb"</(?:\w{1,20}:)?page\s{0,20}>(?=\s{0,40}<(?:\w{1,20}:)?page[\s>])")
_PAGE_TAG = re.compile(rb"<(/?)page(?:\s[^<>]*)?>")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_PROLOGUE = r"(?:\s|\ufeff|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*>)*+"
_ROOT = re.compile(_PROLOGUE + r"(<(\w+:)?mediawiki[\s/>])", re.DOTALL)
_OTHER_MARKUP = re.compile(r"\s*<(?:\?xml|!DOCTYPE|html[\s>]|page>|siteinfo>)", re.IGNORECASE)
# What may stand between pages. Built joined by `cat` repeat the header.
_BETWEEN_PAGES = re.compile(
    rf"(?:{_PROLOGUE}(?:</mediawiki\s*>|<mediawiki\b[^<>]*>|<(siteinfo|logitem)>.*?</\1>))*+"
    + _PROLOGUE,
    re.DOTALL,
)
_REMEDY = "Download or export the dump again."
_OLDER = "older parts of a page's history"
_cached_wiki = lru_cache(maxsize=16)(Wiki)

# A revision's time and its number, which sort it among the others of its page.
Age = tuple[str, int, str]

# An index's first offset lies past the dump's header, so it is not a chapter number or an hour.
_INDEX_LINE = re.compile(r"([1-9]\d{1,12}):\d+:\S")
_CHECKSUM_LINE = re.compile(r"[0-9a-f]{32,128}(?: [ *]\S+)?\s*$")
_TEXT_TAG = re.compile(r"<text\b([^<>]*)>(</text>)?")
_POINTER = re.compile(r"\s(?:id|location)=")


def declared_encoding(head: bytes) -> str | None:
    """The encoding that an XML declaration names. One that reads as ASCII is not UTF-16."""
    match = _DECLARED_ENCODING.match(head)
    name = codec_name(match[1].decode()) if match else "utf"
    return None if name.startswith("utf") else name


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if head.text.lstrip().startswith("<") and re.search(r"<!DOCTYPE[^>\[]*\[", head.text):
        line = head.text.count("\n", 0, head.text.index("<!DOCTYPE")) + 1
        raise InputError(
            f"{head.name}, line {line}: XML that declares entities is refused, as they can expand "
            "without limit. No MediaWiki export has any: remove the DOCTYPE."
        )
    if not (root := _ROOT.match(head.text)):
        if _OTHER_MARKUP.match(head.text):
            raise InputError(
                f"{head.name}, line 1: this is XML or HTML, but its root is not <mediawiki>. "
                "Give a whole MediaWiki export, or save the text as plain text or JSON lines. "
                + IF_PLAIN_TEXT
            )
        return None
    prefix = root[2] or ""
    header = head.text[root.start(1) :].replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
    header, *pages = re.split(r"<page[\s>]", header, maxsplit=2)
    language = re.search(r"""xml:lang=["']([\w-]+)""", header)
    language = language or re.search(r"<dbname>([a-z]{2,3})wik", header)
    names = re.findall(r"""<namespace [^>]*?key=["'](-?\d+)["'][^>]*>([^<]+)</""", header)
    return {
        "language": language and language[1],
        "namespaces": [[int(number), name] for number, name in names],
        "prefix": prefix,
        "opening": _opening(header, pages[0]) if pages else None,
    }


def _opening(header: str, page: str) -> Details:
    """The dump's wiki, its first page, and that page's first revision. The XML may be cut short."""

    def field(name: str, xml: str) -> str:
        match = re.search(rf"<{name}>([^<]*)</", xml)
        return html.unescape(match[1]).strip() if match else ""

    page, _, revision = page.partition("<revision")
    revision = re.split("<contributor|</revision", revision, maxsplit=1)[0]
    language = re.search(r"""xml:lang=["']([\w-]+)""", header)
    return {
        "wiki": field("dbname", header)
        or field("base", header)
        or (language[1] if language else ""),
        "page": _page_key(field("id", page), field("title", page)),
        "age": _age_of(field("timestamp", revision), field("id", revision)),
    }


def _page_key(number: str, title: str) -> str:
    """Keys sort as a dump's pages do. Files put together by hand repeat numbers."""
    return f"{number.strip():0>20} {title.strip()}"


def continuations(openings: Sequence[Details]) -> list[dict[str, Any]]:
    """For each part, the pages that may go on in another, with a revision that is there.

    A page that spans parts opens all of them but the first. So only a part's first page can, and
    the page that opens the next part: next by page number, or else in the input.
    """
    newest: dict[tuple[str, str], Age] = {}
    keys = [(opening["wiki"], opening["page"]) for opening in openings]
    for key, opening in zip(keys, openings, strict=True):
        newest[key] = max(opening["age"], newest.get(key, _age_of("", "")))
    ordered, found = sorted(newest), []
    for index, key in enumerate(keys):
        place = bisect.bisect_left(ordered, key)
        nearby = [*ordered[place : place + 2], *keys[index + 1 : index + 2]]
        found.append({page: list(newest[wiki, page]) for wiki, page in nearby if wiki == key[0]})
    return found


@dataclass
class _Page:
    """A page so far. A long history comes in stretches, of which only the newest revision stays."""

    line: int
    title: str = ""
    number: str = ""
    namespace: str | None = None
    is_redirect: bool = False
    newest: Element | None = None
    is_broken: bool = False

    @property
    def key(self) -> str:
        return _page_key(self.number, self.title)

    @property
    def age(self) -> Age:
        return _age(Element("revision") if self.newest is None else self.newest)

    def add(self, stretch: Element) -> None:
        self.title = stretch.findtext("title", self.title)
        self.number = stretch.findtext("id", self.number)
        self.namespace = stretch.findtext("ns", self.namespace)
        self.is_redirect |= stretch.find("redirect") is not None
        for revision in stretch.iterfind("revision"):
            if self.newest is None or _age(revision) >= _age(self.newest):
                self.newest = revision


def _age(revision: Element) -> Age:
    return _age_of(revision.findtext("timestamp", "").strip(), revision.findtext("id", "").strip())


def _age_of(timestamp: str, number: str) -> Age:
    return timestamp, len(number), number


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    details, left_out = reader.details, reader.report.left_out
    wiki = wiki_of(details["language"], reader.options, tuple(map(tuple, details["namespaces"])))
    elsewhere = details.get("continuations", {})
    for page in _pages(frames, reader):
        revision = Element("revision") if page.newest is None else page.newest
        wikitext = revision.findtext("text", "")
        namespace = (page.namespace or "").strip() or str(wiki.namespace_of(page.title))
        if page.key in elsewhere and page.age < tuple(elsewhere[page.key]):
            left_out[_OLDER] += 1
        elif namespace != "0":
            left_out["pages outside the main namespace"] += 1
        elif page.is_redirect or wiki.is_redirect(wikitext):
            left_out["redirects"] += 1
        elif (revision.findtext("model", "").strip() or "wikitext") != "wikitext":
            left_out["pages that are not wikitext"] += 1
        elif not wikitext and _text_is_missing(revision):
            left_out["pages without their text, as in a stub dump (pages-articles has it)"] += 1
        elif prose := prose_of(wikitext, wiki, reader):
            yield Document(page.title, prose)
        else:
            reader.report.add_without_prose(page.title)


def wiki_of(
    declared: str | None, options: ReadOptions, namespaces: tuple[tuple[int, str], ...] = ()
) -> Wiki:
    """English is what a header says when nobody has set it, so there `--language` knows better."""
    language = options.language if declared in (None, "en") else declared
    return _cached_wiki(language or "en", namespaces, options.templates)


def prose_of(wikitext: str, wiki: Wiki, reader: SpanReader) -> str:
    """Clean a page, and report the templates that it lost."""
    dropped: Counter[str] = Counter()
    prose = clean(wikitext, wiki, dropped)
    reader.report.add_dropped_templates(dropped)
    return prose


def _text_is_missing(revision: Element) -> bool:
    text = revision.find("text")
    return text is not None and text.get("bytes", "0") != "0" and "deleted" not in text.attrib


def _pages(frames: Iterator[Frame], reader: SpanReader) -> Iterator[_Page]:
    prefix = reader.details["prefix"].encode()
    page: _Page | None = None
    held: _Page | None = None  # A whole page, whose history the next may continue.
    for line, data, last in frames:
        if prefix:
            data = data.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
        start = 0
        for tag in _PAGE_TAG.finditer(data):
            stretch, closes = data[start : tag.start()], bool(tag[1])
            if page is None:
                _check_gap(data[start : tag.end()] if closes else stretch, line, reader)
            elif closes:
                if _add_stretch(page, stretch, line, reader):
                    if held and held.key == page.key and held.age != page.age:
                        reader.report.left_out[_OLDER] += 1
                        page = max(held, page, key=lambda part: part.age)
                    elif held:
                        yield held
                    held = page
            elif not page.is_broken:
                reader.fault(page.line, f"broken XML: this <page> has no </page>. {_REMEDY}")
            line += data.count(b"\n", start, tag.end())
            page, start = None if closes else _Page(line), tag.end()
        rest = data[start:]
        if page and not last:
            _add_stretch(page, rest, line, reader)
        elif last and (page or not re.search(rb"</mediawiki\s*>|<mediawiki[^<>]*/>", rest)):
            line += rest.count(b"\n")
            reader.fault(line, f"the XML is cut short, before its closing tags. {_REMEDY}")
        else:
            _check_gap(rest, line, reader)
        if held and not (page and page.key == held.key):
            yield held
            held = None
    if held:
        yield held


def _check_gap(gap: bytes, line: int, reader: SpanReader) -> None:
    if not gap or gap.isspace():
        return
    text = gap.decode("utf-8", "surrogateescape")
    allowed = _BETWEEN_PAGES.match(text)
    if reader.is_text(line, text) and allowed and allowed.end() < len(text):
        found = text[allowed.end() :][:30].partition("\n")[0]
        line += text.count("\n", 0, allowed.end())
        reader.fault(line, f"broken XML: {found!r} stands outside any page. {_REMEDY}")


def _add_stretch(page: _Page, stretch: bytes, line: int, reader: SpanReader) -> bool:
    """Whether the page is still sound."""
    if page.is_broken:
        return False
    page.is_broken = True
    if len(stretch) > MAX_TAGS and stretch.count(b"<") > MAX_TAGS:
        reader.fault(line, f"the page has more than {MAX_TAGS:,} XML tags. Remove it.")
        return False
    try:
        page.add(ElementTree.fromstring(b"<page>%b</page>" % stretch))
        page.is_broken = False
    except ParseError as error:
        if reader.is_text(line, stretch.decode("utf-8", "surrogateescape")):
            title = re.search(rb"<title>([^<\n]{1,255})</title>", stretch)
            where = f' in the page "{title[1].decode()}"' if title else ""
            problem = f"broken XML{where} ({ErrorString(error.code)}). {_REMEDY}"
            reader.fault(line + error.position[0] - 1, problem)
    return not page.is_broken


def _framing(options: ReadOptions) -> Framing:
    return Framing(_PAGE_END, "page", MAX_REVISION_BYTES, (b"</revision>",))


def _recognise_sidecar(head: Head, options: ReadOptions) -> Details | None:
    """What comes with a dump but is not corpus: its index, its stubs, and lists of checksums."""
    lines = head.lines[:50]
    if all(map(_CHECKSUM_LINE.match, lines)):
        return {"kind": "files of checksums"}
    first = _INDEX_LINE.match(head.text)
    if first and int(first[1]) >= 60 and all(map(_INDEX_LINE.match, lines)):
        return {"kind": "multistream indexes"}
    if lines[0].lstrip().startswith("<") and "<mediawiki" in head.text and _is_stub(head.text):
        return {"kind": "stub dumps, which hold no text (the pages-articles dump has it)"}
    return None


def _is_stub(xml: str) -> bool:
    """In place of each revision's text, a stub dump says where the wiki's database keeps it."""
    tags = _TEXT_TAG.findall(xml)
    are_empty = all(attributes.endswith("/") or closing for attributes, closing in tags)
    return are_empty and any(_POINTER.search(attributes) for attributes, _ in tags)


def _note_sidecar(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    reader.report.left_out[reader.details["kind"]] += 1
    yield from ()


XML = Format(("mediawiki",), _recognise, _read, _framing)
SIDECAR = Format((), _recognise_sidecar, _note_sidecar, splits=False)
