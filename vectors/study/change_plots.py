"""Pictures of a comparison: change by frequency, and chosen words' neighbours and paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corpora.search.rates import LEVEL
from vectors.explore.labels import shown_keys
from vectors.explore.pictures import BLUE, ORANGE, Picture, label_points, short
from vectors.parts import Parts

_Entries = Sequence[dict[str, Any]]


def overview(space: Parts, every: _Entries, marked: _Entries) -> Picture:
    """All words by their change, of which the `marked` ones are named."""

    def places(entries: _Entries) -> np.ndarray:
        """Another tool's file has no frequencies, but lists its words by them."""
        return np.array(
            [
                (it["frequency"] or 1 + (space.keys.find(it["key"]) or 0), it["change"])
                for it in entries
            ]
        ).reshape(-1, 2)

    picture = Picture.of_size(9, 6)
    axes = picture.add_subplot(xscale="log", ylabel="change")
    along = "frequency" if space.keys.token_count else "rank"
    axes.set_xlabel(f"{along} in {_name(space)}", parse_math=False)
    passing = [it for it in every if it["q"] is not None and it["q"] < LEVEL]
    for entries, colour, label in (every, "0.75", None), (passing, BLUE, "q < .05"):
        if entries:
            x, y = places(entries).T
            axes.scatter(x, y, s=5, color=colour, linewidths=0, rasterized=True, label=label)
    x, y = places(marked).T
    axes.scatter(x, y, s=30, color="none", edgecolors=ORANGE, label="most changed")
    axes.legend(loc="lower right", frameon=False)
    axes.margins(0.08)
    label_points(axes, [entry["label"] for entry in marked], places(marked))
    return picture


def paths(space: Parts, _: _Entries, entries: _Entries) -> Picture:
    """For each word, a map of its groups, with their nearest words. A line joins periods."""
    picture = Picture.of_size(9, 6 * len(entries))
    for axes, entry in zip(
        picture.subplots(len(entries), squeeze=False).flat, entries, strict=True
    ):
        groups = [it for it in entry["groups"] if it["x"] is not None and it["neighbours"]]
        places = np.array([(it["x"], it["y"]) for it in groups]).reshape(-1, 2)
        axes.set(xticks=[], yticks=[], xlabel="the two main directions in which the uses differ")
        axes.set_title(short(entry["label"]), loc="left", parse_math=False)
        if all(str(it["group"])[:1].isdecimal() for it in groups):
            axes.plot(*places.T, color="0.8", lw=1, zorder=0)
        axes.scatter(places[:, 0], places[:, 1], c=np.arange(len(groups)), cmap="viridis", s=36)
        axes.margins(0.3, 0.1)
        axes.spines[:].set_visible(False)
        near = (shown_keys(space, [key for key, _ in it["neighbours"][:2]]) for it in groups)
        labels = [
            f"{it['group']}: {', '.join(keys)}" for it, keys in zip(groups, near, strict=True)
        ]
        label_points(axes, labels, places)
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
