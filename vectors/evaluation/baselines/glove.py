"""GloVe (Pennington, Socher and Manning 2014), fitted to window counts that stay on disk.

The words are dealt into groups, and a tile is the cells of one group's words with one group's
contexts. A tile's vectors fit in the cache. Tiles that share no group are fitted at the same time,
so threads never meet, and their number does not change the result.
"""

import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.jit import kernel
from vectors.counting import WIDEST_WINDOW, ContextBlock
from vectors.counting.contexts import HARMONIC_UNIT, Columns
from vectors.counting.index import ChunkIndex, index_chunk
from vectors.counting.tally import Tally
from vectors.counting.targets import Words
from vectors.evaluation.baselines.interface import Trained, Training, require_finite

# A word and a context, each by its place in its group; the cell's weight, and its count's log.
CELL = np.dtype([("word", "u2"), ("context", "u2"), ("weight", "f4"), ("log", "f4")])
_GROUP_WORDS = 1024
_FULL_COUNT, _WEIGHT_POWER = 100, 0.75


def train(training: Training) -> Trained:
    if training.settings["window"] > WIDEST_WINDOW:
        raise InputError(f"GloVe's window is at most {WIDEST_WINDOW} words. Lower --window.")
    started, cpu_started = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(training.threads) as pool:
        tiles = Tiles(training, -(-len(training.counts) // _GROUP_WORDS), pool)
        if not tiles.cell_count:
            raise InputError("No two frequent words are in one window. Lower --min-count.")
        record = {
            "counting_seconds": round(time.perf_counter() - started, 3),
            "counting_cpu_seconds": round(time.process_time() - cpu_started, 3),
            "cells": tiles.cell_count,
        }
        vectors, losses = fit(training, tiles, pool)
    return Trained(vectors, record | {"losses": losses})


class Tiles:
    """The window counts, shuffled within each tile. Word i is in group i mod `groups`."""

    def __init__(self, training: Training, groups: int, pool: Executor) -> None:
        self._job, self.groups = training, groups
        ids = np.arange(len(training.counts))
        block = ContextBlock(training.settings["window"])
        self._columns = Columns(training.tokens, ids, [block], [ids], harmonic=True)
        self._targets = Words(np.argsort(ids % groups, kind="stable"))
        self._first_rows = np.append(0, np.cumsum(np.bincount(ids % groups)))
        self._loads = np.zeros(len(ids), np.int64)
        self._starts = np.zeros((groups, groups + 1), np.int64)
        chunks = range(training.tokens.chunk_count)
        with training.progress(len(chunks) + groups, "part", "counts") as bar:
            for rows, loads in pool.map(self._index, chunks):
                self._loads[rows] += loads
                bar.update()
            for _ in pool.map(self._count, range(groups)):
                bar.update()
        self.cell_count = int(self._starts[:, -1].sum())

    def read(self, words: int, contexts: int) -> np.ndarray:
        start, stop = self._starts[words, contexts : contexts + 2].tolist()
        return np.fromfile(self._path(words), CELL, stop - start, offset=start * CELL.itemsize)

    def _path(self, group: int) -> Path:
        return self._job.scratch / f"cells_{group}.bin"

    def _index(self, chunk: int) -> tuple[np.ndarray, np.ndarray]:
        (index,) = index_chunk(self._job.tokens.chunk(chunk), self._targets, self._columns)
        index.save(self._job.scratch, chunk)
        return index.rows, index.loads

    def _count(self, group: int) -> None:
        """Write the tiles of this group's words."""
        job, (start, stop) = self._job, self._first_rows[group : group + 2]
        tally = Tally(self._columns, start, self._loads[start:stop])
        for chunk in range(job.tokens.chunk_count):
            tally.add(0, ChunkIndex.mapped(job.scratch, chunk))
        rows = tally.finish(self._targets.spell(np.arange(start, stop)))
        counts = rows.data.astype(np.float32) / np.float32(HARMONIC_UNIT)
        cells = np.empty(len(counts), CELL)
        cells["word"] = np.repeat(np.arange(stop - start, dtype=np.uint16), np.diff(rows.indptr))
        cells["context"], tiles = np.divmod(rows.indices, self.groups)
        cells["weight"] = np.minimum(counts / _FULL_COUNT, 1) ** _WEIGHT_POWER
        cells["log"] = np.log(counts)
        order = np.random.default_rng([job.settings["seed"], 1, group]).permutation(len(cells))
        order = order[tiles.astype(np.uint16)[order].argsort(kind="stable")]
        self._path(group).write_bytes(cells.take(order).data)
        self._starts[group, 1:] = np.cumsum(np.bincount(tiles, minlength=self.groups))


def fit(training: Training, tiles: Tiles, pool: Executor) -> tuple[np.ndarray, list[float]]:
    """Each word's two vectors added, and each epoch's mean loss."""
    dim, epochs, groups = training.settings["dim"], training.settings["epochs"], tiles.groups
    generator = np.random.default_rng(training.settings["seed"])
    shape = (groups, -(-len(training.counts) // groups), 2, dim + 1)
    words, contexts = np.ones((2, *shape), np.float32)
    for group in (*words, *contexts):
        group[:, 0] = (generator.random(group[:, 0].shape, np.float32) - 0.5) / dim
    rate = np.float32(training.settings["rate"])

    def fit_tile(row: int, column: int) -> float:
        return descend(tiles.read(row, column), words[row], contexts[column], rate)

    losses = []
    with training.progress(epochs * groups, "round") as bar:
        for _ in range(epochs):
            loss, columns = 0.0, generator.permutation(groups)
            for shift in generator.permutation(groups):
                loss += sum(pool.map(fit_tile, range(groups), np.roll(columns, shift)))
                require_finite(loss, training)
                bar.update()
            losses.append(loss / tiles.cell_count)
    vectors = words[:, :, 0, :dim] + contexts[:, :, 0, :dim]
    return vectors.swapaxes(0, 1).reshape(-1, dim)[: len(training.counts)], losses


@kernel(fastmath={"reassoc", "contract", "arcp", "afn", "nsz"})
def descend(cells: np.ndarray, words: np.ndarray, contexts: np.ndarray, rate: np.float32) -> float:
    """One AdaGrad step on ½ weight (w·c + b + b' - log)² for each of `cells` (cells,), in turn.

    `words` and `contexts` are (group's words, 2, dim + 1): a vector with its bias last, and the
    sums of their squared gradients. Returns the sum of the losses.
    """
    dim, loss = np.uint64(words.shape[2] - 1), 0.0
    for cell in cells:
        word, word_sums = words[cell.word, 0], words[cell.word, 1]
        context, context_sums = contexts[cell.context, 0], contexts[cell.context, 1]
        error = word[dim] + context[dim] - cell.log
        for axis in range(dim):
            error += word[axis] * context[axis]
        slope = cell.weight * error
        loss += slope * error / 2
        for axis in range(dim):
            of_word, of_context = slope * context[axis], slope * word[axis]
            word[axis] -= rate * of_word / np.sqrt(word_sums[axis])
            context[axis] -= rate * of_context / np.sqrt(context_sums[axis])
            word_sums[axis] += of_word * of_word
            context_sums[axis] += of_context * of_context
        word[dim] -= rate * slope / np.sqrt(word_sums[dim])
        context[dim] -= rate * slope / np.sqrt(context_sums[dim])
        word_sums[dim] += slope * slope
        context_sums[dim] += slope * slope
    return loss
