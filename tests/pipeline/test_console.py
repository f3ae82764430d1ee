"""How commands start, and what they may print."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import phrasespace
from corpora.files import read_rows
from tests.commanding import run
from tests.pipeline.builds import ROOT

FAULTS = ROOT / "tests" / "faults"
ODD = "\x1b]0;x\x07\x9b2J\u202e\u2067\u200f"


def python(*arguments, **options):
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=variables, stderr=subprocess.PIPE, encoding="utf-8", **options
    )


def assert_harmless(said):
    assert r"\u001b" in said and not re.search(
        "[\0-\x08\x0b-\x1f\x7f-\x9f\u202e\u2067\u200f]", said
    )


@pytest.mark.parametrize("module", ["phrasespace", "pipeline.build_vectors"])
@pytest.mark.slow
def test_version(module):
    done = python("-m", module, "--version", stdout=subprocess.PIPE)
    assert done.stdout == f"phrasespace {phrasespace.__version__}\n"


@pytest.mark.parametrize("closed", [1, 2])
@pytest.mark.parametrize("command", ["info", "extract"])
@pytest.mark.slow
def test_a_closed_stream_takes_what_is_written(command, closed):
    path = FAULTS / ("control_key.vec" if command == "info" else "one_semicolon.txt")
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: os.close(closed)}
    done = python("-m", "phrasespace", command, path, **options)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert "Documents written" not in done.stdout


@pytest.mark.parametrize("name", ["pipeline", "vectors", "corpora"])
@pytest.mark.slow
def test_a_users_file_that_hides_a_package_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").write_text("print('mine ran')")
    (tmp_path / "script.py").write_text("from phrasespace import Space, build")
    starts = [["script.py"], ["-m", "phrasespace", "--help"]]
    for start in starts + [["-m", "pipeline.build_vectors", "--help"]] * (name != "pipeline"):
        done = python(*start, cwd=tmp_path, stdout=subprocess.PIPE)
        assert done.returncode == 1 and f"{tmp_path / name}.py hides" in done.stderr
        assert not done.stdout and ("Traceback" in done.stderr) == (start == ["script.py"])


@pytest.mark.slow
def test_a_folder_of_data_hides_nothing(tmp_path):
    (tmp_path / "corpora").mkdir()
    assert python("-c", "from phrasespace import build", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    "command",
    [
        "neighbours {keys} a&b",
        "analogy {keys} a&b @cmd =1+1",
        "similarity {keys} {odd} a&b --explain",
        "search {keys} {texts} war a&b{odd} --method lex",
        "compose {keys} {texts} --lines",
        "norms {keys} {texts} --columns 1 --no-header",
        "info {odd}",
    ],
)
def test_control_characters_are_shown_and_not_obeyed(tmp_path, command):
    (tmp_path / "texts.txt").write_text(f"the city {ODD} war\n", encoding="utf-8")
    names = {"keys": FAULTS / "escape_keys.vec", "texts": tmp_path / "texts.txt", "odd": ODD}
    assert_harmless(run(*(word.format(**names) for word in command.split()))[1])


@pytest.mark.slow
def test_an_override_in_an_argument_is_shown():
    assert r"a\u202eb" in python("-m", "phrasespace", "info", "space", "a\u202eb").stderr


@pytest.mark.slow
def test_extract_shows_control_characters_too(tmp_path):
    (tmp_path / "texts.txt").write_text(f"the city {ODD} war\n", encoding="utf-8")
    done = python("-m", "phrasespace", "extract", tmp_path / "texts.txt", stdout=subprocess.PIPE)
    assert_harmless(done.stdout + done.stderr)


@pytest.mark.slow
def test_right_to_left_text_stays_readable_and_files_keep_their_marks(tmp_path):
    words = "می\u200cخواهم שלום مرحبا"
    text, source = f"{words} \u202bx\u202c\u200f", tmp_path / "texts.txt"
    source.write_text(text, encoding="utf-8")
    line = python("-m", "phrasespace", "extract", source, stdout=subprocess.PIPE).stdout
    assert words in line and "\u202b" not in line and json.loads(line)["text"] == text
    compose = ["compose", str(FAULTS / "control_key.vec"), str(source), "-o"]
    assert rf"{words} \u202bx\u202c\u200f" in run(*compose, "-").out
    for name in "out.csv", "out.xlsx":
        run(*compose, tmp_path / name)
        assert read_rows(tmp_path / name).rows[1][1][0] == text


def test_a_line_of_prose_with_a_semicolon_is_one_text():
    code, said = run("compose", FAULTS / "control_key.vec", FAULTS / "one_semicolon.txt")
    assert code == 0 and "Composed 1 texts" in said


def test_json_keeps_its_keys(tmp_path):
    (tmp_path / "keys.vec").write_text("a 1 2\nb\x9b\x1bc 2 1\n", encoding="utf-8")
    said = run("neighbours", tmp_path / "keys.vec", "a", "--json")[1]
    assert said.isascii() and json.loads(said)[0][0] == "b\x9b\x1bc"


@pytest.mark.slow
def test_a_map_of_odd_keys_is_well_formed(tmp_path):
    keys = ["a\x1bb", "c--d", "e"]
    assert run("map", FAULTS / "control_key.vec", *keys, "-o", tmp_path / "map.svg")[0] == 0
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")
