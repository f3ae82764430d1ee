"""The fast path: cut bytes into pieces, and apply the token rule once to each distinct piece.

A piece is what lies between bytes that no token can hold. Nearly every piece is one word; a few
are none ("—") or several ("don't", "1914–18"). An empty piece marks the end of a sentence.
"""

import string

import numpy as np

from corpora.jit import kernel
from corpora.text.lemmas import lemmatise
from corpora.text.normalising import normalise
from corpora.text.packed import PackedStrings
from corpora.text.rules import TextRules
from corpora.text.words import find_words

_BREAK, _JOINER, _INSIDE = range(3)
_NEWLINE = ord("\n")
_BEFORE_LEMMA = "\t"  # normalised text holds none

PROSE = np.full(256, _BREAK, np.uint8)
PROSE[list((string.ascii_letters + string.digits).encode())] = _INSIDE
PROSE[0x80:] = _INSIDE
PROSE[list(b".,'")] = _JOINER

SPACED = np.full(256, _INSIDE, np.uint8)
SPACED[list(b" \n")] = _BREAK


def cut_pieces(sentences: list[str], classes: np.ndarray) -> PackedStrings:
    """The pieces of all the sentences, by the byte classes PROSE or SPACED."""
    text = np.frombuffer("\n".join([*sentences, ""]).encode(), np.uint8)
    data, offsets = np.empty(len(text), np.uint8), np.empty(len(text) + 1, np.int64)
    count = _cut(text, classes, data, offsets)
    return PackedStrings(data, offsets[: count + 1])


def annotated_piece(form: str, lemma: str, rules: TextRules) -> str:
    """A SPACED piece that carries the source's own lemma. Punctuation gives no piece."""
    form, lemma = normalise(form, rules), normalise(lemma, rules)
    if not lemma.strip() or not find_words(form, rules):
        return form
    # In a key, a space parts the words of an n-gram.
    return "_".join(form.split()) + _BEFORE_LEMMA + "_".join(lemma.split())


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


@kernel
def _cut(text: np.ndarray, classes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> int:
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
