"""No command replaces what it reads, or a part of a space, even with --force."""

import shutil
from pathlib import Path

import pytest

from phrasespace import PhrasespaceError, Space
from tests.commanding import assert_one_message, run

SMALL = "--pretokenised --min-count 5 --contexts 30 --skip-top 2 --dim 16"


@pytest.fixture
def folder(tmp_path, tiny, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny.built(), "space")
    shutil.copy(tiny.path, "corpus.txt")
    Space.load("space").export("words.txt")
    for name in ("pairs.csv", "keys.svg", "words.rows"):
        Path(name).write_text("w1,w2,1\nw2,w3,2\nw3,w4,5\n")
    Path("stop.txt").write_text("w1\n")
    Path("build.toml").write_text("stopwords = 'stop.txt'\n")
    Path("link.csv").symlink_to("pairs.csv")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        f"build corpus.txt -o new {SMALL} --export corpus.txt",
        f"build *.txt -o new {SMALL} --export ./stop.txt",
        f"build corpus.txt -o new {SMALL} --config build.toml --export build.toml",
        f"build corpus.txt -o new {SMALL} --config build.toml --export stop.txt",
        f"build corpus.txt -o new {SMALL} --export new/space.json",
        "build --from space -o new --export space/build.json",
        "build -o space --export {corpus}",
        "extract corpus.txt -o corpus.txt",
        "extract corpus.txt -o space/space.json",
        "evaluate space --pairs pairs.csv -o link.csv",
        "evaluate space --datasets pairs.csv -o pairs.csv",
        "evaluate words.txt --pairs pairs.csv -o words.txt",
        "evaluate space --pairs pairs.csv -o space/space.json",
        "compose space link.csv -o pairs.csv",
        "compose words.txt pairs.csv -o words.txt.phrasespace.json",
        "compose space corpus.txt -o {vectors}",
        "norms space pairs.csv --columns 1,2 --no-header -o pairs.csv",
        "export words.txt words.txt",
        "export space words.dm --keys words.rows",
        "export space space/../space/space.json",
        "map space --keys keys.svg -o keys.svg",
        "baseline space -o {stage}",
        "reproduce space -o {stage}",
    ],
)
def test_an_output_may_not_replace_an_input_or_a_part_of_a_space(folder, tiny, command):
    before, corpus = contents(folder), tiny.path.read_bytes()
    vectors = next(folder.glob("space/project-*/rows/*/vectors.npy"))
    names = {"corpus": tiny.path, "vectors": vectors, "stage": vectors.parents[2]}
    words = [word.format(**names) for word in command.split()]
    assert_one_message(*run(*words, "--force"), "Choose another name")
    assert contents(folder) == before and tiny.path.read_bytes() == corpus


def test_python_refuses_too(folder):
    for source, target in (("space", "space/space.json"), ("words.txt", "words.txt")):
        with pytest.raises(PhrasespaceError, match="Choose another name"):
            Space.load(source).export(target, force=True)


def test_an_output_may_lie_beside_a_spaces_own_files(folder):
    for _ in range(2):
        assert run("export", "space", "space/vectors.txt", "--force")[0] == 0
        assert run("extract", "corpus.txt", "-o", "run-202601011200/space.json", "--force")[0] == 0
    assert run("verify", "space")[0] == 0
