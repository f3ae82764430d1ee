"""The file that --export asks for."""

import os
from collections.abc import Iterable
from pathlib import Path

from corpora.errors import InputError
from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.requests.request import Request
from vectors.store.layout import EXPORT_RECEIPT, require_harmless
from vectors.store.records import read_if_whole, write_record

# A file's path, size and time.
_Stamp = tuple[str, int, int]


def check_vector_file(request: Request, record: BuildRecord) -> None:
    """Refuse now what would otherwise be refused after the whole build."""
    if not (path := request.options.export):
        return
    if os.path.isdir(path):
        raise InputError(f"--export {path} is a folder. Name a file to write.")
    require_harmless([path], _inputs(request, record), building=request.root)
    if not _may_replace(request, [Path(path)]):
        raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")


def write_vector_file(request: Request, record: BuildRecord) -> None:
    if path := request.options.export:
        from vectors.formats import Export
        from vectors.store.rows import StoredRows

        export = Export(StoredRows(request.root), path, request.options.export_format)
        export.write(_may_replace(request, export.paths), _inputs(request, record))
        receipt = {os.path.abspath(path): list(map(_stamp, export.paths))}
        write_record(request.root / EXPORT_RECEIPT, receipt)


def _inputs(request: Request, record: BuildRecord) -> list[str]:
    return [*request.inputs, *request.setting_files, *(file.path for file in record.inputs)]


def _may_replace(request: Request, paths: Iterable[Path]) -> bool:
    """The same command can run again: it may replace what it wrote, if nobody changed that."""
    receipt = read_if_whole(request.root / EXPORT_RECEIPT, dict[str, list[_Stamp]]) or {}
    written = {stamp for stamps in receipt.values() for stamp in stamps}
    return request.options.force or all(_stamp(p) in written for p in paths if p.is_file())


def _stamp(path: Path) -> _Stamp:
    stat = path.stat()
    return os.path.abspath(path), stat.st_size, stat.st_mtime_ns
