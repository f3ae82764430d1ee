"""Copy an archive's members to where workers can read each on its own, in natural order.

Small members share one file, each packed apart. A large one is copied in parts, as a large gz
file is. The copies are named by number.
"""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from corpora.errors import InputError
from corpora.files.archives import Member, TooLargeError, members
from corpora.files.read import DamagedArchiveError, zstd_module
from corpora.readers.formats import FORMATS, binary_format, open_source
from corpora.readers.inputs import ReadOptions, is_clutter, natural_order
from corpora.readers.shards import FILE_COST, MAX_TEXT_BYTES, Source, Span, Split, stage

# Later small members are first looked at by the workers.
_CHECKED_AHEAD = 16
_NOT_TEXT = "files in archives that hold no corpus, such as pictures, styles and schemas"
_NOT_TEXT_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|svg|ico|webp|tiff?|bmp|mp[34]|wav|ogg|pdf|css|js|woff2?|[ot]tf|eot"
    r"|dtd|ent|xsd|xslt?|rn[cg]|sch|odd)$",
    re.IGNORECASE,
)


def stage_members(
    whole: Span,
    chunks: Iterator[bytes],
    options: ReadOptions,
    stem: Path,
    span_bytes: int,
    is_wanted: Callable[[], bool] = lambda: True,
) -> list[Split]:
    """The spans of each member. With `--on-error skip`, a fault becomes a span that reports it."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    found: list[tuple[tuple[str, ...], Split]] = []
    with open(stem, "wb") as shared:
        for member in members(whole.file, whole.name, chunks, stem.parent):
            if not is_wanted():
                break
            name, folder = ": ".join(member.names), _folder(whole, member)
            span = Span(file=whole.file, member=name, folder=folder, size=FILE_COST)
            member = member._replace(
                chunks=itertools.takewhile(lambda _: is_wanted(), member.chunks)
            )
            try:
                split = _copy(member, span, options, shared, len(found), span_bytes)
            except InputError as error:
                if isinstance(error, DamagedArchiveError):
                    error = DamagedArchiveError(span.name, *error.args[1:])
                if options.on_error == "stop" or isinstance(error, TooLargeError):
                    raise InputError(str(error)) from None
                split = Split([replace(span, fault=str(error))])
            if split.spans:
                found.append((member.names, split))
    if not found:
        raise InputError(f"{whole.name} holds no corpus files. Name an archive that has some.")
    found.sort(key=lambda item: natural_order("/".join(item[0])))
    if len(found) == 1 and whole.folder is None:
        for span in found[0][1].spans:
            span.folder = None
    return [split for _, split in found]


def _folder(archive: Span, member: Member) -> str:
    """An archive among other inputs counts as a folder."""
    outer = [] if archive.folder is None else [archive.folder, archive.file_name]
    parts = re.split(r"[/\\]", "/".join([*outer, *member.names]))
    return "/".join(part for part in parts[:-1] if part.strip("."))


def _copy(
    member: Member, span: Span, options: ReadOptions, shared: IO[bytes], index: int, span_bytes: int
) -> Split:
    parts = [part for name in member.names for part in name.split("/") if part.strip(".")]
    is_left_out = any(map(is_clutter, parts))
    if is_left_out or _NOT_TEXT_SUFFIX.search(span.member or ""):
        deque(member.chunks, 0)  # The archive may be cut short just here.
        counted = replace(span, source=Source("sidecar", {"kind": _NOT_TEXT}))
        return Split([] if is_left_out else [counted])
    held: list[bytes] = []
    size = 0
    enough = max(span_bytes, MAX_TEXT_BYTES)
    while size <= enough and (chunk := next(member.chunks, None)) is not None:
        held.append(chunk)
        size += len(chunk)
    start, stem = b"".join(held), Path(shared.name)
    sized = replace(span, size=size + FILE_COST)
    is_kept_whole = size <= span_bytes or sized.is_read_whole(
        open_source(span.name, iter(held), options)[0]
    )
    if is_kept_whole and not binary_format(start):
        offset = shared.tell()
        shared.write(zstd_module().compress(start, 1))
        stored = offset, shared.tell()
        span = replace(sized, staged=stem.name, stored=stored)
        if index >= _CHECKED_AHEAD and ".xml" not in member.names[-1]:
            return Split([span])
        return Split.of([span], open_source(span.name, iter([start]), options)[0])
    source, chunks = open_source(span.name, itertools.chain(held, member.chunks), options)
    format, copy = FORMATS[source.format], stem.with_name(f"{stem.name}-member-{index}")
    span = replace(span, source=source)
    if format.divide:
        with open(copy, "wb") as file:
            file.writelines(chunks)
        span = replace(span, staged=copy.name, size=copy.stat().st_size)
        return Split(format.divide(span, str(copy), options, span_bytes))
    if format.regroup:
        chunks = format.regroup(chunks, source.details)
    return Split.of(stage(span, chunks, copy, span_bytes if format.splits else 1 << 62), source)
