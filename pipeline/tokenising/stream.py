"""Rewrite one shard's stream as lemma ids, in chunks of whole sentences."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from corpora.jit import kernel
from corpora.text import MAX_SENTENCE_TOKENS
from corpora.text.packed import offsets_of
from corpora.text.scanning import SENTENCE_END
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.analyse import analysed_folders
from pipeline.tokenising.dedupe import kept_output
from pipeline.tokenising.partitions import shard_part
from vectors.store.arrays import map_array, save_arrays
from vectors.store.tokens import CHUNK_SIZE, LEXICON_STEP


def stream(job: Job, index: int, out: Path) -> Result:
    kept = kept_output(job, index)
    order = map_array(job.output("scan", index), "piece_order")
    lemmas, spans = _piece_lemmas(job, index, order)
    sizes = (spans[:, 1] - spans[:, 0])[order]
    tokens = np.empty((sizes * map_array(kept, "piece_counts")).sum(), np.int32)
    pieces = map_array(kept, "stream")
    ends = np.empty(np.count_nonzero(pieces == SENTENCE_END), np.int64)
    _expand(pieces, spans, lemmas, tokens, ends)

    sentences, cut = _cut_long_sentences(np.diff(ends, prepend=0))
    chunks = []
    for part, offsets in enumerate(_chunks(sentences)):
        arrays = {
            f"tokens_{part}": tokens[offsets[0] : offsets[-1]],
            f"sentences_{part}": (offsets - offsets[0]).astype(np.int32),
        }
        save_arrays(out, **arrays)
        chunks.append(int(offsets[-1] - offsets[0]))
    return {"chunks": chunks, "sentences": len(sentences) - 1, "cut_sentences": cut}


def _piece_lemmas(job: Job, shard: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lemma ids of all the corpus's pieces, and the span among them of each of the shard's."""
    lexicon = job.output(LEXICON_STEP)
    bases = map_array(lexicon, "partition_starts")
    parts = []
    for folder, base in zip(analysed_folders(job), bases[:-1], strict=True):
        ids = shard_part(folder, "piece_ids", shard)
        parts.append(base + map_array(folder, "word_starts")[ids[:, None] + [0, 1]])
    spans = np.empty((len(order), 2), np.int64)
    spans[order] = np.concatenate(parts)
    return map_array(lexicon, "word_lemmas"), spans


@kernel
def _expand(
    pieces: np.ndarray, spans: np.ndarray, lemmas: np.ndarray, tokens: np.ndarray, ends: np.ndarray
) -> None:
    written = sentences = 0
    for piece in pieces:
        if piece == SENTENCE_END:
            ends[sentences] = written
            sentences += 1
        for word in range(spans[piece, 0], spans[piece, 1]):
            tokens[written] = lemmas[word]
            written += 1


def _cut_long_sentences(lengths: np.ndarray) -> tuple[np.ndarray, int]:
    """The offsets of sentences that are neither empty nor too long, and how many were too long."""
    lengths = lengths[lengths > 0]
    parts = -(-lengths // MAX_SENTENCE_TOKENS)
    cut = np.full(parts.sum(), MAX_SENTENCE_TOKENS)
    cut[np.cumsum(parts) - 1] = lengths - (parts - 1) * MAX_SENTENCE_TOKENS
    return offsets_of(cut), int(np.count_nonzero(parts > 1))


def _chunks(sentences: np.ndarray) -> Iterator[np.ndarray]:
    """The sentence offsets in runs of nearly equal size."""
    sizes = sentences + np.arange(len(sentences))
    count = -(-sizes[-1] // (CHUNK_SIZE - MAX_SENTENCE_TOKENS - 2))
    bounds = np.unique(np.searchsorted(sizes, np.linspace(0, sizes[-1], count + 1)))
    for first, last in zip(bounds[:-1], bounds[1:], strict=True):
        yield sentences[first : last + 1]
