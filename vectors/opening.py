"""Open whatever a user calls a space."""

import os
from pathlib import Path

from corpora.errors import MissingFileError
from vectors.rows import Rows
from vectors.store.layout import MANIFEST


def open_rows(path: str | os.PathLike[str]) -> Rows:
    """A built directory, or a file of vectors."""
    path = Path(path).expanduser()
    if not path.exists():
        raise MissingFileError(f"{path}: no such space or vector file. Check the path.")
    if path.is_dir() or path.name == MANIFEST:
        from vectors.built_rows import StoredRows

        return StoredRows(path if path.is_dir() else path.parent)
    from vectors.formats import load_vectors

    return load_vectors(path)
