"""A source's own annotations, carried from its words to the tokens that they give.

A word gives one token if it has a lemma, none if it is punctuation, and otherwise as many as the
token rule finds in it. They all have its tag, and the first has its dependencies.
"""

from array import array
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from corpora.document import Document, Token
from corpora.errors import InputError
from corpora.text.rules import MAX_SENTENCE_TOKENS, TextRules, find_words, normalise

MOST_NAMES = 2**16 - 1  # of tags, and of relations
# Normalised text holds no white space but spaces, so this can part a piece's fields.
_TAB = "\t"


def annotated_piece(word: Token, rules: TextRules) -> str:
    """A piece that carries the source's own lemma and, for --pos, its tag. Punctuation has none."""
    form, lemma = normalise(word.form, rules), normalise(word.lemma, rules)
    tag = _TAB + tag_name(word.tag) if rules.pos and word.tag else ""
    if not (lemma.strip() or tag) or not find_words(form, rules):
        return form
    if not lemma.strip():
        return " ".join(part + _TAB + tag for part in form.split())
    # In a key, a space parts the words of an n-gram.
    return "_".join(form.split()) + _TAB + "_".join(lemma.split()) + tag


def piece_fields(piece: str) -> tuple[str, str, str]:
    """A piece's text, the lemma that its source gave, and what --pos appends to its keys."""
    if _TAB not in piece:
        return piece, "", ""
    text, lemma, *tag = piece.split(_TAB)
    return text, lemma, f"_{tag[0]}" if tag and tag[0] else ""


def tag_name(tag: str) -> str:
    """As a key spells it, after its last underscore."""
    return "-".join(tag.replace("_", " ").split())


class _Numbers(dict[str, int]):
    """Names in the order met. 0 is none."""

    def __init__(self, kind: str) -> None:
        super().__init__({"": 0})
        self._kind = kind

    def __missing__(self, name: str) -> int:
        require_few(len(self), self._kind)
        number = self[name] = len(self)
        return number


def require_few(count: int, kind: str) -> None:
    if count > MOST_NAMES:
        raise InputError(
            f"The inputs have over {MOST_NAMES:,} different {kind}, so that column seems to hold "
            "something else. Put the columns in their format's order."
        )


class Annotations:
    """Those of one shard, token by token, for the sentences that have any."""

    def __init__(self, rules: TextRules) -> None:
        self._rules, self._sentence_count = rules, 0
        self._sizes_of: dict[tuple[str, str], int] = {}
        self._tag_numbers, self._relation_numbers = _Numbers("tags"), _Numbers("relations")
        self._sentences, self._sizes = array("q"), array("q")
        self._tags, self._relations, self._heads = array("H"), array("H"), array("h")

    def add(self, document: Document, sentences: int) -> None:
        """The shard's next document, which gave so many sentences."""
        for number, words in enumerate(document.annotated or (), start=self._sentence_count):
            self._add_sentence(number, words)
        self._sentence_count += sentences

    def _add_sentence(self, number: int, words: Sequence[Token]) -> None:
        if not any(word.tag or word.head for word in words):
            return
        sizes = list(map(self._size, words))
        starts = list(accumulate(sizes, initial=0))
        self._sentences.append(number)
        self._sizes.append(starts[-1])
        for word, size, start in zip(words, sizes, starts, strict=False):
            if not size:
                continue
            has_head = 0 < word.head <= len(words) and sizes[word.head - 1]
            step = starts[word.head - 1] - start if has_head else 0
            step *= abs(step) < MAX_SENTENCE_TOKENS
            relation = self._relation_numbers[word.relation or "dep"] if step else 0
            rest = [0] * (size - 1)
            self._heads.extend([step, *rest])
            self._relations.extend([relation, *rest])
            self._tags.extend([self._tag_numbers[word.tag]] * size)

    @property
    def names(self) -> dict[str, list[str]]:
        """By number."""
        return {
            "tags": list(map(tag_name, self._tag_numbers)),
            "relations": list(map("-".join, map(str.split, self._relation_numbers))),
        }

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """A head is the step from a token to its head's token, or 0."""
        return {
            "annotated_sentences": np.asarray(self._sentences),
            "annotated_sizes": np.asarray(self._sizes),
            "tags": np.asarray(self._tags),
            "heads": np.asarray(self._heads),
            "relations": np.asarray(self._relations),
        }

    def _size(self, word: Token) -> int:
        if (size := self._sizes_of.get(word[:2])) is None:
            pieces = map(piece_fields, annotated_piece(word, self._rules).split(" "))
            size = sum(
                bool(lemma) or len(find_words(text, self._rules)) for text, lemma, _ in pieces
            )
            self._sizes_of[word[:2]] = size
        return size
