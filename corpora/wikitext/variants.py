"""The markup of wikis that convert between scripts, such as Chinese and Serbian: -{…}-."""

import re

from corpora.wikitext.cursor import SEAM

# Markup that lies deeper keeps its outer marks.
MAX_NESTING = 4

_INNERMOST = re.compile(rb"-\{([^{}]*+)\}-")
_FLAGS = re.compile(rb"([A-Za-z;\s+-]{0,80})\|")
# These set a rule for the rest of the page, or its title, and show nothing of the text.
_UNSHOWN = frozenset([b"H", b"T", b"D", b"N", b"-", b"+"])
_CODE = rb"(?:zh|sr|sh|kk|ku|uz|tg|iu|gan|wuu|shi|zgh|crh|ban|tly|mni)(?:-[a-z]{1,8}){0,2}\s*+:"
# A rule is "code:text", or "source=>code:text".
_FIRST_RULE = re.compile(rb"\s*+(?:%b|([^;=]*+)=>\s*+%b)" % (_CODE, _CODE), re.IGNORECASE)
_RULE_END = re.compile(rb";\s*+(?:\Z|(?:[^;=]*+=>\s*+)?%b)" % _CODE, re.IGNORECASE)


def resolve_variants(text: bytes) -> bytes:
    """Keep the text between the marks; of several variants, the first."""
    # One byte is found far faster than two, and few braces are left by now.
    if b"{" not in text:
        return text
    for _ in range(MAX_NESTING):
        text, found = _INNERMOST.subn(
            lambda match: b"%c%b%c" % (SEAM, _shown(match[1]), SEAM), text
        )
        if not found:
            break
    return text


def _shown(content: bytes) -> bytes:
    if flagged := _FLAGS.match(content):
        flags, content = {flag.strip() for flag in flagged[1].split(b";")}, content[flagged.end() :]
        if flags & _UNSHOWN:
            return b""
        if b"R" in flags:
            return content
    if not (rule := _FIRST_RULE.match(content)):
        return content
    return (rule[1] or _RULE_END.split(content[rule.end() :], maxsplit=1)[0]).strip()
