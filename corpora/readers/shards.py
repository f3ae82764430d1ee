"""Read one shard: a list of pieces, each a small file or a stretch of a large one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from corpora.document import Document
from corpora.errors import InputError
from corpora.files.compression import DamagedArchiveError
from corpora.readers.formats import FORMATS
from corpora.readers.formats.parquet import read_parquet
from corpora.readers.framing import frame
from corpora.readers.inputs import shown_name
from corpora.readers.options import ReadOptions
from corpora.readers.reading import Reading
from corpora.readers.report import ReadReport
from corpora.readers.sources import PARQUET, Layout, compression, open_source, read_range
from corpora.readers.staging import read_parts

# Both are JSON values. Their "size" estimates the unpacked bytes.
Shard = dict[str, Any]
Piece = dict[str, Any]

# To give a fault's line number, a file is read again from its start, for some seconds at most.
_MAX_RECOUNT_BYTES = {None: 4 << 30, "bz2": 64 << 20}


class _NeighbourDamagedError(Exception):
    """A piece's last record runs into damage that a later piece reports."""


def read_shard(
    shard: Shard, options: ReadOptions, scratch: Path, report: ReadReport
) -> Iterator[Document]:
    """Yield the shard's documents in input order, and count in `report` all that is met."""
    for piece in shard["pieces"]:
        reading = Reading(shown_name(piece["file"]), options, report)
        for document in _read_piece(piece, scratch, reading):
            report.documents += 1
            yield document


def _read_piece(piece: Piece, scratch: Path, reading: Reading) -> Iterator[Document]:
    path, start, end = piece["file"], piece.get("start", 0), piece.get("end")
    beyond: Iterator[bytes] = iter(())
    if "layout" not in piece:
        try:
            layout, own = open_source(path, reading.options)
        except InputError as error:
            reading.fail(error)
            return
    else:
        layout, own = Layout(*piece["layout"]), read_range(path, start, end)
    if layout.format == PARQUET:
        yield from read_parquet(piece, reading)
        return
    reader = FORMATS[layout.format]
    framing = reader.framing(reading.options)
    details = layout.details | piece.get("details", {})
    reading = replace(reading, encoding=layout.encoding, details=details)
    if "staged" in piece:
        part = piece["part"]
        own = read_parts(scratch, piece, part, part + 1)
        if not reader.regroup:
            beyond = read_parts(scratch, piece, part + 1, piece["parts"])
        reading = replace(reading, start=part, count_earlier_lines=lambda: piece["earlier_lines"])
    elif end is not None:
        beyond = read_range(path, end)
    # After a damaged bz2 block, the rest is read as a piece that starts there.
    while True:
        if start:
            recount = partial(_count_lines, path, start)
            reading = replace(reading, start=start, count_earlier_lines=recount)
        mid_record = reading.start > 0 and not ("staged" in piece and reader.regroup)
        try:
            yield from reader.read(
                frame(own, _unreported(beyond), framing, reading, mid_record), reading
            )
            return
        except _NeighbourDamagedError:
            return
        except DamagedArchiveError as error:
            reading.fail(error)
            if error.resume is None or not layout.verbatim or (end and error.resume >= end):
                return
            start = error.resume
            own = read_range(path, start, end)


def _unreported(chunks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from chunks
    except DamagedArchiveError:
        raise _NeighbourDamagedError from None


def _count_lines(path: str, end: int) -> int | None:
    if end > _MAX_RECOUNT_BYTES[compression(path)]:
        return None
    try:
        return sum(chunk.count(b"\n") for chunk in read_range(path, 0, end))
    except DamagedArchiveError:
        return None
