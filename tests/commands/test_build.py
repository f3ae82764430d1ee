import json

import pytest

from phrasespace import PhrasespaceError, Space, build
from pipeline.launcher import launch
from tests import slow

pytestmark = pytest.mark.slow

GOOD = "corpus.txt -o space --pretokenised --min-count 5 --skip-top 2 --dim 8"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").write_text("\n\n")
    slow.write_corpus(tmp_path / "list.txt", [[word] for word in "abcdefgh" * 9])
    return slow.write_corpus(tmp_path / "corpus.txt", slow.random_sentences(0))


@pytest.fixture
def refusal(capsys):
    def run(arguments, stage=None):
        capsys.readouterr()
        assert launch(stage, [*arguments.split(), "--jobs", "1"]) == 1
        error = capsys.readouterr().err
        assert error.count("error: ") == 1 and "Traceback" not in error
        return error

    return run


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("missing.txt -o space", "missing.txt: no such file"),
        ("empty.txt -o space", "empty.txt"),
        (f"{GOOD} --min-count 100000", "Lower --min-count"),
        (f"{GOOD} --skip-top 500", "Lower --skip-top"),
        (f"{GOOD} --dim 0", "--dim must be"),
        (GOOD.replace("corpus", "list"), "one word a line"),
        (f"{GOOD} --export corpus.txt", "corpus.txt exists"),
        ("-o space --from nowhere", "--from nowhere"),
    ],
)
def test_a_refused_rebuild_leaves_the_space(corpus, refusal, arguments, message):
    assert launch(None, [*GOOD.split(), "--jobs", "1"]) == 0
    text, vector = corpus.read_text(), Space.load("space").vector("w1").tolist()
    assert message in refusal(arguments)
    assert (corpus.read_text(), Space.load("space").vector("w1").tolist()) == (text, vector)


def test_an_early_refusal_makes_no_directory(tmp_path, refusal):
    refusal("missing.txt -o space")
    refusal("corpus.txt -o space --max-n 9")
    refusal("-o space", "count")
    assert not (tmp_path / "space").exists()


@pytest.mark.parametrize("name", ["thesis.tex", "space.json", "build.json"])
def test_someone_elses_directory_is_left_alone(tmp_path, refusal, name):
    (tmp_path / "space").mkdir()
    (tmp_path / "space" / name).write_text("{}")
    assert name in refusal(GOOD)
    assert [(p.name, p.read_text()) for p in (tmp_path / "space").iterdir()] == [(name, "{}")]


def test_a_file_is_no_output_directory(refusal):
    assert "is a file" in refusal("corpus.txt -o empty.txt")


def test_a_stage_run_too_early_names_the_one_to_run(refusal):
    assert "python -m pipeline.tokenise INPUT -o space" in refusal("-o space", "count")
    assert launch("tokenise", [*GOOD.split(), "--jobs", "1"]) == 0
    assert "python -m pipeline.vocabulary -o space" in refusal("-o space", "project")


def test_a_newer_format_is_neither_read_nor_replaced(tmp_path, refusal):
    assert launch(None, [*GOOD.split(), "--jobs", "1"]) == 0
    manifest = tmp_path / "space" / "space.json"
    newer = json.dumps({**json.loads(manifest.read_text()), "format_version": 99})
    manifest.write_text(newer)
    assert "Upgrade" in refusal(GOOD) and "Upgrade" in refusal("--from space -o new")
    with pytest.raises(PhrasespaceError, match="version 99"):
        Space.load("space")
    assert manifest.read_text() == newer


def test_tokenising_again_needs_the_inputs(corpus, refusal):
    assert launch(None, [*GOOD.split(), "--jobs", "1"]) == 0
    corpus.unlink()
    assert "Name the inputs" in refusal("--from space -o new --dedupe")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"texts": "one text"}, "Put it in a list"),
        ({"texts": [["a", "b"]]}, "pretokenised=True"),
        ({"texts": ["a"], "paths": "corpus.txt"}, "not both"),
        ({"texts": []}, "no text|empty|No "),
        ({"paths": []}, "empty"),
        ({"paths": "corpus.txt", "dimm": 3}, "Did you mean dim"),
    ],
)
def test_build_raises_rather_than_exits(arguments, message):
    with pytest.raises(PhrasespaceError, match=message):
        build(out="space", jobs=1, **arguments)
