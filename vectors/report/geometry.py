"""Two sentences' words and planes in three dimensions, as in Figure 1 of Mu et al."""

from dataclasses import dataclass

import numpy as np

from vectors.composition import explain, similarities
from vectors.composition.batches import unit
from vectors.rows import Rows

_SENTENCE = "The band played a new song at the concert."
_PARTNERS = {
    "Alike in meaning": "Musicians performed their latest album on stage.",
    "Unrelated": "Heavy rain flooded the farms in the river valley.",
}


@dataclass(frozen=True)
class Scene:
    """For each of two sentences: its words, their points, and two axes of its plane."""

    title: str
    sentences: list[str]
    similarity: float
    words: list[list[str]]
    points: list[list[list[float]]]
    planes: list[list[list[float]]]


def scenes(rows: Rows) -> list[Scene]:
    """None for a pair that the space knows too little of to give each sentence a plane."""
    found = (_scene(rows, title, [_SENTENCE, partner]) for title, partner in _PARTNERS.items())
    return [scene for scene in found if scene]


def _scene(rows: Rows, title: str, sentences: list[str]) -> Scene | None:
    words = [
        [each.key for each in explain(rows, text, "average", drop_stop_words=True) if each.used]
        for text in sentences
    ]
    if min(map(len, words)) < 2 or rows.width("projected") < 3:
        return None
    tables = [unit(rows.matrix(np.array([*map(rows.find, own)]), "projected")) for own in words]
    axes = _directions(np.concatenate(tables), 3)
    points = [table @ axes.T for table in tables]
    pair = (sentences[0], sentences[1])
    (similarity,) = similarities(rows, [pair], "subspace", drop_stop_words=True)
    planes = [_directions(own, 2).tolist() for own in points]
    return Scene(title, sentences, float(similarity), words, [p.tolist() for p in points], planes)


def _directions(points: np.ndarray, count: int) -> np.ndarray:
    """The top principal directions through the origin, each turned towards the points."""
    directions = np.linalg.svd(points, full_matrices=False).Vh[:count]
    return directions * np.where((points @ directions.T).sum(axis=0) < 0, -1, 1)[:, None]
