import gzip
import io
import random
import tarfile
import zipfile

import pytest

from corpora.errors import InputError
from corpora.files import archives
from tests.corpora.readers.samples import (
    PACKERS,
    WRITERS,
    articles,
    paragraphs_of,
    records,
    workbook,
)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(None, "w", data := io.BytesIO()) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return data.getvalue()


ARCHIVERS = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": lambda files: PACKERS["gz"](tarred(files)),
    "tar.xz": lambda files: PACKERS["xz"](tarred(files)),
}


@pytest.fixture(params=ARCHIVERS)
def pack(request):
    return ARCHIVERS[request.param]


def test_members_come_in_natural_order_without_clutter(read, pack, tmp_path):
    found = read(
        pack(
            {
                "./c/10.txt": "Four.",
                "c/9.gz": gzip.compress(b'{"text": "Three.", "n": 1}'),
                "c/2.zip": zipped({"in/b.xlsx": workbook({"A": [["text"], ["Two."]]})}),
                "../../c.html": "<html lang=de><p>One.",
                "c/README.md": "No.",
                "__MACOSX/c/._10.txt": b"\0\5\26\7",
                "c/logo.png": b"\x89PNG\0\0",
            }
        )
    )
    assert found.paragraphs == ["One.", "Two.", "Three.", "Four."]
    assert [each.fields["file"] for each in found.documents] == [
        "c.html",
        "b.xlsx",
        "9.gz",
        "10.txt",
    ]
    assert (found.plan.language, found.report.left_out.total()) == ("de", 1)
    assert not list(tmp_path.rglob("c.html"))


@pytest.mark.parametrize("archiver", ["zip", "tar.gz"])
def test_large_archives_of_every_format_are_shared(read, shard_size, archiver):
    shard_size(3000)
    pairs = articles(30)
    found = read(ARCHIVERS[archiver]({name: write(pairs) for name, write in WRITERS.items()}))
    assert found.paragraphs == paragraphs_of(pairs) * len(WRITERS)
    assert len(found.plan.shards) > 2 * len(WRITERS)


def test_parquet_in_an_archive(read):
    frame = pytest.importorskip("pandas").DataFrame(records(articles(5)))
    pytest.importorskip("pyarrow")
    assert read(zipped({"a": frame.to_parquet()})).paragraphs == paragraphs_of(articles(5))


def test_many_small_archives_and_joined_tars(tmp_path, read_paths):
    for n in range(20):
        (tmp_path / str(n)).write_bytes(tarred({"b": f"B{n}"}) + tarred({"a": f"A{n}"}))
    assert read_paths(tmp_path).paragraphs == [f"{x}{n}" for n in range(20) for x in "AB"]


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"text": "A"}\n{"text"', ", line 2: not valid JSON"), ("%PDF-1.7", " is not a text file")],
)
def test_a_fault_names_the_member(read, pack, content, message):
    data = pack({"d/bad": content, "good": "Good."})
    with pytest.raises(InputError, match=f"corpüs: d/bad{message}"):
        read(data)
    found = read(data, on_error="skip")
    assert (found.paragraphs[-1], found.report.skipped) == ("Good.", 1)


def test_no_cut_passes_unnoticed(read, pack):
    data = pack({name: WRITERS["text"](articles(3)) for name in ("a", "README", "b.png", "c")})
    end = len(data.rstrip(b"\0"))
    for size in [*range(512, end, 512), end - 1]:
        with pytest.raises(InputError, match="corpüs.*the archive is cut short"):
            read(data[:size])
        assert read(data[:size], on_error="skip").report.skipped == 1


def test_mangled_archives_do_not_crash(read, pack):
    sound, rng = pack({"a": "One.", "b": workbook({"A": [["text"], ["Two."]]})}), random.Random(0)
    for _ in range(25):
        data = bytearray(sound)
        data[rng.randrange(len(sound.rstrip(b"\0")))] ^= 0x55
        found = read(bytes(data), on_error="skip")
        assert len(found.documents) == 2 or found.report.skipped


def test_limits(read, monkeypatch):
    nested = zipped({"b": tarred({"c": zipped({"d": "Deep."})})})
    assert read(nested).paragraphs == ["Deep."]
    with pytest.raises(InputError, match="corpüs: a: b: c: archives are nested more than 3 deep"):
        read(zipped({"a": nested}))
    monkeypatch.setattr(archives, "MIN_ALLOWED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="more than 500 times its size"):
        read(zipped({"a": zipped({"b": "a\n" * 2_000_000})}))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        read(nested)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no corpus files"),
        ({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}, "no xlsx workbook"),
        ({"mimetype": "application/epub+zip"}, "no xlsx workbook"),
    ],
)
def test_zips_that_hold_no_corpus(read, files, message):
    with pytest.raises(InputError, match=message):
        read(zipped(files))
