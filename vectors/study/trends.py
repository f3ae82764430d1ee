"""A picture of figures with their intervals, by group: lines with bands, or points with bars."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora.errors import AnyPath, InputError
from vectors.parts import Parts

if TYPE_CHECKING:
    from vectors.explore.pictures import Picture

_COLOURS = ("#3f8f5b", "#8c5aa8", "#b8405e", "#7a7a7a", "#a8902a", "#2aa5a8")
_MOST_LINES, _MOST_BARS = 24, 300
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")

Row = dict[str, Any]


def drawing(
    space: Parts,
    path: AnyPath | None,
    force: bool,
    name: Callable[[Row], str],
    value: str,
    by: str | None,
) -> Callable[[Iterable[Row]], list[Row]]:
    """What lists the rows, and draws them if there is a path. A bad one is refused at once."""
    if path is None:
        return list
    from vectors.explore.pictures import require_picture_path

    require_picture_path(path, [space.name])

    def draw(rows: Iterable[Row]) -> list[Row]:
        trend(listed := list(rows), name, value, by).write(path, force)
        return listed

    return draw


def trend(rows: Sequence[Row], name: Callable[[Row], str], value: str, by: str | None) -> "Picture":
    """Rows of one `name` make a series. Each has a `group`, its `value`, `low` and `high`."""
    from vectors.explore.pictures import BLUE, ORANGE, Picture, short

    named = dict.fromkeys(map(name, rows))
    series = [
        (short(it), [row for row in rows if name(row) == it]) for it in islice(named, _MOST_BARS)
    ]
    colours = (BLUE, ORANGE, *_COLOURS)
    groups = list(dict.fromkeys(row["group"] for row in rows))
    known = [group for group in groups if group is not None]
    is_dated = all(_DATE.fullmatch(str(group)) for group in known)
    is_line = len(known) > 2 and (is_dated or not any(isinstance(it, str) for it in known))
    if not any(row[value] is not None for row in rows):
        raise InputError("There is no figure to draw. Leave out --plot to see why.")
    if (by and len(series) > _MOST_LINES) or (not is_line and len(rows) > _MOST_BARS):
        raise InputError(
            f"A picture has room for {_MOST_LINES} lines, or {_MOST_BARS} points. Ask for fewer "
            "words or groups."
        )
    height = 4.5 if is_line else 1.2 + 0.16 * len(rows) + 0.12 * len(groups)
    picture = Picture.of_size(8, height, "constrained")
    axes, title = picture.add_subplot(), f"{value.replace('_', ' ')}, with its 95% interval"
    for at, (label, own) in enumerate(series):
        own = [row for row in own if row["group"] is not None or not is_line]
        middle, low, high = (
            np.array([row[it] for row in own], float) for it in (value, "low", "high")
        )
        colour = colours[at % len(colours) if by else 0]
        if is_line:
            x = np.array([row["group"] for row in own], "datetime64[D]" if is_dated else float)
            style = ("-", "--", ":")[at // len(colours)]
            axes.plot(x, middle, style, marker=".", color=colour, label=f" {label}")
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
            if np.isnan(middle).any():  # a point between gaps has no band
                axes.vlines(x, low, high, colors=colour, alpha=0.4)
        else:
            step = 0.8 * (at + 0.5) / len(series) - 0.4
            y = [groups.index(row["group"]) + step if by else at for row in own]
            axes.hlines(y, low, high, colors=colour)
            axes.plot(middle, y, "o", color=colour, label=f" {label}")
    if is_line:
        axes.set_xlabel(short(by or ""), parse_math=False)
        axes.set_ylabel(title)
    else:
        names = ["(missing)" if it is None else short(str(it)) for it in groups]
        names = names if by else [label for label, _ in series]
        axes.set_yticks(range(len(names)), names, parse_math=False)
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=title)
    if by and len(series) == 1:
        axes.set_title(series[0][0], loc="left", parse_math=False)
    elif by:
        for text in picture.legend(loc="outside right upper", frameon=False).get_texts():
            text.set_parse_math(False)
    axes.spines[["top", "right"]].set_visible(False)
    return picture
