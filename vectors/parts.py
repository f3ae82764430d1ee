"""A space as its three parts, and a user's text as they read it."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from corpora.errors import DamagedError, InputError
from corpora.given import require_text
from corpora.store.arrays import StageFiles
from corpora.store.corpus import Corpus
from corpora.store.layout import MANIFEST, retrieval_folder
from corpora.store.records import size_faults, typed
from corpora.text.analyser import Analyser
from vectors.built import Built
from vectors.built_vectors import BuiltVectors
from vectors.counting import ContextBlock
from vectors.rows import Keys, Vectors
from vectors.store.manifest import Manifest, Methods, read_manifest
from vectors.weighting import WeightingRule


@dataclass(frozen=True, eq=False)
class Parts:
    """A vector file has an analyser and vectors. A built space has a corpus too.

    `recipe` is a function and its arguments, which make it again in another process. `path` is
    None if nothing on disk has these vectors, and `training` is a baseline's record.
    """

    name: str
    analyser: Analyser
    vectors: Vectors
    methods: Methods
    recipe: tuple[Callable[..., "Parts"], tuple[Any, ...]]
    path: Path | None = None
    built: Built | None = None
    manifest: Manifest | None = None
    training: Mapping[str, Any] = field(default_factory=dict)
    stamp: tuple[int, int] | None = None  # of the manifest that was read

    def __reduce__(self) -> tuple[Callable[..., "Parts"], tuple[Any, ...]]:
        return self.recipe

    @property
    def is_replaced(self) -> bool:
        """Whether its directory holds a newer space."""
        return bool(self.path and self.stamp) and _stamp(self.path) not in (self.stamp, None)

    @cached_property
    def keys(self) -> Keys:
        return self.vectors.keys

    @property
    def corpus(self) -> Corpus | None:
        return self.built.corpus if self.built else None

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.manifest.settings if self.manifest else {}

    def require_built(self, job: str) -> Built:
        if self.built is None:
            raise InputError(
                f"{job} needs a corpus, and {self.name} is a vector file. Build a space."
            )
        return self.built

    def require_corpus(self, job: str) -> Corpus:
        """With its documents and its index."""
        return self.require_built(job).corpus.require_documents(job)

    def analyse(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's keys. Under --pos, a short text takes the tags that give it a row."""
        found, keys = self.analyser.analyse(texts), self.keys
        if (tagging := self.analyser.tagging) is None:
            return found
        return [
            tagging.with_row(
                words, lambda key: keys.find(key) is not None and keys.frequency(key) or 0
            )
            if len(words) <= keys.max_n and "_" not in text
            else words
            for text, words in zip(texts, found, strict=True)
        ]

    def with_matrix(self, matrix: Callable[[np.ndarray, str], np.ndarray]) -> "Parts":
        """The same space, with its rows taken from elsewhere."""
        vectors = copy(self.vectors)
        vars(vectors)["matrix"] = matrix
        return replace(self, vectors=vectors)

    def in_view(self, view: str) -> "Parts":
        """The same space, which answers in this view whichever is asked for."""
        space = self.with_matrix(lambda rows, _: self.vectors.matrix(rows, view))
        vars(space.vectors)["width"] = lambda _: self.vectors.width(view)
        return space

    def counted(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """The frequencies and projected vectors of any runs of lemmas. Zeros without the tokens."""
        frequencies = np.zeros(len(phrases), np.int64)
        vectors = np.zeros((len(phrases), self.vectors.width("projected")), np.float32)
        if self.built and self.built.corpus.has_tokens:
            seen = [at for at, words in enumerate(phrases) if all(map(self.keys.frequency, words))]
            if seen:
                frequencies[seen], counts = self.built.count_phrases([phrases[at] for at in seen])
                vectors[seen] = self.vectors.transform(counts, "projected")
        return frequencies, vectors


class Text:
    """What a user typed. It is analysed once, and only if it is no key as it stands."""

    def __init__(self, space: Parts, typed: str) -> None:
        self._space, self.typed = space, require_text(typed)

    def __str__(self) -> str:
        return repr(self.typed[:80])

    @cached_property
    def words(self) -> list[str]:
        analyser = self._space.analyser
        if analyser.tagging:
            return self._space.analyse([self.typed])[0]
        return analyser.keys_of(self._forms)

    @cached_property
    def row(self) -> int | None:
        find, analyser = self._space.keys.find, self._space.analyser
        if (row := find(self.typed)) is None:
            row = find(" ".join(self.words))
        if row is None and len(self.words) > 1 and not analyser.tagging:
            # A name in lower case may have other lemmas than with its capitals: new york times.
            row = find(" ".join(analyser.keys_of([form.title() for form in self._forms])))
        return row

    @property
    def key(self) -> str:
        """Its row's, or else its words."""
        return " ".join(self.words) if self.row is None else self._space.keys.key(self.row)

    @cached_property
    def _forms(self) -> list[str]:
        return self._space.analyser.forms([self.typed])[0]


def open_built(root: Path, name: str = "") -> Parts:
    while True:
        stamp, manifest = _stamp(root), read_manifest(root)
        try:
            return replace(_opened(root, name or str(root), manifest), stamp=stamp)
        except (InputError, OSError):
            # A build that published just now has removed the files that were listed.
            if read_manifest(root) == manifest:
                raise


def _stamp(root: Path | None) -> tuple[int, int] | None:
    try:
        stat = os.stat(f"{root}/{MANIFEST}")
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns


def _opened(root: Path, name: str, manifest: Manifest) -> Parts:
    root, settings = root.absolute(), manifest.settings
    if fault := next(size_faults(root, manifest.files), None):
        raise DamagedError(name, fault)
    blocks = typed(manifest.blocks, list[ContextBlock], root / MANIFEST)
    weighting = typed(manifest.weighting, WeightingRule, root / MANIFEST)
    if len(blocks) != len(weighting.block_weights):
        raise DamagedError(root / MANIFEST, "not one weight for each block of contexts")
    stages = {
        stage: StageFiles(root / folder, manifest.files_of(stage))
        for stage, folder in manifest.stages.items()
    }
    by_svd = settings["projection"] == "svd"
    built = Built(stages, blocks, weighting, settings["max_n"], settings["dim"], by_svd)
    corpus, stated = built.corpus, manifest.statistics
    found = corpus.statistics.tokens, built.vocabulary.word_count, len(built.ngrams), built.width
    if (stated.tokens, stated.words, stated.ngrams, stated.contexts) != found:
        raise DamagedError(root / MANIFEST, "its statistics are not those of its files")
    corpus.name, corpus.analyser.stop_words = name, built.vocabulary.stop_words
    corpus.retrieval_folder = root / retrieval_folder(manifest.stages["vocabulary"])
    vectors, methods = BuiltVectors(built), manifest.default_methods
    return Parts(
        name, corpus.analyser, vectors, methods, (open_built, (root,)), root, built, manifest
    )
