"""Spaces of formats 1 and 2, read as today's. No other module knows how they differ."""

import shutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from corpora.datasets import cache_root
from corpora.fields import FieldType, field_types
from corpora.store.arrays import StageFiles, are_below
from corpora.store.corpus import Corpus
from corpora.store.documents import Column, Documents
from corpora.store.layout import MANIFEST, SPOOL, STAGE_FOLDER
from corpora.store.lexicon import LEXICON_STEP, Lexicon
from corpora.store.records import CorpusStatistics, Count, read_if_whole, stage_record
from corpora.store.tokens import INDEX_STEP, STREAM_STEP, Chunk, Tokens
from corpora.text import TextRules
from vectors.store.manifest import FORMAT_VERSION, METHODS_OF, Manifest, Methods, StoredRequest

_MATCH_STEP = "match"


def current_request(request: StoredRequest, root: Path) -> StoredRequest:
    """An earlier one named neither its folders nor what gave its inputs."""
    if request.format_version == FORMAT_VERSION:
        return request
    manifest, tokenised = read_if_whole(root / MANIFEST, Manifest), list(root.glob("tokenise-*"))
    folders: dict[str, str] = {}
    last = manifest.build if manifest else None
    if manifest and last and (last.given, last.inputs) == (request.given, request.inputs):
        folders = manifest.stages
    elif len(tokenised) == 1 and STAGE_FOLDER.fullmatch(tokenised[0].name):
        folders = {"tokenise": tokenised[0].name} if stage_record(tokenised[0]) else {}
    is_plain = not any(file.origin or file.path.startswith(SPOOL) for file in request.inputs)
    return replace(
        request,
        folders=folders,
        named=tuple(file.path for file in request.inputs) if is_plain else (),
        sized=request.sized and request.given.get("preset") == "best",
    )


def open_corpus(tokenised: StageFiles, vocabulary: StageFiles | None = None) -> Corpus:
    """The corpus in the first folder or, once --where has chosen among its documents, those."""
    if vocabulary and (vocabulary.folder / INDEX_STEP).exists():
        return Corpus(vocabulary)
    if vocabulary and hides_documents(vocabulary.folder):
        return _Masked(tokenised, vocabulary)
    corpus = _Untyped(tokenised)
    if not corpus.index.documents:
        corpus.lexicon = _Lemmas(tokenised, corpus.index.rules)
    return corpus


def is_selected(vocabulary: Path) -> bool:
    """Whether --where has made its choice."""
    return (vocabulary / INDEX_STEP).exists() or hides_documents(vocabulary)


def current_methods(methods: Methods) -> Methods:
    """An export of format 1 names methods that `best` has since replaced."""
    return METHODS_OF["best"] if methods.scores == "blend" else methods


def hides_documents(vocabulary: Path) -> bool:
    """In format 2, --where only masked the documents that it left out."""
    record = stage_record(vocabulary)
    return record is not None and f"{_MATCH_STEP}/selected.npy" in record.files


def drop_cached_indexes() -> None:
    """`retrieve` kept those of format 2 outside their spaces. Nothing reads them any more."""
    shutil.rmtree(cache_root() / "retrieval", ignore_errors=True)


class _Untyped(Corpus):
    @cached_property
    def _field_types(self) -> Mapping[str, FieldType]:
        """Format 2 stored no types."""
        if self.index.fields or not self.has_tokens:
            return self.index.fields
        documents = Documents(self.files, STREAM_STEP, self.index.documents or [0], np.zeros(0), {})
        return field_types(map(documents.evidence, range(documents.shard_count)))


class _Lemmas(Lexicon):
    """Format 1 stored a token as its lemma, and no documents.

    So the first words are the lemmas. The forms follow, which no token names.
    """

    tags = relations = [""]

    def pairs(self, name: str) -> list[list[str]]:
        return []

    @cached_property
    def word_lemmas(self) -> np.ndarray:
        return np.append(np.arange(len(self.lemmas)), self.form_lemmas).astype(np.int32)

    @cached_property
    def word_counts(self) -> np.ndarray:
        return np.append(self.lemma_counts[: len(self.lemmas)], self.form_counts)

    @cached_property
    def word_forms(self) -> np.ndarray:
        return np.append(self.lemma_forms, np.arange(len(self.forms))).astype(np.int32)

    @cached_property
    def lemma_forms(self) -> np.ndarray:
        forms, rising = (
            np.zeros(len(self.lemmas), np.int32),
            self.form_counts.argsort(kind="stable"),
        )
        forms[self.form_lemmas[rising]] = rising
        return forms

    def words_of(self, forms: np.ndarray) -> np.ndarray:
        return forms + len(self.lemmas)


class _Mask(Struct):
    statistics: CorpusStatistics
    chunks: list[Count]  # those of the whole corpus that hold any of it


class _MaskedDocuments:
    def __init__(self, whole: Documents, kept: np.ndarray) -> None:
        self._whole, self.kept, self.numbers = whole, kept, np.flatnonzero(kept)

    def __getattr__(self, name: str) -> object:
        return getattr(self._whole, name)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, number: int) -> object:
        return self._whole[number]

    def column(self, name: str) -> Iterator[Column]:
        for shard, (codes, values) in enumerate(self._whole.column(name)):
            yield Column(codes[self.kept[self._whole.shard_numbers(shard)]], values)


class _MaskedLexicon(Lexicon):
    """The chosen documents had tables of their own, and ids that lead there from the whole's."""

    def __init__(self, files: StageFiles, rules: TextRules, tables: StageFiles) -> None:
        super().__init__(files, rules)
        self._tables = tables

    @cached_property
    def words_of_whole(self) -> np.ndarray:
        words = len(self.word_lemmas)
        return self._tables.array(
            LEXICON_STEP, "stored_words", holds=lambda ids: len(ids) and are_below(ids, words)
        )

    @cached_property
    def lemmas_in_whole(self) -> np.ndarray:
        shape = self.lemma_counts.shape
        return self._tables.array(
            LEXICON_STEP, "stored_lemmas", shape, holds=lambda ids: are_below(ids, 1 << 31)
        )


class _MaskedTokens(Tokens):
    _lexicon: _MaskedLexicon

    def _as_words(self, chunk: int, stored: np.ndarray) -> np.ndarray:
        return self._lexicon.words_of_whole.take(stored, mode="clip")


class _Masked(_Untyped):
    """The whole corpus under a mask."""

    def __init__(self, files: StageFiles, vocabulary: StageFiles) -> None:
        super().__init__(files)
        self._vocabulary, self._mask = vocabulary, vocabulary.result(LEXICON_STEP, _Mask)
        self.lexicon = self._own = _MaskedLexicon(files, self.index.rules, vocabulary)
        if max(self._mask.chunks, default=0) >= len(self.index.chunks):
            raise vocabulary.damage(LEXICON_STEP, "stored_words", "it is of another corpus")

    @property
    def statistics(self) -> CorpusStatistics:
        return self._mask.statistics

    @property
    def chunk_count(self) -> int:
        return len(self._mask.chunks)

    @cached_property
    def documents(self) -> Any:
        whole = _Untyped(self.files).documents
        kept = self._vocabulary.array(_MATCH_STEP, "selected", (len(whole),), np.bool_)
        return _MaskedDocuments(whole, kept)

    @cached_property
    def tokens(self) -> Tokens:
        self._require_tokens()
        return _MaskedTokens(self.files, self.index, self._own, self.documents)

    def chunk(self, index: int, as_words: bool = False) -> Chunk:
        stored = self._mask.chunks[index]
        kept = self.documents.kept[self.tokens.sentence_documents(stored)]
        return self.tokens.read(stored, np.flatnonzero(kept), as_words)

    def places_of(self, lemmas: Mapping[int, np.ndarray]) -> Iterator[np.ndarray]:
        stored = {at: self._own.lemmas_in_whole[choices] for at, choices in lemmas.items()}
        for places in super().places_of(stored):
            if len(kept := places[self.documents.kept[self.tokens.documents_at(places)]]):
                yield kept
