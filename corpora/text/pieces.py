"""The fast path: cut text into numbered pieces, and apply the token rule once to each distinct one.

A piece is what lies between bytes that no token can hold. Nearly every piece is one word; a few
are none ("—") or several ("don't", "1914–18"). An empty piece marks the end of a sentence.
A piece whose capital may be due to its place, as at the start of a sentence, begins with a mark.
"""

import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from corpora.document import Document
from corpora.jit import awaits_compiling, kernel
from corpora.text.annotations import annotated_piece, piece_fields
from corpora.text.interner import Interner, hash_strings
from corpora.text.lemmas import CaseCue, Doubt, accent_doubts, read_word
from corpora.text.lexicon import Analysis, case_of
from corpora.text.packed import PackedStrings
from corpora.text.rules import BEFORE_MINUS, BEFORE_TAG, TextRules, find_words, fold_case, normalise
from corpora.text.sentences import split_sentences
from corpora.text.written import written_sentences

SENTENCE_END = 0  # the number of the empty piece

# An opener is a break after which a capital proves nothing. A joiner stays between two bytes that
# are inside, and a suffix after one. A quote is a joiner, or else an opener. A prefix may start
# a piece, and is a joiner after a byte that is not ASCII.
_BREAK, _OPENER, _PREFIX, _QUOTE, _JOINER, _SUFFIX, _INSIDE = range(7)
_NEWLINE = ord("\n")
# Normalised text holds no white space but spaces, so the rest can serve as marks.
_BEFORE_LEMMA = "\t"
_OPENING, _SHOUTED = b"\r\f"
_PLACES = {chr(_OPENING): CaseCue.OPENING, chr(_SHOUTED): CaseCue.SHOUTED}

_PROSE = np.full(256, _BREAK, np.uint8)
_PROSE[list((string.ascii_letters + string.digits + "_").encode())] = _INSIDE
_PROSE[0x80:] = _INSIDE
_PROSE[list(b".,'&*")] = _JOINER
_PROSE[list(b"+#")] = _SUFFIX
_PROSE[list(b":!?")] = _OPENER
_PROSE[list(b"-@")] = _PREFIX
_PROSE[ord('"')] = _QUOTE

# Whether a byte starts a word after another: (256, 256).
_STARTS = np.zeros((256, 256), np.bool_)
for _sign, _before in ("-", BEFORE_MINUS), ("#", BEFORE_TAG), ("@", BEFORE_TAG):
    _STARTS[ord(_sign), list(f"\n\f{_before}".encode("ascii", "ignore"))] = True

_SPACED = np.full(256, _INSIDE, np.uint8)
_SPACED[list(b" \n\f")] = _BREAK


class Scan(NamedTuple):
    """`stream` numbers the `pieces`. A paragraph has a hash, and a size in sentences.

    `contractions` counts what a source splits: its written form, a tab, and its words.
    """

    pieces: PackedStrings
    stream: np.ndarray
    paragraph_hashes: np.ndarray
    paragraph_sizes: np.ndarray
    contractions: Counter[str]


def compilations() -> list[Callable[[], object]]:
    """A call that compiles what `scan_documents` needs, unless that is done."""
    scan = partial(scan_documents, [Document("", "a b")], TextRules(pretokenised=True))
    return [scan] if awaits_compiling(_cut) else []


def scan_documents(
    documents: Iterable[Document],
    rules: TextRules,
    hashed: bool = False,
    at_once: int = 2**19,
    keep: Callable[[Document, list[str]], None] = lambda document, written: None,
) -> Scan:
    """Paragraphs are recorded only if `hashed`. About `at_once` characters are cut in one call.

    `keep` is given each document, with the sentences of the stream as they were written.
    """
    interner = Interner()
    streams = [interner.add(PackedStrings.of([""]))[:0]]
    hashes, sizes, contractions = [], [], Counter[str]()
    pending: list[str] = []
    pending_classes, characters = _PROSE, 0

    def flush() -> None:
        if pending:
            streams.append(interner.add(_cut_pieces(pending, pending_classes)))
            pending.clear()

    for document in documents:
        is_split = rules.pretokenised or rules.splitter or document.annotated is not None
        classes = _SPACED if is_split else _PROSE
        for written, words in document.contractions:
            parts = (normalise(text, rules) for text in (written, words))
            contractions[fold_case(_BEFORE_LEMMA.join(parts), rules)] += 1
        all_written: list[str] = []
        for paragraph, sentences, as_written in _paragraphs(document, rules):
            all_written += as_written
            if classes is not pending_classes or characters > at_once:
                flush()
                pending_classes, characters = classes, 0
            pending += (f"\f{each}" if _is_shouted(each) else each for each in sentences)
            characters += len(paragraph)
            if hashed:
                hashes.append(_hash(paragraph))
                sizes.append(len(sentences))
        keep(document, all_written)
    flush()
    stream = np.concatenate(streams)
    paragraphs = np.array(hashes, np.uint64), np.array(sizes, np.int32)
    return Scan(interner.strings(), stream, *paragraphs, contractions)


def count_pieces(stream: np.ndarray, pieces: int) -> np.ndarray:
    counts = np.zeros(pieces, np.int64)
    np.add.at(counts, stream, 1)  # bincount would first copy the stream to 64 bits
    return counts


def word_hashes(pieces: PackedStrings) -> np.ndarray:
    """Alike for pieces that differ only in their mark or in ASCII capitals."""
    is_mark = np.isin(pieces.data, (_OPENING, _SHOUTED))
    offsets = pieces.offsets - np.flatnonzero(is_mark).searchsorted(pieces.offsets)
    return hash_strings(PackedStrings(pieces.data[~is_mark] | np.uint8(0x20), offsets))


def analyse_pieces(
    pieces: list[str], counts: np.ndarray, rules: TextRules
) -> tuple[list[int], Analysis]:
    """How many words each piece holds, and those words. A piece that never occurs holds none."""
    sizes: list[int] = []
    inside, opening = CaseCue.INSIDE, CaseCue.OPENING  # an enum is slow to ask

    def words() -> Iterator[tuple[str, CaseCue, str, str]]:
        for piece, count in zip(pieces, counts.tolist(), strict=True):
            place = _PLACES.get(piece[:1], inside)
            text, given, tag = piece_fields(piece[place is not inside :])
            forms = [] if not count else [text] if given else find_words(text, rules)
            if forms and place is inside and not text[0].isalnum():  # “Who, ¿Quién
                place = opening
            sizes.append(len(forms))
            for form in forms:
                yield form, place, given, tag
                place = inside if place is opening else place

    analysis = analyse_words(words(), counts[:0], rules)
    return sizes, analysis._replace(counts=np.repeat(counts, sizes))


def analyse_words(
    words: Iterable[tuple[str, CaseCue, str, str]], counts: np.ndarray, rules: TextRules
) -> Analysis:
    """Each is a form, its cue, the lemma that its source gave it, and its key's ending."""
    forms: list[str] = []
    lemmas: list[str] = []
    cases: list[int] = []
    doubted: list[int] = []
    doubts: list[Doubt] = []
    is_greek = rules.language == "el"
    for form, place, given, tag in words:
        lemma, doubt = read_word(form, place, rules, given)
        accents = is_greek and not given and accent_doubts(form, rules)
        for each in accents or ([doubt] if doubt else ()):
            doubted.append(len(forms))
            doubts.append(each._replace(lemma=each.lemma + tag) if tag else each)
        forms.append(form)
        lemmas.append(lemma + tag)
        is_inside = form.islower() or place is CaseCue.INSIDE
        cases.append(case_of(is_inside, place if accents or doubt else None))
    return Analysis(
        PackedStrings.of([*forms, *(form for each in doubts for form in each.witnesses)]),
        PackedStrings.of([*lemmas, *(doubt.lemma for doubt in doubts)]),
        counts,
        np.array(cases, np.uint8),
        np.array(doubted, np.int64),
        np.array([doubt.weight for doubt in doubts], float),
        np.array([doubt.presumed for doubt in doubts], bool),
    )


def _is_shouted(sentence: str) -> bool:
    return sentence.isupper() and " " in sentence.strip()


def _paragraphs(document: Document, rules: TextRules) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each paragraph and its sentences, normalised; and those sentences as they were written."""
    if document.annotated is not None:
        lines = document.text.split("\n")
        if len(lines) != len(document.annotated):
            lines = [" ".join(word.form for word in words) for words in document.annotated]
        for words, line in zip(document.annotated, lines, strict=True):
            sentence = " ".join(annotated_piece(word, rules) for word in words)
            yield sentence, [sentence], [line.replace("\n", " ")]
        return
    whole = document.lines_are_sentences or rules.pretokenised
    for line in document.text.split("\n") if whole else document.text.splitlines():
        if rules.splitter:
            yield from _split_paragraph(line.strip(), whole, rules)
        elif paragraph := normalise(line, rules).strip():
            sentences = [] if whole else split_sentences(paragraph, rules.language)
            sentences = sentences or [paragraph]
            yield paragraph, sentences, written_sentences(line.strip(), paragraph, sentences, rules)


def _split_paragraph(
    line: str, whole: bool, rules: TextRules
) -> Iterator[tuple[str, list[str], list[str]]]:
    from corpora.text.unspaced import pieces_of, sentences_of

    if line:
        written = [line] if whole else list(sentences_of(line))
        yield (
            line.encode(errors="replace").decode(),
            [pieces_of(it, rules) for it in written],
            written,
        )


def _hash(paragraph: str) -> int:
    if "  " in paragraph:
        paragraph = " ".join(paragraph.split())
    return xxh3_64_intdigest(paragraph.encode())


def _cut_pieces(sentences: list[str], classes: np.ndarray) -> PackedStrings:
    """The pieces of all the sentences, by the class of each byte: `_PROSE` or `_SPACED`."""
    text = np.frombuffer("\n".join([*sentences, ""]).encode(), np.uint8)
    data, offsets = np.empty(2 * len(text), np.uint8), np.empty(len(text) + 1, np.int64)
    count = _cut(text, classes, data, offsets)
    return PackedStrings(data, offsets[: count + 1])


@kernel
def _cut(text: np.ndarray, classes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> int:
    """Pack the pieces of `text` (bytes,) into `data` (2 * bytes,) and `offsets` (bytes + 1,).

    `classes` is (256,). Returns how many pieces there are.
    """
    offsets[0] = count = size = start = 0
    opens, is_shouted, was_sign = True, False, False
    for i in range(len(text)):
        byte, kind = text[i], classes[text[i]]
        # The text ends in a newline, so any other byte has one after it.
        if kind == _INSIDE:
            if size == start:
                # Quotation marks and dashes, in ASCII or in UTF-8.
                was_sign = byte == 0x22 or byte == 0xC2 or byte == 0xE2
                if (opens or is_shouted) and (65 <= byte <= 90 or byte > 0x7F):
                    data[size] = _SHOUTED if is_shouted else _OPENING
                    size += 1
            data[size] = byte
            size += 1
            continue
        if kind in (_PREFIX, _SUFFIX) and classes[text[i + 1]] == _INSIDE:
            is_hyphen = byte == 0x2D and 0x41 <= text[i + 1] < 0x80
            if not is_hyphen and (text[i - 1] > 0x7F or _STARTS[byte, text[i - 1]]):
                data[size] = byte
                size += 1
                continue
        if size > start and kind >= _QUOTE:
            is_doubled = byte == 0x27 and text[i + 1] == 0x27 and text[i - 1] > 0x7F
            if kind == _SUFFIX or classes[text[i + 1]] == _INSIDE or is_doubled:
                data[size] = byte
                size += 1
                continue
        if size > start:
            opens = was_sign and size - start <= 4
            count += 1
            offsets[count] = start = size
        if byte == _NEWLINE:
            count += 1
            offsets[count] = size
            opens, is_shouted = True, False
        elif byte == _SHOUTED:
            is_shouted = True
        elif kind in (_OPENER, _QUOTE):
            opens = True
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
