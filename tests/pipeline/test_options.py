import argparse
import unicodedata

import pytest

from corpora.errors import InputError
from pipeline.launcher import add_build_arguments, given_arguments
from pipeline.options import read_config, resolve_settings, split_options
from vectors.counting import ContextBlock


def from_flags(*flags):
    parser = argparse.ArgumentParser()
    add_build_arguments(parser)
    return given_arguments(parser.parse_intermixed_args(flags))


def test_the_defaults_are_the_papers():
    settings = resolve_settings({})
    assert (settings.contexts, settings.skip_top, settings.min_count) == (10_000, 25, 51)
    assert (settings.weighting, settings.projection, settings.dim) == ("ttest", "random", 4096)
    assert (settings.max_n, settings.ngram_threshold) == (4, 51)
    assert settings.blocks == (ContextBlock(),)


def test_given_settings_overrule_the_preset():
    settings = resolve_settings({"preset": "best", "dim": 50, "window": 0, "join": "none"})
    assert (settings.projection, settings.dim, settings.blocks) == ("svd", 50, (ContextBlock(),))


def test_some_defaults_follow_other_settings():
    assert resolve_settings({"projection": "svd"}).dim == 300
    assert resolve_settings({"pretokenised": True}).lemmatiser == "none"
    assert resolve_settings({"min_count": 7}).ngram_threshold == 7


@pytest.mark.parametrize(
    "given, message",
    [
        ({"dim": 0}, "--dim must be a whole number from 1 to 65,536, not 0"),
        ({"dim": 2.5}, "--dim must be"),
        ({"dim": True}, "--dim must be"),
        ({"max_n": "five"}, "--max-n must be a whole number from 1 to 4, not 'five'"),
        ({"seed": -1}, "--seed must be"),
        ({"smoothing": "nan"}, "--smoothing must be"),
        ({"weighting": "tfidf"}, "one of ttest, "),
        ({"memory": "lots"}, "such as 4G"),
        ({"join": "window=2,sideways"}, "--join must be"),
        ({"join": "sentence,directional"}, "--join must be"),
        ({"subsample": 1e-4}, "--subsample needs a window"),
        ({"min_cuont": 3}, "Did you mean min_count"),
        ({"stopwords": "no-such-file"}, "no such file"),
    ],
)
def test_a_bad_setting_says_what_is_allowed(given, message):
    with pytest.raises(InputError, match=message):
        resolve_settings(given)


@pytest.mark.parametrize("size", ["2G", "2gb", "2048M", "2 GiB", 2**31])
def test_sizes(size):
    assert split_options({"memory": size})[1].memory == 2**31


TOML = """# Réglages
inputs = ["café.txt"]
min-count = 5

[projection]
Dim = 32
projection = "SVD"
"""


@pytest.mark.parametrize(
    "saved",
    [
        TOML.encode(),
        TOML.encode("utf-8-sig"),
        TOML.replace("\n", "\r\n\r\n").encode(),
        TOML.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_toml_as_people_save_it(tmp_path, saved):
    path = tmp_path / unicodedata.normalize("NFD", "mes réglages.toml")
    path.write_bytes(saved)
    expected = {"inputs": [str(tmp_path / "café.txt")], "min_count": 5, "projection": "svd"}
    assert from_flags("--config", str(path)) == {**expected, "dim": 32, "config": str(path)}
    assert from_flags("--config", str(path), "--dim", "8") == {
        **expected,
        "dim": "8",
        "config": str(path),
    }


@pytest.mark.parametrize(
    "text, message",
    [
        ("dim = 3\nmin_cont = 4", "line 2: there is no setting 'min_cont'. Did you mean min_count"),
        ("\n\ndim = -3", "line 3: --dim must be"),
        ("dim = 3\nweighting = ppmi", "not valid TOML.*line 2"),
        ("min-count = 3\nmin_count = 4", "line 2: min_count is set twice"),
        ("out = 3", "line 1: out must be a path"),
        ("[wieghting]\n[other]\nsmothing = 1", "line 3: .* Did you mean smoothing"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_toml_names_the_line(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=f"s.toml.*{message}"):
        read_config(tmp_path / "s.toml")


@pytest.mark.parametrize(
    "text", ["of\nthe\n", "# mine\r\n\r\nthe \r\nof | a preposition", "the, of", '"the";"of"']
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_stop_lists_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "stop.txt").write_bytes(text.encode(encoding))
    assert resolve_settings({"stopwords": tmp_path / "stop.txt"}).stopwords == ("of", "the")
