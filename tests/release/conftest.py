import zipfile

import pytest

from tests.release.replay import ARCHIVE


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def released(unpacked, monkeypatch):
    """Work among the release's spaces and files. Tests may add to them, but change none."""
    monkeypatch.chdir(unpacked)
