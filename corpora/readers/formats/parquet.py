"""Parquet tables, split by row groups and, within a large group, by rows."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any

from corpora.document import Document
from corpora.errors import InputError
from corpora.readers.formats.json_records import title_and_text
from corpora.readers.formats.records import as_document, find_fields, missing_field, wanted_fields
from corpora.readers.inputs import shown_name
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading

_BATCH_ROWS = 256


def is_parquet(head: bytes) -> bool:
    """The mark is followed by a binary page header, which tells it from text about PAR1."""
    return head.startswith(b"PAR1\x15")


@contextlib.contextmanager
def _opened(path: str, options: ReadOptions) -> Iterator[tuple[Any, list[str]]]:
    """The file, and the columns to read from it."""
    name = shown_name(path)
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{name} is Parquet, which needs pyarrow: pip install 'phrasespace[parquet]'."
        ) from None
    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            fields = wanted_fields(options)
            wanted = [*fields, *(field.partition(".")[0] for field in fields)]
            if not find_fields(names, wanted):
                raise InputError(f"{name}: {missing_field(names, options)}")
            columns = sorted(set(find_fields(names, [*wanted, "title"]).values()))
            yield file, [names[column] for column in columns]
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name}: the Parquet file is cut short, corrupt or compressed as a whole "
            f"({str(error).strip()}). Download or unpack it again."
        ) from None


def split_parquet(path: str, options: ReadOptions, piece_bytes: int) -> list[dict[str, Any]]:
    """Pieces that each name a row group, the file's rows before it, and some rows in it."""
    pieces, earlier = [], 0
    with _opened(path, options) as (file, _):
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            # Each piece decodes its group from the start, so a group is not cut into many.
            count = min(math.ceil(group.total_byte_size / piece_bytes), 32) or 1
            cuts = [group.num_rows * part // count for part in range(count + 1)]
            pieces += [
                {
                    "group": index,
                    "earlier_rows": earlier,
                    "rows": list(rows),
                    "size": group.total_byte_size // count,
                }
                for rows in itertools.pairwise(cuts)
            ]
            earlier += group.num_rows
    return pieces


def read_parquet(piece: dict[str, Any], reading: Reading) -> Iterator[Document]:
    for number, record in _records(piece, reading):
        if isinstance(found := title_and_text(record, reading), str):
            reading.fail(f"{reading.name}, row {number:,}: {found}")
        else:
            yield from as_document(*found, reading)


def _records(piece: dict[str, Any], reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    groups = [piece["group"]] if "group" in piece else None
    start, end = piece.get("rows", (0, math.inf))
    row = 0
    try:
        with _opened(piece["file"], reading.options) as (file, columns):
            for batch in file.iter_batches(_BATCH_ROWS, groups, columns, use_threads=False):
                first, last = max(start, row), min(end, row + batch.num_rows)
                if first < last:
                    records = batch.slice(first - row, last - first).to_pylist()
                    yield from enumerate(records, piece.get("earlier_rows", 0) + first + 1)
                row += batch.num_rows
                if row >= end:
                    return
    except InputError as error:
        reading.fail(error)
