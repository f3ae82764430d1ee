import inspect
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from phrasespace import Space, build
from pipeline.launcher import launch
from pipeline.options import OPTIONS
from pipeline.stages import STAGES
from tests import slow
from tests.commanding import run

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = {"min_count": 5, "contexts": 30, "skip_top": 2, "dim": 16, "pretokenised": True}
FLAGS = ["--min-count", "5", "--contexts", "30", "--skip-top", "2", "--dim", "16", "--pretokenised"]


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return slow.write_corpus(tmp_path_factory.mktemp("ways") / "c.txt", slow.random_sentences(0))


@pytest.fixture(scope="module")
def expected(corpus):
    return build(corpus, corpus.with_name("expected"), jobs=1, **SETTINGS)


@pytest.mark.slow
def test_build_vectors(tmp_path, corpus, expected):
    python("-m", "pipeline.build_vectors", corpus, "-o", tmp_path, "--jobs", "2", *FLAGS)
    slow.assert_same_space(Space.load(tmp_path), expected)


def test_the_build_command_and_its_summary(tmp_path, corpus, expected):
    said = run("build", corpus, "-o", tmp_path, "--jobs", "1", *FLAGS, status=0)
    slow.assert_same_space(Space.load(tmp_path), expected)
    summary, progress = said.out, said.err
    tokens = len(corpus.read_text().split())
    for part in (f"{tokens:,} tokens", "documents", "n-grams", "on disk", "neighbours", *STAGES):
        assert part in summary
    assert "\r" not in progress


@pytest.mark.slow
def test_stages_one_by_one_take_their_settings_from_the_directory(tmp_path, corpus, expected):
    python("scripts/01_tokenise.py", corpus, "-o", tmp_path, *FLAGS)
    for number, stage in enumerate(list(STAGES)[1:], start=2):
        how = [f"scripts/0{number}_{stage}.py"] if number % 2 else ["-m", f"pipeline.{stage}"]
        python(*how, "-o", tmp_path)
    slow.assert_same_space(Space.load(tmp_path), expected)


@pytest.mark.parametrize("holder", [iter, lambda lines: pd.Series([None, *lines], dtype="string")])
def test_texts_from_python(tmp_path, corpus, expected, holder):
    texts = holder(corpus.read_text().splitlines())
    slow.assert_same_space(build(texts=texts, out=tmp_path, jobs=1, **SETTINGS), expected)
    assert not list(tmp_path.rglob("*.jsonl"))


def test_a_toml_file(tmp_path, corpus, expected):
    lines = [f"{name} = {str(value).lower()}" for name, value in SETTINGS.items()]
    (tmp_path / "s.toml").write_text("\n".join([*lines, f"inputs = '{corpus}'", "out = 'made'"]))
    assert launch(None, ["--config", str(tmp_path / "s.toml"), "--jobs", "1"]) == 0
    slow.assert_same_space(Space.load(tmp_path / "made"), expected)


@pytest.mark.slow
def test_with_no_input_the_sample_is_built(wikipedia_sample, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert launch(None, ["--dim", "256"]) == 0
    summary, notice = capsys.readouterr()
    assert "sample of Wikipedia" in notice and "106 documents" in summary
    assert "lunar" in next(line for line in summary.splitlines() if "moon:" in line)
    assert "moon" in Space.load("space")


@pytest.mark.slow
def test_export_is_loaded_by_gensim_and_may_be_repeated(tmp_path, corpus, expected):
    gensim = pytest.importorskip("gensim")
    file = tmp_path / "vectors.txt"
    for _ in range(2):
        build(corpus, tmp_path / "space", jobs=1, export=file, **SETTINGS)
    loaded = gensim.models.KeyedVectors.load_word2vec_format(file)
    assert loaded.index_to_key == expected.keys[: expected.parts.keys.word_count]
    slow.assert_rows_close(loaded.vectors, expected.vectors(loaded.index_to_key))


def test_from_python_a_build_logs_and_prints_nothing(tmp_path, tiny, capsys, caplog):
    caplog.set_level("INFO", "phrasespace")
    build(tiny.path, tmp_path, pretokenised=True, min_count=5, skip_top=2, dim=4, max_n=1, jobs=1)
    assert capsys.readouterr() == ("", "")
    assert f"Built {tmp_path}" in caplog.text and "phrasespace neighbours" not in caplog.text


def test_build_names_and_explains_every_option():
    parameters = inspect.signature(build).parameters
    assert OPTIONS.keys() - parameters.keys() == {"task", "merge"}  # they divide one stage
    assert all(f"    {name}: " in build.__doc__ for name in parameters)


def test_a_build_that_goes_on_here_keeps_no_log_of_earlier_jobs(tmp_path, tiny):
    assert tiny.build(tmp_path, "--until", "tokenise") == 0
    (log := tmp_path / "slurm-0123abcd" / "count" / "7.out").parent.mkdir(parents=True)
    log.write_text(f"error: {tiny.path}")
    assert tiny.build(tmp_path) == 0 and not list(tmp_path.glob("slurm-*"))
