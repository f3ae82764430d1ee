"""What a method makes of each word of a text."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vectors.composition.batches import Batch
from vectors.composition.composer import Composer
from vectors.composition.given import checked_texts
from vectors.composition.inferred import infer
from vectors.composition.methods import default_method
from vectors.composition.phrases import are_short, own_vectors
from vectors.composition.terms import Lexicon, best_segments
from vectors.rows import Rows


@dataclass(frozen=True)
class Segment:
    """`frequency` is None where the space has none, as in a vector file.

    `has_vector` is about its row. Without one, `inferred` may say what its vector was made from.
    `matched_by_spelling` are the other text's words that it misspells or shares a stem with.
    """

    key: str
    frequency: int | None
    used: bool
    has_vector: bool
    stop_word: bool
    inferred: str = ""
    matched_by_spelling: tuple[str, ...] = ()


def explain(
    rows: Rows, text: str, method: str | None = None, against: str | None = None, **options: Any
) -> list[Segment]:
    composer, lexicon = (
        Composer(rows, method or default_method(rows, options), options),
        Lexicon(rows),
    )
    texts = list(checked_texts([text] if against is None else [text, against]))
    analysed = rows.analyse(texts)
    short, pair = composer.for_short, np.array([[0, len(texts) - 1]])
    if short and are_short(analysed, pair, lexicon).any():
        is_scored = against is None or short.score(analysed, pair, lexicon).any()
        composer = short if is_scored else composer
    words = analysed[0]
    used = set(composer.method.select(words, lexicon, composer.options))
    segments = [
        Segment(
            key, rows.frequency(key), key in used, lexicon[key] is not None, key in rows.stop_words
        )
        for key in best_segments(words, lexicon, composer.options.max_n)
    ]
    if composer.cache.reading == "inferred":
        return [*(_with_inference(rows, each) for each in segments), *_whole_phrase(rows, words)]
    matched = _matched_by_spelling(composer, texts, lexicon)
    return [replace(each, matched_by_spelling=matched.get(each.key, ())) for each in segments]


def _with_inference(rows: Rows, segment: Segment) -> Segment:
    if segment.has_vector:
        return segment
    source = infer(rows, [segment.key])[0].source
    return replace(segment, used=bool(source), inferred=source)


def _whole_phrase(rows: Rows, words: list[str]) -> list[Segment]:
    key, frequency = " ".join(words), int(own_vectors(rows, [words])[0][0])
    if not frequency:
        return []
    if rows.find(key) is not None:
        return [Segment(key, rows.frequency(key), True, True, False)]
    counted = f"{frequency:,} occurrence{'s' * (frequency > 1)}"
    return [Segment(key, frequency, True, False, False, counted)]


def _matched_by_spelling(
    composer: Composer, texts: list[str], lexicon: Lexicon
) -> dict[str, tuple[str, ...]]:
    if len(texts) < 2 or not composer.method.likenesses:
        return {}
    if not all(terms := composer.terms(texts, lexicon)):
        return {}
    batch = Batch.load(terms, composer.cache, lexicon, bag=True)
    ((_, cut, meaning, spelling),) = composer.method.likenesses(batch, np.array([[0, 1]]))
    words = batch.terms
    return {
        word: tuple(words[cut + at] for at in np.flatnonzero(won) if words[cut + at] != word)
        for word, won in zip(words[:cut], (spelling > meaning)[:cut, cut:], strict=True)
    }
