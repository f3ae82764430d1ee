"""Where each lemma occurs.

A token's `place` counts the tokens and the sentence ends before it, so no run of places crosses a
sentence. Chunks are grouped into segments, each of which lists its places by lemma.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from corpora.derived import remembering
from corpora.store.arrays import StageFiles, are_offsets, save_arrays
from corpora.store.layout import unit_name
from corpora.store.packing import Numbers, open_numbers, save_numbers

POSTINGS_STEP = "postings"
SEGMENT_PLACES = 1 << 24
_FIRST_BLOCK = 1 << 11
_FRAME = 1 << 12  # places


def segment_bounds(chunk_places: Sequence[int]) -> list[int]:
    """The chunk at which each segment starts, and their number. `chunk_places` has the end too."""
    segments = np.array(chunk_places[:-1]) // SEGMENT_PLACES
    return [*np.unique(segments, return_index=True)[1].tolist(), len(segments)]


def write_segment(out: Path, chunks: Iterable[tuple[np.ndarray, np.ndarray]], most: int) -> None:
    """From each chunk's lemma ids and sentence bounds, which hold at `most` so many tokens."""
    # A place below its lemma, in one number: sorting values is far faster than sorting indices.
    pairs, size, first = np.empty((most, 2), "<u4"), 0, 0
    for lemmas, sentences in chunks:
        ends_before = np.repeat(np.arange(len(sentences) - 1, dtype=np.uint32), np.diff(sentences))
        mine = pairs[size : size + len(lemmas)]
        mine[:, 0] = np.arange(first, first + len(lemmas), dtype=np.uint32) + ends_before
        mine[:, 1] = lemmas
        size, first = size + len(lemmas), first + len(lemmas) + len(sentences) - 1
    pairs = pairs[:size]
    pairs.view("<u8").ravel().sort()
    places, lemmas = pairs.T
    starts = np.append(0, np.flatnonzero(lemmas[1:] != lemmas[:-1]) + 1)
    table = [np.append(lemmas[starts], lemmas[-1] + 1), np.append(starts, size)]
    save_arrays(out, table=np.array(table, np.uint32))
    save_numbers(out, "places", places, _FRAME, rising=True)


class Postings:
    def __init__(self, files: StageFiles, chunk_places: Sequence[int]) -> None:
        self._files = files
        self._firsts = [chunk_places[chunk] for chunk in segment_bounds(chunk_places)]
        self._segment = remembering(self._map, 128)
        self._long_list = remembering(self._unpack, 64)

    def matches(self, lemmas: Mapping[int, np.ndarray]) -> Iterator[np.ndarray]:
        """The places from which one of the lemma ids stands at each distance, a few at a time."""
        block = _FIRST_BLOCK
        for segment, (first, end) in enumerate(pairwise(self._firsts)):
            lists = {at: self._places(segment, choices) for at, choices in lemmas.items()}
            rarest, *others = sorted(lists, key=lambda word: len(lists[word]))
            start = 0
            while start < len(lists[rarest]):
                # All stay in 32 bits, or numpy would convert the lists that it searches.
                found = lists[rarest][start : start + block] - np.uint32(rarest)
                start, block = start + block, min(8 * block, 1 << 20)
                for word in others:
                    wanted = found + np.uint32(word)
                    at = lists[word].searchsorted(wanted)
                    found = found[lists[word].take(at, mode="clip") == wanted]
                if not len(found):
                    continue
                if found[-1] >= end - first or (found[1:] <= found[:-1]).any():
                    raise self._files.damage(unit_name(POSTINGS_STEP, segment), "places")
                yield found.astype(np.int64) + first

    def _places(self, segment: int, wanted: np.ndarray) -> np.ndarray:
        places, (lemmas, starts) = self._segment(segment)
        at = lemmas[:-1].searchsorted(wanted.astype(np.uint32))
        at = at[(at + 1 < len(lemmas)) & (lemmas[at] == wanted)]
        spans = zip(starts[at].tolist(), starts[at + 1].tolist(), strict=True)
        lists = [
            self._long_list(segment, start, stop) if stop - start > _FRAME else places[start:stop]
            for start, stop in spans
        ] or [places[:0]]
        return lists[0] if len(lists) == 1 else np.sort(np.concatenate(lists))

    def _unpack(self, segment: int, start: int, stop: int) -> np.ndarray:
        return self._segment(segment)[0][start:stop]

    def _map(self, segment: int) -> tuple[Numbers, np.ndarray]:
        unit = unit_name(POSTINGS_STEP, segment)
        table = self._files.array(
            unit, "table", (2, None), np.uint32, lambda it: are_offsets(it[1])
        )
        return open_numbers(self._files, unit, "places", int(table[1, -1]), np.uint32), table
