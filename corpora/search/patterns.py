"""The spelling of a query: its pieces, their alternatives, and what their signs say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora.errors import InputError

MAX_CHARACTERS = 10_000
MAX_PATTERNS = 50  # words with * or ~, each of which is a search of its own

# What stands for a * or a _ that has no backslash. No form holds these.
STAR, TAG = "\0", "\1"

_CONTROL = re.compile("[\0\1]")
_PIECE = re.compile(r"(?s)(?:\\.?|\s*+\|\s*|[^\s\\|])+")
_ALTERNATIVE = re.compile(r"(?s)(?:^|(?<=\|))\s*((?:\\.?|[^\s\\|])*)\s*(?:\||$)")
_CHARACTER = re.compile(r"(?s)\\(.?)|(.)")
_ESCAPE = re.compile(r"(?s)\\.")
# Other concordancers' wildcards, which would be dropped here as punctuation.
_FOREIGN = re.compile(r"\?(?=[a-z?]+\b)|(?<=[a-z])[\[{](?=[a-z])|(?<!\S)(?:[?+#@]|\[\])(?=\s+\S)")
_SIGN = re.compile(r"[\\*|~?\[\]{}()\"]")
_GROUPING = re.compile(r'[()\[\]{}"]')


class Alternative(NamedTuple):
    """`at` is its place in the query. One that is `escaped` is a single word, as it is typed."""

    text: str
    at: int
    near: bool = False
    escaped: bool = False

    @property
    def typed(self) -> str:
        return self.text.replace(STAR, "*").replace(TAG, "_")


def fault(query: str, at: int, problem: str) -> InputError:
    start = max(at - 30, 0)
    marked = f"{'…' * bool(start)}{query[start:at]}▶{query[at : at + 30]}"
    return InputError(f"The query cannot be read at character {at + 1}, {marked!r}: {problem}")


def plain_pieces(text: str) -> list[list[Alternative]]:
    """Of a text in which only a tag has a meaning."""
    return [[Alternative(it.replace("_", TAG), 0)] for it in _CONTROL.sub(" ", text).split()]


def parse(query: str) -> list[list[Alternative]]:
    """The alternatives of each piece between spaces."""
    if len(query) > MAX_CHARACTERS:
        raise InputError(f"A query may have {MAX_CHARACTERS:,} characters. Give a shorter one.")
    query = _CONTROL.sub(" ", query)
    bare = _ESCAPE.sub("aa", query)
    if sign := _FOREIGN.search(bare) or ("|" in bare and _GROUPING.search(bare)):
        raise fault(
            query,
            sign.start(),
            f"{sign[0]} has no meaning here. Write * for any letters or any word, and a|b for "
            f"either of two words. \\{sign[0][0]} is the sign itself.",
        )
    pieces = [list(_alternatives(query, piece)) for piece in _PIECE.finditer(query)]
    words = (it for piece in pieces for it in piece)
    searched = [it for it in words if it.near or (STAR in it.text and it.text != STAR)]
    if len(searched) > MAX_PATTERNS:
        problem = f"a query may have {MAX_PATTERNS} words with * or ~. Ask for some at a time."
        raise fault(query, searched[MAX_PATTERNS].at, problem)
    return pieces


def _alternatives(query: str, piece: re.Match[str]) -> Iterator[Alternative]:
    for found in _ALTERNATIVE.finditer(piece[0]):
        typed, at = found[1], piece.start() + found.start(1)
        near, letters = typed.startswith("~"), []
        for letter in _CHARACTER.finditer(typed, near):
            escaped, bare = letter.groups()
            if escaped == "":
                raise fault(query, at + letter.start(), "a backslash needs a sign after it.")
            if bare == "~" or (near and bare == "*"):
                problem = "~ goes before one whole word, as in ~crisis. \\~ is the sign itself."
                raise fault(query, at + letter.start(), problem)
            letters.append(escaped or {"*": STAR, "_": TAG}.get(bare, bare))
        if not letters:
            problem = (
                "a word is missing. Write crisis|crash or ~crisis, or \\| or \\~ for the sign."
            )
            raise fault(query, at + near, problem)
        yield Alternative("".join(letters), at, near, "\\" in typed)
        if not found[0].endswith("|") or found.end(1) == found.end():
            return


def escaped(text: str) -> str:
    """A query for just these words."""
    return _SIGN.sub(r"\\\g<0>", text)
