"""The fast path: cut text into numbered pieces, and apply the token rule once to each distinct one.

A piece is what lies between bytes that no token can hold. Nearly every piece is one word; a few
are none ("—") or several ("don't", "1914–18"). An empty piece marks the end of a sentence.
"""

import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from corpora.document import Document
from corpora.jit import kernel
from corpora.text.interner import Interner
from corpora.text.lemmas import lemmatise
from corpora.text.packed import PackedStrings
from corpora.text.rules import TextRules, find_words, fold_case, normalise
from corpora.text.sentences import split_sentences

SENTENCE_END = 0  # the number of the empty piece

_BREAK, _JOINER, _INSIDE = range(3)
_NEWLINE = ord("\n")
_BEFORE_LEMMA = "\t"  # normalised text holds none

_PROSE = np.full(256, _BREAK, np.uint8)
_PROSE[list((string.ascii_letters + string.digits).encode())] = _INSIDE
_PROSE[0x80:] = _INSIDE
_PROSE[list(b".,'")] = _JOINER

_SPACED = np.full(256, _INSIDE, np.uint8)
_SPACED[list(b" \n")] = _BREAK


class Scan(NamedTuple):
    """`stream` numbers the `pieces`. A paragraph has a hash, and a size in sentences."""

    pieces: PackedStrings
    stream: np.ndarray
    paragraph_hashes: np.ndarray
    paragraph_sizes: np.ndarray


def scan_documents(
    documents: Iterable[Document], rules: TextRules, hashed: bool = False, at_once: int = 2**19
) -> Scan:
    """Paragraphs are recorded only if `hashed`. About `at_once` characters are cut in one call."""
    interner = Interner()
    streams = [interner.add(PackedStrings.of([""]))[:0]]
    hashes, sizes = [], []
    pending: list[str] = []
    pending_classes, characters = _PROSE, 0

    def flush() -> None:
        if pending:
            streams.append(interner.add(_cut_pieces(pending, pending_classes)))
            pending.clear()

    for document in documents:
        classes = _SPACED if rules.pretokenised or document.annotated is not None else _PROSE
        for paragraph, sentences in _paragraphs(document, rules):
            if classes is not pending_classes or characters > at_once:
                flush()
                pending_classes, characters = classes, 0
            pending.append(fold_case("\n".join(sentences), rules))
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


def analyse_pieces(pieces: list[str], rules: TextRules) -> tuple[list[int], list[str], list[str]]:
    """How many words each piece holds, then the form and the lemma of each of those words."""
    sizes: list[int] = []
    forms: list[str] = []
    given: dict[int, str] = {}
    for piece in pieces:
        if _BEFORE_LEMMA in piece:
            form, given[len(forms)] = piece.split(_BEFORE_LEMMA)
            words = [form]
        else:
            words = find_words(piece, rules)
        sizes.append(len(words))
        forms += words
    wanted = list({form: None for place, form in enumerate(forms) if place not in given})
    found = dict(zip(wanted, lemmatise(wanted, rules), strict=True))
    return sizes, forms, [given.get(place) or found[form] for place, form in enumerate(forms)]


def _paragraphs(document: Document, rules: TextRules) -> Iterator[tuple[str, list[str]]]:
    """Each paragraph, normalised, with its sentences."""
    if document.annotated is not None:
        for words in document.annotated:
            sentence = " ".join(_annotated_piece(word.form, word.lemma, rules) for word in words)
            yield sentence, [sentence]
        return
    whole = document.lines_are_sentences or rules.pretokenised
    for line in document.text.split("\n") if whole else document.text.splitlines():
        if paragraph := normalise(line, rules).strip():
            sentences = [] if whole else split_sentences(paragraph, rules.language)
            yield paragraph, sentences or [paragraph]


def _annotated_piece(form: str, lemma: str, rules: TextRules) -> str:
    """A piece that carries the source's own lemma. Punctuation gives no piece."""
    form, lemma = normalise(form, rules), normalise(lemma, rules)
    if not lemma.strip() or not find_words(form, rules):
        return form
    # In a key, a space parts the words of an n-gram.
    return "_".join(form.split()) + _BEFORE_LEMMA + "_".join(lemma.split())


def _hash(paragraph: str) -> int:
    if "  " in paragraph:
        paragraph = " ".join(paragraph.split())
    return xxh3_64_intdigest(paragraph.encode())


def _cut_pieces(sentences: list[str], classes: np.ndarray) -> PackedStrings:
    """The pieces of all the sentences, by the class of each byte: `_PROSE` or `_SPACED`."""
    text = np.frombuffer("\n".join([*sentences, ""]).encode(), np.uint8)
    data, offsets = np.empty(len(text), np.uint8), np.empty(len(text) + 1, np.int64)
    count = _cut(text, classes, data, offsets)
    return PackedStrings(data, offsets[: count + 1])


@kernel
def _cut(text: np.ndarray, classes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> int:
    """Pack the pieces of `text` (bytes,) into `data` (bytes,) and `offsets` (bytes + 1,).

    `classes` is (256,). Returns how many pieces there are.
    """
    offsets[0] = count = size = start = 0
    for i in range(len(text)):
        kind = classes[text[i]]
        # The text ends in a newline, so a joiner always has a byte after it.
        if kind == _INSIDE or (
            kind == _JOINER and size > start and classes[text[i + 1]] == _INSIDE
        ):
            data[size] = text[i]
            size += 1
            continue
        if size > start:
            count += 1
            offsets[count] = start = size
        if text[i] == _NEWLINE:
            count += 1
            offsets[count] = size
    return count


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
