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
from corpora.extras import require_extra
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import (
    Fields,
    Format,
    Frame,
    as_document,
    field_key,
    find_fields,
    missing_field,
    wanted_fields,
)
from corpora.readers.formats.json_records import Record, title_and_text
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Span

_BATCH_ROWS = 256
_NUMBER_TYPE = re.compile("u?int|float|double|bool")
_SCALAR_TYPE = re.compile(
    r"(?:dictionary<values=)?(?:(?:large_)?string|u?int|float|double|bool|date|time|decimal)"
)
# The mark is followed by a binary page header, which tells it from text about PAR1.
_SIGNATURE = re.compile(rb"PAR1\x15")


@contextlib.contextmanager
def _opened(
    path: str, name: str, options: ReadOptions
) -> Iterator[tuple[Any, list[str], list[str]]]:
    """The file, the columns that hold the text and the title, and those of the other fields."""
    require_extra("pyarrow.parquet", "parquet", f"{name} is Parquet, which")
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            fields = wanted_fields(options)
            wanted = [*fields, *(field.partition(".")[0] for field in fields)]
            if not find_fields(names, wanted):
                raise InputError(f"{name}: {missing_field(names, options)}")
            columns = sorted(set(find_fields(names, [*wanted, "title"]).values()))
            others = [
                column.name
                for column in file.schema_arrow
                if _SCALAR_TYPE.match(str(column.type))
                and field_key(column.name) not in map(field_key, fields)
                and names.count(column.name) == 1
            ]
            yield file, [names[column] for column in columns], others
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name}: the Parquet file is cut short, corrupt or compressed as a whole "
            f"({str(error).strip()}). Download or unpack it again."
        ) from None


def _values(column: Any) -> list[Any]:
    """By way of NumPy where that changes no value, as it is several times faster."""
    kind = str(column.type)
    if kind in ("string", "large_string") or (_NUMBER_TYPE.match(kind) and not column.null_count):
        return column.to_numpy(zero_copy_only=False).tolist()
    return column.to_pylist()


def _fields(batch: Any, names: list[str]) -> list[Fields]:
    """Each row's values that are not missing. Dates come as text, and decimals as floats."""
    rows: list[Any] = [{} for _ in range(batch.num_rows)]
    for name in names:
        column = batch.column(name)
        if (kind := str(column.type)).startswith(("date", "time", "decimal")):
            column = column.cast("string")
        if kind.startswith("decimal"):
            column = column.cast("float64")
        values = _values(column)
        if "string" in kind:
            values = [value if value and not value.isspace() else None for value in values]
        elif kind in ("float", "double"):
            values = [None if value and not math.isfinite(value) else value for value in values]
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[name] = value
    return rows


def _divide(whole: Span, path: str, options: ReadOptions, span_bytes: int) -> list[Span]:
    spans, earlier = [], 0
    with _opened(path, whole.name, options) as (file, _, _):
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


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    for number, record, fields in _records(reader.span, reader):
        if isinstance(found := title_and_text(record, reader), str):
            reader.fail(f"{reader.name}, row {number:,}: {found}")
        else:
            yield from as_document(*found, reader, fields)


def _records(span: Span, reader: SpanReader) -> Iterator[tuple[int, Record, Fields]]:
    groups = None if span.group is None else [span.group]
    start, end = span.rows or (0, math.inf)
    row = 0
    try:
        with _opened(reader.path, reader.name, reader.options) as (file, texts, others):
            columns = list(dict.fromkeys(texts + others))
            for batch in file.iter_batches(_BATCH_ROWS, groups, columns, use_threads=False):
                first, last = max(start, row), min(end, row + batch.num_rows)
                if first < last:
                    part = batch.slice(first - row, last - first)
                    numbers = itertools.count((span.earlier_rows or 0) + first + 1)
                    by_name = dict(zip(part.schema.names, part.columns, strict=True))
                    cells = zip(*(_values(by_name[name]) for name in texts), strict=True)
                    records = (dict(zip(texts, each, strict=True)) for each in cells)
                    yield from zip(numbers, records, _fields(part, others), strict=False)
                row += batch.num_rows
                if row >= end:
                    return
    except InputError as error:
        reader.fail(error)


PARQUET = Format(
    ("parquet",), lambda head, options: None, _read, signature=_SIGNATURE, divide=_divide
)
