"""A word or phrase as it was written, in its sentences."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError
from vectors.rows import Rows
from vectors.store.documents import Value
from vectors.store.spelling import Passages
from vectors.store.tokens import TokenStore
from vectors.study.occurrences import asked, indexed
from vectors.study.queries import Query


class Hit(NamedTuple):
    """`left + match + right` is the sentence. `document` has `number`, `title` and its fields."""

    left: str
    match: str
    right: str
    document: dict[str, Value]


def concordance(rows: Rows, text: str, k: int | None, context: str | None) -> Iterator[Hit]:
    """In the corpus's order. With a `context`, only where that stands near."""
    if k is not None and (isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 0):
        raise InputError(f"k cannot be {k!r:.40}. Give a whole number of hits, or None for all.")
    tokens = indexed(rows, "A concordance")
    if not tokens.documents.has_text:
        raise InputError(
            f"A concordance needs the text, which {rows.name} does not hold: it was built with "
            "--no-text, or cleaned. Build it from its inputs again, in a new directory."
        )
    query = asked(text, tokens)
    found = query.places()
    if context is not None:
        found = _near(tokens, found, len(query), asked(context, tokens), _reach(rows))
    return islice(_hits(tokens, found, len(query)), k)


def _reach(rows: Rows) -> int | None:
    """How far a counted context can stand, if not anywhere in the sentence."""
    blocks = rows.parts.blocks  # type: ignore[attr-defined]
    # Subsampling takes words out before the window is laid, so any word may have been inside.
    is_exact = all(block.window and not block.subsample for block in blocks)
    return max(block.window for block in blocks) if is_exact else None


def _near(
    tokens: TokenStore, found: Iterator[np.ndarray], size: int, other: Query, reach: int | None
) -> Iterator[np.ndarray]:
    others = np.concatenate([np.zeros(0, np.int64), *other.places()])

    def any_within(first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return others.searchsorted(stop - len(other), "right") > others.searchsorted(first)

    for places in found:
        sites = list(tokens.sites(places))
        before = np.concatenate([each.offsets for each in sites])
        after = np.concatenate([tokens.sentence_sizes(each) for each in sites]) - before - size
        before, after, ends = before.clip(0, reach), after.clip(0, reach), places + size
        yield places[any_within(places - before, places) | any_within(ends, ends + after)]


def _hits(tokens: TokenStore, found: Iterator[np.ndarray], size: int) -> Iterator[Hit]:
    passages = Passages(tokens)
    for sites in (each for places in found for each in tokens.sites(places)):
        numbers = tokens.sentence_documents(sites.chunk, sites.sentences)
        for sentence, offset, number in zip(sites.sentences, sites.offsets, numbers, strict=True):
            parts = passages.around(sites.chunk, int(sentence), int(offset), size)
            yield Hit(*parts, tokens.documents[int(number)])
