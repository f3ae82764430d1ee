"""A built space as `Rows`, and the stages' outputs that it is made of."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeGuard, cast

import numpy as np

from corpora.errors import DamagedError, InputError
from vectors.counting import COLUMNS_OF, ContextBlock, column_edges, column_names
from vectors.counting.targets import WORD_BITS, WORD_MASK, Ngrams
from vectors.rows import VIEWS
from vectors.store.arrays import StageFiles, are_below
from vectors.store.layout import MANIFEST
from vectors.store.matrices import CountMatrix, DenseMatrix
from vectors.store.migrate import open_tokens
from vectors.store.records import read_manifest, size_faults, typed
from vectors.store.spelling import phrase_spelling, word_spelling
from vectors.store.tokens import TokenStore
from vectors.store.vocabulary import Vocabulary
from vectors.weighting import WeightingRule

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from vectors.counting.contexts import Columns
    from vectors.weighting import Weighted, Weighter

TOTALS_STEP = "totals"
MATRIX_STEP = "matrix"
FIT_STEP = "fit"

_SEARCH_THREADS = 4
_LOOKED_UP_PHRASES = 2000  # for more, one pass over the tokens is faster
_REMEMBERED_WORDS = 1 << 16


def table_step(length: int) -> str:
    """The step of the `ngrams` stage that holds the n-grams of one length."""
    return f"table{length}"


@dataclass(frozen=True)
class Parts:
    """Stages read the earlier stages through this, as a finished space does."""

    stages: Mapping[str, StageFiles]
    blocks: Sequence[ContextBlock]
    weighting: WeightingRule
    max_n: int
    dim: int
    by_svd: bool

    @cached_property
    def tokens(self) -> TokenStore:
        return open_tokens(self.stages["tokenise"], self.stages["vocabulary"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.stages["vocabulary"], self.tokens)

    @cached_property
    def context_ids(self) -> list[np.ndarray]:
        """Of each block: lemma ids, document numbers or the codes of dependencies."""
        return [_CONTEXTS[COLUMNS_OF[block.kind]].ids(self) for block in self.blocks]

    @cached_property
    def edges(self) -> list[int]:
        return column_edges(self.blocks, map(len, self.context_ids))

    @property
    def width(self) -> int:
        return self.edges[-1]

    @cached_property
    def columns(self) -> "Columns":
        from vectors.counting.contexts import Columns

        return Columns(self.tokens, self.vocabulary.contexts, self.blocks, self.context_ids)

    @cached_property
    def word_counts(self) -> CountMatrix:
        return CountMatrix(self.stages["count"], self.vocabulary.word_count, self.width)

    @cached_property
    def context_totals(self) -> np.ndarray:
        return self.stages["reweight"].array(TOTALS_STEP, "columns", (self.width,))

    @cached_property
    def weighter(self) -> "Weighter":
        from vectors.weighting import Weighter

        return Weighter(self.weighting, self.context_totals, self.edges)

    @cached_property
    def projection(self) -> np.ndarray:
        return self.stages["project"].array(
            MATRIX_STEP, "matrix", (self.width, self.dim), np.float32
        )

    @cached_property
    def permutation(self) -> np.ndarray:
        files, dim = self.stages["project"], self.dim
        return files.array(
            MATRIX_STEP, "permutation", (dim,), holds=lambda at: are_below(at, dim)
        ).copy()

    @cached_property
    def word_vectors(self) -> DenseMatrix:
        return DenseMatrix(self.stages["project"], self.vocabulary.word_count, self.dim)

    def ngrams_up_to(self, length: int) -> Ngrams:
        files, lemmas = self.stages["ngrams"], len(self.tokens.lemmas)
        levels: list[np.ndarray] = []
        for step in map(table_step, range(2, length + 1)):
            codes = files.array(step, "codes", dtype=np.int64)
            prefixes, words = codes >> WORD_BITS, codes & WORD_MASK
            if not are_below(words, lemmas) or not are_below(
                prefixes, len(levels[-1]) if levels else lemmas
            ):
                raise files.damage(step, "codes")
            levels.append(codes)
        return Ngrams(levels)

    @cached_property
    def ngrams(self) -> Ngrams:
        return self.ngrams_up_to(self.max_n)

    @cached_property
    def ngram_frequencies(self) -> np.ndarray:
        frequencies = [
            self.stages["ngrams"].array(table_step(length), "frequencies", codes.shape)
            for length, codes in enumerate(self.ngrams.codes, start=2)
        ]
        return np.concatenate([np.zeros(0, np.int64), *frequencies])

    @cached_property
    def ngram_counts(self) -> CountMatrix:
        return CountMatrix(self.stages["ngrams"], len(self.ngrams), self.width)

    @cached_property
    def search_table(self) -> DenseMatrix:
        """Under SVD, the n-grams' vectors. Under random indexing, all weighted rows' norms."""
        words = 0 if self.by_svd else self.vocabulary.word_count
        return DenseMatrix(self.stages["export"], words + len(self.ngrams), self.dim)

    def project(self, rows: "Weighted") -> np.ndarray:
        from vectors.projection import project

        return project(rows, self.projection, self._term_offsets)

    @cached_property
    def _term_offsets(self) -> np.ndarray:
        shape = (len(self.weighter.column_terms), self.dim)
        return self.stages["project"].array(MATRIX_STEP, "offsets", shape, np.float32).copy()


class _Contexts(NamedTuple):
    ids: Callable[[Parts], np.ndarray]
    names: Callable[[Parts], list[str]]


_CONTEXTS = {
    "words": _Contexts(
        lambda parts: parts.vocabulary.contexts, lambda parts: parts.vocabulary.context_names()
    ),
    "documents": _Contexts(
        lambda parts: parts.tokens.documents.numbers,
        lambda parts: [f"document:{number}" for number in parts.tokens.documents.numbers.tolist()],
    ),
    "dependencies": _Contexts(
        lambda parts: parts.vocabulary.dependencies,
        lambda parts: parts.vocabulary.dependency_names(),
    ),
}


class StoredRows:
    def __init__(self, root: Path) -> None:
        self.name, self.root = str(root), root.absolute()
        while True:
            self.manifest = read_manifest(root)
            try:
                self._open()
                return
            except InputError:
                # A build that published just now has removed the files that were listed.
                if read_manifest(root) == self.manifest:
                    raise

    def _open(self) -> None:
        manifest, self.settings = self.manifest, self.manifest.settings
        if fault := next(size_faults(self.root, manifest.files), None):
            raise DamagedError(self.name, fault)
        self.methods, stated = manifest.default_methods, manifest.statistics
        self.word_count, self.row_count = stated.words, stated.words + stated.ngrams
        self.token_count: int = stated.tokens
        self.max_n: int = self.settings["max_n"]
        blocks = typed(manifest.blocks, list[ContextBlock], self.root / MANIFEST)
        weighting = typed(manifest.weighting, WeightingRule, self.root / MANIFEST)
        if len(blocks) != len(weighting.block_weights):
            raise DamagedError(self.root / MANIFEST, "not one weight for each block of contexts")
        self.parts = parts = Parts(
            {
                stage: StageFiles(self.root / folder, manifest.files_of(stage))
                for stage, folder in manifest.stages.items()
            },
            blocks,
            weighting,
            self.max_n,
            self.settings["dim"],
            self.settings["projection"] == "svd",
        )
        found = parts.tokens.statistics.tokens, parts.vocabulary.word_count, len(parts.ngrams)
        if (stated.tokens, stated.words, stated.ngrams, stated.contexts) != (*found, parts.width):
            raise DamagedError(self.root / MANIFEST, "its statistics are not those of its files")

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return StoredRows, (self.root,)

    @property
    def tokens(self) -> TokenStore:
        return self.parts.tokens

    @property
    def stop_words(self) -> frozenset[str]:
        return self.parts.vocabulary.stop_words

    @property
    def permutation(self) -> np.ndarray:
        return self.parts.permutation

    @cached_property
    def keys(self) -> list[str]:
        spelt = self.parts.ngrams.spell(np.arange(self.row_count - self.word_count))
        needed = max(self.word_count, int(spelt.max(initial=0)) + 1)
        lemmas = self.tokens.lemmas.packed.between(0, needed).tolist()
        ngrams = (" ".join([lemmas[id] for id in ids if id >= 0]) for ids in spelt.tolist())
        return [*lemmas[: self.word_count], *ngrams]

    @cached_property
    def contexts(self) -> list[str]:
        blocks = self.parts.blocks
        names = (_CONTEXTS[COLUMNS_OF[block.kind]].names(self.parts) for block in blocks)
        return column_names(blocks, names)

    def key(self, row: int) -> str:
        if row < self.word_count:
            return self.tokens.lemmas[row]
        ids = self.parts.ngrams.spell(np.array([row - self.word_count]))[0]
        return " ".join(self.tokens.lemmas[id] for id in ids[ids >= 0])

    def words(self, most: int) -> list[str]:
        return self.tokens.lemmas.packed.between(0, min(most, self.word_count)).tolist()

    def find(self, key: str) -> int | None:
        words = key.split(" ", self.max_n)
        ids = [id for word in words if (id := self._lemma_id(word)) is not None]
        if len(ids) < len(words):
            return None
        if len(ids) == 1:
            return ids[0] if ids[0] < self.word_count else None
        ngram = self.parts.ngrams.find(ids)
        return None if ngram is None else self.word_count + ngram

    @cached_property
    def _lemma_id(self) -> Callable[[str], int | None]:
        return lru_cache(_REMEMBERED_WORDS)(self.tokens.lemmas.find)

    def analyse(self, texts: Sequence[str]) -> list[list[str]]:
        found = self.tokens.analyse(texts)
        if (tagging := self.tokens.tagging) is None:
            return found
        return [
            tagging.with_row(words, self._row_frequency)
            if len(words) <= self.max_n and "_" not in text
            else words
            for text, words in zip(texts, found, strict=True)
        ]

    def _row_frequency(self, key: str) -> int:
        return 0 if self.find(key) is None else self.frequency(key) or 0

    def labels(self, keys: Sequence[str]) -> list[str]:
        tokens = self.tokens
        if not tokens.has_documents:
            return list(keys)
        found = {key: [self._lemma_id(word) for word in key.split(" ")] for key in keys}
        known = {key: cast(list[int], ids) for key, ids in found.items() if None not in ids}
        phrases = {key: ids for key, ids in known.items() if len(ids) > 1 and tokens.has_index}
        if len(phrases) > _LOOKED_UP_PHRASES:
            from vectors.counting.spellings import spell_all

            spelt = spell_all(list(phrases.values()), tokens)
        else:
            spelt = [phrase_spelling(tokens, ids) for ids in phrases.values()]
        labels = dict(zip(phrases, spelt, strict=True))
        for key, ids in known.items():
            labels[key] = labels.get(key) or " ".join(word_spelling(tokens, id) for id in ids)
            if tokens.tagging and len(ids) == 1:  # or else work_NOUN and work_VERB would look alike
                labels[key] = f"{labels[key]}{key.removeprefix(tokens.tagging.plain(key))}"
        return [labels.get(key) or key for key in keys]

    def frequency(self, key: str) -> int | None:
        if " " not in key:
            lemma = self._lemma_id(key)
            return 0 if lemma is None else int(self.tokens.lemma_counts[lemma])
        row = self.find(key)
        return None if row is None else int(self.parts.ngram_frequencies[row - self.word_count])

    def word_probabilities(self) -> np.ndarray:
        return self.tokens.lemma_counts[: self.word_count] / self.token_count

    def width(self, view: str) -> int:
        _check_view(view)
        return self.parts.dim if view == "projected" else self.parts.width

    def matrix(self, rows: np.ndarray, view: str) -> np.ndarray:
        rows = np.asarray(rows, np.int64)
        if view != "projected":
            return self.transform(self.sparse(rows), view)
        matrix = np.empty((len(rows), self.parts.dim), np.float32)
        is_word = rows < self.word_count
        matrix[is_word] = self.parts.word_vectors.take(rows[is_word])
        ngrams = rows[~is_word] - self.word_count
        if self.parts.by_svd:
            matrix[~is_word] = self.parts.search_table.take(ngrams)
        elif len(ngrams):
            matrix[~is_word] = self.transform(self.parts.ngram_counts.take(ngrams), view)
        return matrix

    def sparse(self, rows: np.ndarray, view: str = "counts") -> "csr_array":
        """The counts, or the weights where a zero count has a zero weight."""
        from scipy.sparse import vstack

        rows = np.asarray(rows, np.int64)
        is_word = rows < self.word_count
        counts = self.parts.word_counts.take(rows[is_word])
        if not is_word.all():
            ngrams = self.parts.ngram_counts.take(rows[~is_word] - self.word_count)
            order = np.argsort(~is_word, kind="stable").argsort()
            counts = vstack([counts, ngrams], format="csr")[order]
        if view == "counts":
            return counts
        if view != "weighted" or len(self.parts.weighter.column_terms):
            raise InputError(f"The {view} view of {self.name} is dense. Ask for dense rows.")
        return self.parts.weighter.weigh(counts).cells

    def count_phrases(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, "csr_array"]:
        """The frequencies and the counts of any sequences of lemmas."""
        from vectors.counting.tally import count_phrases

        return count_phrases(phrases, self.parts.columns)

    def counted(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        frequencies = np.zeros(len(phrases), np.int64)
        vectors = np.zeros((len(phrases), self.parts.dim), np.float32)
        may_occur = [at for at, words in enumerate(phrases) if all(map(self.frequency, words))]
        if may_occur and self.tokens.has_tokens:
            frequencies[may_occur], counts = self.count_phrases([phrases[at] for at in may_occur])
            vectors[may_occur] = self.transform(counts, "projected")
        return frequencies, vectors

    def fitted(self, name: str, shape: tuple[int, ...]) -> np.ndarray | None:
        if f"{FIT_STEP}/{name}.npy" not in self.manifest.files_of("export"):
            return None
        files = self.parts.stages["export"]
        return files.array(FIT_STEP, name, shape, np.float32, lambda held: np.isfinite(held).all())

    def transform(self, counts: "csr_array", view: str) -> np.ndarray:
        """Rows of counts as dense rows of a view."""
        _check_view(view)
        if view == "counts":
            return counts.toarray()
        counts.sort_indices()
        weighted = self.parts.weighter.weigh(counts)
        return weighted.dense() if view == "weighted" else self.parts.project(weighted)

    def search_view(self, among: str) -> str:
        return "projected" if among == "words" or self.parts.by_svd else "weighted"

    def cosines(self, query: np.ndarray, among: str) -> np.ndarray:
        parts = self.parts
        wanted = slice(among == "ngrams", 1 + (among != "words"))
        if self.search_view(among) == "projected":
            tables = [parts.word_vectors, parts.search_table][wanted]
            dots = [table.dots(query) for table in tables]
            norms = np.concatenate([table.norms for table in tables])
        else:
            matrices = [parts.word_counts, parts.ngram_counts][wanted]
            dots = [self._weighted_dots(counts, query) for counts in matrices]
            norms = parts.search_table.norms[self.word_count if among == "ngrams" else 0 :]
        scale = norms * np.linalg.norm(query)
        cosines = np.divide(np.concatenate(dots), scale, out=np.zeros(len(scale)), where=scale > 0)
        return cosines.clip(-1, 1)

    def _weighted_dots(self, counts: CountMatrix, query: np.ndarray) -> np.ndarray:
        dots = self.parts.weighter.dotting(query.astype(float))

        def of_block(bounds: tuple[int, int]) -> np.ndarray:
            return np.concatenate([dots(slab) for slab in counts.slabs(*bounds)])

        with ThreadPoolExecutor(_SEARCH_THREADS) as pool:
            return np.concatenate([np.zeros(0), *pool.map(of_block, pairwise(counts.bounds))])


def is_built(rows: object) -> TypeGuard[StoredRows]:
    """True of an aligned space too, which stands in for a built one."""
    return hasattr(rows, "parts")


def _check_view(view: str) -> None:
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
