"""What a reader yields."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Token(NamedTuple):
    """A word as its source annotates it. An empty lemma is left to the lemmatiser.

    `head` counts the sentence's words from 1, and is 0 for none.
    """

    form: str
    lemma: str = ""
    tag: str = ""
    head: int = 0
    relation: str = ""


class Document(NamedTuple):
    """One article or record.

    `text` is prose in which each non-blank line is a paragraph. With `lines_are_sentences`, a line
    is one sentence and is not split further. `annotated` holds sentences of words where the source
    has its own, as CoNLL-U does. `fields` holds the record's other scalar values that are not
    empty, by their names; documents may share one mapping.
    """

    title: str
    text: str
    lines_are_sentences: bool = False
    annotated: list[list[Token]] | None = None
    fields: Mapping[str, str | int | float | bool] | None = None
    contractions: Sequence[tuple[str, str]] = ()  # as written, and as words: zum, zu dem
