"""Keys in files: their encoding, the reversible rule for spaces, and users' lists of them."""

import logging
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from corpora.errors import InputError
from corpora.files import read_rows

# Underscores, white space but the plain space, controls, and a "%" that would read as an escape.
_RESERVED = re.compile(r"_|[^\S ]|[\x00-\x1f\ufeff]|%(?=[0-9A-Fa-f]{2})")
_UNWRITABLE = re.compile(r"[\s\x00-\x1f\ufeff]")
# The word2vec tool cuts long words at a byte count, even inside a character.
_SHORTEST_CUT_WORD = 40


def _need_escaping(keys: Sequence[str]) -> bool:
    return _UNWRITABLE.search("".join(keys)) is not None


def escape(key: str) -> str:
    """A space becomes `_`. What would make that ambiguous is percent-encoded: `_` is `%5F`."""
    encoded = _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), key)
    return encoded.replace(" ", "_")


def spelt_for_files(keys: list[str]) -> list[str]:
    """All keys escaped if any needs it, and otherwise all as they are."""
    return list(map(escape, keys)) if _need_escaping(keys) else keys


def unescape(key: str) -> str:
    return unquote(key.replace("_", " "))


def decode_keys(keys: Sequence[bytes], name: str) -> list[str]:
    """UTF-8, forgiving cut characters; Windows-1252 where nothing speaks for UTF-8."""
    decoded = [key.decode("utf-8", "replace") for key in keys]
    broken = [
        row
        for row, key in enumerate(decoded)
        if "\ufffd" in key and len(keys[row]) < _SHORTEST_CUT_WORD and key.encode() != keys[row]
    ]
    if not broken or any(not key.isascii() and "\ufffd" not in key for key in decoded):
        return decoded
    logging.getLogger(__name__).warning(
        f"{name}: the word in row {broken[0] + 1:,} is not UTF-8, so the file was read as "
        "Windows-1252. If it is in another encoding, convert it to UTF-8."
    )
    return [key.decode("cp1252", "replace") for key in keys]


def read_key_list(path: str) -> list[str]:
    """One key a line, or the first column of a table."""
    keys = [key for _, cells in read_rows(path).rows if (key := cells[0].strip())]
    if not keys:
        raise InputError(f"{path} lists no keys. Put one word or n-gram on each line.")
    return keys
