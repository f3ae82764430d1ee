"""Users' text, made safe to show on a terminal or in a picture."""

import re
from collections.abc import Iterable, Sequence

# Controls but the tab and the line end; then what XML forbids besides.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""An escape character becomes \u001b. That is JSON's spelling, so JSON keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    """For a key or a label, in which a line end or a tab would pass for a new row or column."""
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def aligned(rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Padded columns. Those numbered in `right` are aligned on the right."""
    from tabulate import tabulate

    rows = [list(map(one_line, row)) for row in rows]
    sides = ["right" if place in right else "left" for place in range(len(rows[0]) if rows else 0)]
    return tabulate(rows, tablefmt="plain", disable_numparse=True, colalign=sides)
