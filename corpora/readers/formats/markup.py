"""What the readers of markup share, and the refusal of markup that none of them reads."""

import re

from corpora.errors import InputError
from corpora.readers.faults import IF_PLAIN_TEXT
from corpora.readers.formats.base import Format, Framing, Head
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

# A whole file may stand on one line.
TAGS = Framing(re.compile(rb">"), "stretch of text")

_ROOT = re.compile(
    r"(?:\s|\ufeff|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
    r"<(?:[\w.-]+:)?(?P<name>[^\W\d][\w.-]*)(?=[\s/>])(?P<attributes>[^<>]*)",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_DECLARATION = re.compile(r"\s*<(?:\?xml|\?php|!DOCTYPE)", re.IGNORECASE)
_ONLY_TAGS = re.compile(r"(?:\s*<[^<>]+>)+\s*")
_END_TAG = re.compile(r"</[\w.:-]+\s*>|/>")
_OTHER_KINDS = {
    r"(?:%.*\n\s*)*+\\document(?:class|style)\b": ("LaTeX", "plain text"),
    r"\[Script Info\]": ("SubStation Alpha", "SRT"),
    r"From: <Saved by ": ("a web archive (MHTML)", "HTML"),
    r"%!PS": ("PostScript", "plain text"),
}


def tag_names(listed: str) -> set[str]:
    return set(listed.split())


def root_of(head: Head) -> re.Match[str] | None:
    """The `name` and `attributes` of the tag that opens the file, after any prologue."""
    return _ROOT.match(head.text)


def attributes_of(tag: str) -> dict[str, str]:
    return {name: "".join(values) for name, *values in _ATTRIBUTE.findall(tag)}


def declared_language(*tags: str | None) -> str | None:
    """The code of the first tag that names one language: "de" for "de-AT", "deu" or "ger"."""
    from corpora.text.languages import language_code

    for tag in filter(None, tags):
        try:
            code = language_code(tag)
        except InputError:
            continue
        if len(code) == 3:
            from langcodes import Language

            code = Language.get(code).language or "und"
        if code not in ("und", "mul", "mis", "zxx", "xx", "zz"):
            return code
    return None


def _refuse(head: Head, options: ReadOptions) -> Details | None:
    if options.format:
        return None
    for opening, (kind, better) in _OTHER_KINDS.items():
        if re.match(opening, head.text.lstrip()):
            raise InputError(
                f"{head.name}, line 1: this is {kind}, which is not read. Save it as {better}. "
                + IF_PLAIN_TEXT
            )
    root = root_of(head)
    if not root or root["name"] in ("mediawiki", "page", "siteinfo"):
        return None
    if not _DECLARATION.match(head.text):
        # Tokens such as <s> and <unk> open lines of plain text too, and so do names in a chat.
        if options.pretokenised and root["name"] in ("s", "unk"):
            return None
        closed = sum(bool(_END_TAG.search(line)) for line in head.lines)
        stands_alone = _ONLY_TAGS.fullmatch(head.lines[0]) and (closed or "=" in head.lines[0])
        is_closed = head.text.rstrip().endswith(f"{root['name']}>") and closed
        if not (
            stands_alone or is_closed or 2 * closed > len(head.lines) or head.has_suffix("xml")
        ):
            return None
    line = head.text.count("\n", 0, root.start("name")) + 1
    raise InputError(
        f"{head.name}, line {line}: this is markup, but its root is not <mediawiki>, <TEI>, "
        f"<bncDoc> or <html>: it is <{root['name'][:40]}>. Save the text as plain text or JSON "
        f"lines, or add --format html to drop all tags. {IF_PLAIN_TEXT}"
    )


OTHER = Format((), _refuse, lambda frames, reading: iter(()))
