"""Counting contexts. A space's columns are one or more blocks of them, side by side.

The first pass indexes each chunk of the corpus by target. The second takes a range of targets
through every chunk's index, so its rows are final and it never holds more than its own range.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

WIDEST_WINDOW = 100
MOST_COLUMNS = 1_000_000  # of one kind: context words, documents or dependencies

# What the columns of each kind are. `contexts.KINDS` says how they are counted.
COLUMNS_OF = {
    "sentence": "words",
    "window": "words",
    "document": "documents",
    "dependency": "dependencies",
}


@dataclass(frozen=True)
class ContextBlock:
    """A kind that is not `named` follows from `window`, where 0 is the whole sentence.

    The other fields shape a window.
    """

    window: int = 0
    distance_weights: bool = False
    directional: bool = False
    subsample: float = 0.0
    seed: int = 0
    named: str = ""

    def __post_init__(self) -> None:
        in_range = 0 <= self.window <= WIDEST_WINDOW and 0 <= self.subsample <= 1
        if not (in_range and 0 <= self.seed < 2**63 and self.kind in COLUMNS_OF):
            raise ValueError("a block of contexts is out of range")
        if self.kind == "window" and not self.window:
            raise ValueError("a window has no width")

    @property
    def kind(self) -> str:
        """Its name in `contexts.KINDS`."""
        return self.named or ("window" if self.window else "sentence")

    def normalised(self, seed: int) -> "ContextBlock":
        """With the seed if it is used, and without the fields that have no effect."""
        if self.kind == "window":
            return replace(self, seed=seed if self.subsample else 0, named="")
        return ContextBlock(named="" if self.kind == "sentence" else self.kind)

    @property
    def sides(self) -> tuple[str, ...]:
        """The marks on its columns' names."""
        return ("/left", "/right") if self.directional else ("",)


def column_edges(blocks: Sequence[ContextBlock], sizes: Iterable[int]) -> list[int]:
    """Where each block's columns start, and where the last ends. `sizes` count their contexts."""
    widths = (size * len(block.sides) for block, size in zip(blocks, sizes, strict=True))
    return list(accumulate(widths, initial=0))


def column_names(blocks: Sequence[ContextBlock], contexts: Iterable[Sequence[str]]) -> list[str]:
    """`dog`; `dog/left` in a directional block; `dog/2` in the second block."""
    return [
        f"{context}{side}/{number}" if number > 1 else context + side
        for number, (block, own) in enumerate(zip(blocks, contexts, strict=True), start=1)
        for side in block.sides
        for context in own
    ]
