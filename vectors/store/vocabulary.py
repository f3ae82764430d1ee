"""Which lemmas have rows, which are contexts, and which are stop words."""

from collections.abc import Collection, Set
from functools import cached_property
from itertools import islice

import numpy as np
from msgspec import Struct

from corpora.store.arrays import StageFiles, are_below
from corpora.store.corpus import Corpus
from corpora.store.records import Count
from corpora.text import lemmatise, split_words
from corpora.text.rules import lower_case

CHOOSE_STEP = "choose"
DEPENDENCIES_STEP = "dependencies"
# A dependency's code is `context word's number << LINK_BITS | 2 * relation + is it the head`.
LINK_BITS = 17


def count_frequent(frequencies: np.ndarray, least: int) -> int:
    """Lemma ids follow falling frequency, so these are the ids below the result."""
    return int(np.count_nonzero(frequencies >= least))


def stop_lemmas(words: Collection[str], corpus: Corpus) -> set[str]:
    """The words of a stop list as the corpus spells them, with their lemmas.

    Under --pos, one that states no tag is a stop word with every tag.
    """
    if (tagging := corpus.analyser.tagging) is None:
        return _stop_lemmas(words, corpus)
    tagged = set(filter(tagging.stated, words))
    return tagging.with_every_tag(_stop_lemmas(set(words) - tagged, corpus)).union(
        *corpus.analyser.analyse(tagged)
    )


def _stop_lemmas(words: Collection[str], corpus: Corpus) -> set[str]:
    # As written too: with no word after it, the tokeniser would take the apostrophe from "l'".
    forms = {word.lower() for word in words}.union(*split_words(words, corpus.lexicon.rules))
    if not corpus.lexicon.rules.folds_case:
        forms |= {spelt for form in forms for spelt in (form.lower(), form.capitalize())}
    rules, found = corpus.lexicon.rules, {form: corpus.lexicon.forms.find(form) for form in forms}
    stored = {
        form: corpus.lexicon.lemmas[corpus.lexicon.form_lemmas[at]]
        for form, at in found.items()
        if at is not None
    }
    if not rules.folds_case:
        return forms.union(stored.values())
    # The corpus may lack a word in lower case, and "us" may be the key of US.
    forms = {lower_case(form, rules.language) for form in forms}
    unseen = [form for form in forms - stored.keys() if corpus.analyser.stored_lemma(form)]
    lemmas = {*(stored[form] for form in forms & stored.keys()), *lemmatise(unseen, rules)}
    return lemmas.union(form for form in forms if not corpus.analyser.plain_frequency(form))


def choose_contexts(corpus: Corpus, skip_top: int, barred: Set[str], most: int) -> np.ndarray:
    """The most frequent lemmas after the first `skip_top`, less the barred ones."""
    barred_ids = {corpus.lexicon.lemmas.find(word) for word in barred}
    allowed = (id for id in range(skip_top, len(corpus.lexicon.lemmas)) if id not in barred_ids)
    return np.fromiter(islice(allowed, most), np.int64)


class _Chosen(Struct):
    words: Count
    stop_words: frozenset[str]


class Vocabulary:
    """What the `vocabulary` stage wrote. A word's row is its lemma id."""

    def __init__(self, files: StageFiles, corpus: Corpus) -> None:
        self._files, self._corpus = files, corpus
        chosen = files.result(CHOOSE_STEP, _Chosen)
        self.word_count, self.stop_words = chosen.words, chosen.stop_words

    @cached_property
    def contexts(self) -> np.ndarray:
        """Their lemma ids."""
        lemmas = self._corpus.lexicon.lemma_counts.size
        ids = self._files.array(CHOOSE_STEP, "contexts", holds=lambda ids: are_below(ids, lemmas))
        return ids.astype(np.int64)

    @cached_property
    def dependencies(self) -> np.ndarray:
        """The codes of those that are columns, the most frequent first."""

        def are_known(codes: np.ndarray) -> bool:
            words, links = np.divmod(codes, 1 << LINK_BITS)
            relations = len(self._corpus.lexicon.relations)
            return are_below(words, len(self.contexts)) and are_below(links, 2 * relations)

        return self._files.array(DEPENDENCIES_STEP, "codes", dtype=np.int64, holds=are_known).copy()

    def context_names(self) -> list[str]:
        """A sealed space has no names for its rare words."""
        lemmas = self._corpus.lexicon.lemmas
        ids = self.contexts.tolist()
        return [lemmas[id] if id < len(lemmas) else f"rare:{id}" for id in ids]

    def dependency_names(self) -> list[str]:
        """`nsubj/dog` is a dependant, and `nsubj⁻¹/bark` a head."""
        words, relations = self.context_names(), self._corpus.lexicon.relations
        return [
            f"{relations[link >> 1]}{'⁻¹' * (link & 1)}/{words[word]}"
            for word, link in (divmod(code, 1 << LINK_BITS) for code in self.dependencies.tolist())
        ]
