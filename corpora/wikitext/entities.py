"""Character references such as &eacute; and &#8211;."""

import html
import re
from functools import lru_cache
from html.entities import html5

from corpora.wikitext.marks import SHIELD, UNSHIELD
from corpora.wikitext.scanners.characters import is_invisible

# <nowiki> shields "#" and ";" but leaves entities working. "&nbsp;" is often mistyped.
_HASH, _SEMICOLON = (b"[%c%c]" % (byte, SHIELD[byte]) for byte in b"#;")
_ENTITY = re.compile(rb"&(?:(?:amp;)?nbsp;|%b?[0-9A-Za-z]{1,32}%b|nbsp)" % (_HASH, _SEMICOLON))


def decode_entities(text: bytes) -> bytes:
    return _ENTITY.sub(lambda match: _decode(match[0]), text)


@lru_cache(maxsize=4096)
def _decode(entity: bytes) -> bytes:
    name = entity.translate(UNSHIELD).decode()[1:]
    if name.startswith(("nbsp", "amp;nbsp")):
        return b" "
    characters = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
    return "".join(map(_plain, characters)).encode()


def _plain(character: str) -> str:
    if character.isspace():
        return " "
    return "" if is_invisible(ord(character)) else character
