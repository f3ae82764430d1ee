"""Turn documents into a stream of piece numbers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from corpora.document import Document
from corpora.jit import kernel
from corpora.text.interning import Interner
from corpora.text.normalising import fold_case, normalise
from corpora.text.packed import PackedStrings
from corpora.text.pieces import PROSE, SPACED, annotated_piece, cut_pieces
from corpora.text.rules import TextRules
from corpora.text.sentences import split_sentences

SENTENCE_END = 0  # the number of the empty piece

_BATCH_CHARACTERS = 2**19


class Scan(NamedTuple):
    """`stream` numbers the `pieces`. A paragraph has a hash, and a size in sentences."""

    pieces: PackedStrings
    stream: np.ndarray
    paragraph_hashes: np.ndarray
    paragraph_sizes: np.ndarray


def scan_documents(documents: Iterable[Document], rules: TextRules, hashed: bool = False) -> Scan:
    """Paragraphs are recorded only if `hashed`."""
    interner = Interner()
    streams = [interner.add(PackedStrings.of([""]))[:0]]
    hashes, sizes = [], []
    batch: list[str] = []
    batch_classes, characters = PROSE, 0

    def flush() -> None:
        if batch:
            streams.append(interner.add(cut_pieces(batch, batch_classes)))
            batch.clear()

    for document in documents:
        classes = SPACED if rules.pretokenised or document.annotated is not None else PROSE
        for paragraph, sentences in _paragraphs(document, rules):
            if classes is not batch_classes or characters > _BATCH_CHARACTERS:
                flush()
                batch_classes, characters = classes, 0
            batch.append(fold_case("\n".join(sentences), rules))
            characters += len(paragraph)
            if hashed:
                hashes.append(_hash(paragraph))
                sizes.append(len(sentences))
    flush()
    stream = np.concatenate(streams)
    return Scan(interner.strings(), stream, np.array(hashes, np.uint64), np.array(sizes, np.int32))


def count_pieces(stream: np.ndarray, pieces: int) -> np.ndarray:
    counts = np.zeros(pieces, np.int64)
    np.add.at(counts, stream, 1)  # bincount would first copy the stream to 64 bits
    return counts


def _paragraphs(document: Document, rules: TextRules) -> Iterator[tuple[str, list[str]]]:
    """Each paragraph, normalised, with its sentences."""
    if document.annotated is not None:
        for words in document.annotated:
            sentence = " ".join(annotated_piece(form, lemma, rules) for form, lemma in words)
            yield sentence, [sentence]
        return
    whole = document.lines_are_sentences or rules.pretokenised
    for line in document.text.split("\n") if whole else document.text.splitlines():
        if paragraph := normalise(line, rules).strip():
            sentences = [] if whole else split_sentences(paragraph, rules.language)
            yield paragraph, sentences or [paragraph]


def _hash(paragraph: str) -> int:
    if "  " in paragraph:
        paragraph = " ".join(paragraph.split())
    return xxh3_64_intdigest(paragraph.encode())


def expand_pieces(
    stream: np.ndarray, spans: np.ndarray, words: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `total` words that the stream's pieces stand for, and where each sentence ends."""
    tokens = np.empty(total, np.int32)
    ends = np.empty(np.count_nonzero(stream == SENTENCE_END), np.int64)
    _expand(stream, spans, words, tokens, ends)
    return tokens, ends


@kernel
def _expand(
    stream: np.ndarray, spans: np.ndarray, words: np.ndarray, tokens: np.ndarray, ends: np.ndarray
) -> None:
    """Piece p of `stream` (n,) is `words[spans[p, 0] : spans[p, 1]]`, where `spans` is (pieces, 2).

    Fills `tokens` (total,) and `ends` (sentences,).
    """
    written = sentences = 0
    for piece in stream:
        if piece == SENTENCE_END:
            ends[sentences] = written
            sentences += 1
        for word in range(spans[piece, 0], spans[piece, 1]):
            tokens[written] = words[word]
            written += 1
