"""Long arrays of whole numbers, stored small. A short one is stored as it is.

Most are in compressed frames, and a reader unpacks those that it needs. Tokens are read one here
and one there, so each keeps a code of its own.
"""

from pathlib import Path

import numpy as np

from corpora.derived import remembering
from corpora.files.read import zstd_module
from corpora.store.arrays import LazyArray, StageFiles, are_below, are_offsets, save_arrays
from corpora.text.packed import offsets_of

PACKED_FROM = 1 << 17  # items
_LARGEST_FRAME = 1 << 16
# A token's code is one of so many common words, or else counts the rare ones of its stretch.
_STRETCH_BITS = 12
COMMON_WORDS = (1 << 16) - (1 << _STRETCH_BITS)


def save_numbers(folder: Path, name: str, numbers: np.ndarray, frame: int, rising: bool) -> None:
    """Of an unsigned type. Numbers that are mostly `rising` are stored as steps, which wrap round.

    A frame holds all its low bytes, then the next, as far as any is needed.
    """
    if len(numbers) < PACKED_FROM:
        save_arrays(folder, **{name: numbers})
        return
    zstd, frames = zstd_module(), []
    setting = zstd.CompressionParameter
    # Nearly all the gain is from Huffman's code, and short matches only cost time.
    options = {setting.compression_level: 1, setting.min_match: 7, setting.hash_log: 6}
    packer = zstd.ZstdCompressor(options=options)
    for start in range(0, len(numbers), frame):
        own = numbers[start : start + frame]
        own = np.diff(own, prepend=own.dtype.type(0)) if rising else own
        shifts = range(0, max(int(own.max()).bit_length(), 1), 8)
        planes = [
            packer.compress((own >> it).astype(np.uint8), packer.FLUSH_BLOCK) for it in shifts
        ]
        frames.append(b"".join(planes) + packer.flush())
    layout = np.append(
        [len(numbers), numbers.itemsize, frame, rising], offsets_of([*map(len, frames)])
    )
    save_arrays(
        folder, **{name: np.frombuffer(b"".join(frames), np.uint8), f"{name}_frames": layout}
    )


class PackedNumbers:
    def __init__(self, files: StageFiles, unit: str, name: str, in_bulk: bool) -> None:
        self._in_bulk = in_bulk
        self._damage = lambda: files.damage(unit, name)
        self._bytes = files.lazy(unit, name, dtype=np.uint8)
        layout = files.array(unit, f"{name}_frames", dtype=np.int64, holds=self._is_sound)
        self._size, width, self._frame, self._is_rising, *self._bounds = layout.tolist()
        self._type = np.dtype(f"u{width}")
        self._kept = remembering(self._unpacked, max((1 << 18) // self._frame, 2))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> np.ndarray:
        start, stop, _ = span.indices(self._size)
        first, last = start // self._frame, (stop - 1) // self._frame
        if stop <= start:
            return np.zeros(0, self._type)
        if self._in_bulk:
            return self._joined(first, last)[start - first * self._frame :][: stop - start]
        parts = [self._kept(first), *map(self._unpacked, range(first + 1, last))]
        whole = np.concatenate([*parts, self._kept(last)]) if last > first else parts[0]
        return whole[start - first * self._frame : stop - first * self._frame]

    def _joined(self, first: int, last: int) -> np.ndarray:
        from corpora.store.planes import join_planes

        whole = np.empty((last + 1 - first, self._frame), self._type)
        for frame, out in enumerate(whole, first):
            planes = self._planes(frame)
            join_planes(planes, bool(self._is_rising), out[: planes.shape[1]])
        return whole.ravel()

    def _unpacked(self, frame: int) -> np.ndarray:
        *lower, highest = self._planes(frame)
        numbers = highest.astype(self._type)
        for plane in reversed(lower):
            numbers <<= 8
            numbers |= plane
        return numbers.cumsum(dtype=self._type, out=numbers) if self._is_rising else numbers

    def _planes(self, frame: int) -> np.ndarray:
        zstd, size = zstd_module(), min(self._frame, self._size - frame * self._frame)
        packed, unpacker = (
            self._bytes[slice(*self._bounds[frame : frame + 2])],
            zstd.ZstdDecompressor(),
        )
        try:
            data = unpacker.decompress(packed, size * self._type.itemsize + 1)
        except zstd.ZstdError:
            raise self._damage() from None
        if (
            not (unpacker.eof and data)
            or len(data) % size
            or len(data) > size * self._type.itemsize
        ):
            raise self._damage()
        return np.frombuffer(data, np.uint8).reshape(-1, size)

    def _is_sound(self, layout: np.ndarray) -> bool:
        size, width, frame = [*layout[:3].tolist(), 0, 0, 0][:3]
        is_shaped = width in (1, 2, 4, 8) and 0 < frame <= _LARGEST_FRAME
        is_shaped = is_shaped and len(layout) - 5 == -(-size // frame) > 0
        return is_shaped and are_offsets(layout[4:], len(self._bytes))


Numbers = PackedNumbers | LazyArray


def open_numbers(
    files: StageFiles, unit: str, name: str, size: int, dtype: type, in_bulk: bool = False
) -> Numbers:
    """The reader must test the ids that it takes. To read `in_bulk` loads numba."""
    if not files.has(f"{unit}/{name}_frames.npy"):
        return files.lazy(unit, name, (size,), dtype)
    numbers = PackedNumbers(files, unit, name, in_bulk)
    if len(numbers) != size or not np.issubdtype(numbers[:0].dtype, dtype):
        raise files.damage(unit, f"{name}_frames")
    return numbers


def save_tokens(folder: Path, name: str, words: np.ndarray) -> None:
    """In about half the room: 16 bits each, with a table of the common words and then the rare."""
    if len(words) < PACKED_FROM:
        save_arrays(folder, **{name: words})
        return
    counts = np.bincount(words)
    met = np.flatnonzero(counts)
    common = met[np.argsort(-counts[met], kind="stable")[:COMMON_WORDS]]
    code_of = np.full(len(counts), COMMON_WORDS, np.uint16)
    code_of[common] = np.arange(len(common))
    codes = code_of[words]
    rare = np.flatnonzero(codes == COMMON_WORDS)
    firsts = rare.searchsorted(np.arange(0, len(words), 1 << _STRETCH_BITS))
    codes[rare] = COMMON_WORDS + np.arange(len(rare)) - firsts[rare >> _STRETCH_BITS]
    table = np.concatenate([firsts, common, words[rare]], dtype=np.int32)
    save_arrays(folder, **{name: codes, f"{name}_table": table})


class CodedTokens:
    def __init__(self, codes: LazyArray, firsts: np.ndarray, table: np.ndarray) -> None:
        self._codes, self._firsts, self._table = codes, firsts, table

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, at: slice | np.ndarray) -> np.ndarray:
        codes = self._codes[at].astype(np.intp, order="C")
        if len(rare := (codes.ravel() >= COMMON_WORDS).nonzero()[0]):
            places = rare + (at.start or 0) if isinstance(at, slice) else at.ravel()[rare]
            codes.ravel()[rare] += self._firsts[places >> _STRETCH_BITS]
        return self._table.take(codes, mode="clip")

    def through(self, values: np.ndarray) -> "CodedTokens":
        """With each word's value in its place."""
        return CodedTokens(self._codes, self._firsts, values[self._table])


def open_tokens(
    files: StageFiles, unit: str, name: str, size: int, words: int
) -> CodedTokens | LazyArray:
    if not files.has(f"{unit}/{name}_table.npy"):
        return files.lazy(unit, name, (size,))
    stretches = -(-size >> _STRETCH_BITS)
    table = files.array(
        unit,
        f"{name}_table",
        dtype=np.int32,
        holds=lambda it: len(it) > stretches and are_below(it[stretches:], words),
    )
    return CodedTokens(
        files.lazy(unit, name, (size,), np.uint16), *np.split(table.copy(), [stretches])
    )
