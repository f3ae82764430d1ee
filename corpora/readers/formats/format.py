"""What a format of text provides."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corpora.document import Document
from corpora.readers.framing import LINES, Batch, Framing
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

Details = dict[str, Any]


@dataclass(frozen=True)
class Head:
    """A file's name and its first 64 KiB, decoded."""

    name: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank. The last may be cut short."""
        return [line for line in self.text.lstrip().split("\n", 200)[:200] if line.strip()]

    def has_suffix(self, pattern: str) -> bool:
        """In any letter case, and before a compression's suffix too."""
        return bool(re.search(rf"\.(?:{pattern})(?:\.\w+)?$", self.name, re.IGNORECASE))


@dataclass(frozen=True)
class Format:
    """`recognise` gives None, or the JSON values that `read` finds in `reading.details`.

    Where `--format` names the format, `recognise` takes whatever it can read.
    Where no pattern marks the end of a record, `regroup` finds the ends in one pass, and yields
    chunks that stop at them.
    """

    recognise: Callable[[Head, ReadOptions], Details | None]
    read: Callable[[Iterator[Batch], Reading], Iterator[Document]]
    framing: Callable[[ReadOptions], Framing] = lambda options: LINES
    regroup: Callable[[Iterator[bytes], Details], Iterator[bytes]] | None = None
    splits: bool = True
