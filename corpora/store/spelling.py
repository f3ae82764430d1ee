"""How stored tokens were written: one occurrence in its sentence, and a key's usual spelling."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from corpora.derived import remembering
from corpora.store.corpus import Corpus
from corpora.text import MAX_SENTENCE_TOKENS
from corpora.text.rules import joined
from corpora.text.written import Span, aligned_spans, find_spans, plain_spans

_VOTES = 5  # occurrences whose text settles the marks between a phrase's words
_SAMPLED = 5000  # occurrences whose forms are compared


class Passages:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        forms, word_forms = corpus.lexicon.forms, corpus.lexicon.word_forms
        self._form = lru_cache(1 << 14)(lambda word: forms[int(word_forms[word])])
        self._parts = remembering(self._align, 4)

    def around(self, chunk: int, sentence: int, offset: int, size: int) -> tuple[str, str, str]:
        """The text before, of and after `size` tokens. Of a sentence that was cut, their part."""
        text, spans = self.spanned(chunk, sentence)
        start, stop = spans[min(offset, len(spans) - 1)][0], spans[: offset + size][-1][1]
        return text[:start].lstrip(), text[start:stop], text[stop:].rstrip()

    def spanned(self, chunk: int, sentence: int) -> tuple[str, list[Span]]:
        """The text, and where each token stands in it."""
        parts = self._corpus.tokens.parts_of(chunk, sentence)
        text, spans = self._parts(chunk, parts)
        own = spans[sentence - parts.start]
        if len(parts) == 1 and len(own) < MAX_SENTENCE_TOKENS:
            return text, own
        first = own[0][0]
        return text[first : own[-1][1]], [(start - first, stop - first) for start, stop in own]

    def _align(self, chunk: int, parts: range) -> tuple[str, list[list[Span]]]:
        corpus = self._corpus
        text = corpus.tokens.written(chunk, parts.start)
        words = (corpus.tokens.sentence(chunk, part) for part in parts)
        stored = [list(map(self._form, own.tolist())) for own in words]
        sizes = list(map(len, stored))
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


def named_lemmas(corpus: Corpus, ids: np.ndarray) -> dict[str, list[str]]:
    """The columns `key` and `label`. Under --pos a label keeps its tag, or two would look alike."""
    lexicon, tagging = corpus.lexicon, corpus.analyser.tagging
    keys = lexicon.lemmas.packed.take(ids).tolist()
    labels = lexicon.forms.packed.take(lexicon.lemma_forms[ids]).tolist()
    if tagging:
        tags = (key.removeprefix(tagging.plain(key)) for key in keys)
        labels = list(map(str.__add__, labels, tags))
    return {"key": keys, "label": labels}


def phrase_spelling(corpus: Corpus, lemmas: Sequence[int]) -> str | None:
    """Its commonest forms, with the usual marks between them. None if it never occurs."""
    places = np.concatenate([np.zeros(0, np.int64), *corpus.matches(lemmas)])
    if not len(places):
        return None
    places = places[:: -(-len(places) // _SAMPLED)]
    forms = corpus.lexicon.word_forms[corpus.tokens.words_around(places, range(len(lemmas)))]
    kinds, counts = np.unique(forms, axis=0, return_counts=True)
    commonest = kinds[counts.argmax()]
    spaced = joined((corpus.lexicon.forms[id] for id in commonest), corpus.lexicon.rules)
    if not corpus.documents.has_text:
        return spaced
    places = places[(forms == commonest).all(axis=1)]
    passages, voters = Passages(corpus), corpus.tokens.located(places[:: -(-len(places) // _VOTES)])
    found_at = (passages.around(chunk, at, n, len(lemmas)) for chunk, at, n, _ in voters.tolist())
    votes = Counter(" ".join(text.split()) for _, text, _ in found_at)
    written, count = votes.most_common(1)[0]
    # A mark that opens or closes something would stand alone.
    is_usual = 2 * count > len(voters) and not set(written).intersection('()[]"“”«»')
    return written if is_usual else spaced
