"""How nearly a sentence's words lie in a few directions (Mu, Bhat and Viswanath 2017)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vectors.composition.scoring import Composer, checked_texts, chunks
from vectors.composition.subspace import energy_shares
from vectors.composition.terms import Lexicon
from vectors.rows import Rows


def energy(
    rows: Rows, texts: Iterable[str], *, random: bool = False, seed: int = 0, **options: Any
) -> np.ndarray:
    """Column N - 1 is the share of Σσ² in each text's top N directions, for N up to `rank`.

    Texts with no known word are left out. With `random`, each text's words give way to as many
    drawn from the unigram distribution. The options are those of `subspace`.
    """
    composer = Composer(rows, "subspace", options)
    generator = np.random.default_rng(seed)
    blocks = [np.empty((0, composer.options.rank))]
    for chunk in chunks(checked_texts(texts)):
        lexicon = Lexicon(rows)
        terms = [words for words in composer.terms(chunk, lexicon) if words]
        if random and terms:
            lengths = [len(words) for words in terms]
            terms = _random_texts(rows, lengths, composer.options.drop_stop_words, generator)
        for batch in composer.batches(terms, lexicon):
            blocks.append(energy_shares(batch, composer.options))
    return np.concatenate(blocks)


def _random_texts(
    rows: Rows, lengths: list[int], drop_stop_words: bool, generator: np.random.Generator
) -> list[list[str]]:
    shares = np.array(rows.word_probabilities(), np.float64)
    if drop_stop_words:
        found = (rows.find(word) for word in rows.stop_words)
        shares[[row for row in found if row is not None and row < len(shares)]] = 0
    drawn = generator.choice(len(shares), sum(lengths), p=shares / shares.sum())
    keys = {row: rows.key(row) for row in np.unique(drawn).tolist()}
    return [[keys[row] for row in text] for text in np.split(drawn, np.cumsum(lengths)[:-1])]
