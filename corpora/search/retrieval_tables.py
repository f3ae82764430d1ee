"""What `retrieve` searches: made from the stored tokens at the first query, and kept in the space.

A term is a stem, or a stop word. A row is a document's place among the space's own documents.
"""

import shutil
from array import array
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from corpora import decomposition
from corpora.errors import InputError, PhrasespaceError
from corpora.log import log
from corpora.machine import usable_cores
from corpora.store.arrays import StageFiles, are_below, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.layout import STAGE_RECORD, temporary_name
from corpora.store.records import FileFacts, StageRecord, read_record, write_record
from corpora.text.languages import NAMES
from corpora.text.lemmas import snowball
from corpora.text.rules import lower_case
from corpora.workers import Pool, in_order

if TYPE_CHECKING:
    from scipy.sparse import csr_array


K1, _B = 1.5, 0.75  # BM25's
SIGNS = "#@-"  # no part of a term, so that climate finds #climate
_DIMENSIONS = 150
_ROUNDS = 6
# The SVD sees about so many tokens, in so many documents, and their commonest terms.
_SAMPLE_TOKENS, _SAMPLE_DOCUMENTS, _SAMPLE_TERMS = 4_000_000, (1_000, 50_000), 30_000
_KEPT_FROM = 100_000  # tokens
_STEMS_A_TASK, _TASKS_A_HELPER = 20_000, 8  # fewer are done before a helper has started
_UNIT = "tables1"  # rename it when the tables change
BLOCK = 1 << 14  # documents whose vectors are in memory together

may_write = ContextVar("may_write", default=True)


class Tables(NamedTuple):
    names: np.ndarray  # the sorted hashes of all lemmas and terms
    name_terms: np.ndarray
    lemma_terms: np.ndarray
    idf: np.ndarray
    starts: np.ndarray  # of each term, in `holders` and `weights`
    holders: np.ndarray  # rows
    weights: np.ndarray  # BM25's
    term_axes: np.ndarray  # each term's row of `axes`, of which the last is zeros
    axes: np.ndarray
    vectors: np.ndarray  # of the documents: of length 1, or 0
    mean: np.ndarray  # of those
    covariance: np.ndarray


def name_hash(name: str) -> int:
    return xxh3_64_intdigest(name.encode(errors="surrogatepass"))


class TermNames(NamedTuple):
    """The names of some lemmas' terms. Each starts with white space, which no lemma does."""

    lemmas: list[str]  # without their tags
    language: str
    stop_words: Set[str]
    first: int = 0

    @classmethod
    def of(cls, keys: Iterable[str], corpus: Corpus, first: int = 0) -> "TermNames":
        analyser = corpus.analyser
        lemmas = map(analyser.tagging.plain, keys) if analyser.tagging else keys
        return cls(list(lemmas), analyser.rules.language, analyser.stop_words, first)

    def run(self) -> tuple[int, list[str]]:
        return self.first, list(map(self._name, self.lemmas))

    def lose(self) -> Exception:
        return PhrasespaceError("a worker was killed, most likely for lack of memory.")

    def _name(self, lemma: str) -> str:
        small = lower_case(lemma, self.language)
        small = small.lstrip(SIGNS) or small
        if lemma in self.stop_words:
            return f"\t{small}"
        # A new stemmer each time, since NLTK's Arabic one is swayed by the words before.
        has_stem = self.language in NAMES and small.isalpha()
        return f" {snowball(self.language)(small) if has_stem else small}"


def term_name(key: str, corpus: Corpus) -> str:
    return TermNames.of([key], corpus).run()[1][0]


def tables_of(corpus: Corpus) -> Tables:
    """A damaged index is made again. Where the space cannot be written, it is made in memory."""
    if (folder := corpus.retrieval_folder) and corpus.statistics.tokens >= _KEPT_FROM:
        with suppress(InputError):
            return _read(folder, corpus)
        try:
            if may_write.get():
                log.info(f"Indexing the documents of {corpus.name}.")
                return _write(corpus, folder)
        except OSError as error:
            if isinstance(error, InputError):
                raise
            log.warning(
                f"The index cannot be kept there ({error.strerror}), so it is made in memory."
            )
    return _make(corpus, lambda name, zeros: zeros)


def _read(folder: Path, corpus: Corpus) -> Tables:
    files = StageFiles(folder, read_record(folder / STAGE_RECORD, StageRecord).files)

    def ids(name: str, size: int | None, limit: int) -> np.ndarray:
        return files.array(_UNIT, name, (size,), holds=lambda array: are_below(array, limit))

    def floats(name: str, *shape: int | None) -> np.ndarray:
        return files.array(_UNIT, name, shape, np.floating)

    idf, axes, size = floats("idf", None), floats("axes", None, None), len(corpus.documents)
    names, holders, dim = files.array(_UNIT, "names"), ids("holders", None, size), axes.shape[1]
    return Tables(
        names,
        ids("name_terms", len(names), len(idf)),
        ids("lemma_terms", len(corpus.lexicon.lemmas), len(idf)),
        idf,
        ids("starts", len(idf) + 1, len(holders) + 1),
        holders,
        floats("weights", len(holders)),
        ids("term_axes", len(idf), len(axes)),
        axes,
        floats("vectors", size, dim),
        floats("mean", dim),
        floats("covariance", dim, dim),
    )


def _write(corpus: Corpus, folder: Path) -> Tables:
    scratch = temporary_name(folder)
    out = scratch / _UNIT

    def on_disk(name: str, zeros: np.ndarray) -> np.ndarray:
        # Written out first: a full disk would kill a process that wrote through a sparse map.
        save_arrays(out, **{name: zeros})
        return np.load(out / f"{name}.npy", mmap_mode="r+")

    try:
        out.mkdir(parents=True)
        made = _make(corpus, on_disk)._asdict()
        save_arrays(out, **{n: a for n, a in made.items() if not isinstance(a, np.memmap)})
        del made  # Windows renames no folder in which a file is mapped
        files = {f"{_UNIT}/{path.name}": FileFacts.of(path) for path in out.iterdir()}
        write_record(scratch / STAGE_RECORD, StageRecord(0, 1, files))
        with suppress(InputError):  # another process may have been first
            return _read(folder, corpus)
        shutil.rmtree(folder, ignore_errors=True)
        scratch.rename(folder)
        return _read(folder, corpus)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if not corpus.files.folder.exists():  # it was cleaned meanwhile
            shutil.rmtree(folder, ignore_errors=True)


def _progress(items: Iterable[Any], job: str, total: int | None = None) -> Iterable[Any]:
    from tqdm.auto import tqdm

    return tqdm(items, job, total, disable=None, leave=False, delay=0.5)


class _Counts:
    """How often each term stands in each document's text and title."""

    def __init__(self, corpus: Corpus, cores: int) -> None:
        from scipy.sparse import csr_array

        self._corpus, self._cores = corpus, cores
        self._terms: dict[str, int] = {}
        with Pool() as pool, ThreadPoolExecutor(1) as beside:
            titled = beside.submit(self._read_titles)
            self.lemma_terms = self._terms_of(corpus.lexicon.lemmas, pool)
            self._title_keys, keys, starts = titled.result()
            self._title_terms = self._terms_of(self._title_keys, pool)
        self.shape = len(starts) - 1, len(self._terms)
        cells = np.ones(len(keys), np.float32), self._title_terms[keys], starts
        self._titles = csr_array(cells, self.shape)
        self._titles.sum_duplicates()
        self.is_content = np.array([name[0] == " " for name in self._terms])

    def names(self) -> tuple[np.ndarray, np.ndarray]:
        """With the lemmas among them, a query of known words need not load the stemmer."""
        names = chain(self._corpus.lexicon.lemmas, self._title_keys, self._terms)
        terms = self.lemma_terms, self._title_terms, np.arange(len(self._terms))
        hashes = np.fromiter(map(name_hash, names), np.uint64)
        order = hashes.argsort()
        return hashes[order], np.concatenate(terms, dtype=np.int32)[order]

    def blocks(self, job: str) -> Iterator[tuple[int, "csr_array"]]:
        """Runs of documents, each with its first row."""
        from scipy.sparse import csr_array, vstack

        first, held = 0, csr_array((1, self.shape[1]), dtype=np.float32)
        chunks = range(self._corpus.chunk_count)
        counted = _progress(in_order(self._count, chunks, self._cores), job, len(chunks))
        for index, (low, own) in enumerate(counted):
            before = csr_array((max(low - first, 0), self.shape[1]), dtype=np.float32)
            counts = vstack([before, own], format="csr")
            # A chunk's last document may go on in the next, so it is held back.
            size = self.shape[0] - first if index == chunks[-1] else max(counts.shape[0] - 1, 0)
            for part in held, counts:
                part.resize(size + 1, self.shape[1])
            counts = held + counts
            for start in range(0, size, BLOCK):
                stop = min(start + BLOCK, size)
                yield first + start, counts[start:stop] + self._titles[first + start : first + stop]
            first, held = first + size, counts[size:]

    def _count(self, index: int) -> tuple[int, "csr_array"]:
        """The first row that a chunk has a part of, and its counts from there on."""
        from scipy.sparse import csr_array

        chunk = self._corpus.chunk(index)
        rows = self._corpus.documents.numbers.searchsorted(np.asarray(chunk.documents))
        low, high = rows[[0, -1]].tolist() if len(rows) else (0, -1)
        starts = chunk.sentences[rows.searchsorted(np.arange(low, high + 2))].astype(np.int32)
        cells = np.ones(len(chunk.tokens), np.float32), self.lemma_terms[chunk.tokens], starts
        # By way of columns, which sorts the cells in linear time.
        by_term = csr_array(cells, (len(starts) - 1, self.shape[1])).tocsc()
        by_term.sum_duplicates()
        return low, by_term.tocsr()

    def _terms_of(self, keys: Iterable[str], pool: Pool) -> np.ndarray:
        """Terms are numbered as they are met, whichever worker is first with their names."""
        listed, terms, waiting = list(keys), array("i"), {}
        firsts = range(0, len(listed), _STEMS_A_TASK)
        tasks = [TermNames.of(listed[at : at + _STEMS_A_TASK], self._corpus, at) for at in firsts]
        pool.keep_helpers(min(self._cores - 1, len(tasks) // _TASKS_A_HELPER))
        for first, names in _progress(pool.run(tasks, threads=1, helped=True), "stems", len(tasks)):
            waiting[first] = names
            while names := waiting.pop(len(terms), None):
                terms.extend([self._terms.setdefault(name, len(self._terms)) for name in names])
        return np.array(terms, np.int32)

    def _read_titles(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The titles' distinct keys; the titles as numbers of those; and where each starts."""
        analyse, keys, starts = self._corpus.analyser.analyse, array("i"), array("q", [0])
        numbers: dict[str, int] = {}
        for codes, titles in self._corpus.documents.column("title"):
            for code in codes.tolist():
                own = analyse([str(titles[code])])[0] if titles[code] else ()
                keys.extend([numbers.setdefault(key, len(numbers)) for key in own])
                starts.append(len(keys))
        return list(numbers), np.array(keys), np.array(starts)


def _make(corpus: Corpus, place: Callable[[str, np.ndarray], np.ndarray]) -> Tables:
    """In two passes over the tokens. `place` gives room for each of the large tables."""
    from scipy.sparse import vstack

    counts = _Counts(corpus, cores := usable_cores())
    size, terms = counts.shape
    wanted = np.clip(size * _SAMPLE_TOKENS // corpus.statistics.tokens, *_SAMPLE_DOCUMENTS)
    is_sampled = np.random.default_rng(0).permutation(size) < wanted
    held_by, lengths, sample = np.zeros(terms, np.int64), np.zeros(size), []
    for first, block in counts.blocks("counting"):
        own = slice(first, first + block.shape[0])
        held_by += np.bincount(block.indices, minlength=terms)
        lengths[own] = block @ counts.is_content
        sample.append(block[is_sampled[own]])
    idf = np.log1p((size - held_by + 0.5) / (held_by + 0.5)).astype(np.float32)
    damping = (K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))).astype(np.float32)
    chosen, axes = _fit(vstack(sample, format="csr"), idf, counts.is_content, cores)
    del sample

    starts, dim = np.append(0, held_by.cumsum()), axes.shape[1]
    holders = place("holders", np.zeros(starts[-1], np.int32))
    weights = place("weights", np.zeros(starts[-1], np.float32))
    vectors = place("vectors", np.zeros((size, dim), np.float32))
    filled, total, squares = starts[:-1].copy(), np.zeros(dim), np.zeros((dim, dim))

    def fold(run: tuple[int, "csr_array"]) -> tuple[Any, ...]:
        first, block = run
        by_term = block.tocsc()
        sizes, holding = np.diff(by_term.indptr), first + by_term.indices
        scores = idf.repeat(sizes) * by_term.data / (by_term.data + damping[holding])
        folded = unit(block[:, chosen].log1p() @ axes).astype(float)
        vectors[first : first + len(folded)] = folded
        return by_term.indptr, holding, scores, folded.sum(axis=0), folded.T @ folded

    for bounds, holding, scores, summed, squared in in_order(
        fold, counts.blocks("indexing"), cores
    ):
        at = (filled - bounds[:-1]).repeat(np.diff(bounds)) + np.arange(len(holding))
        holders[at], weights[at] = holding, scores
        filled += np.diff(bounds)
        total += summed
        squares += squared
    term_axes = np.full(terms, len(chosen), np.int32)
    term_axes[chosen] = np.arange(len(chosen))
    mean = total / size
    return Tables(
        *counts.names(),
        counts.lemma_terms,
        idf,
        starts,
        holders,
        weights,
        term_axes,
        np.vstack([axes, np.zeros((1, dim), np.float32)]),
        vectors,
        mean,
        squares / size - np.outer(mean, mean),
    )


def _fit(
    sample: "csr_array", idf: np.ndarray, is_content: np.ndarray, cores: int
) -> tuple[np.ndarray, np.ndarray]:
    """Latent semantic analysis: some terms, and what takes their log counts to its axes."""
    held_by = np.bincount(sample.indices, minlength=len(idf)) * is_content
    commonest = np.argsort(-held_by, kind="stable")[:_SAMPLE_TERMS]
    chosen = np.sort(commonest[held_by[commonest] > 1])
    if not len(chosen):
        return chosen, np.zeros((0, 1), np.float32)
    cells = sample[:, chosen].log1p()
    cells.data *= idf[chosen][cells.indices]
    cells.data /= np.sqrt(cells.power(2).sum(axis=1)).repeat(np.diff(cells.indptr))
    # With as many dimensions as documents, no two words would be taken for alike.
    dim = min(_DIMENSIONS, 10 + cells.shape[0] // 8)
    image = decomposition.first_basis(0, min(dim + 40, *cells.shape), len(chosen), 0)
    for _ in range(_ROUNDS):
        basis = decomposition.orthonormalised(image)
        parts = np.array_split(basis, min(cores, len(basis)))
        image = np.vstack(list(in_order(lambda part: (cells.T @ (cells @ part.T)).T, parts, cores)))
    axes, values = decomposition.projection_matrix(basis, image, dim, 1)
    return chosen, axes[:, : len(values)] * idf[chosen, None]


def unit(vectors: np.ndarray) -> np.ndarray:
    """What is no longer than rounding's noise has no direction."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 1e-4, lengths, np.inf)
