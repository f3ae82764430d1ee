import random
import sys

import pytest

from corpora.errors import InputError
from corpora.readers.inputs import ReadOptions
from tests.corpora.readers.samples import (
    FOOTER,
    HEADER,
    PACKERS,
    WRITERS,
    articles,
    page,
    paragraphs_of,
    records,
)

pytestmark = pytest.mark.slow

MANY = articles(700)
GOOD = page("Good", "It is.")
BROKEN = {
    "mismatched tag": ("xml", "</title>", "</titel>", "broken XML"),
    "unknown entity": ("xml", "<text>", "<text>&nbsp;", 'broken XML in the page "Title'),
    "page not opened": ("xml", "<page>", "<pgae>", "'<pgae>' stands outside any page"),
    "XML encoding": ("xml", "<text>", "<text>\udce9", "--encoding"),
    "JSON syntax": ("json-lines", '"text":', '"text"', "not valid JSON"),
    "JSON field": ("json-lines", '"text":', '"body":', 'no field "text".*"body".*--text-field'),
    "JSON type": ("json-lines", '"text":', '"text": {}, "b":', "is not text"),
    "JSON depth": ("json-lines", '"text":', '"text":' + "[" * 100_000, "nested too deeply"),
    "JSON encoding": ("json-lines", "The", "\udce9", "--encoding"),
    "text encoding": ("text", "The", "\udce9", "--encoding"),
    "binary in text": ("text", "The", "\0\0", "binary data"),
    "CSV encoding": ("csv", "The", "\udce9", "--encoding"),
    "CSV width": ("csv", ',"Title', ',,"Title', "the header has 3 fields and this row 4"),
    "CoNLL-U": ("conllu", "\t_", "", "not a CoNLL-U word"),
    "doc not opened": ("docs", "<doc", "<dog", "outside any <doc>"),
}


@pytest.mark.parametrize("packer", ["plain", "bz2", "gz"])
@pytest.mark.parametrize("case", BROKEN)
def test_a_bad_record_is_placed_or_skipped(read, shard_size, case, packer):
    shard_size(40_000)
    name, old, new, message = BROKEN[case]
    pairs = MANY[:100] if name == "conllu" else MANY[:400]
    text = WRITERS[name](pairs)
    at = text.index(old, len(text) * 9 // 10)
    data = (text[:at] + new + text[at + len(old) :]).encode("utf-8", "surrogateescape")
    place = f"my corpüs, line {text.count(chr(10), 0, at) + 1:,}: "
    with pytest.raises(InputError, match=f"{place}.*{message}.*--on-error skip"):
        read(PACKERS[packer](data))
    found = read(PACKERS[packer](data), on_error="skip")
    records_in_all = len(paragraphs_of(pairs) if name in ("text", "conllu") else pairs)
    assert (found.report.skipped, found.report.documents) == (1, records_in_all - 1)
    assert place in found.report.notes()[-1]


@pytest.mark.parametrize("size", [7, 60, 10_000])
@pytest.mark.parametrize(
    ("rest", "message", "kept"),
    [
        (GOOD, "cut short", 1),
        (GOOD + GOOD[:40], "cut short", 1),
        (GOOD.replace("</page>", "") + GOOD + FOOTER, "has no </page>", 1),
        (GOOD + "rubbish" + GOOD + FOOTER, "'rubbish", 2),
        (GOOD + FOOTER + "rubbish", "'rubbish", 1),
    ],
)
def test_broken_xml_is_found_once_wherever_the_cuts_fall(
    read, shard_size, size, rest, message, kept
):
    shard_size(size)
    report = read(HEADER + rest, on_error="skip").report
    assert (report.skipped, report.documents) == (1, kept)
    assert message in report.first_faults[0]


@pytest.mark.parametrize("size", [40_000, 10_000_000])
@pytest.mark.parametrize("name", ["xml", "json-lines", "csv"])
@pytest.mark.parametrize("packer", ["gz", "bz2", "xz", "zstd"])
def test_a_truncated_archive(read, shard_size, packer, name, size):
    shard_size(size)
    data = PACKERS[packer](WRITERS[name](MANY).encode())
    data = data[: len(data) * 9 // 10]
    with pytest.raises(InputError, match=f"corpüs, byte {len(data):,}: the archive is cut short"):
        read(data)
    found = read(data, on_error="skip")
    assert found.report.skipped == 1
    assert len(found.documents) > 400
    assert found.paragraphs == paragraphs_of(MANY[: len(found.documents)])


@pytest.mark.parametrize("packer", ["gz", "bz2", "xz", "zstd"])
def test_no_flipped_byte_passes_unnoticed(read, packer):
    data = PACKERS[packer](WRITERS["text"](MANY[:20]).encode())
    for at in random.Random(0).sample(range(10, len(data) - 1), 40):
        with pytest.raises(InputError, match="corpüs, byte .*: the archive is"):
            read(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])


@pytest.mark.parametrize("size", [20_000, 150_000, 10_000_000])
@pytest.mark.parametrize("name", ["xml", "json-lines"])
def test_reading_goes_on_after_a_corrupt_bz2_block(read, shard_size, name, size):
    shard_size(size)
    data = bytearray(PACKERS["bz2"](WRITERS[name](MANY).encode()))
    data[len(data) // 2] ^= 0x55
    found = read(bytes(data), on_error="skip")
    titles = [title for title, _ in MANY]
    lost = [n for n, title in enumerate(titles) if title not in found.titles]
    assert found.report.skipped == 1
    assert lost[0] > 0 and lost[-1] < 699 and len(lost) < 300
    assert found.titles == titles[: lost[0]] + titles[lost[-1] + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (random.Random(0).randbytes(5000), "binary file"),
        (b"%PDF-1.7 x", "a PDF"),
        (b"PK\x03\x04", "the archive is cut short"),
        ("<?xml version='1.0'?><feed/>", "root is not <mediawiki>"),
        ("id,body\n1,Some words\n2,More words\n", 'line 1: there is no field "text".*"body"'),
        ("sep=,\nid,body,n\n1,Some words,2\n", 'line 2: there is no field "text"'),
        ("id\tbody\n1\tSome words\n", 'line 1: there is no field "text"'),
        ('id,body\n1,"' + "A long book.\n" * 500 + '"\n', 'line 1: there is no field "text"'),
        ('id,text\n1,"Never closed\n', "line 2: a quoted field is not closed"),
        ('[{"text": "a"},\n{"text": }]', "line 2: not valid JSON"),
        ('<doc id="1">\nCut short', "line 1: this <doc> has no </doc>"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_unusable_file_stops_the_run_or_is_skipped(tmp_path, read, read_paths, content, message):
    with pytest.raises(InputError, match=f"corpüs.*{message}"):
        read(content)
    (tmp_path / "z").write_text("Good text.")
    found = read_paths(tmp_path, on_error="skip")
    assert (found.paragraphs[-1], found.report.skipped) == ("Good text.", 1)


def test_bad_parquet(tmp_path, read, monkeypatch):
    pyarrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.Table.from_pylist(records(MANY[:5])), tmp_path / "x")
    data = (tmp_path / "x").read_bytes()
    with pytest.raises(InputError, match='no field "body"; the fields are "title", "text"'):
        read(data, text_fields=("body",))
    with pytest.raises(InputError, match="corpüs: the Parquet file is cut short"):
        read(data[:-20])
    assert read(data[:-20], on_error="skip").report.skipped == 1
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"pip install .*\[parquet\]"):
        read(data)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "The input is empty"),
        (HEADER + FOOTER, "The input is empty"),
        (HEADER + page("A", "#REDIRECT [[B]]") + FOOTER, "redirects: 1"),
        (HEADER + page("Talk:A", "x.", "") + FOOTER, "outside the main namespace: 1"),
        ("616:10:AccessibleComputing\n", "multistream indexes: 1"),
    ],
)
def test_zero_documents_are_explained(read, content, why):
    with pytest.raises(InputError, match=why):
        read(content).report.check()


def test_a_misspelt_second_field_is_noticed(read):
    report = read('{"head": "a", "body": "b"}', text_fields=("head", "bdy")).report
    with pytest.raises(InputError, match='no record has a field "bdy"'):
        report.check()


def test_only_the_first_faults_are_listed(read):
    notes = read('{"text": "a"}\n' + "{\n" * 25, on_error="skip").report.notes()
    assert (notes[0], notes[-1]) == ("Places skipped as unreadable: 25", "  and 15 more")


@pytest.mark.parametrize("wrong", [{"lines": "x"}, {"on_error": "x"}, {"encoding": "x"}])
def test_bad_options(wrong):
    with pytest.raises(InputError, match="'x'"):
        ReadOptions(**wrong)


@pytest.mark.parametrize("name", WRITERS)
def test_mangled_files_are_skipped_without_a_crash(read, shard_size, name):
    shard_size(700)
    rng = random.Random(name)
    sound = WRITERS[name](articles(5)).encode()
    for _ in range(40):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 30)] = rng.choices(b'<>/"{}[],\t\n\r&\\\xff\0', k=2)
        found = read(bytes(data), on_error="skip")
        assert found.documents or found.report.skipped
        assert "".join(found.titles + found.paragraphs).encode().count(b"\0") == 0
