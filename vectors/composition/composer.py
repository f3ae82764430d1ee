"""One method applied to texts, a batch at a time: their terms, composed forms and similarities."""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from corpora.derived import derived
from corpora.errors import InputError
from corpora.given import checked_pairs, checked_texts
from corpora.log import log
from vectors.composition import matching
from vectors.composition.batches import Batch, RowCache, batch_spans
from vectors.composition.methods import (
    METHODS,
    choose,
    default_method,
    default_vector_method,
    reading_of,
)
from vectors.composition.operators import energy_shares
from vectors.composition.phrases import are_short
from vectors.composition.terms import (
    LONGEST_SEGMENT,
    Finder,
    Options,
    best_segments,
    words_to_compose,
)
from vectors.parts import Parts

# Methods that set every word of a text against every other take time and memory by the square.
_MOST_DISTINCT_WORDS = 5_000
_MOST_KEPT_VALUES = 1 << 26  # of word vectors, from one call to the next
CHUNK_ITEMS = 10_000
_CHUNK_CHARACTERS = 4_000_000

Item = TypeVar("Item", str, tuple[str, str])


class Coverage(NamedTuple):
    """For each text: its words, those that have a vector, and the terms that the method uses."""

    words: np.ndarray
    known: np.ndarray
    used: np.ndarray


class Composer:
    """One method on one space. It keeps the rows that it has fetched, for the next call."""

    def __init__(self, space: Parts, method: str, options: Mapping[str, Any]) -> None:
        self.space, self.name = space, method
        self.method, self.options = choose(method, options)
        self.cache = RowCache(space, reading_of(space, method))
        self.for_short = None
        if match := self.method.match_short:
            self.for_short = Composer(space, "phrase", {})
            self.for_short.method = replace(self.for_short.method, match=match)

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

    def terms(self, texts: Sequence[str], finder: Finder) -> list[list[str]]:
        analysed = words_to_compose(self.space, texts)
        selected = [self.method.select(words, finder, self.options) for words in analysed]
        if self.method.reads and not self.method.gives_vector and not self.for_short:
            for text, terms in zip(texts, selected, strict=True):
                if _is_too_long(terms):
                    raise InputError(
                        f"The text that begins {text[:40]!r} has {len(set(terms)):,} different "
                        f"words, and {self.name} takes at most {_MOST_DISTINCT_WORDS:,}. "
                        "Split it, or use the method embed or sif."
                    )
        return selected

    def batches(self, terms: Sequence[list[str]], finder: Finder) -> Iterator[Batch]:
        for span in batch_spans([self._size(text) for text in terms], self.cache.width):
            yield Batch.load(terms[span], self.cache, finder, bag=not self.method.stepwise)

    def of_words(self, words: list[str]) -> np.ndarray:
        """The vector of one text that is analysed already."""
        assert self.method.compose is not None
        finder = Finder(self.space)
        (batch,) = self.batches([self.method.select(words, finder, self.options)], finder)
        return self.method.compose(batch, self.options)[0].astype(np.float32, copy=False)

    def composed(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        """The texts' vectors or subspaces, in order, some at a time."""
        shape = self.shape
        assert self.method.compose is not None
        for chunk in chunks(checked_texts(texts)):
            finder = Finder(self.space)
            for batch in self.batches(self.terms(chunk, finder), finder):
                block = self.method.compose(batch, self.options)
                yield block.astype(np.float32, copy=False).reshape(-1, *shape)
        self.tell_inferred()

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        scores = [np.empty(0)]
        for chunk in chunks(checked_pairs(pairs)):
            texts = list(dict.fromkeys(chain.from_iterable(chunk)))
            places = {text: place for place, text in enumerate(texts)}
            numbered = np.array([(places[left], places[right]) for left, right in chunk])
            finder = Finder(self.space)
            found = self.score(self.terms(texts, finder), numbered, finder)
            is_empty = np.array([not text.strip() for text in texts])[numbered].any(axis=1)
            scores.append(np.where(is_empty, np.nan, found))
        self.tell_inferred()
        return np.concatenate(scores)

    def score(self, terms: list[list[str]], pairs: np.ndarray, finder: Finder) -> np.ndarray:
        """The similarity of each pair of indices into `terms`."""
        if self.method.reads is None:
            return np.array([matching.lexical_overlap(terms[a], terms[b]) for a, b in pairs])
        scores, long = np.zeros(len(pairs)), np.zeros(len(pairs), bool)
        if self.for_short:
            long = np.array(list(map(_is_too_long, terms)), bool)[pairs].any(axis=1)
            if long.any():
                scores[long] = Composer(self.space, "embed", {}).score(terms, pairs[long], finder)
            short = are_short(terms, pairs, finder) & ~long
            scores[short] = self.for_short.score(terms, pairs[short], finder)
        # A word of which nothing can be inferred still matches itself.
        live = np.flatnonzero(self.comparable(terms, pairs, finder) & (scores == 0) & ~long)
        sizes = np.array([self._size(text) for text in terms])[pairs[live]].sum(axis=1)
        for span in batch_spans(sizes.tolist(), self.cache.width):
            texts, local = np.unique(pairs[live[span]].ravel(), return_inverse=True)
            chosen = [terms[text] for text in texts]
            batch = Batch.load(chosen, self.cache, finder, bag=not self.method.stepwise)
            scores[live[span]] = self._score_batch(batch, local.reshape(-1, 2))
        return scores

    def comparable(self, terms: list[list[str]], pairs: np.ndarray, finder: Finder) -> np.ndarray:
        """Which pairs can score other than 0: both texts have a known term, or two terms match."""
        if self.cache.reading == "inferred":
            return np.ones(len(pairs), bool)
        if self.cache.reading == "meant":
            return np.array(list(map(bool, terms)), bool)[pairs].all(axis=1)
        if self.cache.reading == "spelt":
            return matching.have_any_likeness(terms, pairs, finder)
        with_row = {term for term in set().union(*terms) if finder[term] is not None}
        known = ~np.fromiter(map(with_row.isdisjoint, terms), bool, len(terms))
        found = known[pairs].all(axis=1)
        for index in np.flatnonzero(~found):
            left, right = (terms[text] for text in pairs[index])
            found[index] = not set(left).isdisjoint(right)
        return found

    def tell_inferred(self) -> None:
        """Say which words had no row, since this was last said."""
        cache = (self.for_short or self).cache
        if words := list(cache.inferred):
            cache.inferred.clear()
            listed = ", ".join(repr(word[:40]) for word in words[:5])
            more = f" and {len(words) - 5:,} more words" * (len(words) > 5)
            log.warning(f"Inferred a vector, from occurrences and spelling, for {listed}{more}.")

    def _score_batch(self, batch: Batch, pairs: np.ndarray) -> np.ndarray:
        if self.method.match is not None:
            return self.method.match(batch, pairs)
        assert self.method.compose is not None
        composed = self.method.compose(batch, self.options)
        return self.method.compare(composed[pairs[:, 0]], composed[pairs[:, 1]], self.options)

    def _size(self, terms: list[str]) -> int:
        """How many vectors a text takes up while it is composed."""
        return len(terms) + self.options.rank


def _is_too_long(terms: list[str]) -> bool:
    return len(terms) > _MOST_DISTINCT_WORDS and len(set(terms)) > _MOST_DISTINCT_WORDS


class _Idle(dict[str, tuple[Any, Composer]]):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Idle, ()  # a copy of a space starts with none


@derived
def _idle_composers(space: Parts) -> _Idle:
    return _Idle()


@contextmanager
def _borrowed(space: Parts, job: str, method: str, options: dict[str, Any]) -> Iterator[Composer]:
    """The last one that did this job, if it fits, with its words. One thread has it at a time."""
    idle, wanted = _idle_composers(space), (method, repr(options))
    made_for, composer = idle.pop(job, (None, None))
    if composer is None or made_for != wanted:
        # By a weak link, or a space that is dropped would wait for the garbage collector.
        composer = Composer(weakref.proxy(space), method, options)
    yield composer
    if len(composer.cache.term_of_slot) * composer.cache.width <= _MOST_KEPT_VALUES:
        idle[job] = wanted, composer


def similarities(
    space: Parts, pairs: Iterable[tuple[str, str]], method: str | None = None, **options: Any
) -> np.ndarray:
    """One score for each pair, whatever the other pairs are. It is NaN if a text is empty."""
    with _borrowed(space, "scores", method or default_method(space, options), options) as composer:
        return composer.similarities(pairs)


def compose(
    space: Parts, texts: Iterable[str], method: str | None = None, **options: Any
) -> np.ndarray:
    """One vector for each text, or for `subspace` one basis: (texts, rank, width).

    A text with nothing to compose gives zeros, as do a basis's rows past the text's own rank.
    """
    with _borrowed(
        space, "vectors", method or default_vector_method(space, options), options
    ) as composer:
        texts = list(checked_texts(texts))
        composed = np.empty((len(texts), *composer.shape), np.float32)
        filled = 0
        for block in composer.composed(texts):
            composed[filled : filled + len(block)] = block
            filled += len(block)
    return composed


def segment(space: Parts, text: str, max_n: int | None = None) -> list[str]:
    """The text's best segments, skipped ones too. By default, as long as the space's n-grams."""
    options = Options(max_n=min(space.keys.max_n, LONGEST_SEGMENT) if max_n is None else max_n)
    (words,) = words_to_compose(space, list(checked_texts([text])))
    return best_segments(words, Finder(space), options.max_n)


def coverage(
    space: Parts, texts: Iterable[str], method: str | None = None, **options: Any
) -> Coverage:
    """A text of which the method uses no term scores 0 with every other."""
    chosen, settings = choose(method or default_method(space, options), options)
    counts = []
    for chunk in chunks(checked_texts(texts)):
        finder = Finder(space)
        for words in words_to_compose(space, chunk):
            known = sum(finder[word] is not None for word in words)
            counts.append((len(words), known, len(chosen.select(words, finder, settings))))
    return Coverage(*np.array(counts, np.int64).reshape(-1, 3).T)


def energy(
    space: Parts, texts: Iterable[str], *, random: bool = False, seed: int = 0, **options: Any
) -> np.ndarray:
    """How nearly each text's words lie in a few directions (Mu, Bhat and Viswanath 2017).

    Column N - 1 is the share of Σσ² in each text's top N directions, for N up to `rank`.
    Texts with no known word are left out. With `random`, each text's words give way to as many
    drawn from the unigram distribution. The options are those of `subspace`.
    """
    composer = Composer(space, "subspace", options)
    generator = np.random.default_rng(seed)
    blocks = [np.empty((0, composer.options.rank))]
    for chunk in chunks(checked_texts(texts)):
        finder = Finder(space)
        terms = [words for words in composer.terms(chunk, finder) if words]
        if random and terms:
            lengths = [len(words) for words in terms]
            terms = _random_texts(space, lengths, composer.options.drop_stop_words, generator)
        for batch in composer.batches(terms, finder):
            blocks.append(energy_shares(batch, composer.options))
    return np.concatenate(blocks)


def _random_texts(
    space: Parts, lengths: list[int], drop_stop_words: bool, generator: np.random.Generator
) -> list[list[str]]:
    shares = np.array(space.keys.word_probabilities(), np.float64)
    if drop_stop_words:
        found = (space.keys.find(word) for word in space.analyser.stop_words)
        shares[[row for row in found if row is not None and row < len(shares)]] = 0
    drawn = generator.choice(len(shares), sum(lengths), p=shares / shares.sum())
    keys = {row: space.keys.key(row) for row in np.unique(drawn).tolist()}
    return [[keys[row] for row in text] for text in np.split(drawn, np.cumsum(lengths)[:-1])]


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
