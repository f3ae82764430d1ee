"""A space's arrays: how they are written, and how they are checked before they are trusted.

Compiled loops test no index. So a stage's file, or a block of a large one, is held to its checksum
when a process first reads it, which finds damage; and its offsets and ids are held to their ranges,
which finds forgery.
"""

import math
import mmap
import os
import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_digest

from corpora.errors import DamagedError
from corpora.store.layout import STAGE_RECORD, UNIT_RECORD, unit_name
from corpora.store.records import (
    BLOCK_BYTES,
    FileList,
    Record,
    UnitRecord,
    checksum,
    gone,
    read_record,
    stage_record,
    typed,
)

# None is any length.
Shape = tuple[int | None, ...]

# NumPy reads this with Python's own parser, which is slow and, in 3.11, fails between threads.
_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00(..)\{'descr': '([<>|][biuf]\d)', 'fortran_order': False, "
    rb"'shape': \(([\d, ]*)\), \} *\n",
    re.DOTALL,
)
_ALIGNMENT = 64


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    """Write each array as NAME.npy."""
    for name, array in arrays.items():
        save_together(folder, name, [array])


def save_together(folder: Path, name: str, arrays: Iterable[np.ndarray]) -> None:
    """Write them one after another in NAME.npy, for scratch that is opened very many times."""
    with open(folder / f"{name}.npy", "wb") as file:
        for array in map(np.ascontiguousarray, arrays):
            file.write(bytes(-file.tell() % _ALIGNMENT))
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(array)
            )
            # np.save would report a full disk without its error number.
            file.write(array.reshape(-1).view(np.uint8).data)


def map_array(folder: Path, name: str) -> np.ndarray:
    """NAME.npy, memory-mapped and read-only."""
    return map_together(folder, name, 1)[0]


def map_together(folder: Path, name: str, count: int) -> list[np.ndarray]:
    """The first so many arrays of NAME.npy."""
    path, end = folder / f"{name}.npy", 0
    arrays = []
    try:
        with open(path, "rb", buffering=0) as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        for _ in range(count):
            header = _HEADER.match(mapped, end + -end % _ALIGNMENT)
            if not header or header.end() != header.end(1) + int.from_bytes(header[1], "little"):
                raise ValueError("its header is not that of an array")
            shape = tuple(map(int, re.findall(rb"\d+", header[3])))
            array = np.frombuffer(mapped, header[2].decode(), math.prod(shape), header.end())
            arrays.append(array.reshape(shape))
            end = header.end() + array.nbytes
        return arrays
    except FileNotFoundError:
        raise gone(path) from None
    except (ValueError, TypeError, OverflowError) as error:
        raise DamagedError(path, error) from None


def are_below(ids: np.ndarray, limit: int) -> bool:
    """Whether all are from 0 up to the limit. As unsigned numbers, negative ones are huge."""
    unsigned, end = _as_unsigned(ids.dtype)
    return not ids.size or int(np.maximum.reduce(ids.view(unsigned), None)) < min(limit, end)


@cache
def _as_unsigned(kind: np.dtype) -> tuple[np.dtype, int]:
    return np.dtype(f"u{kind.itemsize}"), int(np.iinfo(kind).max) + 1


def are_offsets(offsets: np.ndarray, end: int | None = None) -> bool:
    """Whether they rise from 0, to `end` if that is known."""
    if not len(offsets) or offsets[0] != 0 or (end is not None and offsets[-1] != end):
        return False
    return bool((offsets[:-1] <= offsets[1:]).all())


class LazyArray:
    """A mapped array, of which only the blocks that are read are held to their checksums."""

    def __init__(self, array: np.ndarray, path: Path, sums: bytes = b"") -> None:
        self._array, self._path, self._sums = array, path, sums
        self._unchecked, self._left = np.ones(len(sums) // 8, bool), bool(sums)
        self._stride = array.strides[0]
        if sums:
            self._file = np.asarray(np.memmap(path, np.uint8, "r"))
            self._start = len(self._file) - array.nbytes
            self._array = self._file[self._start :].view(array.dtype).reshape(array.shape)
            if len(self._unchecked) != -(-len(self._file) // BLOCK_BYTES):
                raise DamagedError(path, "it does not match its checksum")
            self._check(np.arange(1))  # the header

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        if self._left and isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            first, last = ((self._start + at * self._stride) // BLOCK_BYTES for at in (start, stop))
            if self._unchecked[first : last + 1].any():
                self._check(np.arange(first, min(last + 1, len(self._unchecked))))
        elif self._left and isinstance(rows, np.ndarray):  # no row is longer than a block
            self._check(self._block_of(np.append(rows, rows + 1)))
        return self._array[rows]

    def _block_of(self, rows: np.ndarray) -> np.ndarray:
        starts = self._start + rows.astype(np.int64) * self._stride
        return np.minimum(starts // BLOCK_BYTES, len(self._unchecked) - 1)

    def _check(self, blocks: np.ndarray) -> None:
        for block in np.flatnonzero(np.bincount(blocks[self._unchecked[blocks]])).tolist():
            data = self._file[block * BLOCK_BYTES : (block + 1) * BLOCK_BYTES].data
            if xxh3_64_digest(data) != self._sums[8 * block : 8 * block + 8]:
                raise DamagedError(self._path, "it does not match its checksum")
            self._unchecked[block] = False
        self._left = bool(self._unchecked.any())


class StageFiles:
    """What one stage wrote. `listed` is by default from its own record, once it is finished."""

    def __init__(self, folder: Path, listed: FileList | None = None) -> None:
        self.folder, self._given = folder, listed

    def array(
        self,
        unit: str,
        name: str,
        shape: Shape = (None,),
        dtype: type = np.integer,
        holds: Callable[[np.ndarray], object] = lambda array: True,
    ) -> np.ndarray:
        """An array of that shape and type, of which `holds` is true."""
        self._verify(f"{unit}/{name}.npy")
        array = self._shaped(unit, name, shape, dtype)
        if not holds(array):
            raise self.damage(unit, name)
        return array

    def lazy(
        self, unit: str, name: str, shape: Shape = (None,), dtype: type = np.integer
    ) -> LazyArray:
        """An array of which a question reads little. The reader must test the ids that it takes."""
        file = f"{unit}/{name}.npy"
        facts = (self.listed or {}).get(file)
        if not (sums := facts.blocks if facts else b""):
            self._verify(file)
        return LazyArray(self._shaped(unit, name, shape, dtype), self.folder / file, sums)

    def _shaped(self, unit: str, name: str, shape: Shape, dtype: type) -> np.ndarray:
        array = map_array(self.folder / unit, name)
        fits = array.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        )
        if not (fits and np.issubdtype(array.dtype, dtype) and array.dtype.isnative):
            raise self.damage(unit, name, f"it holds {array.dtype} in the shape {array.shape}")
        return array

    def result(self, step: str, kind: type[Record]) -> Record:
        """What a single step returned."""
        name = f"{unit_name(step)}/{UNIT_RECORD}"
        self._verify(name)
        return typed(read_record(self.folder / name, UnitRecord).result, kind, self.folder / name)

    def has(self, name: str) -> bool:
        """It is an error if the whole stage has gone, as it does when a space is replaced."""
        if not (is_there := os.path.exists(f"{self.folder}/{name}")) and not self.folder.exists():
            raise gone(self.folder)
        return is_there

    def sound_files(self, unit: str, prefix: str) -> list[Path]:
        """The unit's arrays whose names start so, held to their checksums."""
        names = [name for name in self.listed or () if name.startswith(f"{unit}/{prefix}")]
        for name in names:
            self._verify(name)
        return [self.folder / name for name in names]

    def damage(self, unit: str, name: str, cause: str = "a value is out of range") -> DamagedError:
        return DamagedError(self.folder / unit / f"{name}.npy", cause)

    @cached_property
    def listed(self) -> FileList | None:
        if self._given is not None:
            return self._given
        try:
            return _listed(self.folder, *_stamp(self.folder / STAGE_RECORD))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _verify(self, name: str) -> None:
        if self.listed is None:
            return
        path, facts = self.folder / name, self.listed.get(name)
        try:
            found = _checksum(path, *_stamp(path))
        except FileNotFoundError:
            raise gone(path) from None
        if facts is None or found != facts.xxh3_128:
            raise DamagedError(path, "it does not match its checksum")


def _stamp(path: Path) -> tuple[int, ...]:
    stat = os.stat(path)
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@lru_cache(16)
def _listed(folder: Path, *stamp: int) -> FileList | None:
    """Every unit of a build asks, and both they and the list grow with the corpus."""
    return record.files if (record := stage_record(folder)) else None


@lru_cache(1 << 14)
def _checksum(path: Path, *stamp: int) -> str:
    return checksum(path)
