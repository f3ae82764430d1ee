import itertools

import pytest

from corpora.readers import shard_plan, shards
from corpora.readers.formats import delimited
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
        monkeypatch.setattr(shard_plan, "MIN_SHARD_BYTES", size)
        monkeypatch.setattr(shard_plan, "MAX_SHARD_BYTES", size)
        monkeypatch.setattr(shards, "CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr(delimited, "CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr("corpora.files.read.CHUNK_BYTES", size // 3 + 1)
        monkeypatch.setattr("corpora.files.read.HEAD_BYTES", 4096)

    return set_size
