"""What a method makes of each word of a text."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from corpora.given import checked_texts
from vectors.composition.batches import Batch
from vectors.composition.composer import Composer
from vectors.composition.inferred import infer
from vectors.composition.methods import default_method
from vectors.composition.phrases import are_short, own_vectors
from vectors.composition.terms import Finder, best_segments, words_to_compose
from vectors.parts import Parts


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

    @property
    def remark(self) -> str:
        if self.inferred:
            return f"inferred from {self.inferred}"
        if self.matched_by_spelling:
            return f"matched by its letters with {', '.join(self.matched_by_spelling)}"
        if self.used:
            return "" if self.has_vector else "no vector: matched by its letters"
        if self.stop_word:
            return "skipped: stop word"
        return "skipped: too rare for a vector" if self.frequency else "skipped: unknown"


def explain(
    space: Parts, text: str, method: str | None = None, against: str | None = None, **options: Any
) -> list[Segment]:
    composer, finder = (
        Composer(space, method or default_method(space, options), options),
        Finder(space),
    )
    texts = list(checked_texts([text] if against is None else [text, against]))
    analysed = words_to_compose(space, texts)
    short, pair = composer.for_short, np.array([[0, len(texts) - 1]])
    if short and are_short(analysed, pair, finder).any():
        is_scored = against is None or short.score(analysed, pair, finder).any()
        composer = short if is_scored else composer
    words = analysed[0]
    used = set(composer.method.select(words, finder, composer.options))
    segments = [
        Segment(
            key,
            space.keys.frequency(key),
            key in used,
            finder[key] is not None,
            key in space.analyser.stop_words,
        )
        for key in best_segments(words, finder, composer.options.max_n)
    ]
    if composer.cache.reading == "inferred":
        return [*(_with_inference(space, each) for each in segments), *whole_phrase(space, words)]
    matched = _matched_by_spelling(composer, analysed, finder)
    return [replace(each, matched_by_spelling=matched.get(each.key, ())) for each in segments]


def _with_inference(space: Parts, segment: Segment) -> Segment:
    if segment.has_vector:
        return segment
    source = infer(space, [segment.key])[0].source
    return replace(segment, used=bool(source), inferred=source)


def whole_phrase(space: Parts, words: list[str]) -> list[Segment]:
    key, frequency = " ".join(words), int(own_vectors(space, [words])[0][0])
    if not frequency:
        return []
    if space.keys.find(key) is not None:
        return [Segment(key, space.keys.frequency(key), True, True, False)]
    counted = f"{frequency:,} occurrence{'s' * (frequency > 1)}"
    return [Segment(key, frequency, True, False, False, counted)]


def _matched_by_spelling(
    composer: Composer, texts: list[list[str]], finder: Finder
) -> dict[str, tuple[str, ...]]:
    if len(texts) < 2 or not composer.method.likenesses:
        return {}
    if not all(
        terms := [composer.method.select(words, finder, composer.options) for words in texts]
    ):
        return {}
    batch = Batch.load(terms, composer.cache, finder, bag=True)
    ((_, cut, meaning, spelling),) = composer.method.likenesses(batch, np.array([[0, 1]]))
    words = batch.terms
    return {
        word: tuple(words[cut + at] for at in np.flatnonzero(won) if words[cut + at] != word)
        for word, won in zip(words[:cut], (spelling > meaning)[:cut, cut:], strict=True)
    }
