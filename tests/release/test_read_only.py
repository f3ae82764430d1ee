"""A stored space of any format is read, and serves as a source, without a write to its folder."""

import json
import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from phrasespace import Space, build, verify
from tests.release import replay

pytestmark = pytest.mark.slow

_CHANGES = {f"os.{name}" for name in ("mkdir", "remove", "rename", "rmdir", "utime", "chmod")}
_PROTECTED: list[str] = []


def _refuse_writes(event, arguments):
    """Permissions do not stop root."""
    if not _PROTECTED:
        return
    if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        for path in (each for each in arguments[:2] if isinstance(each, str | Path)):
            if Path(path).absolute().is_relative_to(_PROTECTED[0]):
                raise OSError(30, "Read-only file system", str(path))


sys.addaudithook(_refuse_writes)


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


@pytest.fixture
def read_only(tmp_path):
    folder, before = tmp_path / "stored", {}

    def unpack(archive):
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder)
        before.update(contents(folder))
        _PROTECTED.append(str(folder))
        with pytest.raises(OSError, match="Read-only"):
            (folder / "new").write_text("")
        return folder

    yield unpack
    _PROTECTED.clear()
    assert contents(folder) == before


def as_stored_and_as_a_source(folder, new):
    space = Space.load(folder)
    assert verify(folder).whole
    inputs = json.loads((folder / "space.json").read_bytes())["build"]["inputs"]
    assert not any((folder / file["path"]).is_file() for file in inputs)
    narrow = build(source=folder, out=new / "narrow", window=1, jobs=1)
    assert narrow.keys == space.keys and 0 < narrow.counts().sum() != space.counts().sum()
    return space, build(source=folder, out=new / "copy", jobs=1)


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_the_first_release(read_only, tmp_path, preset):
    for space in as_stored_and_as_a_source(read_only(replay.ARCHIVE) / preset, tmp_path):
        replay.assert_answers(space, replay.recorded("answers")[preset])


@pytest.mark.parametrize("name", ["random", "svd"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_format(read_only, tmp_path, version, name):
    stored = read_only(replay.HERE / "versions" / f"{version}.zip")
    then = json.loads((stored / f"{name}.json").read_bytes())
    for space in as_stored_and_as_a_source(stored / name, tmp_path):
        assert (space.keys, space.contexts) == (then["keys"], then["contexts"])
        assert list(map(space.frequency, space.keys)) == then["frequencies"]
        for view in ("counts", "weighted", "projected"):
            replay.assert_rows_close(space.vectors(space.keys, view), np.array(then[view]))
        if version > 1:
            assert list(map(list, space.concordance("w1 w2"))) == then["hits"]
            assert list(map(list, space.occurrences("w1", by="year").items())) == then["by_year"]
