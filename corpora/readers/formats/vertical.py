"""VRT, the Corpus Workbench's vertical text: a token a line, with its lemma and tag after tabs.

Each <text> is a document. A file without any has <doc> or <speech>, or else each sentence is one.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from corpora.document import Document, Token
from corpora.errors import InputError
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, Framing, Head, decode_entities
from corpora.readers.formats.conllu import whole_compound
from corpora.readers.formats.markup import attributes_of, declared_language
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

MAX_TEXT_BYTES = 32 << 20
_MAX_REMEMBERED_LINES = 200_000

# What ends a record, by the element that makes a document. The first that a file has counts.
_RECORD_ENDS = {
    "text": rb"</text>[ \t\r]{0,100}\n",
    "doc": rb"</doc>[ \t\r]{0,100}\n",
    "speech": rb"</speech>[ \t\r]{0,100}\n",
    "s": rb"</s(?:entence)?>[ \t\r]{0,100}\n",
    "": rb"\n(?:[.!?](?:\t[^\n]{0,100})?)?\r?\n",
}
_SENTENCES = ("s", "sentence")
_BLOCKS = ("p", "paragraph", "head", "seg", "u", "speech", "doc", "text")
_FULL_STOPS = (".", "!", "?")
# A token's line can open with "<" and end with "<unknown>", but it has no "=" after its first word.
_TAG = re.compile(
    r"<(/?)([^\W\d][\w.:-]*)(\s++[\w.:-]++\s*+=.*| [^\t]*|/?)>|<[!?][^\t]*>|<!--.*-->"
)
_DECLARATION = re.compile(r"#vrt positional-attributes:?(.*?)(?:-->|$)", re.MULTILINE)
_NAMES = {
    "form": ("word", "form", "token"),
    "lemma": ("lemma", "lem", "hw", "baseform", "lempos", "lemmacomp"),
    "tag": ("pos", "tag", "upos", "xpos", "postag"),
}
_NO_LEMMA = {"<unknown>", "<UNKNOWN>", "UNKNOWN", "@card@", "@ord@", "_", "__UNDEF__"}
_WITH_CLASS = re.compile(r".+-[a-z]")


def _recognise(element: str, head: Head, options: ReadOptions) -> Details | None:
    if "\t" not in head.text and "<" not in head.text and not _is_named(head, options):
        return None
    if element and f"<{element}" not in head.text:
        return None
    tags: dict[str, str] = {}
    rows = []
    for line in map(str.strip, head.text.split("\n", 2000)[:2000]):
        if tag := line.startswith("<") and _TAG.fullmatch(line):
            tags.setdefault("s" if tag[2] in _SENTENCES else tag[2], tag[3] or "")
        elif line and not line.startswith("#vrt"):
            rows.append(line.split("\t"))
    if element != next((name for name in _RECORD_ENDS if name in tags), ""):
        return None
    declared = _DECLARATION.search(head.text)
    if not (declared or options.format or _are_tokens(rows, tags, head, options)):
        return None
    stated = attributes_of(tags.get(element, ""))
    columns = _declared_columns(declared[1], head) if declared else _guessed_columns(rows)
    lemmas = _column([row for row in rows if row[0].isalpha()], columns["lemma"])
    return {
        **columns,
        "element": element,
        "has_sentences": "s" in tags,
        # Some files only ever open their elements.
        "closes_texts": f"</{element}>" in head.text or head.text.count(f"<{element}") < 2,
        "closes_sentences": any(f"</{name}>" in head.text for name in _SENTENCES),
        "has_tabs": 2 * sum(len(row) > 1 for row in rows) > len(rows),
        "has_classes": _share(list(map(_WITH_CLASS.fullmatch, lemmas))) > 0.9,
        "language": declared_language(*map(stated.get, ("xml:lang", "lang", "language"))),
    }


def _is_named(head: Head, options: ReadOptions) -> bool:
    return bool(options.format) or head.has_suffix("vrt|vert")


def _share(findings: list[Any]) -> float:
    return sum(map(bool, findings)) / max(len(findings), 1)


def _column(rows: list[list[str]], place: int | None) -> list[str]:
    return [row[place] for row in rows if place is not None and place < len(row)]


def _are_tokens(
    rows: list[list[str]], tags: dict[str, str], head: Head, options: ReadOptions
) -> bool:
    if _share([" " not in row[0] and not _has_markup(row[0]) for row in rows]) < 0.8:
        return False
    has_tabs = _share([len(row) > 1 and len(row[1].split()) < 4 for row in rows]) >= 0.8
    if _is_named(head, options) or "s" in tags or (has_tabs and _TAG.match(head.lines[0])):
        return True
    if options.text_fields or "global.columns" in head.text:
        return False
    # A tagger's bare output has its punctuation among the words, as a list of words has not.
    if not has_tabs or not any(row[0] in _FULL_STOPS for row in rows):
        return False
    return None not in _guessed_columns(rows).values()


def _has_markup(cell: str) -> bool:
    return cell.startswith("<") and "</" in cell


def _declared_columns(declaration: str, head: Head) -> dict[str, int | None]:
    names = [name.rstrip("/") for name in declaration.lower().split()]
    columns = {
        role: next((names.index(name) for name in spellings if name in names), None)
        for role, spellings in _NAMES.items()
    }
    if columns["form"] is None:
        line = head.text.count("\n", 0, head.text.index("#vrt positional")) + 1
        raise InputError(
            f'{head.name}, line {line}: positional-attributes names no "word". '
            "Give the column of words that name."
        )
    return columns


def _guessed_columns(rows: list[list[str]]) -> dict[str, int | None]:
    """Lemmas mostly start as their words do. Tags are the first other column, capitals first."""
    form = int(_share([row[0].isdecimal() and len(row) > 1 for row in rows]) > 0.9)
    rows = [row for row in rows if len(row) > form and row[form][:1].isalpha()]
    lemmas, tags = [], []
    for place in range(form + 1, min(max(map(len, rows), default=0), 50)):
        pairs = [(row[form].lower(), row[place]) for row in rows if place < len(row)]
        pairs = [(word, cell.strip("|")) for word, cell in pairs if cell not in _NO_LEMMA]
        if _share([cell.lower().startswith(word[:2]) for word, cell in pairs]) > 0.4:
            # One that repeats the words, or only spells out contractions, is no better than none.
            others = [cell.lower() != word and "|" not in cell for word, cell in pairs]
            lemmas.append((_share(others) < 0.03, place))
        elif _share([cell[:1].isalpha() for _, cell in pairs]) > 0.5:
            tags.append((_share([cell[:1].isupper() for _, cell in pairs]) < 0.5, place))
    lemma, tag = (min(found)[1] if found else None for found in (lemmas, tags))
    return {"form": form, "lemma": lemma, "tag": tag}


def _word(line: str, details: Details) -> Token:
    cells = line.split("\t")
    form, lemma, tag = (
        decode_entities(cells[place].strip()) if place is not None and place < len(cells) else ""
        for place in (details["form"], details["lemma"], details["tag"])
    )
    if "|" in lemma and "|" not in form:
        parts = lemma.strip("|").split("|")
        if tag.count("|") == lemma.count("|"):  # a contraction, which counts as its first word
            lemma, tag = parts[0], tag.strip("|").partition("|")[0]
        else:
            is_compound = lemma[0] != "|" and _is_compound(form.lower(), parts)
            lemma = "#".join(parts) if is_compound else parts[0]
    lemma = whole_compound(lemma, form)
    if details["has_classes"] and _WITH_CLASS.fullmatch(lemma):
        lemma = lemma[:-2]
    return Token(form, "" if lemma in _NO_LEMMA else lemma, "" if tag == "_" else tag)


def _is_compound(form: str, parts: list[str]) -> bool:
    """Bars also part the lemmas that a tagger could not choose from. Each is a whole word."""
    first, last = parts[0][:2].lower(), parts[-1][:2].lower()
    is_long = len(form) >= max(len("".join(parts)) - 2, 5)
    return is_long and form.startswith(first) and (first != last or last in form[2:])


def _document(sentences: list[list[Token]], fields: dict[str, str] | None) -> Iterator[Document]:
    if sentences := [words for words in sentences if words]:
        text = "\n".join(" ".join([word.form for word in words]) for words in sentences)
        yield Document((fields or {}).get("title", ""), text, True, sentences, fields or None)


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    details = reader.details
    element = details["element"] if details["element"] != "s" else None
    has_sentences = details["has_sentences"]
    breaks = {*_SENTENCES, *_BLOCKS}
    known: dict[str, Token] = {}  # Most lines have come before, which saves both time and memory.
    fields: dict[str, str] | None = None  # None outside any text
    open_sentence = ""
    for frame in frames:
        words: list[Token] = []
        sentences = [words]
        for number, line in frame.lines():
            if word := known.get(line):
                pass
            elif not reader.is_text(number, line):
                continue
            elif not (bare := line.strip()) or bare.startswith("#vrt "):
                if has_sentences:
                    continue
            elif bare[0] == "<" and (tag := _TAG.fullmatch(bare)):
                if tag[2] == element is not None:
                    yield from _document(sentences, fields)
                    fields, sentences = None if tag[1] else _fields(tag[3]), []
                    open_sentence = ""
                elif tag[2] in _SENTENCES:
                    open_sentence = "" if tag[1] or bare.endswith("/>") else tag[2]
                elif tag[2] not in breaks:
                    continue
            elif details["has_tabs"] and "\t" not in line and " " in bare:
                reader.misfit(number, "not a tag, nor a token with tabs between its attributes.")
                continue
            elif (word := _word(line, details)).form:
                if len(known) >= _MAX_REMEMBERED_LINES:
                    known.clear()
                known[line] = word
            else:
                continue
            if word:
                words.append(word)
                if has_sentences or word.form not in _FULL_STOPS:
                    continue
            if fields is None:
                yield from _document(sentences, None)
                sentences = []
            words = []
            sentences.append(words)
        # A frame ends inside a text only if that is past the limit, or was never closed.
        yield from _document(sentences, fields)
        unclosed = fields is not None and details["closes_texts"] and element
        if frame.last and (name := unclosed or (details["closes_sentences"] and open_sentence)):
            last = frame.line + frame.data.rstrip().count(b"\n")
            reader.fault(last, f"the file ends before </{name}>. Add it, or copy the file again.")


def _fields(attributes: str) -> dict[str, str]:
    stated = attributes_of(attributes).items()
    return {name: text for name, value in stated if (text := decode_entities(value).strip())}


def _framing(element: str, options: ReadOptions) -> Framing:
    pauses = (b"</s>", b"</sentence>", b"\n")
    return Framing(re.compile(_RECORD_ENDS[element]), "line", MAX_TEXT_BYTES, pauses)


TEXTS, DOCS, SPEECHES, SENTENCES, TOKENS = (
    Format(("vrt",), partial(_recognise, element), _read, partial(_framing, element))
    for element in _RECORD_ENDS
)
