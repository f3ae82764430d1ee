"""Pairs of texts, and what people said of them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Pairs:
    """`kind` is `words`, `phrases` or `sentences`. `gold` has one score a pair.

    Where a set is scored against every single rating, `ratings` has them all and `rated`
    says which pair each is of; `gold` then holds the means. `notes` say what a reader
    had to assume or leave out.
    """

    name: str
    kind: str
    pairs: list[tuple[str, str]]
    gold: np.ndarray | None
    ratings: np.ndarray | None = None
    rated: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.pairs)

    def judgements(self) -> tuple[np.ndarray, np.ndarray]:
        """The scores to correlate with, and the index of each one's pair."""
        if self.ratings is not None and self.rated is not None:
            return self.ratings, self.rated
        if self.gold is None:
            raise ValueError(f"{self.name} has no gold scores")
        return self.gold, np.arange(len(self.pairs))
