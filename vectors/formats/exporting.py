"""Handing a space's vectors to other tools: as files, or as a gensim object."""

import io
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from corpora.errors import InputError
from corpora.files import new_file
from vectors.formats import writers
from vectors.formats.description import COMPRESSED, Description, side_file, source_files
from vectors.formats.file_rows import FileRows
from vectors.formats.keys import spelt_for_files
from vectors.formats.npz import write_npz
from vectors.formats.selection import Selection, select
from vectors.rows import Rows
from vectors.store.layout import AnyPath, require_harmless

Writer = Callable[[IO[bytes], Selection], None]

_WRITERS: dict[str, Writer] = {
    "word2vec": writers.write_word2vec,
    "word2vec-binary": writers.write_word2vec_binary,
    "glove": writers.write_glove,
}
FORMATS = (*_WRITERS, "npz", "dissect")
_FORMAT_OF_SUFFIX = {".bin": "word2vec-binary", ".npz": "npz", ".sm": "dissect", ".dm": "dissect"}
_HUGE_BYTES = 10**9
_SAMPLE_ROWS = 200


class Export:
    """An export that is planned but not yet written: its `paths`, and its `size` unpacked."""

    def __init__(
        self,
        rows: Rows,
        path: str | os.PathLike[str],
        format: str | None = None,
        view: str = "projected",
        among: str = "words",
        keys: Iterable[str] | None = None,
    ) -> None:
        self.path = Path(path)
        if not self.path.name or os.fspath(path) == "-":
            raise InputError(f"{os.fspath(path)!r} names no file. Name one, such as vectors.txt.")
        self._packing = self.path.suffix if self.path.suffix.lower() in COMPRESSED else ""
        self._unpacked = self.path.with_suffix("") if self._packing else self.path
        self.format = format or _FORMAT_OF_SUFFIX.get(self._unpacked.suffix.lower(), "word2vec")
        if self.format not in FORMATS:
            raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
        self.selection = select(rows, view, among, keys)
        self._unescaped = self.selection
        self._label_files: dict[Path, list[str]] = {}
        self._side_files: list[Path] = []
        self._writer = self._plan_npz() if self.format == "npz" else self._plan_plain_files()

    def _plan_npz(self) -> Writer:
        if self._packing:
            raise InputError(f"{self.path}: NumPy cannot read that. Leave out {self._packing}.")

        def write(file: IO[bytes], selection: Selection) -> None:
            blocks = (block for _, block in selection.blocks())
            write_npz(file, selection.keys, blocks, _describe(selection), selection.columns)

        return write

    def _plan_plain_files(self) -> Writer:
        self.selection = replace(self.selection, keys=spelt_for_files(self.selection.keys))
        writer = _WRITERS.get(self.format) or self._plan_dissect()
        if not self._is_device:
            self._side_files.append(side_file(self.path))
        return writer

    def _plan_dissect(self) -> Writer:
        """NAME.sm or NAME.dm, with NAME.rows and NAME.cols. NAME alone leaves the choice."""
        stem, suffix = self._unpacked.with_suffix(""), self._unpacked.suffix.lower()
        if suffix not in (".sm", ".dm"):
            stem, suffix = self._unpacked, ".sm" if self._is_sparse() else ".dm"
            self.path = Path(f"{stem}{suffix}{self._packing}")
        named = spelt_for_files(self.selection.columns)
        columns = named or [f"d{column}" for column in range(self.selection.width)]
        self._label_files[Path(f"{stem}.rows")] = self.selection.keys
        self._label_files[Path(f"{stem}.cols")] = columns
        if suffix == ".dm":
            return writers.write_dissect_dense
        return partial(writers.write_dissect_sparse, columns=columns)

    def _is_sparse(self) -> bool:
        filled = (np.mean(block != 0) for _, block in self._sample.blocks())
        return self.selection.view == "counts" or bool(np.mean(list(filled)) < 0.5)

    @property
    def paths(self) -> list[Path]:
        return [self.path, *self._label_files, *self._side_files]

    @property
    def _is_device(self) -> bool:
        """True of a pipe too."""
        return self.path.exists() and not self.path.is_file()

    @property
    def _sample(self) -> Selection:
        return self.selection.sample(_SAMPLE_ROWS)

    @cached_property
    def size(self) -> int:
        """An estimate, from writing a sample of the rows."""
        sample, buffer = self._sample, io.BytesIO()
        if self.format == "npz":
            written = sum(block.nbytes for _, block in sample.blocks())
        else:
            self._writer(buffer, sample)
            written = buffer.tell()
        return written * len(self.selection.keys) // len(sample.keys)

    def write(self, force: bool = False, inputs: Iterable[AnyPath | None] = ()) -> None:
        """No file takes its name until all are complete, and none takes an input's."""
        from tqdm import tqdm

        source = source_files(self.selection.rows.name)
        require_harmless(self.paths, [*source[:2], *inputs])
        with ExitStack() as stack:
            files = {
                path: stack.enter_context(new_file(path, force, binary=True)) for path in self.paths
            }
            self._require_room()
            for path, labels in self._label_files.items():
                files[path].write(("\n".join(labels) + "\n").encode())
            for path in self._side_files:
                escaped = self.selection.keys != self._unescaped.keys
                description = replace(_describe(self._unescaped), escaped=escaped)
                files[path].write(description.to_json(self.selection.keys))
            total = len(self.selection.keys)
            with tqdm(total=total, unit=" rows", disable=None, leave=False, delay=1) as bar:
                self._writer(files[self.path], replace(self.selection, on_progress=bar.update))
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


def export(
    rows: Rows,
    path: str | os.PathLike[str],
    format: str | None = None,
    view: str = "projected",
    among: str = "words",
    keys: Iterable[str] | None = None,
    force: bool = False,
) -> list[Path]:
    """Write the `words`, the `ngrams`, `all` rows or the listed `keys`, and return the files.

    Without `format`, the name decides: .bin, .npz, .sm and .dm, or else word2vec text.
    """
    planned = Export(rows, path, format, view, among, keys)
    if planned.size > _HUGE_BYTES:
        size = planned.size / 1e9
        logging.getLogger(__name__).warning(f"Writing about {size:.1f} GB to {planned.path}.")
    planned.write(force)
    return planned.paths


def to_gensim(
    rows: Rows, view: str = "projected", among: str = "words", keys: Iterable[str] | None = None
) -> Any:
    """gensim's `KeyedVectors`, as it would load an export, but with the true frequencies."""
    from gensim.models import KeyedVectors

    selection = select(rows, view, among, keys)
    vectors = KeyedVectors(selection.width, len(selection.keys))
    vectors.index_to_key = spelt_for_files(selection.keys)
    vectors.key_to_index = {key: index for index, key in enumerate(vectors.index_to_key)}
    for _, block in selection.blocks():
        vectors.vectors[vectors.next_index : vectors.next_index + len(block)] = block
        vectors.next_index += len(block)
    if frequencies := _frequencies(selection):
        vectors.expandos["count"] = np.array(frequencies)
    return vectors


def _describe(selection: Selection) -> Description:
    rows: Any = selection.rows
    if isinstance(rows, FileRows):
        rules, stop_words = rows.description.rules, rows.description.stop_words
    else:
        rules, stop_words = rows.tokens.rules, sorted(rows.stop_words)
    if selection.keys != selection.own_keys:
        # Keys in the user's spelling would not be found by their lemmas.
        rules = None
    frequencies = _frequencies(selection)
    return Description(rules, stop_words, False, rows.token_count, frequencies, None, rows.methods)


def _frequencies(selection: Selection) -> list[int] | None:
    rows = selection.rows
    if rows.token_count is None:
        return None
    return [rows.frequency(key) or 0 for key in selection.own_keys]
