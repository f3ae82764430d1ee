"""How stored tokens were written: one occurrence in its sentence, and a key's usual spelling."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from corpora.text import MAX_SENTENCE_TOKENS
from corpora.text.written import Span, aligned_spans, find_spans, plain_spans
from vectors.store.tokens import Sites, TokenStore

_VOTES = 5  # occurrences whose text settles the marks between a phrase's words
_SAMPLED = 5000  # occurrences whose forms are compared


class Passages:
    def __init__(self, tokens: TokenStore) -> None:
        self._tokens = tokens
        self._form = lru_cache(1 << 14)(tokens.forms.__getitem__)
        self._parts = lru_cache(4)(self._align)

    def around(self, chunk: int, sentence: int, offset: int, size: int) -> tuple[str, str, str]:
        """The text before, of and after `size` tokens. Of a sentence that was cut, their part."""
        parts = self._tokens.parts_of(chunk, sentence)
        text, spans = self._parts(chunk, parts)
        own = spans[sentence - parts.start]
        is_cut = len(parts) > 1 or len(own) == MAX_SENTENCE_TOKENS
        first, last = (own[0][0], own[-1][1]) if is_cut else (0, len(text))
        start, stop = own[min(offset, len(own) - 1)][0], own[: offset + size][-1][1]
        return text[first:start].lstrip(), text[start:stop], text[stop:last].rstrip()

    def _align(self, chunk: int, parts: range) -> tuple[str, list[list[Span]]]:
        tokens = self._tokens
        text = tokens.written(chunk, parts.start)
        firsts = Sites(chunk, np.array(parts), np.zeros(len(parts), np.int64))
        sizes = tokens.sentence_sizes(firsts).tolist()
        ids = tokens.forms_at(firsts, max(sizes)).tolist()
        stored = [list(map(self._form, row[:n])) for row, n in zip(ids, sizes, strict=True)]
        if len(parts) == 1 and (plain := plain_spans(text, stored[0])):
            return text, [plain]
        forms, spans = find_spans(text, tokens.rules)
        # A sentence that began in the chunk before has more forms than these parts.
        starts = range(0, len(forms), MAX_SENTENCE_TOKENS)
        at = next((start for start in starts if forms[start : start + sizes[0]] == stored[0]), 0)
        aligned = []
        for own in stored:
            if forms[at : at + len(own)] == own:
                aligned.append(spans[at : at + len(own)])
            else:
                near = slice(at, at + 2 * len(own) + 50)
                aligned.append(aligned_spans(forms[near], spans[near], own, tokens.rules))
            while at < len(spans) and spans[at][1] <= aligned[-1][-1][1]:
                at += 1
        return text, aligned


def word_spelling(tokens: TokenStore, lemma: int) -> str:
    """A sealed space may have kept none of its forms."""
    form = tokens.lemma_forms[lemma]
    return tokens.forms[form] if form < len(tokens.forms) else tokens.lemmas[lemma]


def phrase_spelling(tokens: TokenStore, lemmas: Sequence[int]) -> str | None:
    """Its commonest forms, with the usual marks between them. None if it never occurs."""
    places = np.concatenate([np.zeros(0, np.int64), *tokens.matches(lemmas)])
    if not len(places):
        return None
    found = list(tokens.sites(places[:: -(-len(places) // _SAMPLED)]))
    forms = np.concatenate([tokens.forms_at(sites, len(lemmas)) for sites in found])
    kinds, counts = np.unique(forms, axis=0, return_counts=True)
    commonest = kinds[counts.argmax()]
    spaced = " ".join(tokens.forms[id] for id in commonest)
    if not tokens.documents.has_text:
        return spaced
    where = np.concatenate(
        [np.column_stack(np.broadcast_arrays(*sites)) for sites in found]  # chunk, sentence, offset
    )[(forms == commonest).all(axis=1)]
    passages, voters = Passages(tokens), where[:: -(-len(where) // _VOTES)].tolist()
    found_at = (passages.around(chunk, line, at, len(lemmas)) for chunk, line, at in voters)
    votes = Counter(" ".join(text.split()) for _, text, _ in found_at)
    written, count = votes.most_common(1)[0]
    # A mark that opens or closes something would stand alone.
    is_usual = 2 * count > len(voters) and not set(written).intersection('()[]"“”«»')
    return written if is_usual else spaced
