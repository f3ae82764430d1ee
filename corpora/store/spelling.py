"""How stored tokens were written: one occurrence in its sentence, and a key's usual spelling."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from corpora.store.corpus import Corpus
from corpora.store.tokens import Sites
from corpora.text import MAX_SENTENCE_TOKENS
from corpora.text.rules import joined
from corpora.text.written import Span, aligned_spans, find_spans, plain_spans

_VOTES = 5  # occurrences whose text settles the marks between a phrase's words
_SAMPLED = 5000  # occurrences whose forms are compared


class Passages:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._form = lru_cache(1 << 14)(corpus.lexicon.forms.__getitem__)
        self._parts = lru_cache(4)(self._align)

    def around(self, chunk: int, sentence: int, offset: int, size: int) -> tuple[str, str, str]:
        """The text before, of and after `size` tokens. Of a sentence that was cut, their part."""
        parts = self._corpus.tokens.parts_of(chunk, sentence)
        text, spans = self._parts(chunk, parts)
        own = spans[sentence - parts.start]
        is_cut = len(parts) > 1 or len(own) == MAX_SENTENCE_TOKENS
        first, last = (own[0][0], own[-1][1]) if is_cut else (0, len(text))
        start, stop = own[min(offset, len(own) - 1)][0], own[: offset + size][-1][1]
        return text[first:start].lstrip(), text[start:stop], text[stop:last].rstrip()

    def _align(self, chunk: int, parts: range) -> tuple[str, list[list[Span]]]:
        corpus = self._corpus
        text = corpus.tokens.written(chunk, parts.start)
        firsts = Sites(chunk, np.array(parts), np.zeros(len(parts), np.int64))
        sizes = corpus.tokens.sentence_sizes(firsts).tolist()
        ids = corpus.tokens.forms_at(firsts, max(sizes)).tolist()
        stored = [list(map(self._form, row[:n])) for row, n in zip(ids, sizes, strict=True)]
        if len(parts) == 1 and (plain := plain_spans(text, stored[0])):
            return text, [plain]
        if corpus.lexicon.rules.splitter:
            from corpora.text.unspaced import spans_of

            found = iter(spans_of(text, chain(*stored), corpus.lexicon.rules))
            return text, [list(islice(found, size)) for size in sizes]
        forms, spans = find_spans(text, corpus.lexicon.rules)
        # A sentence that began in the chunk before has more forms than these parts.
        starts = range(0, len(forms), MAX_SENTENCE_TOKENS)
        at = next((start for start in starts if forms[start : start + sizes[0]] == stored[0]), 0)
        aligned = []
        for own in stored:
            if forms[at : at + len(own)] == own:
                aligned.append(spans[at : at + len(own)])
            else:
                near = slice(at, at + 2 * len(own) + 50)
                aligned.append(aligned_spans(forms[near], spans[near], own, corpus.lexicon.rules))
            while at < len(spans) and spans[at][1] <= aligned[-1][-1][1]:
                at += 1
        return text, aligned


def word_spelling(corpus: Corpus, lemma: int) -> str:
    """A sealed space may have kept none of its forms."""
    form = corpus.lexicon.lemma_forms[lemma]
    return (
        corpus.lexicon.forms[form]
        if form < len(corpus.lexicon.forms)
        else corpus.lexicon.lemmas[lemma]
    )


def phrase_spelling(corpus: Corpus, lemmas: Sequence[int]) -> str | None:
    """Its commonest forms, with the usual marks between them. None if it never occurs."""
    places = np.concatenate([np.zeros(0, np.int64), *corpus.matches(lemmas)])
    if not len(places):
        return None
    found = list(corpus.tokens.sites(places[:: -(-len(places) // _SAMPLED)]))
    forms = np.concatenate([corpus.tokens.forms_at(sites, len(lemmas)) for sites in found])
    kinds, counts = np.unique(forms, axis=0, return_counts=True)
    commonest = kinds[counts.argmax()]
    spaced = joined((corpus.lexicon.forms[id] for id in commonest), corpus.lexicon.rules)
    if not corpus.documents.has_text:
        return spaced
    where = np.concatenate(
        [np.column_stack(np.broadcast_arrays(*sites)) for sites in found]  # chunk, sentence, offset
    )[(forms == commonest).all(axis=1)]
    passages, voters = Passages(corpus), where[:: -(-len(where) // _VOTES)].tolist()
    found_at = (passages.around(chunk, line, at, len(lemmas)) for chunk, line, at in voters)
    votes = Counter(" ".join(text.split()) for _, text, _ in found_at)
    written, count = votes.most_common(1)[0]
    # A mark that opens or closes something would stand alone.
    is_usual = 2 * count > len(voters) and not set(written).intersection('()[]"“”«»')
    return written if is_usual else spaced
