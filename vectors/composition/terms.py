"""Which words or segments of a text a method uses, and the options that it may take."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TypedDict

from corpora.given import require_count
from vectors.parts import Parts

LONGEST_SEGMENT = 4
_HIGHEST_RANK = 100
_SKIPPED_SCORE = math.log(0.2)
# Sums of the same logarithms in another order differ by rounding, and are still a tie.
_TIE = 1e-10
_TAG = re.compile(r"[#@]\w")


@dataclass(frozen=True)
class Options:
    """`max_n` is the operators' longest segment. The rest shape a subspace."""

    max_n: int = 1
    rank: int = 4
    centre: bool = False
    divide_by_rank: bool = False
    drop_stop_words: bool = False

    def __post_init__(self) -> None:
        require_count("max_n", self.max_n, LONGEST_SEGMENT)
        require_count("rank", self.rank, _HIGHEST_RANK)


class MethodOptions(TypedDict, total=False):
    """The same, as keywords."""

    max_n: int
    rank: int
    centre: bool
    divide_by_rank: bool
    drop_stop_words: bool


OPTION_DEFAULTS = asdict(Options())


class Finder(dict[str, int | None]):
    """Each key's row, or None, looked up in the space once."""

    def __init__(self, space: Parts) -> None:
        self.space = space
        self.stop_words = space.analyser.stop_words
        self._log_frequencies: dict[str, float] = {}

    def __missing__(self, key: str) -> int | None:
        row = self[key] = self.space.keys.find(key)
        return row

    def composes(self, key: str) -> bool:
        return key not in self.stop_words and self[key] is not None

    def log_frequency(self, key: str) -> float:
        if key not in self._log_frequencies:
            self._log_frequencies[key] = math.log1p(self.space.keys.frequency(key) or 0)
        return self._log_frequencies[key]


def words_to_compose(space: Parts, texts: Sequence[str]) -> list[list[str]]:
    """Each text's keys. A hashtag or a handle that has no row means its bare word."""
    return [
        _with_bare_tags(space, text, keys) if "#" in text or "@" in text else keys
        for text, keys in zip(texts, space.analyse(texts), strict=True)
    ]


def _with_bare_tags(space: Parts, text: str, keys: list[str]) -> list[str]:
    # The text is split first: the same signs stand in mail addresses and links, which are no words.
    tags = filter(_TAG.match, space.analyser.forms([text])[0])
    bare = {
        key: space.analyse([tag[1:]])[0]
        for tag in tags
        if space.keys.find(key := space.analyser.key(tag)) is None
    }
    return [word for key in keys for word in bare.get(key, [key])]


def best_segments(words: list[str], finder: Finder, max_n: int) -> list[str]:
    """Cut words into the segments with the greatest product of scores, by Viterbi.

    After Polajnar, Rimell and Clark (2014), an n-gram of frequency f scores
    exp(n / (max_n + 1) + ln(f + 1) / 100 - 1), and a lone stop word or unknown word scores 0.2.
    The search runs backwards, so that a tie goes to the longer first segment.
    """
    longest = min(max_n, finder.space.keys.max_n)
    if longest == 1:
        return words
    best = [-math.inf] * len(words) + [0.0]
    lengths = [1] * len(words)
    for start in reversed(range(len(words))):
        for length in range(1, min(longest, len(words) - start) + 1):
            key = " ".join(words[start : start + length])
            if finder.composes(key):
                score = length / (max_n + 1) + finder.log_frequency(key) / 100 - 1
            elif length == 1:
                score = _SKIPPED_SCORE
            else:
                continue
            if score + best[start + length] >= best[start] - _TIE:
                best[start], lengths[start] = score + best[start + length], length
    segments, start = [], 0
    while start < len(words):
        segments.append(" ".join(words[start : start + lengths[start]]))
        start += lengths[start]
    return segments


def known_segments(words: list[str], finder: Finder, options: Options) -> list[str]:
    return [key for key in best_segments(words, finder, options.max_n) if finder.composes(key)]


def known_words(words: list[str], finder: Finder, options: Options) -> list[str]:
    return [word for word in all_words(words, finder, options) if finder[word] is not None]


def content_words(words: list[str], finder: Finder, options: Options) -> list[str]:
    return [word for word in words if word not in finder.stop_words]


def all_words(words: list[str], finder: Finder, options: Options) -> list[str]:
    return content_words(words, finder, options) if options.drop_stop_words else words
