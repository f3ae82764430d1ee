"""The tokenised corpus: its tokens, by chunk or by place."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from corpora.derived import remembering
from corpora.fields import FieldType
from corpora.store.arrays import LazyArray, StageFiles, are_below, are_offsets, save_arrays
from corpora.store.documents import TEXT_STEP, Documents
from corpora.store.layout import unit_name
from corpora.store.lexicon import Lexicon
from corpora.store.packing import CodedTokens, open_tokens, save_tokens
from corpora.store.postings import POSTINGS_STEP
from corpora.store.records import CorpusStatistics, Count
from corpora.text import MAX_SENTENCE_TOKENS, TextRules
from corpora.text.packed import offsets_of

STREAM_STEP = "stream"
INDEX_STEP = "index"
TOKEN_STEPS = (STREAM_STEP, POSTINGS_STEP, TEXT_STEP)

CHUNK_SIZE = 4_000_000  # the most tokens and sentences, together, in a chunk
_CHUNKS_HELD = 128


class Chunk(NamedTuple):
    """Whole sentences. Sentence i is `tokens[sentences[i] : sentences[i + 1]]`, never empty.

    `documents` number each sentence's, if the corpus has any. Where sentences were left out,
    `positions` has each token's distance from `first_token`. Where the input has them, `tags`
    and `relations` number each token's, and `heads` are the steps to its head, or 0.
    """

    tokens: np.ndarray
    sentences: np.ndarray
    first_token: int
    documents: np.ndarray | None = None
    positions: np.ndarray | None = None
    tags: np.ndarray | None = None
    heads: np.ndarray | None = None
    relations: np.ndarray | None = None

    def save(self, folder: Path, part: int, origins: np.ndarray) -> list[int]:
        """Its tokens are word ids. Returns the numbers of tokens and of sentences."""
        arrays = {kind: getattr(self, kind) for kind in ("tags", "heads", "relations")}
        arrays |= {"sentences": self.sentences.astype(np.int32), "origins": origins}
        save_arrays(folder, **{f"{kind}_{part}": a for kind, a in arrays.items() if a is not None})
        save_tokens(folder, f"tokens_{part}", self.tokens)
        return [len(self.tokens), len(origins)]


class Sites(NamedTuple):
    """Some places of one stored chunk, each as a sentence there and a token of that sentence."""

    chunk: int
    sentences: np.ndarray
    offsets: np.ndarray


class _Sentences(NamedTuple):
    starts: np.ndarray
    places: np.ndarray  # both from the chunk's start, and with its end
    origins: np.ndarray


class TokenIndex(Struct):
    """A chunk is its shard, its number there, and the place of its first token in the corpus.

    `places` are each chunk's first and `documents` each shard's first, with the ends of both.
    The documents are `numbered` by an array if their numbers have gaps. No number is given twice,
    so `numbers_given` outlasts the last documents.
    """

    rules: TextRules
    statistics: CorpusStatistics
    chunks: list[tuple[Count, Count, Count]]
    places: list[Annotated[int, Meta(ge=0, lt=1 << 48)]] = []
    documents: list[Annotated[int, Meta(ge=0, lt=1 << 40)]] = []
    fields: dict[str, FieldType] = {}
    numbered: bool = False
    numbers_given: Annotated[int, Meta(ge=0, lt=1 << 40)] = 0

    def __post_init__(self) -> None:
        if (self.places or self.documents) and not (
            len(self.places) == len(self.chunks) + 1 > 1
            and are_offsets(np.array(self.places))
            and are_offsets(np.array(self.documents))
            and all(shard + 1 < len(self.documents) for shard, _, _ in self.chunks)
        ):
            raise ValueError("its chunks, places and documents do not agree")


def list_chunks(
    shards: Sequence[Sequence[Sequence[int]]],
) -> tuple[list[tuple[int, int, int]], list[int], int]:
    """An index's chunks and places, and the tokens, from what each `Chunk.save` returned."""
    chunks, places, tokens = [], [0], 0
    for shard, sizes in enumerate(shards):
        for part, (size, sentences) in enumerate(sizes):
            chunks.append((shard, part, tokens))
            tokens += size
            places.append(places[-1] + size + sentences)
    return chunks, places, tokens


class Tokens:
    """The stored chunks, whose tokens are ids of the lexicon's words."""

    def __init__(
        self, files: StageFiles, index: TokenIndex, lexicon: Lexicon, documents: Documents
    ) -> None:
        self._files, self.index, self._lexicon, self._documents = files, index, lexicon, documents
        self._sentences = remembering(self._read_sentences, _CHUNKS_HELD)
        self._tokens = remembering(self._map_tokens, _CHUNKS_HELD)

    def read(self, chunk: int, only: np.ndarray | None = None, as_words: bool = False) -> Chunk:
        """A stored chunk, or `only` these sentences of it, in rising order."""
        starts, _, origins = self._sentences(chunk)
        shard, _, first_token = self.index.chunks[chunk]
        at: np.ndarray | slice = slice(None)
        sentences = starts.astype(np.int64)
        if only is not None:
            sizes = sentences[only + 1] - sentences[only]
            sentences, origins = offsets_of(sizes), origins[only]
            at = np.repeat(starts[only] - sentences[:-1], sizes) + np.arange(sentences[-1])
        stored, lemmas = self._tokens(chunk), self._lexicon.word_lemmas
        if as_words:
            tokens = self._as_words(chunk, stored[at]).astype(np.int32, copy=False)
        elif only is None and isinstance(stored, CodedTokens):  # for speed
            tokens = stored.through(lemmas)[at]
        else:
            tokens = lemmas.take(self._as_words(chunk, stored[at]), mode="clip")
        return Chunk(
            tokens,
            sentences,
            first_token,
            self._documents.holding(shard, origins) if len(self._documents) else None,
            None if isinstance(at, slice) else at,
            **self._annotations(chunk, at),
        )

    def _annotations(self, chunk: int, at: np.ndarray | slice) -> dict[str, np.ndarray]:
        """A head is tested against its sentence's bounds where it is used."""
        shape, lexicon = (int(self._sentences(chunk).starts[-1]),), self._lexicon
        kinds = (kind for kind in ("tags", "relations") if len(getattr(lexicon, kind)) > 1)
        found = {kind: self._column(chunk, kind, at) for kind in kinds}
        if "relations" in found:
            heads = self._files.lazy(*self._name(chunk, "heads"), shape, np.int16)
            found["heads"] = heads[at].copy()
        return found

    def _column(self, chunk: int, kind: str, at: np.ndarray | slice) -> np.ndarray:
        shape = (int(self._sentences(chunk).starts[-1]),)
        numbers = self._files.lazy(*self._name(chunk, kind), shape)[at]
        if not are_below(numbers, len(getattr(self._lexicon, kind))):
            raise self._files.damage(*self._name(chunk, kind))
        return numbers.astype(np.uint16)

    def sites(self, places: np.ndarray) -> Iterator[Sites]:
        """Of rising places."""
        bounds = places.searchsorted(self._chunk_places)
        for chunk in np.flatnonzero(np.diff(bounds)).tolist():
            own = places[bounds[chunk] : bounds[chunk + 1]] - self._chunk_places[chunk]
            starts = self._sentences(chunk).places
            sentences = starts.searchsorted(own.astype(np.int32), "right") - 1
            yield Sites(chunk, sentences, own - starts[sentences])

    def sentence_documents(self, chunk: int, only: np.ndarray | slice = slice(None)) -> np.ndarray:
        origins = self._sentences(chunk).origins[only]
        return self._documents.holding(self.index.chunks[chunk][0], origins)

    def sentences_of(self, document: int) -> Iterator[tuple[int, range]]:
        """Each stored chunk that holds some of a document, and its sentences there."""
        shard, bounds = self._documents.origins_of(document)
        for chunk in self.chunks_of(shard):
            if own := range(*self.origins(chunk).searchsorted(bounds).tolist()):
                yield chunk, own

    def lemmas_of(self, chunk: int, sentences: range) -> tuple[np.ndarray, np.ndarray]:
        """Their tokens' lemma ids, and where each sentence starts among them, with the end."""
        starts = self._sentences(chunk).starts[sentences.start : sentences.stop + 1]
        words = self._as_words(chunk, self._tokens(chunk)[int(starts[0]) : int(starts[-1])])
        return self._lexicon.word_lemmas[words], starts - starts[0]

    def chunks_of(self, shard: int) -> list[int]:
        return [chunk for chunk, (own, _, _) in enumerate(self.index.chunks) if own == shard]

    def origins(self, chunk: int) -> np.ndarray:
        return self._sentences(chunk).origins

    def documents_at(self, places: np.ndarray) -> np.ndarray:
        found = (self.sentence_documents(each.chunk, each.sentences) for each in self.sites(places))
        return np.concatenate([places[:0], *found])

    def sentence_sizes(self, sites: Sites) -> np.ndarray:
        starts = self._sentences(sites.chunk).starts
        return starts[sites.sentences + 1] - starts[sites.sentences]

    def located(self, places: np.ndarray) -> np.ndarray:
        """For places in any order, rows of a chunk, a sentence, an offset and a document."""
        order, found = places.argsort(), np.zeros((len(places), 4), np.int64)
        listed = (
            np.broadcast_arrays(*each, self.sentence_documents(each.chunk, each.sentences))
            for each in self.sites(places[order])
        )
        found[order] = np.hstack([found[:0].T, *listed]).T
        return found

    def sentence(self, chunk: int, sentence: int) -> np.ndarray:
        """Its word ids."""
        start, stop = self._sentences(chunk).starts[sentence : sentence + 2].tolist()
        return self._as_words(chunk, self._tokens(chunk)[start:stop])

    def words_around(self, places: np.ndarray, steps: Sequence[int]) -> np.ndarray:
        """The word ids so many steps from each of the rising places; -1 outside its sentence."""
        found = [np.zeros((0, len(steps)), np.int32)]
        for chunk, at, inside in self._stepped(places, steps):
            found.append(np.where(inside, self._as_words(chunk, self._tokens(chunk)[at]), -1))
        return np.concatenate(found, dtype=np.int32)

    def tags_around(self, places: np.ndarray, steps: Sequence[int]) -> np.ndarray:
        """Their tags, which mean nothing outside the sentence."""
        found = (self._column(chunk, "tags", at) for chunk, at, _ in self._stepped(places, steps))
        return np.concatenate([np.zeros((0, len(steps)), np.uint16), *found])

    def _stepped(
        self, places: np.ndarray, steps: Sequence[int]
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        for chunk, sentences, offsets in self.sites(places):
            starts = self._sentences(chunk).starts
            first, last = starts[sentences, None], starts[sentences + 1, None] - 1
            wanted = first + offsets[:, None].astype(np.int32) + np.array(steps, np.int32)
            at = wanted.clip(first, last)
            yield chunk, at, at == wanted

    def words(self, chunk: int) -> np.ndarray:
        return self._as_words(chunk, self._tokens(chunk)[:])

    def sentence_starts(self, chunk: int, only: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place of each of these sentences, and the number of tokens before it."""
        starts, places, _ = self._sentences(chunk)
        return (
            places[only].astype(np.int64) + self.index.places[chunk],
            starts[only].astype(np.int64) + self.index.chunks[chunk][2],
        )

    def parts_of(self, chunk: int, sentence: int) -> range:
        """The stored sentences that were one with this, before it was cut for its length."""
        origins = self._sentences(chunk).origins
        origin = origins[sentence]
        return range(origins.searchsorted(origin), origins.searchsorted(origin, "right"))

    def written(self, chunk: int, sentence: int) -> str:
        origin = int(self._sentences(chunk).origins[sentence])
        return self._documents.sentence(self.index.chunks[chunk][0], origin)

    @cached_property
    def _chunk_places(self) -> np.ndarray:
        return np.array(self.index.places)

    def _name(self, chunk: int, kind: str) -> tuple[str, str]:
        shard, part, _ = self.index.chunks[chunk]
        return unit_name(STREAM_STEP, shard), f"{kind}_{part}"

    def _map_tokens(self, chunk: int) -> CodedTokens | LazyArray:
        size, words = int(self._sentences(chunk).starts[-1]), len(self._lexicon.word_lemmas)
        return open_tokens(self._files, *self._name(chunk, "tokens"), size, words)

    def _as_words(self, chunk: int, tokens: np.ndarray) -> np.ndarray:
        if not are_below(tokens, len(self._lexicon.word_lemmas)):
            raise self._files.damage(*self._name(chunk, "tokens"))
        return tokens

    def _read_sentences(self, chunk: int) -> _Sentences:
        name = self._name(chunk, "sentences")
        starts = self._files.array(*name, holds=_are_sentences).astype(np.int32)
        places, origins = starts + np.arange(len(starts), dtype=np.int32), starts[:0]
        if len(self._documents):
            if places[-1] != self.index.places[chunk + 1] - self.index.places[chunk]:
                raise self._files.damage(*name)
            origins = self._files.array(
                *self._name(chunk, "origins"),
                (len(starts) - 1,),
                np.int32,
                lambda ids: (ids[:-1] <= ids[1:]).all(),
            )
            self._documents.holding(
                self.index.chunks[chunk][0], np.append(origins[:1], origins[-1:])
            )
        return _Sentences(starts, places, origins.copy())


def _are_sentences(starts: np.ndarray) -> bool:
    fit = are_offsets(starts) and int(starts[-1]) + len(starts) - 1 <= CHUNK_SIZE
    return fit and are_below(np.diff(starts) - 1, MAX_SENTENCE_TOKENS)
