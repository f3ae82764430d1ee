"""The corpus's documents: their fields, and their sentences as they were written.

Each shard has its own. A sentence's `origin` is its number among those that its shard read.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from corpora.derived import remembering
from corpora.errors import InputError
from corpora.fields import Evidence, FieldType, Value
from corpora.files.read import zstd_module
from corpora.store.arrays import LazyArray, StageFiles, are_below, are_offsets, save_arrays
from corpora.store.layout import unit_name
from corpora.store.strings import checked_packed, save_packed
from corpora.text.packed import PackedStrings, offsets_of

TEXT_STEP = "text"
# The first letters of the files that a `DocumentWriter` saves.
FIELD_FILES, TEXT_FILES = "document_", "frame"

_FRAME_CHARACTERS = 1 << 15
_LARGEST_FRAME = 1 << 29  # bytes, which is more than any document that a reader yields
_SHARDS_HELD = 256
# JSON has no NaN, which is written as null.
_decode = msgspec.json.Decoder(Value | None).decode


class DocumentWriter:
    """Gathers one shard's documents. Each distinct value of a field is stored once."""

    def __init__(self, keeps_text: bool) -> None:
        self._keeps_text = keeps_text
        self._values: dict[tuple[str, type, Value], int] = {}
        self._entries, self._entry_starts, self._origins = (
            array("i", start) for start in ([], [0], [0])
        )
        self._frames: list[bytes] = []
        self._frame_sizes: list[int] = []
        self._pending: list[str] = []
        self._characters = 0

    def __len__(self) -> int:
        return len(self._origins) - 1

    @property
    def sentence_count(self) -> int:
        return self._origins[-1]

    def add(self, fields: Mapping[str, Value], sentences: list[str]) -> None:
        values = self._values
        for name, value in fields.items():
            self._entries.append(values.setdefault((name, type(value), value), len(values)))
        self._entry_starts.append(len(self._entries))
        self._origins.append(self._origins[-1] + len(sentences))
        for sentence in sentences if self._keeps_text else ():
            self._pending.append(sentence)
            self._characters += len(sentence) + 1
            if self._characters >= _FRAME_CHARACTERS:
                self._close_frame()

    def evidence(self) -> dict[str, Evidence]:
        """What this shard shows of each field's type."""
        columns: dict[str, list[Value]] = {}
        for name, _, value in self._values:
            columns.setdefault(name, []).append(value)
        return {_stored_name(name): Evidence.of(values) for name, values in columns.items()}

    def save(self, folder: Path) -> None:
        names = {name: id for id, name in enumerate(dict.fromkeys(key[0] for key in self._values))}
        save_packed(folder, "document_fields", PackedStrings.of(map(_stored_name, names)))
        values = (_encodable(value) for _, _, value in self._values)
        encoded = (msgspec.json.encode(value).decode() for value in values)
        save_packed(folder, "document_values", PackedStrings.of(encoded))
        save_arrays(
            folder,
            document_value_fields=np.array([names[key[0]] for key in self._values], np.int32),
            document_entries=np.array(self._entries, np.int32),
            document_entry_starts=np.array(self._entry_starts, np.int32),
            document_origins=np.array(self._origins, np.int32),
        )
        if self._keeps_text:
            self._close_frame()
            bounds = offsets_of(list(map(len, self._frames))), offsets_of(self._frame_sizes)
            frames = np.frombuffer(b"".join(self._frames), np.uint8)
            save_arrays(folder, frames=frames, frame_bounds=np.array(bounds))

    def _close_frame(self) -> None:
        if self._pending:
            zstd, text = zstd_module(), "\n".join(self._pending).encode(errors="replace")
            options = {zstd.CompressionParameter.checksum_flag: 1}
            self._frames.append(zstd.compress(text, options=options))
            self._frame_sizes.append(len(self._pending))
            self._pending, self._characters = [], 0


def _stored_name(name: str) -> str:
    """`number` is a document's place in the corpus."""
    return "input_number" if name == "number" else _encodable(name)


def _encodable(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def document_name(document: Mapping[str, Value]) -> str:
    """Its number, with its title or else its first fields."""
    number, title, *_ = document.values()
    fields = [value for name, value in document.items() if name not in ("file", "folder")][2:4]
    about = title or ", ".join(str(it)[:100] for it in fields) or document.get("file", "")
    return f"#{number} {about}".rstrip()


class Column(NamedTuple):
    """One field of some documents. Each has `values[code]`, where the last, at -1, is None."""

    codes: np.ndarray
    values: list[Value | None]


class _Fields(NamedTuple):
    names: list[str]
    values: PackedStrings
    value_fields: np.ndarray
    entries: np.ndarray
    entry_starts: np.ndarray


class Documents:
    """Shard i holds the documents from `starts[i]` on. Rising `numbers` are given if they skip any.

    A value is stored as it was written, and read by its field's type.
    """

    def __init__(
        self,
        files: StageFiles,
        step: str,
        starts: list[int],
        numbers: np.ndarray | None,
        types: Mapping[str, FieldType],
    ) -> None:
        self._files, self._step, self._starts = files, step, starts
        self._numbers = numbers
        # A novel called 1984 is no number.
        self.types = {n: FieldType() if n in ("title", "file") else it for n, it in types.items()}
        self._fields = remembering(self._read_fields, _SHARDS_HELD)
        self._origins = remembering(self._read_origins, _SHARDS_HELD)
        self._frames = remembering(self._map_frames, _SHARDS_HELD // 2)  # each holds a file open
        self._sentences = remembering(self._unpack, 16)

    def __len__(self) -> int:
        return self._starts[-1]

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.arange(len(self)) if self._numbers is None else self._numbers

    def _located(self, number: int) -> tuple[int, int]:
        at = int(number if self._numbers is None else self._numbers.searchsorted(number))
        shard = bisect_right(self._starts, at) - 1
        return shard, at - self._starts[shard]

    def __getitem__(self, number: int) -> dict[str, Value]:
        written = self.written(*self._located(number))
        read = {name: self._type(name).read(value) for name, value in written.items()}
        if self.dated_by in written:
            read["year"] = self._type(self.dated_by).year(written[self.dated_by])
        own = {name: value for name, value in read.items() if value is not None}
        return {"number": number, "title": "", **own}

    def holding(self, shard: int, origins: np.ndarray) -> np.ndarray:
        """The number of the document in which each sentence stands."""
        starts = self._origins(shard)
        if not are_below(origins, int(starts[-1])):
            raise self._files.damage(unit_name(self._step, shard), "document_origins")
        places = starts.searchsorted(origins, "right") + (self._starts[shard] - 1)
        return places if self._numbers is None else self._numbers[places]

    def shard_numbers(self, shard: int) -> np.ndarray:
        return self.numbers[self._starts[shard] : self._starts[shard + 1]]

    @property
    def shard_count(self) -> int:
        return len(self._starts) - 1

    @cached_property
    def field_types(self) -> dict[str, FieldType]:
        """With the fields that no document stores."""
        number = FieldType("number")
        return {"number": number, **self.types, **({"year": number} if self.dated_by else {})}

    @cached_property
    def dated_by(self) -> str:
        """The field that gives the documents a year, if they have none of their own."""
        names = {name.casefold(): name for name in self.types}
        dates = [name for name, type in self.types.items() if type.kind == "date"]
        return (
            "" if "year" in names else min(dates, key=lambda n: n != names.get("date"), default="")
        )

    def require_field(self, name: str) -> str:
        """The field's name as the corpus spells it."""
        known = self.field_types
        found = [name] if name in known else [n for n in known if n.casefold() == name.casefold()]
        if not found:
            listed = ", ".join(repr(each[:40]) for each in list(known)[:50])
            raise InputError(f"No document has the field {name[:60]!r}. Their fields are {listed}.")
        return found[0]

    def column(self, name: str) -> Iterator[Column]:
        """In the documents' order, a shard at a time."""
        stored = self.dated_by if name == "year" and self.dated_by else name
        read = self._type(stored).read if stored == name else self._type(stored).year
        for shard in range(self.shard_count):
            if name == "number":
                numbers = self.shard_numbers(shard).tolist()
                yield Column(np.arange(len(numbers)), [*numbers, None])
            else:
                codes, values = self.written_column(shard, stored)
                yield Column(codes, [*map(read, values), None])

    def written_column(self, shard: int, name: str) -> tuple[np.ndarray, list[Value]]:
        """Each document's place among the distinct values, or -1; and those."""
        fields = self._fields(shard)
        codes = np.full(len(fields.entry_starts) - 1, -1)
        wanted = fields.names.index(name) if name in fields.names else -1
        at = np.flatnonzero(fields.value_fields[fields.entries] == wanted)
        holders = fields.entry_starts.searchsorted(at, "right") - 1
        ids, codes[holders] = np.unique(fields.entries[at], return_inverse=True)
        return codes, self._values(shard, ids.tolist())

    @property
    def has_text(self) -> bool:
        return self._files.has(TEXT_STEP)

    def sentence(self, shard: int, origin: int) -> str:
        frame = int(self._frames(shard)[1][1].searchsorted(origin, "right")) - 1
        first, text, breaks = self._sentences(shard, frame)
        start, stop = breaks[origin - first : origin - first + 2]
        return text[start + 1 : stop].decode(errors="replace")

    def origins_of(self, number: int) -> tuple[int, np.ndarray]:
        """A document's shard, and the bounds of its sentences there."""
        shard, place = self._located(number)
        return shard, self._origins(shard)[place : place + 2]

    def sentences(self, number: int) -> list[str]:
        shard, bounds = self.origins_of(number)
        return [self.sentence(shard, origin) for origin in range(*bounds)]

    def text_hashes(self, shard: int) -> np.ndarray:
        """Of each document's sentences, as they were written."""
        frames = range(self._frames(shard)[1].shape[1] - 1)
        text = b"\n".join([*(self._unpack(shard, frame)[1] for frame in frames), b""])
        starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
        spans = starmap(slice, pairwise(starts[self._origins(shard)].tolist()))
        return np.fromiter(
            map(xxh3_64_intdigest, map(memoryview(text).__getitem__, spans)), np.uint64
        )

    def evidence(self, shard: int) -> dict[str, Evidence]:
        """What a stored shard shows of each field's type."""
        return {
            name: Evidence.of(self.written_column(shard, name)[1]) for name in self.names(shard)
        }

    def copy(self, shard: int, kept: np.ndarray, writer: DocumentWriter) -> np.ndarray:
        """Add the shard's documents that are `kept`. Returns each origin's new number."""
        starts, has_text, first = self._origins(shard), self.has_text, writer.sentence_count
        for place in np.flatnonzero(kept).tolist():
            origins = range(*starts[place : place + 2])
            sentences = [self.sentence(shard, origin) if has_text else "" for origin in origins]
            writer.add(self.written(shard, place), sentences)
        return np.repeat(kept, np.diff(starts)).cumsum(dtype=np.int32) + np.int32(first - 1)

    def _type(self, name: str) -> FieldType:
        return self.types.get(name) or FieldType()

    def written(self, shard: int, place: int) -> dict[str, Value]:
        fields = self._fields(shard)
        starts, named = fields.entry_starts.data, fields.value_fields.data
        ids = fields.entries.data[starts[place] : starts[place + 1]].tolist()
        names = (fields.names[named[id]] for id in ids)
        return dict(zip(names, self._values(shard, ids), strict=True))

    def _values(self, shard: int, ids: list[int]) -> list[Value]:
        values = self._fields(shard).values
        # A memoryview is indexed several times as fast as an array.
        text, offsets = values.data.data, values.offsets.data
        try:
            decoded = (_decode(text[offsets[id] : offsets[id + 1]]) for id in ids)
            return ["" if it is None else it for it in decoded]
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise self._files.damage(unit_name(self._step, shard), "document_values_text") from None

    def names(self, shard: int) -> list[str]:
        return checked_packed(self._files, unit_name(self._step, shard), "document_fields").tolist()

    def _read_fields(self, shard: int) -> _Fields:
        """Copies, since each mapped array would hold a file open."""
        files, unit, names = self._files, unit_name(self._step, shard), self.names(shard)
        values = checked_packed(files, unit, "document_values")
        fields = files.array(
            unit, "document_value_fields", (len(values),), holds=lambda a: are_below(a, len(names))
        )
        entries = files.array(unit, "document_entries", holds=lambda a: are_below(a, len(values)))
        starts = files.array(
            unit,
            "document_entry_starts",
            self._origins(shard).shape,
            holds=lambda at: are_offsets(at, len(entries)),
        )
        values = PackedStrings(values.data.copy(), values.offsets.copy())
        return _Fields(names, values, fields.copy(), entries.copy(), starts.copy())

    def _read_origins(self, shard: int) -> np.ndarray:
        shape = (self._starts[shard + 1] - self._starts[shard] + 1,)
        unit = unit_name(self._step, shard)
        return self._files.array(unit, "document_origins", shape, np.int32, are_offsets).copy()

    def _map_frames(self, shard: int) -> tuple[LazyArray, np.ndarray]:
        """The frames, and their first bytes and sentences."""
        unit, end = unit_name(TEXT_STEP, shard), int(self._origins(shard)[-1])
        frames = self._files.lazy(unit, "frames", dtype=np.uint8)
        bounds = self._files.array(
            unit,
            "frame_bounds",
            (2, None),
            holds=lambda at: are_offsets(at[0], len(frames)) and are_offsets(at[1], end),
        )
        return frames, bounds.copy()

    def _unpack(self, shard: int, frame: int) -> tuple[int, bytes, np.ndarray]:
        """Its first sentence's origin, its text, and the line ends around its sentences."""
        frames, bounds = self._frames(shard)
        (start, stop), (first, last) = bounds[:, frame : frame + 2].tolist()
        zstd, unit = zstd_module(), unit_name(TEXT_STEP, shard)
        unpacker = zstd.ZstdDecompressor()
        try:
            text = unpacker.decompress(frames[start:stop].tobytes(), _LARGEST_FRAME)
        except zstd.ZstdError as error:
            raise self._files.damage(unit, "frames", str(error)) from None
        breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        if not unpacker.eof or len(breaks) + 1 != last - first:
            raise self._files.damage(unit, "frames", "a frame is not whole")
        return first, text, np.concatenate([[-1], breaks, [len(text)]])
