"""CirrusSearch dumps: JSON lines, in which an indexing order precedes each page.

A page's `text` ends with its reference list, and nothing marks where. So its wikitext is cleaned
instead, as a dump's is. Only a record without wikitext has its citations told by their shape.
"""

import re
from collections.abc import Iterator

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, Head, decode_entities
from corpora.readers.formats.json_records import Record, first_record, line_records, with_texts
from corpora.readers.formats.mediawiki import prose_of, wiki_of
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details
from corpora.wikitext import Wiki

# In old dumps a caret starts each footnote. Between two words or numbers it is arithmetic.
_FOOTNOTES = re.compile(r"""\^(?:(?<=  \^)|(?<=[.!?"”)] \^)|(?<![^\n]\^)) (?![0-9]\b).*""")
_LANGUAGE = re.compile(r'"language"\s*:\s*"([\w-]+)"')
_REDIRECT = re.compile(r"\s*(?:#REDIRECT\b|Redirect to:)")
_PREFIXED_LINK = re.compile(r"\[\[[^\[\]|:\n]{1,40}:([^\[\]|\n]{1,255})")

_SENTENCE = re.compile(r".*?(?:[.!?][\"”)]?\s+|。\s*|\n\s*|\Z)", re.DOTALL)
_NAME = r"[^\W\da-z][\w'’-]{0,30}+\.?+"
_AUTHOR = rf"{_NAME}(?: {_NAME})?, {_NAME}(?: ?{_NAME}){{0,3}}"
_AUTHORS_AND_DATE = re.compile(
    rf"{_AUTHOR}(?:; {_AUTHOR}){{0,30}}(?:;? et al\.|, eds?\.)? \([\w ,]{{0,20}}\d{{4}}\w?\)\.\s*"
)
_QUOTED_TITLE = re.compile(r'"[^"\n]{1,300}"(?: \([\w ]{1,20}\))?\.\s+')
_NUMBER_OF_A_WORK = re.compile(r"\b(?:(?:ISBN|ISSN|OCLC|PMID|JSTOR|S2CID) \d|doi:10\.)")
_DIGIT = re.compile(r"[0-9]")
_DATE_OF_ACCESS = re.compile(
    r"^(?:Retrieved|Accessed)(?: on)? [\w ,]{0,16}\d{4}[\d-]*\.?\s*$"
    r"|^Archived (?:\(PDF\) )?from the original\b"
    r"|(?:^Abgerufen|[,;] abgerufen) am \d|\(consulté le \d|^Consultado (?:el|em) \d"
    r"|\bURL consultato (?:il |l')\d|^Geraadpleegd op \d|\[dostęp \d|^Дата обращения:? \d"
)
_MAX_CITATION_CHARACTERS = 300


def _is_order(record: Record) -> bool:
    return len(record) == 1 and isinstance(record.get("index"), dict)


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if not (options.format or _is_order(first_record(head))):
        return None
    language = _LANGUAGE.search(head.text)
    return {"language": language and language[1]}


def _articles(frames: Iterator[Frame], reader: SpanReader) -> Iterator[tuple[int, Record]]:
    for number, record in line_records(frames, reader):
        if _is_order(record):
            continue
        if "namespace" not in record or "title" not in record:
            reader.report.left_out["entries that are not pages"] += 1
        elif record["namespace"] not in (0, "0"):
            reader.report.left_out["pages outside the main namespace"] += 1
        elif _is_redirect(record, reader):
            reader.report.left_out["redirects"] += 1
        else:
            yield number, {"text": None, **record}


def _wiki(record: Record, reader: SpanReader) -> Wiki:
    return wiki_of(str(record.get("language") or "en"), reader.options)


def _is_redirect(record: Record, reader: SpanReader) -> bool:
    """The field `redirect` is no sign: it lists the redirects that lead to an article."""
    if record.get("page_type") == "redirect":
        return True
    if source := record.get("source_text"):
        return _wiki(record, reader).is_redirect(str(source))
    return bool(_REDIRECT.match(str(record.get("text"))))


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    for record, title, text in with_texts(_articles(frames, reader), reader):
        prose = None if reader.options.text_fields else _prose_of_source(record, text, reader)
        if prose is None:
            prose = decode_entities(_without_citations(_FOOTNOTES.sub("", text))).strip()
        if prose:
            yield Document(title, prose)
        else:
            reader.report.add_without_prose(title)


def _prose_of_source(record: Record, text: str, reader: SpanReader) -> str | None:
    """None if there is no wikitext, or if it only calls in its text from other pages."""
    source = record.get("source_text")
    if not isinstance(source, str) or record.get("content_model") not in (None, "wikitext"):
        return None
    listed = record.get("category")
    categories = set(map(str, listed)) if isinstance(listed, list) else set()

    def in_english(link: re.Match[str]) -> str:
        """No header gives the wiki's own name for categories."""
        target = link[1].replace("_", " ").strip()
        is_category = target[:1].upper() + target[1:] in categories
        return f"[[Category:{target}" if is_category else link[0]

    prose = prose_of(_PREFIXED_LINK.sub(in_english, source), _wiki(record, reader), reader)
    return prose if prose or len(text) <= len(source) else None


def _without_citations(text: str) -> str:
    kept, position = [], 0
    for start, end in _citations(text):
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]])


def _citations(text: str) -> Iterator[tuple[int, int]]:
    """Each stretch from authors or a title to a date of access or a number, with no prose in it."""
    start: int | None = None
    position = proven_to = 0
    after_authors = may_end_text = False
    while position < len(text):
        authors = _AUTHORS_AND_DATE.match(text, position)
        opening = authors or _QUOTED_TITLE.match(text, position)
        part = opening or _SENTENCE.match(text, position)
        assert part
        is_page = start is not None and part[0] in ("p. ", "pp. ")
        is_proof = not opening and (is_page or _ends_citation(part[0]))
        if opening or is_proof:
            start = position if start is None else start
            proven_to = part.end() if is_proof else proven_to
            may_end_text = may_end_text or is_proof or bool(authors)
        elif start is not None and _is_prose(part[0]):
            may_end_text = False
            if not after_authors:  # There, it may be a book's title.
                if proven_to > start:
                    yield start, proven_to
                start = None
        position, after_authors = part.end(), bool(authors)
    if start is not None and (may_end_text or proven_to > start):
        yield start, len(text) if may_end_text else proven_to


def _ends_citation(sentence: str) -> bool:
    if len(sentence) > _MAX_CITATION_CHARACTERS or not _DIGIT.search(sentence):
        return False
    if _NUMBER_OF_A_WORK.search(sentence) and not _is_prose(sentence):
        return True
    return bool(_DATE_OF_ACCESS.search(sentence))


def _is_prose(sentence: str) -> bool:
    """A citation's parts are short, and mostly capitalised. Scripts without case count as prose."""
    words = [word for word in sentence.split() if word[0].isalpha()]
    small = sum(not word[0].isupper() for word in words)
    return len(words) > 12 or 2 * small >= len(words) > 1 or sentence.rstrip().endswith("。")


CIRRUS = Format(("cirrus",), _recognise, _read)
