"""Users' text, made safe to show on a terminal or in a picture."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from unicodedata import category, east_asian_width

# Controls but the tab and the line end; then what XML forbids besides.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Unicode's Bidi_Control, which reorder what stands around them. Joiners are spelling, and stay.
BIDI_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_BIDI = re.compile(f"[{BIDI_CONTROLS}]")


def printable(text: str) -> str:
    r"""An escape character becomes \u001b. That is JSON's spelling, so JSON keeps its meaning."""
    return without_bidi(without_controls(text))


def without_controls(text: str) -> str:
    return _CONTROLS.sub(_escaped, text)


def without_bidi(text: str) -> str:
    return text if text.isascii() else _BIDI.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def one_line(text: str) -> str:
    """For a key or a label, in which a line end or a tab would pass for a new row or column."""
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def _widths(text: str) -> list[int]:
    """In a terminal's columns, of which a Chinese character takes two."""
    if text.isascii():
        return [1] * len(text)
    return [0 if category(it) == "Mn" else 1 + (east_asian_width(it) in "WF") for it in text]


def clipped(text: str, columns: int) -> str:
    ends = list(accumulate(_widths(text[: 4 * columns])))
    if len(ends) == len(text) and (not ends or ends[-1] <= columns):
        return text
    return text[: bisect(ends, columns - 1)] + "…"


def padded(rows: Iterator[Sequence[str]], measured: int, right: int) -> Iterator[str]:
    """Lines in columns as wide as the first rows need. One column is aligned on the `right`."""
    first = list(islice(rows, measured))
    widths = [max(sum(_widths(cell)) for cell in column) for column in zip(*first, strict=True)]
    for row in chain(first, rows):
        gaps = (" " * (width - sum(_widths(cell))) for cell, width in zip(row, widths, strict=True))
        cells = enumerate(zip(row, gaps, strict=True))
        yield "  ".join(gap + it if at == right else it + gap for at, (it, gap) in cells).rstrip()


def aligned(rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Padded columns. Those numbered in `right` are aligned on the right."""
    from tabulate import tabulate

    rows = [list(map(one_line, row)) for row in rows]
    sides = ["right" if place in right else "left" for place in range(len(rows[0]) if rows else 0)]
    return tabulate(rows, tablefmt="plain", disable_numparse=True, colalign=sides)
