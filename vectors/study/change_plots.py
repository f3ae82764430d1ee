"""Pictures of a comparison: distance by frequency, and chosen words' neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vectors.explore.labels import shown_keys
from vectors.explore.pictures import BLUE, ORANGE, Picture, label_points, short
from vectors.parts import Parts

_Entries = Sequence[dict[str, Any]]


def overview(
    first: Parts,
    second: Parts,
    frequencies: np.ndarray,
    distances: np.ndarray,
    usual: np.ndarray,
    marked: np.ndarray,
    entries: _Entries,
) -> Picture:
    """All shared words, with the `marked` ones named by their `entries`."""
    picture = Picture.of_size(9, 6)
    axes = picture.add_subplot(xscale="log", ylabel="distance: 1 − cosine")
    counted = first.keys.token_count and second.keys.token_count
    axes.set_xlabel(f"frequency ({'harmonic mean' if counted else 'estimated from the rank'})")
    axes.set_title(f"{_name(first)} and {_name(second)}", parse_math=False)
    axes.scatter(frequencies, distances, s=4, color="0.75", linewidths=0, rasterized=True)
    axes.plot(frequencies, usual, color=BLUE, lw=1.2, label="usual at this frequency")
    places = np.column_stack([frequencies, distances])[marked]
    axes.scatter(places[:, 0], places[:, 1], s=18, color=ORANGE, label="most changed")
    axes.legend(loc="lower left", frameon=False)
    axes.margins(0.08)
    label_points(axes, [entry["label"] for entry in entries], places)
    return picture


def side_by_side(first: Parts, second: Parts, entries: _Entries) -> Picture:
    """A row of two bar charts for each word."""
    longest = max(
        len(each[side]) for each in entries for side in ("neighbours", "other_neighbours")
    )
    picture = Picture.of_size(9, len(entries) * (0.9 + 0.2 * longest) + 0.3, "constrained")
    grid = picture.subplots(len(entries), 2, sharex=True, squeeze=False)
    for entry, pair in zip(entries, grid, strict=True):
        lists = entry["neighbours"], entry["other_neighbours"]
        both = dict(lists[0]).keys() & dict(lists[1]).keys()
        for axes, space, found, colour in zip(
            pair, (first, second), lists, (BLUE, ORANGE), strict=True
        ):
            keys = [key for key, _ in found]
            colours = ["0.7" if key in both else colour for key in keys]
            axes.barh(range(len(keys)), [cosine for _, cosine in found], color=colours)
            labels = list(map(short, shown_keys(space, keys)))
            axes.set_yticks(range(len(keys)), labels, fontsize=9, parse_math=False)
            axes.set_ylim(longest - 0.4, -0.6)
            title = f"{short(entry['label'])} in {_name(space)}{'' if found else ': no vector'}"
            axes.set_title(title, loc="left", fontsize=11, parse_math=False)
            axes.spines[["top", "right"]].set_visible(False)
    picture.supxlabel("cosine; grey neighbours are in both lists", fontsize=10)
    return picture


def _name(space: Parts) -> str:
    """The end of a long path says more than its start."""
    return short(space.name if len(space.name) <= 30 else f"…{space.name[-29:]}")
