"""Copy a file that can be read only from its start into parts that are read on their own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpora.files.compression import DamagedArchiveError


def stage(chunks: Iterator[bytes], stem: Path, part_bytes: int) -> dict[str, Any]:
    """Write parts of `part_bytes` or a little more, each ending with a chunk.

    They are packed with zstd, which costs less than the disk that a plain copy would need.
    """
    import zstandard

    stem.parent.mkdir(parents=True, exist_ok=True)
    # With a thread of its own, packing overlaps with the unpacking of the source.
    packer = zstandard.ZstdCompressor(level=-1, threads=1, write_checksum=True)
    parts: list[dict[str, int]] = []
    damage, line = None, 0
    chunk: bytes | None = b""
    while chunk is not None:
        size, first_line = 0, line
        with packer.stream_writer(open(_part_path(stem, len(parts)), "wb")) as part:
            try:
                while chunk is not None and size < part_bytes:
                    part.write(chunk)
                    size += len(chunk)
                    line += chunk.count(b"\n")
                    chunk = next(chunks, None)
            except DamagedArchiveError as error:
                chunk, damage = None, error.args[1:]
        parts.append({"earlier_lines": first_line, "size": size})
    return {"parts": parts, "damage": damage}


def _part_path(stem: Path, index: int) -> str:
    return f"{stem}-{index}.zst"


def read_parts(scratch: Path, piece: dict[str, Any], start: int, end: int) -> Iterator[bytes]:
    """The parts from `start` up to `end`. The source's damage comes again after the last."""
    import zstandard

    for index in range(start, end):
        with open(_part_path(scratch / piece["staged"], index), "rb") as file:
            yield from zstandard.ZstdDecompressor().read_to_iter(file, write_size=1 << 20)
        if index == piece["parts"] - 1 and piece["damage"]:
            raise DamagedArchiveError(piece["file"], *piece["damage"])
