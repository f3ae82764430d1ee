"""A picture of chosen keys on the plane of their two main directions."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from corpora.errors import InputError
from corpora.given import distinct_keys
from vectors.explore.labels import shown_keys
from vectors.explore.lookup import require_row
from vectors.parts import Parts
from vectors.rows import unit

if TYPE_CHECKING:
    from vectors.explore.pictures import Picture

MOST_KEYS = 500


def draw_map(
    space: Parts, keys: Iterable[str], path: str | os.PathLike[str], force: bool = False
) -> np.ndarray:
    """Write the picture in the format that `path` ends with. Returns each distinct key's place."""
    from vectors.explore.pictures import require_picture_path

    require_picture_path(path, [space.name])
    picture, places = map_of(space, keys)
    picture.write(path, force)
    return places


def map_of(space: Parts, keys: Iterable[str]) -> tuple["Picture", np.ndarray]:
    """The picture, and each distinct key's place."""
    from vectors.explore.pictures import BLUE, Picture, label_points

    asked = distinct_keys(keys)
    if not 2 <= len(asked) <= MOST_KEYS:
        raise InputError(f"A map takes 2 to {MOST_KEYS} different keys, not {len(asked):,}.")
    chosen = [require_row(space, key) for key in asked]
    vectors = space.vectors.matrix(np.array(chosen), "projected")
    places, shares = _principal_plane(unit(vectors.astype(np.float64)))
    own = list(map(space.keys.key, chosen))
    labels = list(map(as_asked, asked, own, shown_keys(space, own)))

    scale = max(1.0, np.sqrt(len(labels) / 60))
    picture = Picture.of_size(8 * scale, 6 * scale)
    axes = picture.add_subplot(xticks=[], yticks=[])
    axes.scatter(places[:, 0], places[:, 1], s=18, color=BLUE)
    axes.set_xlabel(f"first direction: {shares[0]:.0%} of the variance")
    axes.set_ylabel(f"second direction: {shares[1]:.0%}")
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")
    label_points(axes, labels, places)
    return picture, places


def as_asked(text: str, key: str, label: str) -> str:
    """Who asks for "saw" is not shown "sawing". Capitals, and a phrase's key, follow the corpus."""
    return label if label.lower() == text.lower() or (text == key and " " in key) else text


def _principal_plane(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows' first two principal components, and each one's share of the variance."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred @ centred.T)
    variances, directions = np.maximum(variances[::-1], 0), directions[:, :-3:-1]
    # The sign of a direction is arbitrary; fixing it gives the same picture everywhere.
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    return directions * signs * np.sqrt(variances[:2]), variances[:2] / (variances.sum() or 1)
