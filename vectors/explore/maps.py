"""A picture of chosen keys on the plane of their two main directions."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpora.errors import InputError
from corpora.files import new_file
from corpora.printable import one_line
from vectors.composition.batches import unit
from vectors.explore.lookup import require_row
from vectors.formats.selection import distinct_keys
from vectors.rows import Rows
from vectors.store.layout import require_harmless

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_KEYS = 500
_PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_LONGEST_LABEL = 40


def draw_map(
    rows: Rows, keys: Iterable[str], path: str | os.PathLike[str], force: bool = False
) -> np.ndarray:
    """Write the picture in the format that `path` ends with. Returns each distinct key's place."""
    suffix = Path(path).suffix.lower()
    if suffix not in _PICTURES:
        raise InputError(f"{path}: end the picture's name with {', '.join(_PICTURES)}.")
    require_harmless([path], [rows.name])
    labels = distinct_keys(keys)
    if not 2 <= len(labels) <= MOST_KEYS:
        raise InputError(f"A map takes 2 to {MOST_KEYS} different keys, not {len(labels):,}.")
    chosen = np.array([require_row(rows, key) for key in labels])
    places, shares = _principal_plane(unit(rows.matrix(chosen, "projected").astype(np.float64)))

    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    scale = max(1.0, np.sqrt(len(labels) / 60))
    figure = Figure(figsize=(8 * scale, 6 * scale), dpi=150)
    FigureCanvasAgg(figure)
    axes = figure.add_subplot(xticks=[], yticks=[])
    axes.scatter(places[:, 0], places[:, 1], s=18, color="#2a6f97")
    axes.set_xlabel(f"first direction: {shares[0]:.0%} of the variance")
    axes.set_ylabel(f"second direction: {shares[1]:.0%}")
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")
    figure.draw_without_rendering()
    _label(axes, labels, places)
    with new_file(path, force, binary=True) as file:
        figure.savefig(file, format=suffix[1:], bbox_inches="tight")
    return places


def _principal_plane(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows' first two principal components, and each one's share of the variance."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = np.maximum(variances[::-1], 0), directions[:, :-3:-1]
    # The sign of a direction is arbitrary; fixing it gives the same picture everywhere.
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    return directions * signs * np.sqrt(variances[:2]), variances[:2] / (variances.sum() or 1)


def _label(axes: "Axes", labels: list[str], places: np.ndarray) -> None:
    """Put each label at the nearest spot beside its point that covers no other label or point."""
    pixels_per_point = axes.figure.dpi / 72
    points = axes.transData.transform(places) / pixels_per_point
    taken = np.hstack([points - 2.5, points + 2.5])
    for label, place, point in zip(labels, places, points, strict=True):
        text = axes.annotate(
            one_line(label[:_LONGEST_LABEL]),
            place,
            (0, 0),
            textcoords="offset points",
            fontsize=9,
            va="bottom",
            parse_math=False,
        )
        size = np.array(text.get_window_extent().size) / pixels_per_point
        lines = (0, 1, -1, 2, -2, 3, -3, 4, -4)
        offsets = np.array([(x, (y - 0.5) * size[1]) for y in lines for x in (4, -4 - size[0])])
        boxes = np.hstack([point + offsets, point + offsets + size])
        lower = np.maximum(boxes[:, None, :2], taken[:, :2])
        upper = np.minimum(boxes[:, None, 2:], taken[:, 2:])
        best = int(np.maximum(upper - lower, 0).prod(axis=2).sum(axis=1).round().argmin())
        text.xyann = tuple(offsets[best])
        taken = np.vstack([taken, boxes[best]])
        if best >= 2:
            end = (3 if best % 2 == 0 else -3, offsets[best][1] + size[1] / 2)
            line = {"arrowstyle": "-", "color": "0.6", "lw": 0.5, "shrinkA": 0}
            axes.annotate("", place, end, textcoords="offset points", arrowprops=line)
