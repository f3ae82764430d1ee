"""What a reader yields."""

from collections.abc import Sequence
from typing import NamedTuple


class Document(NamedTuple):
    """One article or record.

    `text` is prose in which each non-blank line is a paragraph. With `lines_are_sentences`, a line
    is one sentence and is not split further. `annotated` holds sentences of (form, lemma) where
    the source has its own, as CoNLL-U does; an empty lemma is left to the lemmatiser.
    """

    title: str
    text: str
    lines_are_sentences: bool = False
    annotated: list[list[tuple[str, str]]] | None = None
    contractions: Sequence[tuple[str, str]] = ()  # as written, and as words: zum, zu dem
