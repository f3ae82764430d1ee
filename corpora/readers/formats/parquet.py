"""Parquet tables, split by row groups and, within a large group, by rows."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from corpora.document import Document
from corpora.errors import InputError
from corpora.readers.faults import Reading
from corpora.readers.formats.base import (
    Format,
    Frame,
    as_document,
    find_fields,
    missing_field,
    wanted_fields,
)
from corpora.readers.formats.json_records import other_fields, title_and_text
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Span

_BATCH_ROWS = 256
_SCALAR_TYPE = re.compile(
    r"(?:dictionary<values=)?(?:(?:large_)?string|u?int|float|double|bool|date|time|decimal)"
)
# The mark is followed by a binary page header, which tells it from text about PAR1.
_SIGNATURE = re.compile(rb"PAR1\x15")


@contextlib.contextmanager
def _opened(path: str, name: str, options: ReadOptions) -> Iterator[tuple[Any, list[str]]]:
    """The file, and the columns to read from it."""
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
            columns = set(find_fields(names, [*wanted, "title"]).values())
            kinds = enumerate(map(str, file.schema_arrow.types))
            columns.update(place for place, kind in kinds if _SCALAR_TYPE.match(kind))
            yield file, [names[column] for column in sorted(columns)]
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name}: the Parquet file is cut short, corrupt or compressed as a whole "
            f"({str(error).strip()}). Download or unpack it again."
        ) from None


def _as_records(batch: Any) -> list[dict[str, Any]]:
    """Dates come as text, and decimals as floats."""
    columns = []
    for column in batch.columns:
        if str(column.type).startswith(("date", "time")):
            column = column.cast("string")
        elif str(column.type).startswith("decimal"):
            column = column.cast("string").cast("float64")
        columns.append(column.to_pylist())
    names = batch.schema.names
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _divide(whole: Span, path: str, options: ReadOptions, span_bytes: int) -> list[Span]:
    spans, earlier = [], 0
    with _opened(path, whole.name, options) as (file, _):
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            # Each span decodes its group from the start, so a group is not cut into many.
            count = min(math.ceil(group.total_byte_size / span_bytes), 32) or 1
            cuts = [group.num_rows * part // count for part in range(count + 1)]
            size = group.total_byte_size // count
            spans += [
                replace(whole, group=index, earlier_rows=earlier, rows=rows, size=size)
                for rows in itertools.pairwise(cuts)
            ]
            earlier += group.num_rows
    return spans


def _read(frames: Iterator[Frame], reading: Reading) -> Iterator[Document]:
    for number, record in _records(reading.span, reading):
        if isinstance(found := title_and_text(record, reading), str):
            reading.fail(f"{reading.name}, row {number:,}: {found}")
        else:
            yield from as_document(*found, reading, other_fields(record, reading.options))


def _records(span: Span, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    groups = None if span.group is None else [span.group]
    start, end = span.rows or (0, math.inf)
    row = 0
    try:
        with _opened(reading.path, reading.name, reading.options) as (file, columns):
            for batch in file.iter_batches(_BATCH_ROWS, groups, columns, use_threads=False):
                first, last = max(start, row), min(end, row + batch.num_rows)
                if first < last:
                    records = _as_records(batch.slice(first - row, last - first))
                    yield from enumerate(records, (span.earlier_rows or 0) + first + 1)
                row += batch.num_rows
                if row >= end:
                    return
    except InputError as error:
        reading.fail(error)


PARQUET = Format(
    ("parquet",), lambda head, options: None, _read, signature=_SIGNATURE, divide=_divide
)
