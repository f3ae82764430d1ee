"""Which lemmas have rows, which are contexts, and which are stop words."""

from collections.abc import Collection, Set
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from corpora.text import split_words
from vectors.store.layout import map_array, read_unit, unit_folder
from vectors.store.tokens import TokenStore

CHOOSE_STEP = "choose"


def count_frequent(frequencies: np.ndarray, least: int) -> int:
    """Lemma ids follow falling frequency, so these are the ids below the result."""
    return int(np.count_nonzero(frequencies >= least))


def stop_lemmas(words: Collection[str], tokens: TokenStore) -> set[str]:
    """The words of a stop list as the corpus spells them, with their lemmas."""
    # As written too: with no word after it, the tokeniser would take the apostrophe from "l'".
    forms = {word.lower() for word in words}.union(*split_words(words, tokens.rules))
    if not tokens.rules.folds_case:
        forms |= {spelt for form in forms for spelt in (form.lower(), form.capitalize())}
    stored = (tokens.forms.find(form) for form in forms)
    return forms | {tokens.lemmas[tokens.form_lemmas[at]] for at in stored if at is not None}


def choose_contexts(tokens: TokenStore, skip_top: int, barred: Set[str], most: int) -> np.ndarray:
    """The most frequent lemmas after the first `skip_top`, less the barred ones."""
    barred_ids = {tokens.lemmas.find(word) for word in barred}
    allowed = (id for id in range(skip_top, len(tokens.lemmas)) if id not in barred_ids)
    return np.fromiter(islice(allowed, most), np.int64)


class Vocabulary:
    """What the `vocabulary` stage wrote. A word's row is its lemma id."""

    def __init__(self, stage_folder: Path) -> None:
        self._folder = unit_folder(stage_folder, CHOOSE_STEP)
        chosen = read_unit(self._folder)["result"]
        self.word_count: int = chosen["words"]
        self.stop_words = frozenset(chosen["stop_words"])

    @cached_property
    def contexts(self) -> np.ndarray:
        """Their lemma ids."""
        return np.array(map_array(self._folder, "contexts"))
