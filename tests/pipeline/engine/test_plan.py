import json
import os
import shutil

import pytest

from phrasespace import build
from pipeline.stages import STAGES
from tests import slow
from tests.commanding import assert_one_message, run
from tests.pipeline.builds import Corpus, finish, stamps, start

pytestmark = pytest.mark.slow

SETTINGS = {**slow.SMALL, "pretokenised": True, "jobs": 1}


@pytest.fixture
def corpus(tmp_path):
    return slow.write_corpus(tmp_path / "corpus.txt", slow.random_sentences(0))


@pytest.fixture
def stages_run(caplog):
    """Build, and tell which stages were not reused."""

    def run(*arguments, **settings):
        caplog.set_level("INFO", "phrasespace")
        caplog.clear()
        build(*arguments, **settings)
        lines = [line.split() for line in "\n".join(caplog.messages).splitlines()]
        return " ".join(line[0] for line in lines if line[0] in STAGES and line[1] != "reused")

    return run


@pytest.mark.parametrize(
    "change, redone",
    [
        ({}, ""),
        ({"jobs": 2, "singular_power": 0.5}, ""),
        ({"dim": 8}, "project export"),
        ({"seed": 1}, "project export"),
        ({"weighting": "ppmi"}, "reweight project export"),
        ({"max_n": 2}, "ngrams export"),
        ({"window": 2}, "count reweight project ngrams export"),
        ({"contexts": 20}, " ".join(list(STAGES)[1:])),
        ({"dedupe": True}, " ".join(STAGES)),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(tmp_path, corpus, stages_run, change, redone):
    out = tmp_path / "space"
    assert stages_run(corpus, out, **SETTINGS) == " ".join(STAGES)
    assert stages_run(corpus, out, **{**SETTINGS, **change}) == redone
    assert len([path for path in out.iterdir() if path.name.split("-")[0] in STAGES]) == 7


def test_inputs_are_known_by_content(tmp_path, corpus, stages_run):
    out = tmp_path / "space"
    stages_run(corpus, out, **SETTINGS)
    moved = shutil.copy(corpus, tmp_path / "moved.txt")
    assert stages_run(moved, out, **SETTINGS) == ""
    moved.write_text(moved.read_text().replace("w1 ", "w2 "))
    os.utime(moved, (0, 0))
    assert stages_run(moved, out, **SETTINGS) == " ".join(STAGES)


def test_from_needs_neither_the_inputs_nor_later_the_source(tmp_path, corpus, stages_run):
    expected = build(corpus, tmp_path / "direct", weighting="ppmi", **SETTINGS)
    build(corpus, tmp_path / "first", **SETTINGS)
    corpus.unlink()
    redone = stages_run(out=tmp_path / "new", source=tmp_path / "first", weighting="ppmi")
    assert redone == "reweight project export"
    shutil.rmtree(tmp_path / "first")
    slow.assert_same_space(build(out=tmp_path / "new"), expected)


def test_until_stops_and_the_same_directory_goes_on(tmp_path, corpus, stages_run):
    assert build(corpus, tmp_path / "space", until="count", **SETTINGS) is None
    assert stages_run(out=tmp_path / "space") == "reweight project ngrams export"


@pytest.mark.parametrize("flags", [[], ["--task", 0, "--tasks", 1, "--merge"]])
@pytest.mark.parametrize("until, stage", [("vocabulary", "count"), ("project", "ngrams")])
def test_the_scratch_of_another_release_is_not_read(tmp_path, until, stage, flags):
    corpus, out = Corpus.tiny(tmp_path), tmp_path / "space"
    assert corpus.build(out, "--until", until, "--jobs", 1) == 0
    finished = stamps(out)
    assert finish(start(stage, "-o", out, "--task", 0, "--tasks", 1))[0] == 0
    scratch = stamps(out).keys() - finished.keys()
    assert scratch
    for path in scratch:
        path.rename(path.with_name(f"other-{path.name}"))
        listing = path.with_name("unit.json")
        listing.write_text(listing.read_text().replace(path.name, f"other-{path.name}"))
    record = json.loads((out / "build.json").read_text())
    del record["release"], record["checksum"]
    (out / "build.json").write_text(json.dumps(record))

    code, said = finish(start(stage, "-o", out, *flags))
    assert code == 0, said
    assert corpus.build(out, "--jobs", 1) == 0
    corpus.check(out)
    assert stamps(out).items() >= finished.items()


def test_a_change_in_an_input_folder_is_noticed(tmp_path, stages_run):
    folder, out = tmp_path / "project" / "inputs", tmp_path / "project" / "space"
    folder.mkdir(parents=True)
    for seed in range(2):
        slow.write_corpus(folder / f"{seed}.txt", slow.random_sentences(seed))
    stages_run(folder, out, **SETTINGS)
    assert stages_run(out=out) == ""
    for change in (
        lambda: slow.write_corpus(folder / "2.txt", slow.random_sentences(2)),
        lambda: slow.write_corpus(folder / "2.txt", slow.random_sentences(3)),
        (folder / "0.txt").unlink,
    ):
        change()
        slow.assert_same_space(build(out=out, jobs=1), build(folder, tmp_path / "new", **SETTINGS))

    # The paths of a space that was built elsewhere are not followed.
    copy = shutil.copytree(out.parent, tmp_path / "copy")
    assert stages_run(out=copy / "space") == ""
    (copy / "inputs" / "1.txt").unlink()
    assert_one_message(*run("build", "-o", copy / "space"), "have changed", "--from")
    assert stages_run(out=copy / "space", source=copy / "space") == ""
    shutil.rmtree(folder)
    assert stages_run(out=out, dim=8, jobs=1) == "project export"
