"""The same text gives the same counts, whatever file it comes in."""

import unicodedata

import numpy as np
import pytest

from phrasespace import build
from tests.corpora.readers.samples import PACKERS, WRITERS, articles, records

pytestmark = pytest.mark.slow

PAIRS = articles(40)
SETTINGS = {"min_count": 2, "skip_top": 0, "max_n": 2, "dim": 8, "lemmatiser": "none"}


def built(folder, data):
    path = folder / "my corpüs"
    path.write_bytes(data)
    return build(path, folder / "space", jobs=1, quiet=True, **SETTINGS)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return built(tmp_path_factory.mktemp("text"), WRITERS["text"](PAIRS).encode())


def assert_same_counts(space, expected):
    assert len(expected.keys) > 100
    assert (space.keys, space.contexts) == (expected.keys, expected.contexts)
    assert np.array_equal(space.counts().toarray(), expected.counts().toarray())


# CoNLL-U brings its own words, which need not be the tokeniser's.
@pytest.mark.parametrize("name", [name for name in WRITERS if name != "conllu"])
def test_formats_agree_however_they_are_saved(tmp_path, expected, name):
    text = unicodedata.normalize("NFD", f"\n{WRITERS[name](PAIRS)}\n\n").replace("\n", "\r\n")
    assert_same_counts(built(tmp_path, PACKERS["gz"](text.encode("utf-16"))), expected)


def test_conllu_agrees_when_its_words_do(tmp_path, expected):
    lines = [line for _, paragraphs in PAIRS for line in paragraphs]
    pairs = [("", [" ".join(words) for words in expected.parts.analyser.analyse(lines)])]
    assert_same_counts(built(tmp_path, WRITERS["conllu"](pairs).encode()), expected)


def test_parquet_agrees(tmp_path, expected):
    frame = pytest.importorskip("pandas").DataFrame(records(PAIRS))
    pytest.importorskip("pyarrow")
    assert_same_counts(built(tmp_path, frame.to_parquet()), expected)


def test_a_declared_language_that_cannot_be_used_says_where_it_came_from(tmp_path):
    (tmp_path / "a.html").write_text("<html lang=fo><p>Hús.</p>", encoding="utf-8")
    with pytest.raises(ValueError, match="a.html declares .* 'fo'.*--language"):
        build(tmp_path / "a.html", tmp_path / "space", lemmatiser="snowball", jobs=1, quiet=True)
