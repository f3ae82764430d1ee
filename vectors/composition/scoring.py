"""From texts to their composed forms and similarities, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from corpora.errors import InputError
from vectors.composition import blending, matching
from vectors.composition.batches import Batch, RowCache, batch_spans
from vectors.composition.methods import METHODS, choose, default_method, default_vector_method
from vectors.composition.terms import Lexicon
from vectors.rows import Rows

# Methods that set every word of a text against every other take time and memory by the square.
MOST_DISTINCT_WORDS = 5_000
CHUNK_ITEMS = 10_000
_CHUNK_CHARACTERS = 4_000_000

Item = TypeVar("Item", str, tuple[str, str])


class Composer:
    """One method on one space. It keeps the rows that it has fetched, for the next call."""

    def __init__(self, rows: Rows, method: str, options: Mapping[str, Any]) -> None:
        self.rows, self.name = rows, method
        self.method, self.options = choose(method, options)
        self.cache = RowCache(rows, self.method.view or "projected", self.method.unit_rows)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one composed text."""
        if self.method.compose is None:
            makers = ", ".join(name for name, method in METHODS.items() if method.compose)
            raise InputError(
                f"The method {self.name} scores pairs, and makes nothing of one text. "
                f"Choose from {makers}."
            )
        width = self.cache.width
        return (width,) if self.method.gives_vector else (self.options.rank, width)

    def terms(self, texts: Sequence[str], lexicon: Lexicon) -> list[list[str]]:
        analysed = self.rows.analyse(texts)
        selected = [self.method.select(words, lexicon, self.options) for words in analysed]
        if self.method.view and not self.method.gives_vector:
            for text, terms in zip(texts, selected, strict=True):
                if len(terms) > MOST_DISTINCT_WORDS and len(set(terms)) > MOST_DISTINCT_WORDS:
                    raise InputError(
                        f"The text that begins {text[:40]!r} has {len(set(terms)):,} different "
                        f"words, and {self.name} takes at most {MOST_DISTINCT_WORDS:,}. "
                        "Split it, or use the method sif."
                    )
        return selected

    def batches(self, terms: Sequence[list[str]], lexicon: Lexicon) -> Iterator[Batch]:
        for span in batch_spans([self._size(text) for text in terms], self.cache.width):
            yield Batch.load(terms[span], self.cache, lexicon, bag=not self.method.stepwise)

    def composed(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        """The texts' vectors or subspaces, in order, some at a time."""
        shape = self.shape
        assert self.method.compose is not None
        for chunk in chunks(checked_texts(texts)):
            lexicon = Lexicon(self.rows)
            for batch in self.batches(self.terms(chunk, lexicon), lexicon):
                block = self.method.compose(batch, self.options)
                yield block.astype(np.float32, copy=False).reshape(-1, *shape)

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        scores = [np.empty(0)]
        for chunk in chunks(_checked_pairs(pairs)):
            texts = list(dict.fromkeys(chain.from_iterable(chunk)))
            places = {text: place for place, text in enumerate(texts)}
            numbered = np.array([(places[left], places[right]) for left, right in chunk])
            lexicon = Lexicon(self.rows)
            scores.append(self.score(self.terms(texts, lexicon), numbered, lexicon))
        return np.concatenate(scores)

    def score(self, terms: list[list[str]], pairs: np.ndarray, lexicon: Lexicon) -> np.ndarray:
        """The similarity of each pair of indices into `terms`."""
        if self.method.view is None:
            return np.array([matching.lexical_overlap(terms[a], terms[b]) for a, b in pairs])
        scores = np.zeros(len(pairs))
        live = np.flatnonzero(self.comparable(terms, pairs, lexicon))
        sizes = np.array([self._size(text) for text in terms])[pairs[live]].sum(axis=1)
        for span in batch_spans(sizes.tolist(), self.cache.width):
            texts, local = np.unique(pairs[live[span]].ravel(), return_inverse=True)
            chosen = [terms[text] for text in texts]
            batch = Batch.load(chosen, self.cache, lexicon, bag=not self.method.stepwise)
            scores[live[span]] = self._score_batch(batch, local.reshape(-1, 2))
        return scores

    def comparable(self, terms: list[list[str]], pairs: np.ndarray, lexicon: Lexicon) -> np.ndarray:
        """Which pairs can score other than 0: both texts have a known term, or two terms match."""
        with_row = {term for term in set().union(*terms) if lexicon[term] is not None}
        known = ~np.fromiter(map(with_row.isdisjoint, terms), bool, len(terms))
        found = known[pairs].all(axis=1)
        for index in np.flatnonzero(~found):
            left, right = (terms[text] for text in pairs[index])
            found[index] = not set(left).isdisjoint(right) or (
                self.method.by_spelling and blending.spelt_alike(left, right)
            )
        return found

    def _score_batch(self, batch: Batch, pairs: np.ndarray) -> np.ndarray:
        if self.method.match is not None:
            return self.method.match(batch, pairs)
        assert self.method.compose is not None
        composed = self.method.compose(batch, self.options)
        return self.method.compare(composed[pairs[:, 0]], composed[pairs[:, 1]], self.options)

    def _size(self, terms: list[str]) -> int:
        """How many vectors a text takes up while it is composed."""
        return len(terms) + self.options.rank


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Texts or pairs, as many at a time as are worth tokenising together."""
    iterator = iter(items)
    while True:
        chunk, characters = [], 0
        for item in islice(iterator, CHUNK_ITEMS):
            chunk.append(item)
            characters += len(item) if isinstance(item, str) else len(item[0]) + len(item[1])
            if characters > _CHUNK_CHARACTERS:
                break
        if not chunk:
            return
        yield chunk


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts, but got one text. Put it in a list.")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Text {index} is {text!r:.60}, not a string. For no text, give ''.")
        yield text


def _checked_pairs(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for index, pair in enumerate(pairs):
        match tuple(pair) if isinstance(pair, np.ndarray) else pair:
            case [str(left), str(right)]:
                yield left, right
            case _:
                raise InputError(f"Pair {index} is {pair!r:.60}. Give two strings for each pair.")


def similarities(
    rows: Rows, pairs: Iterable[tuple[str, str]], method: str | None = None, **options: Any
) -> np.ndarray:
    """One score for each pair of texts. It never depends on the other pairs, and is never NaN."""
    return Composer(rows, method or default_method(rows), options).similarities(pairs)


def compose(
    rows: Rows, texts: Iterable[str], method: str | None = None, **options: Any
) -> np.ndarray:
    """One vector for each text, or for `subspace` one basis: (texts, rank, width).

    A text with nothing to compose gives zeros, as do a basis's rows past the text's own rank.
    """
    composer = Composer(rows, method or default_vector_method(rows), options)
    texts = list(checked_texts(texts))
    composed = np.empty((len(texts), *composer.shape), np.float32)
    filled = 0
    for block in composer.composed(texts):
        composed[filled : filled + len(block)] = block
        filled += len(block)
    return composed
