import bz2
import contextlib
import itertools
import random
from functools import partial

import pytest

from corpora.files import bzip2_blocks
from corpora.files.read import DamagedArchiveError

pytestmark = pytest.mark.slow

TEXT = bytes(random.Random(0).choices(b"abcdefgh \n", k=1_500_000))


@pytest.fixture(params=["compiled", "standard"])
def unpack_blocks(request):
    return partial(bzip2_blocks.unpack_blocks, always_compiled=request.param == "compiled")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("bz2") / "archive"
    streams = [bz2.compress(part, 1) for part in (b"", TEXT[:50], b"", TEXT[50:])]
    path.write_bytes(streams[0] + streams[1] + bytes(5) + streams[2] + streams[3] + bytes(3))
    return path


def test_any_stretches_join_to_the_whole(unpack_blocks, archive):
    size = archive.stat().st_size
    cuts = sorted([*range(100), *random.Random(1).sample(range(100, size), 9), size])
    stretches = (unpack_blocks(archive, *ends) for ends in itertools.pairwise(cuts))
    assert b"".join(itertools.chain.from_iterable(stretches)) == TEXT


def test_a_mark_that_packed_data_spells_by_chance_is_passed(unpack_blocks, archive, monkeypatch):
    find_marks = bzip2_blocks._find_marks

    def with_false_mark(file, start):
        marks = list(find_marks(file, start))
        return iter(sorted([*marks, marks[-4]._replace(bit=marks[-4].bit + 999)]))

    monkeypatch.setattr(bzip2_blocks, "_find_marks", with_false_mark)
    assert b"".join(unpack_blocks(archive)) == TEXT


def test_damage_at_any_byte_is_an_error_or_harmless(unpack_blocks, tmp_path):
    data = bz2.compress(TEXT[:150]) + bz2.compress(TEXT[150:300])
    path, second = tmp_path / "damaged", len(bz2.compress(TEXT[:150]))
    for at in range(4, len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :])
        with contextlib.suppress(DamagedArchiveError):  # Some bits are padding.
            assert b"".join(unpack_blocks(path)) == TEXT[:300]
        path.write_bytes(data[:at])
        if at != second:
            with pytest.raises(DamagedArchiveError, match="cut short"):
                list(unpack_blocks(path))


@pytest.mark.parametrize("padding", [b"\n", b"\r\n\x1a", bytes(5 << 20)], ids=len)
def test_padding_is_passed_and_hides_no_damage(unpack_blocks, tmp_path, padding):
    path, padded = tmp_path / "padded", bz2.compress(TEXT[:150]) + padding
    path.write_bytes(padded * 2)
    assert b"".join(unpack_blocks(path)) == TEXT[:150] * 2
    for rest in padded[:3], padded[:20], b"\n" + padded[1:], b"more text":
        path.write_bytes(padded + rest)
        with pytest.raises(DamagedArchiveError):
            list(unpack_blocks(path))
