"""A stored corpus: its words, its tokens, its documents and the index of its lemmas."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.fields import FieldType
from corpora.store.arrays import StageFiles
from corpora.store.documents import Documents
from corpora.store.lexicon import Lexicon
from corpora.store.postings import POSTINGS_STEP, Postings
from corpora.store.records import CorpusStatistics
from corpora.store.tokens import INDEX_STEP, STREAM_STEP, Chunk, TokenIndex, Tokens
from corpora.text.analyser import Analyser

_PLACES = 1 << 18  # at a time


class Corpus:
    """What the `tokenise` stage wrote. Each part is opened when first needed.

    `retrieval_folder` is where an index of its documents may be kept.
    """

    def __init__(self, files: StageFiles) -> None:
        self.files, self.name = files, str(files.folder.parent)
        self.retrieval_folder: Path | None = None

    @cached_property
    def index(self) -> TokenIndex:
        return self.files.result(INDEX_STEP, TokenIndex)

    @property
    def statistics(self) -> CorpusStatistics:
        return self.index.statistics

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.files, self.index.rules)

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser(self.lexicon.rules, self.lexicon)

    @cached_property
    def documents(self) -> Documents:
        starts, numbers = self.index.documents or [0], None
        if self.index.numbered:
            numbers = self.files.array(
                INDEX_STEP, "numbers", (starts[-1],), holds=lambda n: (n[:-1] < n[1:]).all()
            )
        return Documents(self.files, STREAM_STEP, starts, numbers, self._field_types)

    @cached_property
    def tokens(self) -> Tokens:
        self._require_tokens()
        return Tokens(self.files, self.index, self.lexicon, self.documents)

    @property
    def chunk_count(self) -> int:
        return len(self.index.chunks)

    def chunk(self, index: int, as_words: bool = False) -> Chunk:
        """The chunk's lemma ids, or its word ids."""
        return self.tokens.read(index, as_words=as_words)

    def matches(self, lemmas: Sequence[int]) -> Iterator[np.ndarray]:
        """The places at which these lemma ids follow one another, in order, some at a time."""
        return self.places_of({at: np.array([lemma]) for at, lemma in enumerate(lemmas)})

    def places_of(self, lemmas: Mapping[int, np.ndarray]) -> Iterator[np.ndarray]:
        """The same, with a choice of lemmas at each distance from 0 on. With none, all places."""
        if lemmas:
            return self._postings.matches(lemmas)
        end = self.index.places[-1]
        return (np.arange(at, min(at + _PLACES, end)) for at in range(0, end, _PLACES))

    @property
    def has_tokens(self) -> bool:
        """False only in a sealed space."""
        return self.files.has(STREAM_STEP)

    @property
    def has_index(self) -> bool:
        return self.files.has(POSTINGS_STEP)

    def require_documents(self, job: str) -> "Corpus":
        if not self.index.documents:
            raise InputError(
                f"{job} needs the documents, which {self.name} was stored without, in format 1. "
                f"Name its inputs again: phrasespace build INPUT -o {self.name}"
            )
        self._require_tokens()
        return self

    def _require_tokens(self) -> None:
        if not self.has_tokens:
            raise InputError(
                f"The tokens in {self.name} were removed with its text, and this job needs them. "
                "Build the space again from its inputs, without --no-text."
            )

    @property
    def _field_types(self) -> Mapping[str, FieldType]:
        return self.index.fields

    @cached_property
    def _postings(self) -> Postings:
        return Postings(self.files, self.index.places)
