"""The file that --export asks for."""

import os
from pathlib import Path

from corpora.errors import InputError
from pipeline.engine.requests.request import Request
from vectors.store.layout import read_json, replace_json

# Lets the same command run again: it may replace the file that it wrote, if nobody changed it.
_RECEIPT = "exported.json"


def check_vector_file(request: Request) -> None:
    """Refuse now what would otherwise be refused after the whole build."""
    path = request.options.export
    if path and os.path.isdir(path):
        raise InputError(f"--export {path} is a folder. Name a file to write.")
    if path and os.path.isfile(path) and not _may_replace(request, path):
        raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")


def write_vector_file(request: Request) -> None:
    if path := request.options.export:
        from vectors.formats import export
        from vectors.store.rows import StoredRows

        force = _may_replace(request, path)
        written = export(StoredRows(request.root), path, request.options.export_format, force=force)
        receipt = {os.path.abspath(path): [_stamp(file) for file in written]}
        replace_json(request.root / _RECEIPT, receipt)


def _may_replace(request: Request, path: str) -> bool:
    receipt = request.root / _RECEIPT
    stamps = read_json(receipt).get(os.path.abspath(path), []) if receipt.is_file() else []
    untouched = all(not os.path.exists(stamp[0]) or _stamp(stamp[0]) == stamp for stamp in stamps)
    return request.options.force or (bool(stamps) and untouched)


def _stamp(path: str | Path) -> list[object]:
    stat = os.stat(path)
    return [os.path.abspath(path), stat.st_size, stat.st_mtime_ns]
