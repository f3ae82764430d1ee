import pytest

from corpora.errors import InputError, MissingFileError
from corpora.files import as_utf8, open_binary, open_text, read_lines
from tests.corpora.readers.samples import PACKERS

COMPRESSIONS = [name for name in PACKERS if name != "plain"]


@pytest.mark.parametrize("name", PACKERS)
def test_streams_are_read_end_to_end(saved, name):
    parts = [b"a" * 3_000_000, b"", b"tail"]
    with open_binary(saved(b"".join(map(PACKERS[name], parts)))) as file:
        assert file.read() == b"".join(parts)


@pytest.mark.parametrize("name", COMPRESSIONS)
def test_a_damaged_later_stream_is_not_taken_for_the_end(saved, name):
    stream = PACKERS[name](b"some text")
    for rest, fault in (stream[:-2], "cut short"), (b"x" + stream[1:], "corrupt"):
        with open_binary(saved(stream + rest)) as file, pytest.raises(InputError, match=fault):
            file.read()


@pytest.mark.parametrize("padding", [b"\n", b"\r\n", b" \n\0\0", b"\x1a", b"\n" * 70_000], ids=len)
@pytest.mark.parametrize("name", COMPRESSIONS)
def test_padding_is_passed_and_hides_no_damage(saved, name, padding):
    padded = PACKERS[name](b"text") + padding
    with open_binary(saved(padded * 2)) as file:
        assert file.read() == b"texttext"
    for rest in padded[:3], b"\n" + padded[1:], b"more text":
        with open_binary(saved(padded + rest)) as file, pytest.raises(InputError, match="archive"):
            file.read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_the_same_however_they_are_saved(saved, encoding, line_end):
    path = saved("café\n\nb\u2028c\n".replace("\n", line_end).encode(encoding))
    assert list(read_lines(path)) == [(1, "café"), (2, ""), (3, "b\u2028c")]


def test_a_line_end_across_two_chunks_counts_once(saved):
    path = saved(b"a" * ((1 << 20) - 1) + b"\r\nb")
    assert list(read_lines(path))[1:] == [(2, "b")]


def test_another_encoding_is_placed_and_can_be_named(saved):
    path = saved("one\ncafé\n".encode("cp1252"))
    with pytest.raises(InputError, match="line 2: the bytes are not UTF-8.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "cp1252"))[1] == (2, "café")


def test_what_is_not_a_text_file(saved, tmp_path, monkeypatch):
    monkeypatch.setattr("corpora.files.read.MAX_LINE_BYTES", 1 << 20)
    for content, message in (bytes(range(256)), "binary"), (b"a" * (3 << 20), "longer than 1 MiB"):
        with pytest.raises(InputError, match=message):
            list(read_lines(saved(content)))
    with pytest.raises(InputError, match="is a folder"):
        open_binary(tmp_path)
    with pytest.raises(MissingFileError):
        open_binary(tmp_path / "absent")


WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
UNMARKED = {
    "one word": "ab",
    "symbols": "a|b;;--==**%%$$\n#$%^&*(){}[]<>\n" * 9,
    "Russian": "Кошка сидела на ковре, и это хорошо.\n" * 90,
    "colour codes": "\x1b[31mno\x1b[0m \x1b[1;32mok\x1b[0m\n" * 50,
    "private characters": "a \ue000\ue001 \x7f\x85 \u200b\u200b\n" * 50,
    "several scripts": "cat кот 猫 γάτα قط\n" * 9,
    "half an emoji where the sample ends": "word " * 409 + "ab😀 and more\n",
}


@pytest.mark.parametrize("encoding", WIDE)
@pytest.mark.parametrize("name", UNMARKED)
def test_wide_text_needs_no_mark(saved, name, encoding):
    with open_text(saved(UNMARKED[name].encode(encoding))) as file:
        assert file.read() == UNMARKED[name]


@pytest.mark.parametrize("content", [bytes(5000), b"Some text. " * 300 + bytes(900)], ids=len)
def test_zeros_alone_do_not_make_wide_text(saved, content):
    with pytest.raises(InputError, match="binary file"):
        list(read_lines(saved(content)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", *WIDE])
def test_any_unicode_comes_as_utf8_however_it_is_cut(encoding):
    text = "café 0.5 -1\r\n😀 2 3\r\n" * 5000
    data = text.encode(encoding)
    chunks = (data[at : at + 999] for at in range(0, len(data), 999))
    assert b"".join(as_utf8(chunks)) == text.encode()


@pytest.mark.parametrize("data", [b"", b"caf\xe9 1\n", b"1 2\ncat \0\0\x80?\0\0\0\0\n\n"])
def test_other_bytes_are_not_recoded(data):
    assert b"".join(as_utf8(iter([data]))) == data
