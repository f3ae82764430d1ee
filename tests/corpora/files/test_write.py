import random

import pytest

from corpora.errors import InputError
from corpora.files import new_file, open_binary, open_text
from corpora.files.read import compression_of


@pytest.mark.parametrize(
    ("suffix", "packing"),
    [("txt", None), ("gz", "gz"), ("bz2", "bz2"), ("xz", "xz"), ("zst", "zstd")],
)
def test_the_suffix_chooses_the_compression(tmp_path, suffix, packing):
    path = tmp_path / "new folder" / f"out.{suffix}"
    with new_file(path) as file:
        file.write("café\n")
    assert compression_of(path.read_bytes()) == packing
    with open_text(path) as file:
        assert file.read() == "café\n"


def test_a_file_is_replaced_only_when_asked_and_only_whole(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(InputError, match="--force"), new_file(path):
        pass
    with pytest.raises(KeyboardInterrupt), new_file(path, force=True) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with new_file(path, force=True) as file:
        file.write("new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_damage_to_a_packed_file_is_noticed(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    with new_file(path, binary=True) as file:
        file.write(random.Random(0).randbytes(1000))
    data = path.read_bytes()
    path.write_bytes(data[:500] + bytes([data[500] ^ 1]) + data[501:])
    with open_binary(path) as file, pytest.raises(InputError, match="corrupt"):
        file.read()
