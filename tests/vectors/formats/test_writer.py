import shutil
import sys

import numpy as np
import pytest

from corpora.errors import InputError, UnknownKeyError
from vectors.explore.nearest import neighbours
from vectors.formats import Export, export, load_vectors, to_gensim
from vectors.formats.description import Description, escape, unescape
from vectors.formats.file_vectors import file_parts
from vectors.formats.selection import select
from vectors.parts import Text
from vectors.rows import VIEWS
from vectors.space import parts_of

pytestmark = pytest.mark.slow

GENSIM_OPTIONS = {"word2vec": {}, "word2vec-binary": {"binary": True}, "glove": {"no_header": True}}


@pytest.fixture(scope="module")
def rows(sample_space):
    return parts_of(sample_space)


@pytest.fixture
def some(rows):
    """Words and n-grams, and their rows."""
    numbers = np.r_[0:10, rows.keys.word_count - 5 : rows.keys.word_count + 5]
    return [rows.keys.key(row) for row in numbers], numbers


def assert_same(found, expected):
    """Blocks of other sizes round differently."""
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * np.abs(expected).max())


def test_the_rule_for_spaces_is_reversible():
    generator = np.random.default_rng(0)
    for _ in range(3000):
        key = "".join(generator.choice(list("a _%5F20\t\n\xa0é"), generator.integers(1, 9)))
        assert unescape(escape(key)) == key
        assert len(escape(key).split()) == 1
    assert list(map(escape, ["new york", "new_york", "5%"])) == ["new_york", "new%5Fyork", "5%"]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_gensim_reads_each_export(rows, some, tmp_path, format, view):
    keys, numbers = some
    export(rows, tmp_path / "v", format, view=view, keys=keys)
    gensim = pytest.importorskip("gensim")
    read = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "v", **GENSIM_OPTIONS[format])
    assert read.index_to_key == [key.replace(" ", "_") for key in keys]
    assert_same(read.vectors, rows.vectors.matrix(numbers, view))


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.bin", "v.npz", "v.dm"])
def test_odd_keys_and_every_float_come_back_exactly(tmp_path, name):
    keys = ["new york", "new_york", "a\tb", "100%25", "é\xa0", '"a"', "12"]
    values = np.random.default_rng(0).integers(0, 2**32, (len(keys), 400), np.uint32).view("f4")
    values[~np.isfinite(values)] = 0
    np.savez(tmp_path / "source.npz", keys=keys, vectors=values)
    export(load_vectors(tmp_path / "source.npz"), tmp_path / name)
    read = load_vectors(tmp_path / name)
    assert read.keys.tolist() == keys
    np.testing.assert_array_equal(read.vectors.matrix(np.arange(len(keys)), "projected"), values)


@pytest.mark.parametrize("name", ["v.bin", "v.npz"])
def test_an_export_of_all_rows_behaves_as_the_space(rows, tmp_path, name):
    export(rows, tmp_path / name, among="all")
    read = load_vectors(tmp_path / name)
    assert (read.keys.tolist(), read.keys.word_count) == (
        list(rows.keys.tolist()),
        rows.keys.word_count,
    )
    assert read.analyser.stop_words == rows.analyser.stop_words
    assert read.analyse(["The houses were sold."]) == rows.analyse(["The houses were sold."])
    np.testing.assert_allclose(
        read.keys.word_probabilities(), rows.keys.word_probabilities(), rtol=1e-6
    )


def test_npz_keeps_integer_counts_and_contexts(rows, some, tmp_path):
    keys, numbers = some
    export(rows, tmp_path / "v.npz", view="counts", keys=keys)
    with np.load(tmp_path / "v.npz") as read:
        assert (read["keys"].tolist(), read["contexts"].tolist()) == (
            keys,
            list(rows.vectors.contexts),
        )
        np.testing.assert_array_equal(read["vectors"], rows.vectors.matrix(numbers, "counts"))


@pytest.mark.parametrize(("name", "view"), [("m", "counts"), ("m.sm", "weighted")])
def test_dissect_sparse_files_rebuild_the_matrix(rows, some, tmp_path, name, view):
    keys, numbers = some
    export(rows, tmp_path / name, "dissect", view=view, keys=keys)
    row_of, column_of = (
        {label: index for index, label in enumerate((tmp_path / file).read_text("utf-8").split())}
        for file in ("m.rows", "m.cols")
    )
    matrix = np.zeros((len(row_of), len(column_of)))
    for line in (tmp_path / "m.sm").read_text("utf-8").splitlines():
        row, column, value = line.split("\t")
        matrix[row_of[row], column_of[column]] += float(value)
    assert list(column_of) == list(rows.vectors.contexts)
    assert_same(matrix, rows.vectors.matrix(numbers, view))


def test_listed_keys_keep_their_spelling_and_unknown_ones_are_named(rows, tmp_path, caplog):
    export(rows, tmp_path / "v", keys=["Cities", "qqqzz", "war", "war"])
    read = load_vectors(tmp_path / "v")
    assert read.keys.tolist() == ["Cities", "war"]
    assert Text(read, "cities").row == 0
    assert_same(
        read.vectors.matrix([0], "projected"),
        rows.vectors.matrix(np.array([rows.keys.find("city")]), "projected"),
    )
    assert "1 of 3 keys" in caplog.text and "qqqzz" in caplog.text
    with pytest.raises(UnknownKeyError, match="None of the 1 keys"):
        export(rows, tmp_path / "none", keys=["qqqzz"])


def test_to_gensim_says_when_gensim_is_missing(rows, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(InputError, match="to_gensim needs gensim"):
        to_gensim(rows)


def test_to_gensim_answers_as_the_space(rows):
    vectors = to_gensim(rows, among="all")
    ngram = rows.keys.key(rows.keys.word_count)
    nearest = next(key for key, _ in neighbours(rows, "war", 9999) if rows.keys.find(key) < 99)
    assert len(vectors) == rows.keys.row_count
    assert_same(
        vectors[escape(ngram)],
        rows.vectors.matrix(np.array([rows.keys.word_count]), "projected")[0],
    )
    assert vectors.get_vecattr("war", "count") == rows.keys.frequency("war")
    assert vectors.most_similar("war", restrict_vocab=99)[0][0] == nearest


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.dm"])
def test_the_size_is_foretold(rows, tmp_path, name):
    planned = Export(rows, tmp_path / name)
    planned.write()
    assert planned.size == pytest.approx(planned.path.stat().st_size, rel=0.05)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.npz"])
def test_an_export_of_several_blocks_is_whole(rows, tmp_path, name):
    assert len(list(select(rows, "projected", "words", None).blocks())) > 1
    export(rows, tmp_path / name)
    loaded, numbers = load_vectors(tmp_path / name), np.arange(rows.keys.word_count)
    assert loaded.keys.tolist() == rows.keys.tolist()[: rows.keys.word_count]
    assert_same(
        loaded.vectors.matrix(numbers, "projected"), rows.vectors.matrix(numbers, "projected")
    )


def test_a_huge_export_is_announced_or_refused(tmp_path, monkeypatch, caplog):
    keys = [f"w{number}" for number in range(100_000)]
    rows = file_parts("big", keys, np.broadcast_to(np.float32(1), (len(keys), 3000)), Description())
    usage = shutil.disk_usage(tmp_path)._replace(free=10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(InputError, match="GB free"):
        export(rows, tmp_path / "v.npz")
    assert "Writing about" in caplog.text
    assert not list(tmp_path.iterdir())


def test_no_file_of_a_set_is_overwritten_unasked(rows, tmp_path):
    (tmp_path / "m.cols").write_text("mine")
    with pytest.raises(InputError, match="m.cols exists"):
        export(rows, tmp_path / "m.dm", keys=["war"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    export(rows, tmp_path / "m.dm", keys=["war"], force=True)
    assert len((tmp_path / "m.cols").read_text().split()) == rows.vectors.width("projected")


def test_a_stale_description_is_set_aside(rows, tmp_path, caplog):
    export(rows, tmp_path / "v", among="ngrams")
    (tmp_path / "v").write_text("a_b 1 2\n")
    assert load_vectors(tmp_path / "v").keys.tolist() == ["a_b"]
    assert "other keys" in caplog.text


@pytest.mark.parametrize("options", [{"format": "x"}, {"view": "x"}, {"among": "x"}, {"keys": "x"}])
def test_bad_options_are_named(rows, tmp_path, options):
    with pytest.raises(InputError, match="'x'"):
        export(rows, tmp_path / "v", **options)
