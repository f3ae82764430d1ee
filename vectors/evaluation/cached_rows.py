"""A space that does each slow thing once, however many methods ask."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

import numpy as np

from vectors.rows import VIEWS, Rows

_MOST_KEYS = 2_000_000


class Wrapped:
    """A space as it is, but for the methods that a subclass defines."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rows, name)


class _Remembering(Wrapped):
    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self.find = lru_cache(_MOST_KEYS)(rows.find)
        self.frequency = lru_cache(_MOST_KEYS)(rows.frequency)
        self._analysed: dict[str, list[str]] = {}

    def analyse(self, texts: Sequence[str]) -> list[list[str]]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._analysed]:
            self._analysed.update(zip(new, self._rows.analyse(new), strict=True))
        return [self._analysed[text] for text in texts]


class _Keeping(Wrapped):
    def __init__(self, rows: Rows, room: int) -> None:
        super().__init__(rows)
        self._kept: dict[str, dict[int, np.ndarray]] = {view: {} for view in VIEWS}
        self._room = room

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        kept, wanted = self._kept[view], rows.tolist()
        fetched = {}
        if new := [row for row in dict.fromkeys(wanted) if row not in kept]:
            block = self._rows.matrix(np.array(new), view).astype(np.float32, copy=False)
            fetched = dict(zip(new, block, strict=True))
            if block.nbytes <= self._room:
                self._room -= block.nbytes
                kept.update(fetched)
        return np.array([kept[row] if row in kept else fetched[row] for row in wanted])


def remembering(rows: Rows) -> Rows:
    """It tokenises each text, and looks up each key, once."""
    return cast(Rows, _Remembering(rows))


def keeping_rows(rows: Rows, room: int = 1200 * 2**20) -> Rows:
    """It keeps its first `room` bytes of rows: a built space weights them at every call."""
    return cast(Rows, _Keeping(rows, room))
