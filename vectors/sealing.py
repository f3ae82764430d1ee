"""What a space loses with its text: all from which a sentence, a field or a rare word can be read.

The vectors of the rows that stay are not changed.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from corpora.errors import InputError
from corpora.store.arrays import save_arrays
from corpora.store.layout import UNIT_RECORD, unit_name
from corpora.store.lexicon import LEXICON_STEP, save_pairs
from corpora.store.strings import write_strings
from corpora.store.tokens import INDEX_STEP
from vectors.built import MATRIX_STEP, TOTALS_STEP, Built
from vectors.counting import COLUMNS_OF
from vectors.store.matrices import CountMatrix, CountRows, DenseMatrix, save_vectors
from vectors.store.vocabulary import CHOOSE_STEP, LINK_BITS, count_frequent

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The row of a word that is seen once or twice shows the sentences in which it stood.
FEWEST_OCCURRENCES = 3

_Folders = Callable[[str], Path]  # gives the place for a unit's new arrays
_Results = dict[str, dict[str, Any]]


class Rewriting(NamedTuple):
    """Which of a stage's files stay; and a call that writes new ones, and gives new results."""

    keeps: Callable[[str], bool] = lambda name: True
    write: Callable[[_Folders], _Results | None] = lambda folders: None


def rewritings(built: Built, least: int) -> dict[str, Rewriting]:
    """By stage, for a space in which a word needs `least` occurrences to keep its name."""
    rows = built.vocabulary.word_count
    words = min(rows, count_frequent(built.corpus.lexicon.lemma_counts, least))
    if not words:
        raise InputError(
            f"No word occurs {least} times, so nothing could be kept without giving the text away. "
            "Use a larger corpus."
        )
    named = max(words, int(built.ngrams.spell(np.arange(len(built.ngrams))).max(initial=0)) + 1)
    pooling, gone = _pooling(built, named), range(words, rows)
    listings = {f"{step}/{UNIT_RECORD}" for step in (LEXICON_STEP, INDEX_STEP)}
    chosen = {"words": words, "stop_words": sorted(built.vocabulary.stop_words)}

    def write_project(folders: _Folders) -> None:
        _drop_vectors(built.word_vectors, gone, True, folders)
        if pooling is not None:
            is_kept = pooling.sum(axis=0) * pooling.diagonal() == 1
            save_arrays(folders(MATRIX_STEP), matrix=built.projection * is_kept[:, None])

    def write_totals(folders: _Folders) -> None:
        if pooling is not None:
            save_arrays(folders(TOTALS_STEP), columns=built.context_totals @ pooling)

    norms_gone = range(0) if built.by_svd else gone
    return {
        "tokenise": Rewriting(listings.__contains__, partial(_write_corpus, built, named, least)),
        "vocabulary": Rewriting(
            lambda name: name.partition("/")[0] not in (LEXICON_STEP, "match"),
            lambda folders: {CHOOSE_STEP: chosen},
        ),
        "count": Rewriting(write=partial(_revise_counts, built.word_counts, gone, pooling)),
        "reweight": Rewriting(write=write_totals),
        "project": Rewriting(write=write_project),
        "ngrams": Rewriting(write=partial(_revise_counts, built.ngram_counts, range(0), pooling)),
        "export": Rewriting(write=partial(_drop_vectors, built.search_table, norms_gone, False)),
    }


def _write_corpus(built: Built, named: int, least: int, folders: _Folders) -> _Results:
    """The frequencies of the other lemmas stay, with no names."""
    corpus, out = built.corpus, folders(LEXICON_STEP)
    forms = np.flatnonzero(
        (corpus.lexicon.form_counts >= least) & (corpus.lexicon.form_lemmas < named)
    )
    words = np.flatnonzero(
        np.isin(corpus.lexicon.word_forms, forms) & (corpus.lexicon.word_lemmas < named)
    )
    commonest = corpus.lexicon.lemma_forms[:named]
    write_strings(out, "forms", corpus.lexicon.forms.packed.take(forms))
    write_strings(out, "lemmas", corpus.lexicon.lemmas.packed.take(np.arange(named)))
    save_arrays(
        out,
        form_counts=corpus.lexicon.form_counts[forms],
        form_lemmas=corpus.lexicon.form_lemmas[forms],
        lemma_counts=corpus.lexicon.lemma_counts,
        lemma_forms=np.where(np.isin(commonest, forms), forms.searchsorted(commonest), len(forms)),
        word_forms=forms.searchsorted(corpus.lexicon.word_forms[words]).astype(np.int32),
        word_lemmas=corpus.lexicon.word_lemmas[words],
        word_counts=corpus.lexicon.word_counts[words],
    )
    save_pairs(out, "own_lemmas", corpus.lexicon.rules.lemmas)
    frequent = (row for row in corpus.lexicon.pairs("contractions") if int(row[-1]) >= least)
    save_pairs(out, "contractions", frequent)
    statistics = msgspec.structs.replace(corpus.statistics, notes=[])
    index = msgspec.structs.replace(corpus.index, statistics=statistics, fields={}, numbered=False)
    if any(COLUMNS_OF[block.kind] == "documents" for block in built.blocks):
        numbers = corpus.documents.numbers
        save_arrays(folders(INDEX_STEP), numbers=numbers)
        starts = [0] * (len(index.documents) - 1) + [len(numbers)]
        index = msgspec.structs.replace(index, documents=starts, numbered=True)
    return {INDEX_STEP: msgspec.to_builtins(index)}


def _pooling(built: Built, named: int) -> "csr_array | None":
    """It adds up each block's columns of unnamed words, since one of them may show a sentence.

    Under random indexing the n-grams' vectors are made from their counts, which must stay.
    """
    from scipy.sparse import csr_array

    is_rare, targets = built.vocabulary.contexts >= named, np.arange(built.width)
    if not (built.by_svd and is_rare.any()):
        return None
    for block, ids, first in zip(built.blocks, built.context_ids, built.edges, strict=False):
        if (kind := COLUMNS_OF[block.kind]) != "documents":
            own = is_rare if kind == "words" else is_rare[ids >> LINK_BITS]
            rare = first + np.flatnonzero(np.tile(own, len(block.sides)))
            targets[rare] = rare[:1]
    cells = np.ones(built.width, np.int64), targets, np.arange(built.width + 1)
    return csr_array(cells, (built.width, built.width))


def _kept_rows(bounds: np.ndarray, gone: range, folders: _Folders) -> list[np.ndarray]:
    """Of each block. It writes the new bounds."""
    blocks = (np.arange(start, stop) for start, stop in pairwise(bounds))
    kept = [rows[(rows < gone.start) | (rows >= gone.stop)] for rows in blocks]
    if gone:
        save_arrays(folders("plan"), bounds=np.cumsum([0, *map(len, kept)]))
    return kept


def _revise_counts(
    matrix: CountMatrix, gone: range, pooling: "csr_array | None", folders: _Folders
) -> None:
    for block, rows in enumerate(_kept_rows(matrix.bounds, gone, folders)):
        if gone or pooling is not None:
            counts = matrix.take(rows) if pooling is None else matrix.take(rows) @ pooling
            counts.sort_indices()
            revised = CountRows(counts.indptr.astype(np.int64), counts.indices, counts.data)
            revised.save(folders(unit_name("rows", block)), matrix.width)


def _drop_vectors(matrix: DenseMatrix, gone: range, has_vectors: bool, folders: _Folders) -> None:
    for block, rows in enumerate(_kept_rows(matrix.bounds, gone, folders) if gone else ()):
        out, norms = folders(unit_name("rows", block)), matrix.norms[rows]
        if has_vectors:
            save_vectors(out, matrix.take(rows), norms)
        else:
            save_arrays(out, norms=norms)
