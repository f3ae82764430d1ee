"""TEI and BNC XML. Each <TEI> or <bncDoc> is a document, with its own words if it marks them.
So is the root <text> of a file of the Spoken BNC2014.

The file streams through expat, which fetches nothing. Declared entities are refused.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.entities import html5
from typing import Any
from xml.parsers import expat

from corpora.document import Document, Token
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, Head, file_document
from corpora.readers.formats.markup import (
    TAGS,
    attributes_of,
    declared_language,
    root_of,
    tag_names,
)
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

MAX_DEPTH = 1000
MAX_DOCUMENT_CHARACTERS = 16_000_000

_DOCUMENTS = {"TEI", "TEI.2", "tei", "bncDoc"}
_ROOTS = _DOCUMENTS | {"teiCorpus", "teiCorpus.2", "bnc"}
_TEXTS = {"text", "wtext", "stext", "u"}
_BLOCKS = _TEXTS | tag_names(
    "ab argument back body byline cell closer dateline div div1 div2 div3 div4 div5 div6 div7 "
    "entry epigraph figure front head item lg list opener p postscript row salute signed sp stage "
    "table trailer"
)
_LEFT_OUT = tag_names(
    "binaryObject castList del desc figDesc formula fs fw gap header index interpGrp linkGrp "
    "listApp metamark note noteGrp spanGrp speaker surplus teiHeader titlePage wit witDetail"
)
_LEFT_OUT_DIVISIONS = {"contents", "toc", "index", "notes", "titlepage"}
_ALTERNATIVES = {"choice", "app", "rdgGrp"}
_SECOND_BEST = {"abbr", "am", "orig", "rdg", "sic"}
_WITHOUT_TEXT = _ALTERNATIVES | {"subst"}  # The spaces between their children are only layout.
_BREAKS = {"lb", "pb", "cb", "gb", "milestone"}
_SPACES = tag_names("anon event incident kinesic l pause vocal")  # A sentence runs on over them.
_QUOTATIONS = {"q", "quote", "said", "cit"}
_DIVISION = re.compile(r"div\d?|text|front|body|back")
_WORDS = {"w", "pc", "c"}

# Marks in the gathered text. XML cannot hold these characters.
_NO_BREAK, _LINE_BREAK, _PAGE_BREAK, _SENTENCE = "\x01", "\x02", "\x03", "\x04"
_LOST_LETTERS, _QUOTATION = "\x05", "\x06"
_JOINED = re.compile(r"[-¬\xad]?[ \x02\x03]{0,20}\x01[ \x01-\x03]*")
_DAMAGED = re.compile(r"(?<!\w)\w*+\x05[\w\x05]*")
_RUN_ON = re.compile(r"(?<=[\w.,;:!?])\x06+(?=\w)")
_LETTERS = re.compile("char|letter", re.IGNORECASE)
_HYPHENATED = re.compile(r"(?<=[^\W\d])[-¬\xad] ?[\x02\x03][ \x02\x03]*(?=([^\W\d]))")
_LOOSE_WORD = re.compile(r"\w+(?:['’.-]\w+)*|\S")
_UNIVERSAL_TAG = re.compile(r"UPosTag=(\w+)")
_TEXT_TAG = re.compile(r"<(?:\w+:)?text\s([^<>]*)")
_LANGUAGE_TAG = re.compile(r"<(?:\w+:)?language\s([^<>]*)")
# In VRT, nothing follows an utterance's tag but lines of tokens.
_UTTERANCE = re.compile(r"<u\s[^<>]*\bwho=[^<>]*>(?:[^\S\n]*\S|\s*<w[ >])")
# Where a header has a date, from the best place down. Its own publicationStmt dates only the file.
_DATE_PLACES = ("sent", "origDate", "origin", "rec_date", "creation", "firstEdition", "sourceDesc")
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore", "to", "notAfter")
_LATER_HISTORY = {"acquisition", "additional", "binding", "provenance"}


class _RefusedError(Exception):
    """The message is the problem and its remedy."""


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    root = root_of(head)
    if not root:
        return None
    if root["name"] not in _ROOTS and not (root["name"] == "text" and _UTTERANCE.search(head.text)):
        return None
    text = _TEXT_TAG.search(head.text)
    tags = [attributes_of(text[1]) if text else {}, attributes_of(root["attributes"])]
    used = [attributes_of(tag) for tag in _LANGUAGE_TAG.findall(head.text)]
    used.sort(key=lambda tag: tag.get("usage", "").zfill(3), reverse=True)
    stated = [tag.get("xml:lang") or tag.get("lang") for tag in tags]
    stated += [tag.get("ident") or tag.get("id") for tag in used]
    return {"language": declared_language(*stated)}


def _prose(parts: list[str]) -> str:
    """One line, with the words that a line's or a page's end had parted made whole."""
    text = " ".join("".join(parts).replace(_SENTENCE, " ").split())
    if _QUOTATION in text:
        text = " ".join(_RUN_ON.sub(" ", text).replace(_QUOTATION, "").split())
    if _NO_BREAK in text:
        text = _JOINED.sub("", text)
    if _LINE_BREAK in text or _PAGE_BREAK in text:
        text = _HYPHENATED.sub(lambda match: "" if match[1].islower() else "-", text)
        text = " ".join(text.replace(_LINE_BREAK, " ").replace(_PAGE_BREAK, "").split())
    if _LOST_LETTERS in text:
        text = " ".join(_DAMAGED.sub("", text).split())
    return text


@dataclass
class _Token:
    """An open <w>, and the words inside it, as a contraction has."""

    attributes: dict[str, str]
    parts: list[str] = field(default_factory=list)
    inner: list[Token] = field(default_factory=list)

    def words(self) -> list[Token]:
        stated = self.attributes
        if self.inner or not (form := _prose(self.parts) or stated.get("norm", "")):
            return self.inner
        universal = _UNIVERSAL_TAG.search(stated.get("msd", ""))
        tag = stated.get("pos") or stated.get("c5") or (universal[1] if universal else "")
        return [Token(form, (stated.get("lemma") or stated.get("hw", "")).strip(), tag)]


@dataclass
class _Marked:
    """A stretch of text that the source has marked as these words."""

    text: str
    words: list[Token]


@dataclass
class _Choice:
    """An open <choice> or <app>: how long each list was before it, and the best rank so far."""

    depth: int
    lengths: list[tuple[list[Any], int]]
    rank: int = 0

    def takes(self, name: str) -> bool:
        """Whether this reading is the best yet. If so, the one before it is taken back."""
        rank = 1 if name in _SECOND_BEST else 2
        if rank <= self.rank:
            return False
        self.rank = rank
        for gathered, length in self.lengths:
            del gathered[length:]
        return True


def _sentences(paragraph: list[str | _Marked]) -> Iterator[tuple[str, list[Token]]]:
    """Where no <s> says otherwise, a sentence ends with its punctuation."""
    has_marks = _SENTENCE in paragraph
    parts: list[str] = []
    words: list[Token] = []
    loose: list[str] = []
    for item in [*paragraph, _SENTENCE]:
        if isinstance(item, str) and item != _SENTENCE:
            parts.append(item)
            loose.append(item)
            continue
        if loose:
            words += map(Token, _LOOSE_WORD.findall(_prose(loose)))
            loose.clear()
        is_over = words and not has_marks and words[-1].form in (".", "!", "?")
        if isinstance(item, str) or (is_over and item.words[0].form[0].isalnum()):
            if words:
                text = _prose(parts)
                yield text if " " in text else " ".join(word.form for word in words), words
            parts, words = [], []
        if isinstance(item, _Marked):
            parts.append(item.text)
            words += item.words


class _Gatherer:
    """Takes expat's events. Finished documents collect in `documents`."""

    def __init__(self, reader: SpanReader) -> None:
        self.documents: list[Document] = []
        self._reading = reader
        self._open: list[str] = []
        self._hidden_from = self._in_text = 0
        self._tokens: list[_Token] = []
        self._choices: list[_Choice] = []
        self._fields: dict[str, str] = {}
        self._dates: dict[str, str] = {}
        self._noted: tuple[dict[str, str], str, int, list[str]] | None = None
        self._is_first_edition = False
        self._paragraphs: list[list[str | _Marked]] = [[]]
        self._characters = self._marked = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        parent = self._open[-1] if self._open else ""
        if name == "text" and not parent:
            name = "bncDoc"
        elif name in _QUOTATIONS and _DIVISION.fullmatch(parent):
            name = "p"
        self._open.append(name)
        if len(self._open) > MAX_DEPTH:
            raise _RefusedError(f"tags are nested more than {MAX_DEPTH:,} deep. Close them.")
        if self._hidden_from:
            if not self._in_text and not self._noted:
                self._start_in_header(name, parent, attributes)
        elif name in _DOCUMENTS:
            self._fields = {"id": attributes.get("xml:id") or attributes.get("id", "")}
            self._dates = {}
        elif name in _BREAKS:
            # Editors put a page's end inside a word without saying so.
            usual = {"lb": _LINE_BREAK, "cb": _LINE_BREAK, "milestone": ""}.get(name, _PAGE_BREAK)
            self._add({"no": _NO_BREAK, "yes": " "}.get(attributes.get("break", ""), usual))
        elif self._is_left_out(name, parent, attributes):
            self._hidden_from = len(self._open)
            if name == "gap":
                size = attributes.get("unit", "") + attributes.get("extent", "")
                self._add(_LOST_LETTERS if _LETTERS.search(size) else " ")
        elif name in _ALTERNATIVES and not (name == "rdgGrp" and self._choices):
            lists: list[list[Any]] = [self._paragraphs, self._paragraphs[-1]]
            lists += [each for token in self._tokens for each in (token.parts, token.inner)]
            self._choices.append(_Choice(len(self._open), [(each, len(each)) for each in lists]))
        elif name in _QUOTATIONS:
            self._add(_QUOTATION)
        elif name in _WORDS:
            # Inside a word, <c> and <pc> are only characters.
            if name == "w" or not self._tokens:
                self._tokens.append(_Token(attributes))
            else:
                self._open[-1] = "hi"
        else:
            self._in_text += name in _TEXTS
            self._boundary(name)

    def end(self, _: str) -> None:
        depth, name = len(self._open), self._open.pop()
        if self._hidden_from:
            if self._noted and self._noted[2] == depth:
                (found, key, _depth, parts), self._noted = self._noted, None
                found[key] = found.get(key) or _prose(parts)
            if depth == self._hidden_from:
                self._hidden_from = 0
        elif self._choices and self._choices[-1].depth == depth:
            self._choices.pop()
        elif name in _WORDS:
            self._end_word()
        elif name in _DOCUMENTS:
            self._end_document()
        else:
            self._boundary(name)
            self._in_text -= name in _TEXTS

    def data(self, text: str) -> None:
        if self._noted:
            self._noted[3].append(text)
        elif not self._hidden_from and not (self._open[-1] in _WITHOUT_TEXT and text.isspace()):
            self._add(text)

    def entity(self, name: str, is_parameter: bool) -> None:
        """One that a DTD would define. Most have the names that they have in HTML."""
        if character := html5.get(f"{name};"):
            self.data(character)
        elif not is_parameter:
            self._reading.report.left_out["entities that only a DTD defines"] += 1

    def _is_left_out(self, name: str, parent: str, attributes: dict[str, str]) -> bool:
        return (
            name in _LEFT_OUT
            or (name == "div" and attributes.get("type", "").lower() in _LEFT_OUT_DIVISIONS)
            or (name == "app" and "from" in attributes)  # It points to text that stands elsewhere.
            or (name == "am" and parent == "expan")
            or (parent in _ALTERNATIVES and name != "rdgGrp" and not self._choices[-1].takes(name))
        )

    def _start_in_header(self, name: str, parent: str, attributes: dict[str, str]) -> None:
        depth = len(self._open)
        if name in ("bibl", "biblFull", "biblStruct"):
            self._is_first_edition = attributes.get("type") == "firstEdition"
        elif name in ("title", "author") and (parent == "titleStmt" or "sourceDesc" in self._open):
            self._noted = self._fields, name, depth, []
        elif name == "idno" and parent == "publicationStmt":
            self._noted = self._fields, "id", depth, []
        elif name == "creation" and attributes.get("date", "").strip("0"):
            self._dates[name] = attributes["date"]
        elif name == "correspAction" and attributes.get("type") == "sent":
            self._open[-1] = "sent"
        elif name in ("date", "origDate", "rec_date") and _LATER_HISTORY.isdisjoint(self._open):
            place = next((place for place in _DATE_PLACES if place in self._open), "")
            if place == "sourceDesc" and self._is_first_edition:
                place = "firstEdition"
            stated = filter(None, map(attributes.get, _DATE_ATTRIBUTES))
            self._dates.setdefault(place, next(stated, ""))
            self._noted = self._dates, place, depth, []

    def _add(self, text: str) -> None:
        if self._tokens:
            self._tokens[-1].parts.append(text)
        elif self._in_text:
            self._paragraphs[-1].append(text)
        self._characters += len(text)

    def _boundary(self, name: str) -> None:
        if name == "s":
            self._add(_SENTENCE)
        elif name in _SPACES:
            self._add(" ")
        elif name in _BLOCKS and self._paragraphs[-1]:
            self._paragraphs.append([])
            if self._characters > MAX_DOCUMENT_CHARACTERS:
                self._end_document()

    def _end_word(self) -> None:
        token = self._tokens.pop()
        text, words = "".join(token.parts), token.words()
        if self._tokens:
            self._tokens[-1].parts.append(text)
            self._tokens[-1].inner += words
        elif self._in_text:
            self._paragraphs[-1].append(_Marked(text, words) if words else text)
            self._marked += len(words)

    def _end_document(self) -> None:
        paragraphs, self._paragraphs = self._paragraphs, [[]]
        date = next(filter(None, map(self._dates.get, _DATE_PLACES)), "")
        loose = (item for paragraph in paragraphs for item in paragraph if isinstance(item, str))
        # An edition may mark just the odd word.
        if self._marked and self._marked >= sum(len(_prose([text]).split()) for text in loose):
            sentences = [each for paragraph in paragraphs for each in _sentences(paragraph)]
            lines, annotated = [text for text, _ in sentences], [words for _, words in sentences]
        else:
            texts = ([x if isinstance(x, str) else x.text for x in each] for each in paragraphs)
            lines, annotated = list(filter(None, map(_prose, texts))), None
        fields = {**self._fields, "date": date}
        self.documents += file_document(fields, lines, self._reading, annotated)
        self._characters = self._marked = 0


def _refuse_entity(name: str, is_parameter: bool, *rest: str | None) -> None:
    if not is_parameter and not rest[-1]:  # One with a notation only names a picture.
        raise _RefusedError(
            "XML that declares entities is refused, as they can expand without limit. "
            "If you trust the file, expand them first: xmllint --noent --dropdtd."
        )


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    gatherer, parser = _Gatherer(reader), expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # So an unknown entity is handed over, and is no error.
    parser.StartElementHandler, parser.EndElementHandler = gatherer.start, gatherer.end
    parser.CharacterDataHandler, parser.SkippedEntityHandler = gatherer.data, gatherer.entity
    parser.EntityDeclHandler = _refuse_entity
    blank_lines = None
    for line, data, last in frames:
        if not reader.is_text(line, data.decode("utf-8", "surrogateescape")):
            return
        if blank_lines is None:  # Nothing may stand before a declaration.
            blank_lines = data.count(b"\n", 0, data.index(b"<"))
            data = data[data.index(b"<") :]
        problem = None
        try:
            parser.Parse(data, last)
        except expat.ExpatError as error:
            problem = f"broken XML ({expat.ErrorString(error.code)}). Mend it, or copy it again."
        except _RefusedError as error:
            problem = str(error)
        yield from gatherer.documents
        gatherer.documents.clear()
        if problem:
            reader.fault(parser.CurrentLineNumber + blank_lines, problem)
            return


TEI = Format(("tei", "bnc"), _recognise, _read, lambda options: TAGS, splits=False)
