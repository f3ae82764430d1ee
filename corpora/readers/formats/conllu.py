"""CoNLL-U (Plus), with its own sentences and annotated words. Each sentence is a document."""

import itertools
import re
from collections.abc import Iterator

from corpora.document import Document, Token
from corpora.errors import InputError
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import BLOCKS, Format, Frame, Head
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_ANNOTATIONS = ["LEMMA", "UPOS", "XPOS", "HEAD", "DEPREL"]
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)", re.IGNORECASE)
_ID = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_JOINT = re.compile(r"(\w+)#(?=\w)")


def whole_compound(lemma: str, form: str) -> str:
    """Finnish treebanks mark a compound's joints in its lemma, in the place of a hyphen too."""
    if "#" not in lemma or "#" in form:
        return lemma
    return _JOINT.sub(lambda part: part[1] + "-" * (f"{part[1]}-".lower() in form.lower()), lemma)


class _Columns:
    """Where a word's line has what is read of it. Only the form must be there."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._form = names.index("FORM")
        self._id = names.index("ID") if "ID" in names else None
        self._annotations = [names.index(name) if name in names else None for name in _ANNOTATIONS]

    def is_comment(self, line: str) -> bool:
        """Where the ID does not come first, a word's line can start with a hash too."""
        if not line.startswith("#"):
            return False
        return self._id == 0 or line.startswith("# ") or self.word(line) is None

    def word(self, line: str) -> tuple[str, Token] | None:
        """The ID, and the word. Its head is still an ID."""
        cells = line.rstrip().split("\t")
        if len(cells) != len(self.names):
            return None
        number = "1" if self._id is None else cells[self._id]
        if not _ID.fullmatch(number):
            return None
        lemma, tag, own_tag, head, relation = (
            "" if at is None or cells[at] == "_" else cells[at] for at in self._annotations
        )
        head_id = int(head) if head.isdecimal() and len(head) < 10 else 0
        form = cells[self._form]
        return number, Token(form, whole_compound(lemma, form), tag or own_tag, head_id, relation)


def _declared(line: str) -> list[str] | None:
    match = _DECLARATION.match(line)
    return match[1].upper().split() if match else None


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    comments = itertools.takewhile(lambda line: line.startswith("#"), head.lines)
    if names := next(filter(None, map(_declared, comments)), None):
        if "FORM" not in names:
            line = head.text.count("\n", 0, head.text.lower().index("global.columns")) + 1
            raise InputError(
                f"{head.name}, line {line}: global.columns names no FORM, so the file holds no "
                "words. Save it with that column."
            )
        return {"columns": names}
    if options.format:
        return {}
    words = [line for line in head.lines if not line.startswith("#")]
    if words and words[0].startswith(("0.", "1\t", "1-")):
        annotated = any(line.startswith(("# sent_id", "# text =")) for line in head.lines)
        sound = sum(map(bool, map(_Columns(_COLUMNS).word, words)))
        if annotated or 2 * sound >= len(words):
            return {}
    return None


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    columns = _Columns(reader.details.get("columns", _COLUMNS))
    for frame in frames:
        for blank, lines in itertools.groupby(frame.lines(), lambda line: not line[1].strip()):
            if not blank and (document := _sentence(lines, columns, reader)):
                yield document


def _sentence(
    lines: Iterator[tuple[int, str]], columns: _Columns, reader: SpanReader
) -> Document | None:
    text, words, ranges = "", [], []
    ids: list[int] = []
    for number, line in lines:
        if not reader.is_text(number, line):
            return None
        if columns.is_comment(line):
            if match := _TEXT.match(line):
                text = match[1].strip()
            elif _declared(line) not in (None, columns.names):
                reader.fault(number, "the columns change here. Put the rest in a file of its own.")
                return None
        elif (word := columns.word(line)) is None:
            fields = " ".join(columns.names)[:200]
            reader.misfit(number, f"not a CoNLL-U word, which has {fields}, with tabs.")
            return None
        elif word[0].isdigit():  # Ranges repeat their words, and empty nodes are not in the text.
            words.append(word[1])
            ids.append(int(word[0]))
        elif "-" in word[0]:
            first, last = map(int, word[0].split("-"))
            ranges.append((word[1].form, slice(len(words), len(words) + last - first + 1)))
    if not words:
        return None
    if "ID" in columns.names and ids != list(range(1, len(ids) + 1)):  # some words were taken out
        places = {id: place for place, id in enumerate(ids, start=1) if id}
        words = [word._replace(head=places.get(word.head, 0)) for word in words]
    forms = [word.form for word in words]
    contractions = [(written, " ".join(forms[span])) for written, span in ranges]
    return Document("", text or " ".join(forms), True, [words], contractions=contractions)


CONLLU = Format(("conllu",), _recognise, _read, lambda options: BLOCKS)
