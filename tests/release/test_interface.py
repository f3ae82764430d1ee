"""A program written against release 2c2496a keeps working. Additions are free."""

import inspect
import json
import runpy
import subprocess
import sys
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import phrasespace
import pipeline
import vectors
from phrasespace import PhrasespaceError, Space, build
from phrasespace.cli import main
from tests.release import replay

pytestmark = pytest.mark.usefixtures("released")
ROOT = replay.HERE.parents[1]
STAGES = ("tokenise", "vocabulary", "count", "reweight", "project", "ngrams", "export")
SIGNATURES, COMMANDS, OPTIONS, KEYS = map(
    replay.interface, ("signatures", "commands", "build", "keys")
)
# What an option is refused without.
COMPANIONS = {
    **{name: {"window": 2} for name in ("distance_weights", "directional", "subsample")},
    **{
        name: {"executor": "local"}
        for name in ("partition", "time", "cores", "sbatch", "scheduler")
    },
    "detach": {"executor": "slurm"},
    "tasks": {"executor": "slurm"},
}


def test_public_names():
    assert {"PhrasespaceError", "SentenceVectors", "Space", "build"} <= set(phrasespace.__all__)
    assert pipeline.build is build and vectors.Space is Space


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_names_and_places(name):
    then = SIGNATURES[name]
    now = inspect.signature(reduce(getattr, name.split("."), phrasespace))
    in_order = then["positional"]
    assert now.bind(*in_order).arguments == dict(zip(in_order, in_order, strict=True))
    now.bind(**dict.fromkeys(in_order + then["keyword"]))
    now.bind(**dict.fromkeys(then["required"]))


def test_errors_keep_their_classes():
    space = Space.load("paper")
    for kind, fail in [
        (KeyError, lambda: space.vector("Gorbachev")),
        (ValueError, lambda: space.similarity("dog", "cat", "no-such-method")),
        (FileNotFoundError, lambda: Space.load("no-such-space")),
        (ValueError, lambda: build("moved.txt", "unbuilt", no_such_setting=1)),
        (ValueError, lambda: build("moved.txt", "unbuilt", weighting="no-such-weighting")),
    ]:
        with pytest.raises(kind) as raised:
            fail()
        assert isinstance(raised.value, PhrasespaceError)


def test_a_match_is_a_tuple_with_names():
    (match,) = Space.load("paper").search("dog", ["", "dogs"])
    assert (
        tuple(match) == (match.position, match.score, match.text) == (1, pytest.approx(1), "dogs")
    )


@pytest.mark.parametrize(
    "format, name",
    [
        *(("word2vec", "v.txt"), ("word2vec-binary", "v.bin"), ("glove", "v.glove")),
        *(("npz", "v.npz"), ("dissect", "v.dm"), (None, "v.txt.gz")),
    ],
)
def test_export_takes_its_keywords(format, name, tmp_path):
    space, path = Space.load("paper"), tmp_path / name
    assert path in space.export(path, format)
    assert Space.load(path).keys == [key for key in space.keys if " " not in key]
    replay.assert_rows_close(Space.load(path).vector("dog"), space.vector("dog"))
    space.export(path=path, format=format, view="weighted", among="all", force=True)
    replay.assert_rows_close(
        Space.load(path).vectors(space.keys), space.vectors(space.keys, "weighted")
    )
    space.export(path, format, keys=["dog", "king"], force=True)
    assert Space.load(path).keys == ["dog", "king"]
    with pytest.raises(PhrasespaceError):
        space.export(path, format)


def test_an_npz_export_keeps_its_arrays_and_description(tmp_path):
    Space.load("paper").export(tmp_path / "new.npz", among="all")
    with np.load(tmp_path / "new.npz") as now, np.load("paper.npz") as then:
        assert set(then) <= set(now)
        assert now["keys"].tolist() == then["keys"].tolist()
        new, old = (json.loads(each["description"].item()) for each in (now, then))
    assert replay.key_paths(old) - replay.key_paths(new) == {"/rules/version"}  # nothing reads it


@pytest.mark.slow
def test_to_gensim_takes_its_keywords():
    pytest.importorskip("gensim")
    space = Space.load("paper")
    replay.assert_rows_close(space.to_gensim()["dog"], space.vector("dog"))
    wide = space.to_gensim(view="weighted", among="all")
    replay.assert_rows_close(wide["new_york"], space.vector("new york", "weighted"))
    assert space.to_gensim(keys=["dog"]).index_to_key == ["dog"]


@pytest.mark.slow
def test_a_map_replaces_a_file_only_by_force(tmp_path):
    space, path, keys = Space.load("paper"), tmp_path / "map.svg", ["Dogs", "cat", "New York"]
    path.write_text("mine")
    with pytest.raises(PhrasespaceError):
        space.draw_map(keys, path)
    space.draw_map(keys=keys, path=path, force=True)
    assert "<svg" in path.read_text(encoding="utf-8")


def assert_parsed(run, arguments, capsys):
    """One unknown flag keeps the command from running, and must be its only complaint."""
    with pytest.raises(SystemExit):
        run([*arguments, "--no-such-flag"])
    complaint = capsys.readouterr().err.splitlines()[-1]
    assert complaint.endswith("unrecognized arguments: --no-such-flag"), arguments


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_arguments_flags_and_choices(command, capsys):
    for more in ["", *COMMANDS[command]["takes"]]:
        assert_parsed(main, [command, *COMMANDS[command]["needs"], *more.split()], capsys)


@pytest.mark.parametrize("line", KEYS)
def test_a_command_keeps_its_keys_and_columns(line):
    assert set(KEYS[line]) - replay.key_paths(replay.result_of(line.split())) == set()


@pytest.mark.parametrize("name", [name for name in OPTIONS if name not in ("task", "merge")])
@pytest.mark.slow
def test_a_build_option_keeps_its_spellings_and_values(name, tmp_path):
    out, config = tmp_path / "space", tmp_path / "settings.toml"
    corpus, companions = "moved.txt", COMPANIONS.get(name, {})
    if name.startswith("text_field"):
        corpus = tmp_path / "corpus.jsonl"
        corpus.write_text('{"text": "A dog runs."}\n')
    for value in OPTIONS[name]:
        value = str(Path(value).absolute()) if value == "paper" and name != "preset" else value
        for spelling in {name, name.replace("_", "-"), name.upper()}:
            config.write_text(replay.as_toml({spelling: value, **companions}))
            assert build(corpus, out, config=config, dry_run=True) is None
            if (name, value) != ("dry_run", False):
                dry = {} if name == "dry_run" else {"dry_run": True}
                assert build(corpus, out, **{spelling: value}, **companions, **dry) is None
    assert not out.exists()


@pytest.mark.parametrize("inputs, out", [("inputs", "out"), ("input", "output")])
def test_a_toml_file_names_the_inputs_and_the_output(inputs, out, tmp_path):
    (tmp_path / "corpus.txt").write_text("A dog runs.\n")
    places = replay.as_toml({inputs: ["corpus.txt"], out: "made"})
    (tmp_path / "s.toml").write_text(f"{places}[any-table]\nuntil = 'tokenise'\njobs = 1\n")
    assert build(config=tmp_path / "s.toml") is None
    assert len(replay.stage_folders(tmp_path / "made")) == 1


def test_build_takes_texts_and_writes_to_space_by_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = iter(["Dogs chase cats.", None, "Cats chase dogs and mice."])
    space = build(texts=texts, min_count=2, skip_top=0, dim=4, jobs=1, export="v.txt")
    assert space.frequency("dog") == 2
    assert Space.load("space").keys == space.keys and "dog" in Space.load("v.txt")


@pytest.fixture
def launch(monkeypatch):
    """As `python -m MODULE` or `python SCRIPT` does, without the time that a process takes."""

    def run(target, arguments):
        monkeypatch.setattr(sys, "argv", [str(target), *map(str, arguments)])
        if isinstance(target, Path):
            runpy.run_path(str(target), run_name="__main__")
        else:
            runpy.run_module(target, run_name="__main__")
        sys.exit(0)

    return run


LAUNCHERS = {
    "modules": [f"pipeline.{stage}" for stage in STAGES],
    "scripts": [ROOT / f"scripts/0{n}_{stage}.py" for n, stage in enumerate(STAGES, 1)],
    "whole": ["pipeline.build_vectors"],
}


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("kind", LAUNCHERS)
@pytest.mark.slow
def test_launchers_take_every_flag_and_run_their_stages(kind, launch, tmp_path, capsys):
    flags = " ".join(each for each in COMMANDS["build"]["takes"] if each[0] == "-").split()
    first = ["moved.txt", "--dim", "8"]
    for done, target in enumerate(LAUNCHERS[kind], 1):
        assert_parsed(lambda words, target=target: launch(target, words), flags, capsys)
        with pytest.raises(SystemExit) as ended:
            launch(target, [*(first if done == 1 else []), "-o", tmp_path / "s", "--jobs", 1])
        assert not ended.value.code
        made = {name.partition("-")[0] for name in replay.stage_folders(tmp_path / "s")}
        assert made == set(STAGES if kind == "whole" else STAGES[:done])
    assert "dog" in Space.load(tmp_path / "s")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("settings", [{"task": 0, "tasks": 2}, {"merge": True}], ids=str)
def test_a_toml_file_divides_a_stage(settings, launch, tmp_path):
    (tmp_path / "s.toml").write_text(replay.as_toml({"out": "space", **settings}))
    with pytest.raises(SystemExit) as ended:
        launch("pipeline.tokenise", ["moved.txt", "--config", tmp_path / "s.toml", "--dry-run"])
    assert not ended.value.code


@pytest.mark.slow
def test_the_module_is_the_command(unpacked):
    command = [sys.executable, "-m", "phrasespace", "info", unpacked / "paper", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=ROOT))["format_version"] == 1
