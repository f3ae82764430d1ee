import itertools

import pytest

from corpora.readers import planning, sources
from corpora.readers.formats import tables
from tests.corpora.readers.samples import Read


@pytest.fixture
def read_paths(tmp_path):
    numbers = itertools.count()
    return lambda *paths, **options: Read(tmp_path / f".{next(numbers)}", *paths, **options)


@pytest.fixture
def read(tmp_path, read_paths):
    """Read text or bytes from a file whose name says nothing."""

    def read(content, name="my corpüs", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_paths(path, **options)

    return read


@pytest.fixture
def shard_size(monkeypatch):
    def set_size(size):
        monkeypatch.setattr(planning, "MIN_SHARD_BYTES", size)
        monkeypatch.setattr(planning, "MAX_SHARD_BYTES", size)
        monkeypatch.setattr(planning, "_OPENING_BYTES", 0)
        monkeypatch.setattr(sources, "CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr(tables, "CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr("corpora.files.compression.CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr("corpora.files.text.HEAD_BYTES", 4096)

    return set_size
