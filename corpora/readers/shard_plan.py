"""Divide the inputs into shards of about equal work, by the data and the options alone."""

import contextlib
import itertools
import math
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from corpora.errors import InputError
from corpora.files.read import DamagedArchiveError, as_stream, open_raw, unpack
from corpora.readers.faults import stopping_error
from corpora.readers.formats import ARCHIVE, FORMATS, open_source
from corpora.readers.formats.mediawiki import continuations
from corpora.readers.inputs import ReadOptions, shown_name
from corpora.readers.members import stage_members
from corpora.readers.shards import Shard, Span, Split, compression, read_range, stage

# Sizes are of unpacked bytes.
MIN_SHARD_BYTES = 2 << 20
MAX_SHARD_BYTES = 64 << 20
# With this many shards' worth of files, none is worth copying merely to split it.
_ENOUGH_FILES = 8
_USUAL_RATIO = 4
_SAMPLE_BYTES = 1 << 16
# Later small files are first looked at by the workers.
_FILES_CHECKED_AHEAD = 16


class ShardPlan(NamedTuple):
    """The shards in input order, and the language that the first input to declare one has."""

    shards: list[Shard]
    language: str | None
    declared_in: str = ""


class _Sizes(NamedTuple):
    shard: int
    whole_file: int  # the largest file that is one shard rather than copied


def plan_shards(
    paths: Sequence[str],
    options: ReadOptions,
    scratch: Path,
    jobs: int | None = None,
    folders: Sequence[str] = (),
    among_others: bool = False,
) -> ShardPlan:
    """Plan the shards. Large files that cannot be read in part are copied into `scratch`.

    `jobs` says how many files are copied at a time, and does not change the plan. `folders` are
    the files' fields of that name. A file `among_others` is read as one of several, even alone.
    """
    paths = [os.path.abspath(path) for path in paths]
    estimates = [
        _unpacked_size(path, index < _FILES_CHECKED_AHEAD) for index, path in enumerate(paths)
    ]
    total = sum(estimates)
    # Small shards balance the cores, large ones save overhead: N² MiB make N shards of N MiB.
    shard = min(max(math.isqrt(total << 20), MIN_SHARD_BYTES), MAX_SHARD_BYTES)
    sizes = _Sizes(shard, max(shard, min(total // _ENOUGH_FILES, MAX_SHARD_BYTES)))

    abandoned = threading.Event()

    def unopened(index: int) -> Span:
        is_alone = len(paths) == 1 and not among_others
        folder = None if is_alone else folders[index] if folders else ""
        return Span(file=paths[index], size=estimates[index], folder=folder)

    def split(index: int) -> list[Split]:
        try:
            return _split_file(
                unopened(index), sizes, options, scratch / f"input-{index}", abandoned
            )
        except InputError as error:
            if options.on_error == "stop":
                raise stopping_error(error, shown_name(paths[index])) from None
            # Its worker meets the fault again, and reports it.
            return [Split([_whole(unopened(index))])]

    ahead = [i for i, size in enumerate(estimates) if i < _FILES_CHECKED_AHEAD or size > shard]
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        try:
            splits = dict(zip(ahead, pool.map(split, ahead), strict=True))
            # Any part of a dump may continue a page of another, so all are looked at.
            has_dump = any(split.opening for found in splits.values() for split in found)
            rest = [i for i, path in enumerate(paths) if has_dump or ".xml" in Path(path).name]
            rest = [i for i in rest if i not in splits]
            splits |= zip(rest, pool.map(split, rest), strict=True)
        finally:
            abandoned.set()  # After an error or Ctrl-C, the copies under way must stop.
    in_order = [
        split
        for index in range(len(paths))
        for split in splits.get(index) or [Split([_whole(unopened(index))])]
    ]
    _link_parts(in_order)
    shards = _group((span for split in in_order for span in split.spans), shard)
    if declaring := next((split for split in in_order if split.language), None):
        return ShardPlan(shards, declaring.language, declaring.spans[0].name)
    return ShardPlan(shards, None)


def _link_parts(splits: list[Split]) -> None:
    """Tell the parts of a history which of their pages have newer revisions in another."""
    parts = [(split.spans, split.opening) for split in splits if split.opening]
    if len(parts) > 1:
        found = continuations([opening for _, opening in parts])
        for (spans, _), pages in zip(parts, found, strict=True):
            for span in spans:
                span.details = {"continuations": pages}


def _unpacked_size(path: str, even_if_small: bool) -> int:
    """An estimate, from how far the file's first bytes unpack."""
    packing = compression(path)
    size = os.path.getsize(path)
    if packing is None:
        return size * _USUAL_RATIO if path.lower().endswith((".zip", ".xlsx")) else size
    if size < 16 * _SAMPLE_BYTES and not even_if_small:
        return size * _USUAL_RATIO
    with open_raw(path) as file:
        sample = file.read(_SAMPLE_BYTES)
    if packing == "bz2":
        from corpora.files.bzip2_blocks import full_block_bytes

        # Only a very repetitive file has whole blocks in so small a sample.
        return max(size * _USUAL_RATIO, size * full_block_bytes(sample) // len(sample))
    unpacked = 0
    with contextlib.suppress(DamagedArchiveError):
        for chunk in unpack(as_stream(iter([sample])), path):
            if (unpacked := unpacked + len(chunk)) > MAX_SHARD_BYTES:
                break
    return max(size, size * unpacked // len(sample))


def _whole(span: Span) -> Span:
    """Opening one more file is work too: 256 tiny ones fill the smallest shard."""
    return replace(span, size=span.size + MIN_SHARD_BYTES // 256)


def _split_file(
    unopened: Span,
    sizes: _Sizes,
    options: ReadOptions,
    copy_to: Path,
    abandoned: threading.Event,
) -> list[Split]:
    path, size = unopened.file, unopened.size
    source, chunks = open_source(shown_name(path), read_range(path), options)
    whole = replace(unopened, source=source)
    if source.format == ARCHIVE:
        return stage_members(
            whole, chunks, options, copy_to, sizes.shard, lambda: not abandoned.is_set()
        )
    format = FORMATS[source.format]
    in_place = source.verbatim and not format.regroup and compression(path) in (None, "bz2")
    is_small = size <= (sizes.shard if in_place else sizes.whole_file)
    if format.divide:
        spans = format.divide(whole, path, options, sizes.shard)
    elif is_small or not format.splits or unopened.is_read_whole(source):
        spans = [_whole(unopened)]
    elif in_place:
        # An even number of equal spans keeps two cores busy to the end.
        count, packed = 2 * math.ceil(size / sizes.shard / 2), os.path.getsize(path)
        cuts = itertools.pairwise(packed * index // count for index in range(count + 1))
        spans = [replace(whole, start=start, end=end, size=size // count) for start, end in cuts]
    else:
        if format.regroup:
            chunks = format.regroup(chunks, source.details)
        chunks = itertools.takewhile(lambda _: not abandoned.is_set(), chunks)
        spans = stage(whole, chunks, copy_to, sizes.shard)
        if spans[0].damage and options.on_error == "stop":
            raise DamagedArchiveError(path, *spans[0].damage)
    return [Split.of(spans, source)]


def _group(spans: Iterator[Span], shard_bytes: int) -> list[Shard]:
    shards: list[Shard] = []
    for span in spans:
        if not shards or shards[-1].size + span.size > shard_bytes:
            shards.append(Shard([], 0))
        shards[-1].spans.append(span)
        shards[-1].size += span.size
    return shards
