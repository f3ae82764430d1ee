import bz2
import gzip
import lzma

import msgspec
import pytest

from corpora.errors import InputError
from corpora.readers.inputs import ReadOptions
from corpora.readers.shard_plan import plan_shards
from corpora.readers.shards import Shard
from tests.corpora.readers.samples import (
    FOOTER,
    HEADER,
    PACKERS,
    WRITERS,
    articles,
    pages,
    paragraphs_of,
    records,
)

pytestmark = pytest.mark.slow

SPLITTABLE = [name for name in WRITERS if name != "json"]
MANY = articles(700)


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("name", SPLITTABLE)
def test_one_large_file_is_split_and_loses_nothing(read, shard_size, name, packer):
    shard_size(40_000)
    found = read(PACKERS[packer](WRITERS[name](MANY).encode()))
    assert len(found.plan.shards) >= 4
    assert found.paragraphs == paragraphs_of(MANY)
    assert found.report.documents == len(found.documents)


@pytest.mark.parametrize("size", [3, 17, 200])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SPLITTABLE)
def test_a_cut_can_fall_on_any_byte(read, shard_size, name, line_end, size):
    shard_size(size)
    pairs = articles(3, seed=size)
    assert read(WRITERS[name](pairs).replace("\n", line_end)).paragraphs == paragraphs_of(pairs)


@pytest.mark.parametrize("size", [2, 5, 50])
def test_wrapped_paragraphs_survive_cuts(read, shard_size, size):
    shard_size(size)
    text = "one\ntwo\n\n\n\nthree\r\n \r\nfour\nfive\n\n" * 5
    assert read(text, lines="wrapped").paragraphs == ["one two", "three", "four five"] * 5


@pytest.mark.parametrize("name", ["xml", "csv", "json-lines"])
def test_a_large_utf16_file_is_split(read, shard_size, name):
    shard_size(40_000)
    found = read(WRITERS[name](MANY).replace("\n", "\r\n").encode("utf-16"))
    assert len(found.plan.shards) >= 4
    assert found.paragraphs == paragraphs_of(MANY)


def test_a_multistream_dump_is_split_in_place_with_or_without_its_index(
    tmp_path, read_paths, shard_size
):
    shard_size(40_000)
    streams = [HEADER, *(pages(MANY[n : n + 100]) for n in range(0, 700, 100)), FOOTER]
    dump = tmp_path / "wiki-multistream1.xml-p1p700.bz2"
    dump.write_bytes(b"".join(bz2.compress(stream.encode()) for stream in streams))
    (tmp_path / "wiki-index.txt.bz2").write_bytes(bz2.compress(b"217:1:A\n217:2:B: c\n"))
    (tmp_path / "SHA256SUMS").write_text(f"{'0a' * 32}  {dump.name}\n")
    (tmp_path / "_SUCCESS").touch()
    for found in read_paths(dump), read_paths(tmp_path):
        assert len(found.plan.shards) >= 4
        assert found.plan.language == "en"
        assert found.paragraphs == paragraphs_of(MANY)
    assert found.report.left_out == {"multistream indexes": 1, "files of checksums": 1}
    assert not list(tmp_path.rglob("*.zst"))


def test_tiny_files_share_shards_in_order(tmp_path, read_paths, shard_size):
    shard_size(1000)
    for number in range(100):
        (tmp_path / f"part{number}").write_text(f"This is the text of file number {number}.")
    found = read_paths(tmp_path)
    assert len(found.plan.shards) == 4
    assert found.paragraphs == [f"This is the text of file number {n}." for n in range(100)]


def test_many_packed_files_are_not_unpacked_by_the_plan(tmp_path):
    paths = [tmp_path / f"{number}.xz" for number in range(10)]
    packed = lzma.compress(WRITERS["json-lines"](MANY).encode(), preset=0) * 60
    for path in paths:
        path.write_bytes(packed)
    assert len(plan_shards(paths, ReadOptions(), tmp_path / "scratch").shards) == 10
    assert not (tmp_path / "scratch").exists()
    assert len(plan_shards(paths[:1], ReadOptions(), tmp_path / "scratch").shards) > 2


def test_the_plan_does_not_depend_on_jobs(tmp_path, shard_size):
    shard_size(40_000)
    paths = [tmp_path / name for name in ("csv", "xml", "text")]
    for path in paths:
        path.write_bytes(gzip.compress(WRITERS[path.name](MANY).encode()))
    one, three = (plan_shards(paths, ReadOptions(), tmp_path / str(n), n) for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("group_rows", [100, 700])
def test_parquet_is_split_by_groups_and_rows(tmp_path, read_paths, shard_size, group_rows):
    pyarrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    shard_size(40_000)
    parquet.write_table(pyarrow.Table.from_pylist(records(MANY)), tmp_path / "x", group_rows)
    found = read_paths(tmp_path / "x")
    assert len(found.plan.shards) >= 4
    assert found.paragraphs == paragraphs_of(MANY)
    assert found.titles == [title for title, _ in MANY]


@pytest.mark.parametrize("packer", ["gz", "bz2"])
def test_a_file_that_packs_unusually_well_is_still_split(read, shard_size, packer):
    shard_size(200_000)
    line = " ".join(paragraphs_of(MANY[:3]))
    found = read(PACKERS[packer](f"{line}\n".encode() * (1_000_000 // len(line))))
    assert len(found.plan.shards) >= 4
    assert found.paragraphs == [line] * (1_000_000 // len(line))


@pytest.mark.parametrize("size", [40_000, 10_000_000])
@pytest.mark.parametrize("packer", ["gz", "bz2"])
def test_line_ends_after_streams_are_passed(read, shard_size, packer, size):
    shard_size(size)
    streams = [HEADER, pages(MANY[:200]), pages(MANY[200:400]), FOOTER]
    found = read(b"".join(PACKERS[packer](stream.encode()) + b"\r\n" for stream in streams))
    assert found.paragraphs == paragraphs_of(MANY[:400])


@pytest.mark.parametrize(
    ("packer", "keys", "staged"),
    [
        ("plain", "start end", []),
        ("gz", "staged part parts earlier_lines damage", ["input-0"]),
    ],
)
def test_a_shard_is_stored_under_fixed_keys(read, shard_size, tmp_path, packer, keys, staged):
    shard_size(40_000)
    shard = read(PACKERS[packer](WRITERS["text"](MANY).encode()), "corpus").plan.shards[0]
    stored = msgspec.to_builtins(shard)
    assert stored.keys() == {"pieces", "size"}
    assert stored["pieces"][0].keys() == {"file", "size", "layout", *keys.split()}
    assert list(stored["pieces"][0]["layout"]) == ["text", {}, "utf-8", True]
    assert msgspec.convert(stored, Shard) == shard
    assert (shard.files, shard.staged) == ([str(tmp_path / "corpus")], staged)


def test_an_unknown_format_is_refused_even_when_skipping(read):
    with pytest.raises(InputError, match="--format cannot be 'x'. Choose from bnc, cirrus, "):
        read("Some text.", format="x", on_error="skip")
