"""A space that does each slow thing once, however many methods ask."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from vectors.parts import Parts
from vectors.rows import VIEWS

_MOST_KEYS = 2_000_000


def keeping_analyses(space: Parts) -> Parts:
    """It analyses each text, and looks up each key, once."""
    analyser, vectors, analysed = copy(space.analyser), copy(space.vectors), dict[str, list[str]]()

    def analyse(texts: Sequence[str]) -> list[list[str]]:
        if new := [text for text in dict.fromkeys(texts) if text not in analysed]:
            analysed.update(zip(new, space.analyser.analyse(new), strict=True))
        return [analysed[text] for text in texts]

    vars(analyser)["analyse"], vectors.keys = analyse, copy(space.keys)
    for name in ("find", "frequency"):
        vars(vectors.keys)[name] = lru_cache(_MOST_KEYS)(getattr(space.keys, name))
    return replace(space, analyser=analyser, vectors=vectors)


def keeping_rows(space: Parts, room: int = 1200 * 2**20) -> Parts:
    """It keeps its first `room` bytes of rows: a built space weights them at every call."""
    views: dict[str, dict[int, np.ndarray]] = {view: {} for view in VIEWS}

    def matrix(rows: np.ndarray, view: str) -> np.ndarray:
        nonlocal room
        kept, wanted, fetched = views[view], rows.tolist(), {}
        if new := [row for row in dict.fromkeys(wanted) if row not in kept]:
            block = space.vectors.matrix(np.array(new), view).astype(np.float32, copy=False)
            fetched = dict(zip(new, block, strict=True))
            if block.nbytes <= room:
                room -= block.nbytes
                kept.update(fetched)
        return np.array([kept[row] if row in kept else fetched[row] for row in wanted])

    return space.with_matrix(matrix)
