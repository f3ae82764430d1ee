"""Handing a space's vectors to other tools: as files, or as a gensim object."""

import csv
import io
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Unpack

import numpy as np

from corpora.errors import AnyPath, InputError
from corpora.extras import require_extra
from corpora.files import new_file
from corpora.log import log
from corpora.store.layout import require_harmless
from vectors.formats.describing import describe, frequencies_of
from vectors.formats.description import (
    COMPRESSED,
    Description,
    guard,
    side_file,
    source_files,
    spelt_for_files,
)
from vectors.formats.selection import RowOptions, Selection, select
from vectors.formats.static_model import StaticModel
from vectors.parts import Parts

_Writer = Callable[[IO[bytes], Selection], None]

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_FORMAT_OF_SUFFIX = {".bin": "word2vec-binary", ".sm": "dissect", ".dm": "dissect"}
# These endings allow no other format. Those with none promise one that is not written.
_PROMISED = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".npz": "npz"} | dict.fromkeys(
    """.xlsx .xlsm .xlsb .xls .ods .numbers .json .jsonl .ndjson .xml .html .htm .yaml .yml .toml
    .npy .parquet .pq .feather .arrow .avro .orc .h5 .hdf5 .hdf .nc .zarr .mat .mtx .rds .rda .rdata
    .sav .dta .arff .db .sqlite .sqlite3 .duckdb .kv .wv .wordvectors .model .gensim .magnitude .ftz
    .pkl .pickle .joblib .pt .pth .ckpt .safetensors .onnx .gguf .faiss .ann .pdf .docx .png .svg
    .jpg .zip .tar .tgz .7z .rar .lz4 .lzma .br""".split(),  # noqa: SIM905
    "",
)
_HUGE_BYTES = 10**9


def _write_glove(file: IO[bytes], selection: Selection, separator: bytes = b" ") -> None:
    commas_to_separators = bytes.maketrans(b",", separator)
    for keys, block in selection.blocks():
        for key, vector in zip(keys, block, strict=True):
            values = _decimals(vector).translate(commas_to_separators)
            file.write(b"".join((key.encode(), separator, values, b"\n")))


def _write_word2vec(file: IO[bytes], selection: Selection) -> None:
    file.write(_header(selection))
    _write_glove(file, selection)


def _write_word2vec_binary(file: IO[bytes], selection: Selection) -> None:
    file.write(_header(selection))
    for keys, block in selection.blocks():
        for key, vector in zip(keys, block.astype("<f4", copy=False), strict=True):
            file.write(b"".join((key.encode(), b" ", vector.data, b"\n")))


def _write_table(file: IO[bytes], selection: Selection, separator: str) -> None:
    def line(cells: list[str], quoting: Any = csv.QUOTE_MINIMAL) -> str:
        csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerow(cells)
        return text.getvalue().removesuffix("\r\n")

    # A context may be a number, and only quotation marks then tell the header from a row.
    quoting = csv.QUOTE_ALL if selection.columns else csv.QUOTE_MINIMAL
    header = line(["key", *map(guard, _column_names(selection))], quoting)
    file.write(f"{header}\n".encode("utf-8-sig"))  # Excel needs the mark to see UTF-8
    cells = [line([key]) for key in selection.keys]
    _write_glove(file, replace(selection, keys=cells), separator.encode())


def _column_names(selection: Selection) -> list[str]:
    return spelt_for_files(selection.columns) or [f"d{at}" for at in range(selection.width)]


def _write_dissect_sparse(file: IO[bytes], selection: Selection, columns: list[str]) -> None:
    labels = np.array([f"\t{column}\t".encode() for column in columns], object)
    for keys, block in selection.blocks():
        for key, vector, is_set in zip(keys, block, block != 0, strict=True):
            if len(filled := np.flatnonzero(is_set)):
                # Each line is a key, a column, a value and a line end.
                fields = [key.encode(), b"", b"", b"\n"] * len(filled)
                fields[1::4] = labels[filled].tolist()
                fields[2::4] = _decimals(vector[filled]).split(b",")
                file.write(b"".join(fields))


def write_npz(
    file: IO[bytes],
    keys: Sequence[str],
    blocks: Iterable[np.ndarray],
    description: Description,
    contexts: Sequence[str] = (),
    further: Iterable[tuple[str, np.ndarray]] = (),
) -> None:
    """A vector file with the arrays `keys`, `vectors`, `contexts`, `description` and `further`."""
    key_type = f"U{max(map(len, keys))}"
    key_blocks = (np.array(keys[at : at + 4096], key_type) for at in range(0, len(keys), 4096))
    arrays = {
        "keys": (len(keys), key_blocks),
        "vectors": (len(keys), blocks),
        "contexts": (len(contexts), [np.array(contexts, str)]),
        "description": (1, [np.array([description.to_json(keys)])]),
        **{name: (len(array), [array]) for name, array in further},
    }
    write_arrays(file, arrays)


def write_arrays(file: IO[bytes], arrays: dict[str, tuple[int, Iterable[np.ndarray]]]) -> None:
    """As `np.savez` would, from each array's length and blocks of rows."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, (length, blocks) in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                write_npy(member, length, blocks)


def write_npy(file: IO[bytes], length: int, blocks: Iterable[np.ndarray]) -> None:
    """As `np.save` would, with one block of rows in memory at a time. There is at least one."""
    for index, block in enumerate(blocks):
        if index == 0:
            shape = (length, *block.shape[1:])
            header = {"descr": block.dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
        file.write(block.tobytes())


def _lines(labels: list[str]) -> bytes:
    return ("\n".join(labels) + "\n").encode()


def _header(selection: Selection) -> bytes:
    return b"%d %d\n" % (len(selection.keys), selection.width)


def _decimals(vector: np.ndarray) -> bytes:
    """The shortest decimals that read back to the same values, between commas.

    NumPy gives the same ten times more slowly, and msgspec gives a double's digits.
    """
    import orjson

    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]


_WRITERS: dict[str, _Writer] = {
    "word2vec": _write_word2vec,
    "word2vec-binary": _write_word2vec_binary,
    "glove": _write_glove,
    **{name: partial(_write_table, separator=sign) for name, sign in _SEPARATORS.items()},
}
FORMATS = (*_WRITERS, "npz", "dissect")
MODEL2VEC = "model2vec"  # a folder, where the others are files


def format_of(path: AnyPath, format: str | None) -> str:
    """The format that is named, or else that of the path's ending. They must agree."""
    if format not in (None, *(known := (*FORMATS, MODEL2VEC))):
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(known)}.")
    name = Path(path).name.lower()
    suffix = Path(Path(name).stem if name.endswith(COMPRESSED) else name).suffix
    if format == MODEL2VEC or suffix not in _PROMISED:
        return format or _FORMAT_OF_SUFFIX.get(suffix, "word2vec")
    if not _PROMISED[suffix]:
        raise InputError(
            f"{path}: vectors are not written as {suffix}. Choose another name: .csv for a "
            "spreadsheet, R or pandas, .npz for NumPy, or .bin or .txt for gensim."
        )
    if format not in (None, _PROMISED[suffix]):
        raise InputError(f"{path}: a {suffix} file cannot be {format}. Choose another ending.")
    return _PROMISED[suffix]


class Export:
    """An export that is not yet written: its `paths`, `format`, `shape` and unpacked `size`."""

    def __init__(
        self,
        space: Parts,
        path: AnyPath,
        format: str | None = None,
        view: str = "projected",
        among: str = "words",
        keys: Iterable[str] | None = None,
        forms: bool = False,
    ) -> None:
        self.path = Path(path)
        if not self.path.name or os.fspath(path) == "-":
            raise InputError(f"{os.fspath(path)!r} names no file. Name one, such as vectors.txt.")
        is_packed = self.path.suffix.lower() in COMPRESSED and format != MODEL2VEC
        self._packing = self.path.suffix if is_packed else ""
        self._unpacked = self.path.with_suffix("") if is_packed else self.path
        self.format = format_of(path, format)
        # What goes beside the vectors, and how to make its content.
        self._others: dict[Path, Callable[[], bytes]] = {}
        if self.format == MODEL2VEC:
            self._writer = self._prepare_model(StaticModel(space, view, among, keys))
        else:
            self._selection = select(space, view, among, keys, forms)
            self._writer = self._prepare_npz() if self.format == "npz" else self._prepare_plain()

    def _prepare_model(self, model: StaticModel) -> _Writer:
        self._others = {
            self.path / name: partial(bytes, data) for name, data in model.files.items()
        }
        self.path /= "model.safetensors"
        self._selection, self.size = model.table, model.size
        return model.write

    def _prepare_npz(self) -> _Writer:
        if self._packing:
            raise InputError(f"{self.path}: NumPy cannot read that. Leave out {self._packing}.")

        def write(file: IO[bytes], selection: Selection) -> None:
            keys, blocks = selection.keys, (block for _, block in selection.blocks())
            write_npz(file, keys, blocks, describe(selection), selection.columns)

        return write

    def _prepare_plain(self) -> _Writer:
        plain, is_table = self._selection, self.format in _SEPARATORS
        escaped = spelt_for_files(plain.keys, is_table)
        keys = list(map(guard, escaped)) if is_table else escaped
        self._selection = replace(plain, keys=keys)
        writer = _WRITERS.get(self.format) or self._prepare_dissect()
        if not self._is_device:
            self._others[side_file(self.path)] = lambda: replace(
                describe(plain), escaped=escaped != plain.keys, guarded=keys != escaped
            ).to_json(keys)
        return writer

    def _prepare_dissect(self) -> _Writer:
        """NAME.sm or NAME.dm, with NAME.rows and NAME.cols. NAME alone leaves the choice."""
        stem, suffix = self._unpacked.with_suffix(""), self._unpacked.suffix.lower()
        if suffix not in (".sm", ".dm"):
            stem, suffix = self._unpacked, ".sm" if self._is_sparse() else ".dm"
            self.path = Path(f"{stem}{suffix}{self._packing}")
        columns = _column_names(self._selection)
        self._others[Path(f"{stem}.rows")] = partial(_lines, self._selection.keys)
        self._others[Path(f"{stem}.cols")] = partial(_lines, columns)
        if suffix == ".dm":
            return partial(_write_glove, separator=b"\t")
        return partial(_write_dissect_sparse, columns=columns)

    def _is_sparse(self) -> bool:
        filled = (np.mean(block != 0) for _, block in self._selection.sample().blocks())
        return self._selection.view == "counts" or bool(np.mean(list(filled)) < 0.5)

    @property
    def paths(self) -> list[Path]:
        return [self.path, *self._others]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._selection.keys), self._selection.width

    @property
    def _is_device(self) -> bool:
        """True of a pipe too."""
        return self.path.exists() and not self.path.is_file()

    @cached_property
    def size(self) -> int:
        """An estimate, from writing a sample of the rows."""
        sample, buffer = self._selection.sample(), io.BytesIO()
        if self.format == "npz":
            written = sum(block.nbytes for _, block in sample.blocks())
            written += 4 * max(map(len, self._selection.keys)) * len(sample.keys)
        else:
            self._writer(buffer, sample)
            written = buffer.tell()
        return written * len(self._selection.keys) // len(sample.keys)

    def write(self, force: bool = False, inputs: Iterable[AnyPath | None] = ()) -> None:
        """No file takes its name until all are complete, and none takes an input's."""
        from tqdm import tqdm

        source = source_files(self._selection.space.name)
        require_harmless(self.paths, [*source[:2], *inputs])
        with ExitStack() as stack:
            if self.format == MODEL2VEC:
                stack.enter_context(_own_folder(self.path.parent, force))
            files = {
                path: stack.enter_context(new_file(path, force, binary=True)) for path in self.paths
            }
            self._require_room()
            for path, content in self._others.items():
                files[path].write(content())
                files[path].flush()
            total = len(self._selection.keys)
            with tqdm(total=total, unit=" rows", disable=None, leave=False, delay=1) as bar:
                self._writer(files[self.path], replace(self._selection, on_progress=bar.update))
            files[self.path].flush()

    def _require_room(self) -> None:
        if self._packing or self._is_device:
            return
        free = shutil.disk_usage(self.path.resolve().parent).free
        if self.size > free:
            raise InputError(
                f"{self.path} would take about {self.size / 1e9:.2f} GB, and its disk has "
                f"{free / 1e9:.2f} GB free. Export fewer keys, or to another disk."
            )


@contextmanager
def _own_folder(folder: Path, force: bool) -> Iterator[None]:
    """A folder to write in. If that fails, those that were made for it are removed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(
            f"{folder} is a file, and a model2vec model is a folder. Choose a new name."
        )
    if folder.exists() and any(folder.iterdir()) and not force:
        raise InputError(
            f"{folder} exists. Choose another name, or add --force to replace the model's files."
        )
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for path in new:
                path.rmdir()
        raise


def export(
    space: Parts,
    path: AnyPath,
    format: str | None = None,
    force: bool = False,
    **rows: Unpack[RowOptions],
) -> list[Path]:
    """Write the `words`, the `ngrams`, `all` rows or the listed `keys`, and return the files."""
    prepared = Export(space, path, format, **rows)
    if prepared.size > _HUGE_BYTES:
        size = prepared.size / 1e9
        log.warning(f"Writing about {size:.1f} GB to {prepared.path}.")
    prepared.write(force)
    return prepared.paths


def to_gensim(space: Parts, **rows: Unpack[RowOptions]) -> Any:
    """gensim's `KeyedVectors`, as it would load an export, but with the true frequencies."""
    gensim = require_extra("gensim", "gensim", "to_gensim")
    selection = select(space, **rows)
    vectors = gensim.models.KeyedVectors(selection.width, len(selection.keys))
    vectors.index_to_key = spelt_for_files(selection.keys)
    vectors.key_to_index = {key: index for index, key in enumerate(vectors.index_to_key)}
    for _, block in selection.blocks():
        vectors.vectors[vectors.next_index : vectors.next_index + len(block)] = block
        vectors.next_index += len(block)
    if frequencies := frequencies_of(selection):
        vectors.expandos["count"] = np.array(frequencies)
    return vectors
