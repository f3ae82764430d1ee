"""All of a space's tokens come from one state of its inputs, and one version of each program."""

import json
import os
from importlib.metadata import version

import pytest

import phrasespace
from corpora.readers import shard_reader
from phrasespace import PhrasespaceError, Space, build
from pipeline.launcher import launch
from tests.commanding import assert_one_message, run

TEXT = "The cats saw the dogs. The dogs saw the hens.\n" * 20
SMALL = {"min_count": 2, "skip_top": 0, "dim": 4, "max_n": 1, "jobs": 1, "quiet": True}


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.txt").write_text(TEXT)
    return tmp_path / "corpus.txt"


def edit_quietly(path, old="cats", new="cows"):
    stat = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def begin(corpus, out):
    """Leave the stage half done."""
    flags = ["--min-count=2", "--skip-top=0", "--dim=4", "--task=0", "--tasks=2"]
    assert launch("tokenise", [str(corpus), "-o", str(out), *flags]) == 0
    assert any(out.glob("tokenise-*/scan/00000")) and not any(out.glob("tokenise-*/stage.json"))


@pytest.mark.slow
def test_an_edit_that_keeps_the_size_and_time_is_noticed(corpus, tmp_path):
    assert "cat" in build(corpus, tmp_path / "space", **SMALL)
    edit_quietly(corpus)
    assert "cow" in build(corpus, tmp_path / "space", **SMALL)


def test_such_an_edit_stops_a_build_that_goes_on(corpus, tmp_path):
    begin(corpus, tmp_path / "space")
    edit_quietly(corpus)
    assert_one_message(*run("build", "-o", tmp_path / "space"), corpus, "have changed")


def test_a_file_that_was_only_touched_goes_on(corpus, tmp_path):
    begin(corpus, tmp_path / "space")
    os.utime(corpus, (0, 0))
    assert "cat" in build(out=tmp_path / "space", quiet=True)


@pytest.mark.parametrize("put_back", [False, True])
def test_an_input_that_changes_while_it_is_read_leaves_nothing(
    corpus, tmp_path, monkeypatch, put_back
):
    def read_while_edited(*arguments, read=shard_reader.read_shard):
        edit_quietly(corpus)
        yield from read(*arguments)
        if put_back:
            edit_quietly(corpus, "cows", "cats")

    with monkeypatch.context() as patch, pytest.raises(PhrasespaceError, match="changed .* while"):
        patch.setattr(shard_reader, "read_shard", read_while_edited)
        build(corpus, tmp_path / "space", **SMALL)
    edit_quietly(corpus, "cows", "cats")
    space = build(corpus, tmp_path / "space", **SMALL)
    assert "cat" in space and "cow" not in space


def upgrade(package, folder, monkeypatch):
    about = folder / "site" / f"{package}-99.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(f"Name: {package}\nVersion: 99\n")
    monkeypatch.syspath_prepend(about.parent)


def versions(space):
    return json.loads(run("info", space, "--json")[1])["versions"]


@pytest.mark.parametrize("package", ["sentencex", "simplemma"])
def test_tokenising_starts_afresh_after_an_upgrade(corpus, tmp_path, monkeypatch, package):
    out = tmp_path / "space"
    begin(corpus, out)
    (begun,) = out.glob("tokenise-*")
    upgrade(package, tmp_path, monkeypatch)
    build(out=out, quiet=True)
    assert not begun.exists() and versions(out)[package] == "99"


def test_finished_tokens_serve_after_an_upgrade(corpus, tmp_path, monkeypatch):
    build(corpus, tmp_path / "old", **SMALL)
    then = {name: version(name) for name in ("sentencex", "simplemma")}
    upgrade("simplemma", tmp_path, monkeypatch)
    corpus.unlink()
    build(source=tmp_path / "old", out=tmp_path / "new", window=2, quiet=True)
    assert versions(tmp_path / "new").items() >= then.items()
    assert versions(tmp_path / "new")["phrasespace"] == phrasespace.__version__


def test_a_worker_with_another_version_is_refused(corpus, tmp_path, monkeypatch):
    def upgrading(*arguments, read=shard_reader.read_shard):
        yield from read(*arguments)
        upgrade("simplemma", tmp_path, monkeypatch)

    monkeypatch.setattr(shard_reader, "read_shard", upgrading)
    with pytest.raises(PhrasespaceError, match="begun with simplemma .* a worker has 99"):
        build(corpus, tmp_path / "space", **SMALL)


@pytest.mark.slow
def test_format_overrules_the_guess(tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"text": "plain words"}\n' * 9)
    build(tmp_path / "notes.jsonl", tmp_path / "space", **SMALL)
    assert "text" not in Space.load(tmp_path / "space")
    assert "text" in build(tmp_path / "notes.jsonl", tmp_path / "space", format="text", **SMALL)
