"""Undo what saving, exporting and printing did to a text. `--verbatim` turns it all off.

A pattern that many texts meet starts with a plain character, which is found many times faster.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from corpora.readers.faults import SpanReader
from corpora.readers.wrapping import margin_of, unwrapped, with_whole_words

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

GUTENBERG_START = re.compile(
    r"^[ \t]*\*(?:\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG(?:[^*]{0,300}\*\*\*|.*)"
    r"|END\*? ?THE SMALL PRINT.*)",
    re.MULTILINE | re.IGNORECASE,
)
_GUTENBERG_END = re.compile(
    r"^[ \t]*(?:\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
    r"|End of (?:the |this )?Project Gutenberg(?:'s|’s| E-?(?:book|text)))",
    re.MULTILINE | re.IGNORECASE,
)
_GUTENBERG_CREDIT = re.compile(
    r"\A\s*(?:Produced by|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|produced) by)"
    r".*(?:(?:\n.+){1,5}(?=\n\n))?",
    re.IGNORECASE,
)

_MISSING_VALUES = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])
_ENDS_IN_BRACKET = re.compile(r"\] *$", re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"^ *[\[<] ?(?:(?:deleted|removed)(?: by \w+)?|(?:media|image|video) omitted) ?[\]>] *$",
    re.MULTILINE | re.IGNORECASE,
)

_EXCEL_ESCAPE = re.compile(r"_x000D_\n?|_x00[01][0-9A-F]_", re.IGNORECASE)
_ESCAPE = re.compile(
    r"(?P<gap>(?:\\{1,2}[nrt])+)|\\(?P<quote>[\"'/])"
    r"|(?P<codes>(?:\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}|\\x[89a-fA-F][0-9a-fA-F])+)"
)
# Paths, TeX, programs, and talk of the escapes themselves.
_MEANT_BACKSLASH = re.compile(
    r"""\b[A-Z]:\\|\\[a-mo-qsv-wyzA-TV-Z]|\w\((?:\w+, ?)?[a-z]?\\?["']|`[^` ]*\\|= ?["']"""
    r"|(?<![\w.!?,])\\(?:nu|neq|nabla|rho|right\w*|times|theta|tau)\b|\\[a-z]+\{"
    r"""|(?<![\w.!?,])["'](?:\\[nrt])+["']|\w (?:\\[nrt])+(?:[.,]| [a-z])"""
    r"|\b(?:escapes?|codes?|sequences?|characters?|point|string|writ\w+) \\[uUx]\w{2,4}\W?(?: |$)"
    r"|(?:^| )\\[uUx]\w+ (?:is|stands|means|gives)\b"
)

# UTF-8 that was read as Windows-1252, Latin-1 or Mac Roman.
# A word in capitals may well end in Ã before a closing mark.
_LATER_BYTE = "[\x80-¿ŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]"
_MAYBE_GARBLED = re.compile("[Â-ô‚√][^!-~]")
_GARBLED = re.compile(
    f"[Â-ß](?![«»‘’“”…–—‹›®™\xa0]){_LATER_BYTE}|[ÂÃ](?<![A-Z].)(?:{_LATER_BYTE}| )"
    f"|[à-ô]{_LATER_BYTE}{{2}}|‚Ä|√[©®†°≠≥∫±ßº∂§ü]"
)

_COLOUR = re.compile(r"\x1b\[[\d;]{1,30}m")
_BLOCK_TAGS = "p|div|li|ul|ol|dl|dd|dt|h[1-6]|blockquote|pre|table|tr|td|th|section|article|br|hr"
_INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|sub|sup|small|big|code|tt|strike|del|ins|mark|abbr|cite|q|img"
    "|wbr|center|tbody|thead|html|head|body|figure|figcaption|iframe|italic|bold|o:p"
)
_TAG = re.compile(
    rf"<(?P<closing>/?)(?:jats:)?(?P<name>(?P<block>{_BLOCK_TAGS})|{_INLINE_TAGS})"
    r"""(?P<attributes>(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*)\s*/?>"""
    r"(?! (?:tag|element)s?\b)",
    re.IGNORECASE,
)
_UNSHOWN = re.compile(r"<!--[^<]*?-->|<(script|style)\b[^<>]*>[^<]*</\1>", re.IGNORECASE)
_NEVER_CLOSED = frozenset(["br", "hr", "p", "li", "wbr"])

_MARKDOWN = re.compile(
    r"\]\((?:https?://|www\.|\.{0,2}/)[^\s)]+|^```\w*$|(?<![\w*])\*\*\w[^*\n]{0,200}\*\*(?![\w*])",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\A---\n\w[\w-]*:(?s:.*?)\n(?:---|\.\.\.)$", re.MULTILINE)
_MARKDOWN_NOTE = re.compile(r"\[\^\w+\]:?")

_RAISED = "¹²³⁴⁵⁶⁷⁸⁹⁰"
_RAISED_NUMBER = re.compile(rf"[{_RAISED}]+(?:[,˒–][{_RAISED}]+)*(?!\w)")
_NOTE = r"\[(?:\^?[1-9]\d{0,2}|citation needed)\]"
_BRACKETED_NUMBER = re.compile(rf"{_NOTE}(?:{_NOTE})*(?![\w(\[])")
_NOTED = re.compile(rf"""(?:(?P<word>[^\W\d_{_RAISED}]{{2,}})|\w\)?[.,;:!?"”’»]+\)?)\Z""")
_SQUARED = re.compile(r"..|sin|cos|tan|log|sec|min|chi|eta|inch|(?:kilo|centi)?met(?:re|er)s?")
_PROGRAM = re.compile(r"\[0\]|[=`{]|\b(?:array|index|element)\b")

_RUNS_ON = re.compile(r"\n(?<=[^\n.!?]\n)[ \t]*[^\W\dA-Z]")
_BROKEN = re.compile(r"\n(?:(?<=\w[-\u2010\xad¬]\n)|(?<=\w- \n))")


def _without_licence(text: str, reader: SpanReader) -> str:
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return text
    books = GUTENBERG_START.split(text)[1:]
    bodies = (_GUTENBERG_CREDIT.sub("", _GUTENBERG_END.split(book, 1)[0]) for book in books)
    return "\n\n".join(bodies) if books else text


def _without_placeholders(text: str, reader: SpanReader) -> str:
    is_possible = ">" in text or _ENDS_IN_BRACKET.search(text)
    return _PLACEHOLDER.sub("", text) if is_possible else text


def _without_excel_escapes(text: str, reader: SpanReader) -> str:
    return _EXCEL_ESCAPE.sub(lambda match: " " if match[0][5] == "9" else "\n", text)


def _unescaped(text: str, reader: SpanReader) -> str:
    return "\n".join(
        _ESCAPE.sub(_character, line)
        if "\\" in line and not _MEANT_BACKSLASH.search(line)
        else line
        for line in text.split("\n")
    )


def _character(match: re.Match[str]) -> str:
    if gap := match["gap"]:
        return "\n" * (gap.count("n") or gap.count("r")) or " "
    if match["quote"]:
        return match["quote"]
    decoded = match[0].encode().decode("unicode_escape")
    # Bytes of UTF-8 come out garbled, which the next repair mends.
    decoded = decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return decoded.replace("\r", "\n").replace("\0", " ")


def _ungarbled(text: str, reader: SpanReader) -> str:
    if not _MAYBE_GARBLED.search(text):
        return text
    from ftfy import fix_encoding

    lines = text.split("\n")
    return "\n".join(fix_encoding(line) if _GARBLED.search(line) else line for line in lines)


def _without_tags(text: str, reader: SpanReader) -> str:
    """Only known tags count. One that opens must close or have attributes, unlike `a<b>c`."""
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closing"]} | _NEVER_CLOSED
    # With --lines wrapped, only a blank line ends a paragraph.
    gap = "\n\n" if reader.options.lines_are_wrapped else "\n"

    def shown(tag: re.Match[str]) -> str:
        is_markup = tag["attributes"] or tag["name"].lower() in closed
        return gap * bool(tag["block"]) if is_markup else tag[0]

    return _TAG.sub(shown, _UNSHOWN.sub("", text))


def _without_markdown(text: str, reader: SpanReader) -> str:
    is_declared = "markdown" in reader.details
    is_hinted = any(hint[0] in text and hint in text for hint in ("](", "```", "**"))
    if not (is_declared or (is_hinted and _MARKDOWN.search(text))):
        return text
    line_end = " " if is_declared and not reader.options.lines_are_sentences else "\n"
    source = _MARKDOWN_NOTE.sub("", _FRONT_MATTER.sub("", text))
    prose = "\n\n".join(_markdown_blocks(_markdown_parser(is_declared), source, line_end))
    return text if prose.split("\n\n") == text.strip().split("\n\n") else prose


@cache
def _markdown_parser(indents_are_code: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser if indents_are_code else parser.disable("code")


def _markdown_blocks(parser: "MarkdownIt", source: str, line_end: str) -> Iterator[str]:
    gaps = {"softbreak": line_end, "hardbreak": "\n", "image": ""}
    for block in parser.parse(source):
        if block.type == "html_block":
            yield block.content
        elif block.children:
            yield "".join(gaps.get(token.type, token.content) for token in block.children)


def _without_note_marks(marks: re.Pattern[str], text: str) -> str:
    def kept(mark: re.Match[str]) -> str:
        before = _NOTED.search(text, max(mark.start() - 12, 0), mark.start())
        if not before:
            return mark[0]
        is_power = mark[0] in "²³" and _SQUARED.fullmatch(before["word"] or "")
        return mark[0] if is_power else ""

    return marks.sub(kept, text)


def _without_raised_marks(text: str, reader: SpanReader) -> str:
    return _without_note_marks(_RAISED_NUMBER, text)


def _without_bracketed_marks(text: str, reader: SpanReader) -> str:
    mended = _without_note_marks(_BRACKETED_NUMBER, text)
    return text if mended == text or _PROGRAM.search(text) else mended


def _unwrapped(text: str, reader: SpanReader) -> str:
    if reader.options.lines != "paragraph":
        return text
    margin = reader.details.get("margin") or (_RUNS_ON.search(text) and margin_of(text))
    return unwrapped(text, margin) if margin else text


def _unbroken(text: str, reader: SpanReader) -> str:
    options = reader.options
    if options.lines_are_sentences or not ("\r" in text or _BROKEN.search(text)):
        return text
    return with_whole_words(text, options.language or "en", options.lines_are_wrapped)


class Repair(NamedTuple):
    """`mend` is tried on a text that holds one of the `marks`. To find a character costs little."""

    name: str
    marks: str
    mend: Callable[[str, SpanReader], str]


REPAIRS = (
    Repair("Project Gutenberg's header and licence", "*", _without_licence),
    Repair("spreadsheet escapes", "_", _without_excel_escapes),
    Repair("colour codes", "\x1b", lambda text, reader: _COLOUR.sub("", text)),
    Repair("backslash escapes", "\\", _unescaped),
    Repair("garbled accents", "ÃÂâÄÅÐÑÎØÙð€¸º¤√\x80", _ungarbled),
    Repair("placeholders", "[<", _without_placeholders),
    Repair("Markdown", "[`*#_|", _without_markdown),
    Repair("HTML tags", "<", _without_tags),
    Repair("wrapped lines", "\n", _unwrapped),
    Repair("broken words", "\r\n", _unbroken),
    Repair("footnote marks", _RAISED, _without_raised_marks),
    Repair("footnote marks", "[", _without_bracketed_marks),
)
_MARKS = "".join(dict.fromkeys(mark for repair in REPAIRS for mark in repair.marks))
_ANY_MARK = re.compile(f"[{re.escape(_MARKS)}]")
_SHORT = 200  # Below this, one search is quicker than one for each mark.
_TRIGGERS = [(repair, "".join(filter(str.isascii, repair.marks))) for repair in REPAIRS]


def repaired(text: str, reader: SpanReader) -> str:
    """The text after each repair in turn, with those that changed it counted in the report."""
    if len(text) < _SHORT:
        if text in _MISSING_VALUES:
            reader.report.repairs["placeholders"] += 1
            return ""
        if not _ANY_MARK.search(text):
            return text
    done = set()
    for (name, marks, mend), ascii_marks in _TRIGGERS:
        for mark in ascii_marks if text.isascii() else marks:
            if mark in text:
                if (mended := mend(text, reader)) != text:
                    text = mended
                    done.add(name)
                break
    if done:
        reader.report.repairs.update(done)
    return text
