import bz2
import gzip
import lzma
import pickle
import re
import zipfile

import numpy as np
import pytest

from corpora.errors import InputError
from vectors.formats import load_vectors, text_vectors
from vectors.parts import Text

KEYS = ["the", "dog", "café", "1999"]
VALUES = np.array([[0.5, -1, 2], [1.25, 0, -3], [4, 0.125, 6], [7, 8, -0.75]], np.float32)
GLOVE = "the 0.5 -1 2\ndog 1.25 0 -3\ncafé 4 0.125 6\n1999 7 8 -0.75\n"
WORD2VEC = "4 3\n" + GLOVE


def binary(keys=KEYS, values=VALUES, ending=b"\n"):
    rows = [k.encode() + b" " + v.tobytes() + ending for k, v in zip(keys, values, strict=True)]
    return b"%d %d\n" % values.shape + b"".join(rows)


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, name="vectors"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vectors(tmp_path / name)

    return write_and_load


def table(rows):
    return rows.vectors.matrix(np.arange(rows.keys.row_count), "projected")


SAVED = {
    "glove": GLOVE,
    "word2vec": WORD2VEC,
    "trailing spaces": WORD2VEC.replace("\n", " \n"),
    "no last line end": GLOVE.rstrip(),
    "crlf and bom": "\ufeff" + WORD2VEC.replace("\n", "\r\n"),
    "cr": WORD2VEC.replace("\n", "\r"),
    "blank lines": "\n" + WORD2VEC.replace("\n", "\n\n"),
    "double spaces": GLOVE.replace(" ", "  "),
    "tabs": GLOVE.replace(" ", "\t"),
    "title": "My vectors\n" + GLOVE,
    "quoted keys": re.sub(r"(?m)^\S+", r'"\g<0>"', GLOVE),
    "all quoted": re.sub(r"\S+", r'"\g<0>"', GLOVE).replace(" ", ","),
    "csv": "word,x,y,z\n" + GLOVE.replace(" ", ","),
    "pandas": "word,0,1,2\n" + GLOVE.replace(" ", ","),
    "decimal commas": GLOVE.replace(" ", ";").replace(".", ","),
    "utf-16": WORD2VEC.encode("utf-16"),
    "utf-16 with no mark": GLOVE.encode("utf-16-be"),
    "utf-32": WORD2VEC.encode("utf-32"),
    "cp1252": GLOVE.encode("cp1252"),
    "binary": binary(),
    "binary without line ends": binary(ending=b""),
    "gz": gzip.compress(binary()),
    "bz2": bz2.compress(WORD2VEC.encode()),
    "gz and a line end": gzip.compress(GLOVE.encode()) + b"\n",
    "xz": lzma.compress(GLOVE.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(load, form):
    rows = load(SAVED[form])
    assert rows.keys.tolist() == KEYS
    np.testing.assert_array_equal(table(rows), VALUES)


@pytest.mark.parametrize("form", ["glove", "trailing spaces", "crlf and bom", "tabs"])
def test_ordinary_files_need_no_parsing_by_line(load, monkeypatch, form):
    monkeypatch.delattr(text_vectors, "_parse_carefully")
    assert load(SAVED[form]).keys.tolist() == KEYS


def test_a_zip_of_one_file_and_a_plain_npz(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("v.txt", GLOVE)
    np.savez(tmp_path / "v.npz", keys=np.array(KEYS), vectors=VALUES.astype(float))
    for name in ("v.zip", "v.npz"):
        rows = load_vectors(tmp_path / name)
        assert rows.keys.tolist() == KEYS
        np.testing.assert_array_equal(table(rows), VALUES)


@pytest.mark.parametrize("width", [1, 2, 50])
@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_reads_what_gensim_writes(tmp_path, options, width):
    written = pytest.importorskip("gensim").models.KeyedVectors(width)
    keys = ["new_york", "naïve", "nan", "%20", '"', *(f"w{number}" for number in range(300))]
    written.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), width)))
    written.save_word2vec_format(tmp_path / "v", **options)
    rows = load_vectors(tmp_path / "v")
    assert rows.keys.tolist() == keys
    np.testing.assert_array_equal(table(rows), written.vectors)


@pytest.mark.parametrize("form", ["binary", "utf-8", "utf-16"])
def test_rows_run_across_the_chunks_of_a_large_file(load, form):
    values = np.random.default_rng(0).integers(10**6, size=(2200, 500)).astype(np.float32)
    keys = [f"é{number}" for number in range(len(values))]
    rows = zip(keys, values.astype(int).tolist(), strict=True)
    lines = (f"{key} {' '.join(map(str, row))}\n" for key, row in rows)
    content = binary(keys, values) if form == "binary" else "".join(lines).encode(form)
    assert len(content) > 4 << 20
    loaded = load(content)
    assert loaded.keys.tolist() == keys and np.array_equal(table(loaded), values)


def test_a_cut_character_spoils_no_other_key(load):
    assert load("café 1 2\n".encode() + b"na\xc3 3 4\n").keys.tolist() == ["café", "na\ufffd"]


@pytest.mark.slow
def test_binary_is_recognised_whatever_bytes_its_floats_hold(load):
    generator = np.random.default_rng(0)
    for _ in range(300):
        shape = generator.integers(1, 4), generator.integers(2, 5)
        values = generator.normal(size=shape).astype(np.float32)
        values.view(np.uint8)[:, ::4] = generator.choice(list(b"\n \r\t0"), shape)
        values[-1, -1] = -1.1
        np.testing.assert_array_equal(table(load(binary(KEYS[: shape[0]], values))), values)


@pytest.mark.parametrize("key", [". . .", "at a@b.org", "\xa0", "a\xa0b", "a\x85", "\u2028", "#"])
@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_odd_tokens_stay_whole(load, key, header):
    rows = load(f"{header}a 1 2\n{key} 3 4\nb 5 6\n")
    assert (rows.keys.tolist(), rows.keys.word_count) == (["a", key, "b"], 3)
    assert table(rows).tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize("width", [255, 256, 257, 600])
def test_wide_rows_with_odd_keys(load, separator, width):
    values = np.arange(2 * width).reshape(2, width).tolist()
    rows = zip(["1999", "a 1_0"], values, strict=True)
    loaded = load("".join(separator.join(map(str, [key, *row])) + "\n" for key, row in rows))
    assert (loaded.keys.tolist(), table(loaded).tolist()) == (["1999", "a 1_0"], values)


def test_the_first_of_duplicates_wins(load):
    rows = load("a 1 2\nb 3 4\na 5 6\n")
    assert (rows.keys.tolist(), table(rows).tolist()) == (["a", "b"], [[1, 2], [3, 4]])


def test_words_are_found_in_any_case_or_inflection(load):
    rows = load("house 1 2\nParis 3 4\nnew_york 5 6\nus 7 8\nUS 9 1\n")
    asked = ["Houses", "paris", "New York", "us", "US", "dog"]
    assert [Text(rows, key).row for key in asked] == [0, 1, 2, 3, 4, None]


BAD = {
    "short row": (GLOVE.replace(" -3", ""), "line 2: 'dog' has 2 values, but line 1 has 3"),
    "long row": (WORD2VEC.replace(" -3", " -3 4"), "line 3: 'dog' has 4 values"),
    "cut in a row": (GLOVE[:-7], "line 4.*truncated"),
    "cut after a row": (WORD2VEC.rpartition("1999")[0], "line 4.*after 3 rows.*truncated"),
    "more rows than promised": ("3 3\n" + GLOVE, "line 5.*says 3"),
    "header alone": ("4 3\n", "line 1.*truncated"),
    "not a number": (GLOVE.replace("0.125", "0.1x"), "line 3: '0.1x' is not a number"),
    "bad first row": (GLOVE.replace("-1 2", "-1 x"), "line 1: 'x' is not a number"),
    "bad in mid first row": (GLOVE.replace("-1 2", "x 2"), "line 1: 'x' is not a number"),
    "nan": (GLOVE.replace("0.125", "nan"), "line 3: 'nan' is not a finite"),
    "too large": (GLOVE.replace("0.125", "1e50"), "line 3: '1e50' is not a finite"),
    "empty": ("", "is empty"),
    "prose": ("Some text.\nMore of it.\n", "line 1: expected a word and its values"),
    "cut binary": (binary()[:-5], "row 4.*truncated"),
    "huge promise": (binary().replace(b"4 3", b"999999999999 3", 1), "row 5.*truncated"),
    "binary nan": (binary(values=VALUES * np.float32("nan")), "row 1.*not a finite"),
    "cut gzip": (gzip.compress(GLOVE.encode())[:-9], "cut short"),
    "sparse": ("2 5\nmill 0:0.5 3:0.1\nrye 1:0.2\n", "line 2: these are sparse.*index:value"),
    "sparse counts": ("mill\t0:5\t3:1\nrye\t1:2\n", "line 1: these are sparse"),
    "a time of day": ("We met at 12:30\n", "line 1: expected a word and its values"),
    "endless row": (GLOVE + "w" + " 1" * 1_100_000, "line 5: more than 1,000,000 fields"),
    "endless prose": ("a," * 1_100_000 + "\n", "line 1: more than 1,000,000 fields"),
    "endless binary row": (binary().replace(b"4 3", b"4 999999999", 1), "line 1.*the limit is"),
    "pickle": (pickle.dumps(KEYS), "a pickle"),
    "fasttext model": (b"\xba\x16\x4f\x2f" + bytes(99), "fastText model"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_files_name_the_place(load, fault):
    content, message = BAD[fault]
    with pytest.raises(InputError, match=f"vectors.*{message}"):
        load(content)


def test_a_bad_row_deep_in_a_file_has_its_own_number(load):
    lines = [f"w{number} 1 2" for number in range(5000)]
    lines[3210] += " 3"
    with pytest.raises(InputError, match="line 3211: 'w3210' has 3 values"):
        load("\n".join(lines))


def test_an_npz_with_objects_is_not_unpickled(tmp_path):
    np.savez(tmp_path / "v.npz", keys=np.array(KEYS, object), vectors=VALUES)
    with pytest.raises(InputError, match="`keys` cannot be read"):
        load_vectors(tmp_path / "v.npz")
