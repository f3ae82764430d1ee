"""PHRASESPACE_KILLS=20 tries twenty moments in place of seven."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from corpora.errors import InputError
from phrasespace import Space
from pipeline.launcher import launch
from pipeline.stages import STAGES
from tests import slow
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits"),
]

KILLS = int(os.environ.get("PHRASESPACE_KILLS", len(STAGES)))


def start_build(corpus, out, *more, **options):
    return builds.start("build_vectors", *corpus.arguments(out, "--jobs", 2, *more), **options)


def kill_in_stage(divisible, out, stage, rng, whole_group):
    """The killed build and its workers. If it ends first, the next is killed sooner."""
    seconds = json.loads((divisible.built() / "space.json").read_bytes())["statistics"]["seconds"]
    delay = rng.random() * min(seconds[stage] / 2, 1)
    for attempt in range(6):
        build = start_build(divisible, out)
        builds.wait_for_path(build, out, f"{stage}-*")
        time.sleep(delay / 4**attempt)
        workers = []
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            workers = build.children(recursive=True)
            (os.killpg if whole_group else os.kill)(build.pid, signal.SIGKILL)
        if build.wait() == -signal.SIGKILL:
            return build, workers
        shutil.rmtree(out)
    pytest.fail(f"no build could be killed in {stage}")


@pytest.mark.parametrize("moment", range(KILLS))
def test_after_sigkill_the_same_command_finishes(tmp_path, divisible, moment):
    rng, stage = random.Random(moment), list(STAGES)[moment % len(STAGES)]
    # Half the time the workers are left as orphans, beside the next build.
    build, workers = kill_in_stage(divisible, tmp_path, stage, rng, moment % 2)
    if not (tmp_path / "space.json").exists():
        with pytest.raises(InputError, match="no finished space"):
            Space.load(tmp_path)
        assert status(tmp_path)["state"] == "unfinished"

    assert divisible.build(tmp_path, "--jobs", 2) == 0
    divisible.check(tmp_path)
    assert "Traceback" not in builds.finish(build)[1]
    builds.wait_for(lambda: builds.are_gone(workers))
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize(
    "moment, sent",
    [
        ("tokenise-*/marks/scan-*", "SIGINT"),
        ("ngrams-*/marks/*", "SIGINT"),
        ("count-*", "SIGTERM"),
    ],
)
def test_ctrl_c_leaves_no_traceback_no_worker_and_no_lock(tmp_path, divisible, moment, sent):
    build = start_build(divisible, tmp_path)
    builds.wait_for_path(build, tmp_path, moment)
    workers = build.children(recursive=True)
    os.killpg(build.pid, getattr(signal, sent))
    assert builds.finish(build) == (130, "Interrupted. Finished work is kept.\n")
    assert bool(workers) == ("scan" in moment) and builds.are_gone(workers)
    assert not list(tmp_path.glob(".lock*"))
    assert divisible.build(tmp_path) == 0
    divisible.check(tmp_path)


def test_a_worker_that_is_killed_is_one_message(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("Some words of plain text, to keep two busy.\n" * 600_000)
    out = tmp_path / "space"
    build = builds.start("tokenise", corpus, "-o", out, "--jobs", 2, "--lemmatiser", "none")
    (worker,) = builds.wait_for(build.children)

    def is_in_a_unit():
        marks = out.glob("tokenise-*/marks/*.json")
        return any(f"process {worker.pid} " in mark.read_text() for mark in marks)

    builds.wait_for(is_in_a_unit)
    worker.kill()
    assert_one_message(*builds.finish(build), "worker died")
    assert status(out)["tokenise"]["failed"] == 1


@pytest.mark.parametrize("largest_file", [0, 100_000, 1_000_000])
def test_after_a_full_disk_the_old_space_stands_and_the_same_command_finishes(
    tmp_path, tiny, divisible, largest_file
):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    divisible.built()  # so that the limit meets no file of numba's
    out = shutil.copytree(tiny.built(), tmp_path / "space")
    build = start_build(divisible, out, preexec_fn=limit_files)
    assert_one_message(*builds.finish(build), "Free some disk")
    slow.assert_same_space(Space.load(out), Space.load(tiny.built()))
    assert divisible.build(out) == 0
    divisible.check(out)


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_disk_that_fills_in_every_step_loses_nothing(tmp_path, tiny, monkeypatch, preset):
    tiny.built(preset)
    rename, struck = Path.rename, []

    def rename_or_fail(path, final):
        step = final.relative_to(tmp_path).parts[:2]
        if path.match(".*") and (path / "unit.json").exists() and step not in struck:
            struck.append(step)
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, final)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    arguments, failures = tiny.arguments(tmp_path, "--preset", preset, "--quiet"), 0
    while (ending := run("build", *arguments))[0]:
        assert_one_message(*ending, "Free some disk")
        failures += 1
        assert failures == len(struck)
    assert {"text", "postings", "slots2"} < {step for _, step in struck}
    tiny.check(tmp_path, preset)
    assert not list(tmp_path.rglob(".*"))


DYING = """
import os, pathlib, signal, sys
from pipeline.launcher import launch

step, rename = sys.argv.pop(1), pathlib.Path.rename
pathlib.Path.rename = lambda path, final: (
    os.kill(os.getpid(), signal.SIGKILL) if step in final.parts[-2:] else rename(path, final)
)
launch()
"""


def test_a_kill_before_a_steps_files_are_in_place_loses_nothing(tmp_path, tiny):
    arguments = tiny.arguments(tmp_path, "--preset", "best", "--quiet")
    for step in ("lexicon", "text", "postings", "split", "basis1", "shares2", "slots2", "fit"):
        ended = subprocess.run([sys.executable, "-c", DYING, step, *arguments], cwd=builds.ROOT)
        assert ended.returncode == -signal.SIGKILL, step
    assert run("build", *arguments)[0] == 0
    tiny.check(tmp_path, "best")
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("lose", [os.remove, lambda path: os.truncate(path, 0)])
@pytest.mark.parametrize(
    "lost", ["plan/unit.json", "scan/00000/unit.json", "scan/00000/stream.npy"]
)
def test_a_unit_that_lost_its_data_with_the_power_is_redone(tmp_path, tiny, lose, lost):
    assert launch("tokenise", tiny.arguments(tmp_path, "--task", 0, "--tasks", 1)) == 0
    lose(next(tmp_path.glob(f"tokenise-*/{lost}")))
    assert tiny.build(tmp_path) == 0
    tiny.check(tmp_path)


def test_scratch_that_a_kill_left_in_a_finished_stage_goes(tmp_path, tiny):
    assert tiny.build(tmp_path, "--until", "count") == 0
    scratch = next(tmp_path.glob("count-*")) / "index"
    scratch.mkdir()
    assert tiny.build(tmp_path) == 0 and not scratch.exists()
