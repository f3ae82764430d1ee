import pytest

from corpora.errors import InputError
from corpora.files import new_file, open_text
from corpora.files.compression import compression_of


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
