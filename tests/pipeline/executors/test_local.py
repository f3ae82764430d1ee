import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info

from pipeline.stages import reweight
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_several_workers_build_what_one_does(tmp_path, divisible, preset):
    assert divisible.build(tmp_path, "--preset", preset, "--jobs", "3") == 0
    divisible.check(tmp_path, preset)


SCAN_WATCHER = """
import os, sys, time
from pathlib import Path

notes = Path(__file__).parent
is_script = sys.orig_argv[1].endswith("script.py")

def note_scans(event, arguments):
    if event == "os.rename" and Path(arguments[1]).parent.name == "scan":
        (notes / ("by-script" if is_script else "by-helper")).touch()
        # The script's own thread would be through all shards before a helper has started.
        for _ in range(1200):
            if not (notes / "by-helper").exists():
                time.sleep(0.05)

sys.addaudithook(note_scans)
"""


def test_a_script_with_no_main_guard_runs_once_while_helper_processes_work(tmp_path, divisible):
    (tmp_path / "sitecustomize.py").write_text(SCAN_WATCHER)
    flags = ("--jobs", 2, "--memory", "4G", "--until", "tokenise")
    arguments = divisible.arguments(tmp_path / "space", *flags)
    (tmp_path / "script.py").write_text(
        "from phrasespace.cli import main\n"
        "open('runs', 'a').write('ran ')\n"
        f"raise SystemExit(main(['build', *{arguments}]))\n"
    )
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [tmp_path, builds.ROOT]))}
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=variables, check=True)
    assert (tmp_path / "runs").read_text() == "ran "
    assert (tmp_path / "by-helper").exists()
    assert status(tmp_path / "space")["tokenise"]["state"] == "finished"


def test_only_the_first_build_compiles_and_it_says_so(tmp_path):
    (tmp_path / "corpus.txt").write_text("Dogs chase cats.")
    variables = {**os.environ, "PYTHONPATH": str(builds.ROOT), "NUMBA_CACHE_DIR": str(tmp_path)}
    for out, compiles in (("first", True), ("second", False)):
        command = [sys.executable, "-m", "pipeline.tokenise", "corpus.txt", "-o", out]
        said = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
        assert ("Compiling" in said) == compiles
    compiled = set(tmp_path.rglob("*.nbc"))
    command = [sys.executable, "-m", "pipeline.build_vectors", "-o", "first", "--dim", "8"]
    command += ["--min-count", "1", "--ngram-min-count", "1", "--skip-top", "0"]
    subprocess.run(command, cwd=tmp_path, env=variables, check=True)
    assert set(tmp_path.rglob("*.nbc")) == compiled


def test_the_corpus_of_these_tests_does_divide(divisible):
    for rounds in ("tokenise-*/stream", "count-*/rows", "project-*/rows", "ngrams-*/rows"):
        assert len(list(divisible.built().glob(f"{rounds}/*"))) > 1, rounds


def test_bad_input_in_a_worker_is_one_message_and_status_keeps_it(tmp_path):
    out = tmp_path / "space"
    command = builds.start("build_vectors", builds.spoilt_corpus(tmp_path), "-o", out, "--jobs", 2)
    assert_one_message(*builds.finish(command), "spoilt.jsonl")
    found = status(out)
    (failure,) = found["tokenise"]["failures"]
    assert (found["state"], found["tokenise"]["failed"]) == ("failed", 1)
    assert "spoilt.jsonl" in failure["error"] and os.path.isfile(failure["log"])


def test_a_fault_of_ours_names_its_log_and_only_what_is_missing_is_redone(
    tmp_path, divisible, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(reweight, "save_arrays", lambda *_, **__: 1 / 0)
        code, said = run("build", *divisible.arguments(tmp_path, "--jobs", 1))
    assert_one_message(code, said, "sums-0", "ZeroDivisionError")
    log = status(tmp_path)["reweight"]["failures"][0]["log"]
    with open(log, encoding="utf-8") as file:
        assert log in said and "in _sum_block" in file.read()
    shown = run("status", tmp_path)[1]
    assert "ZeroDivisionError" in shown and log in shown

    before = builds.stamps(tmp_path)
    assert divisible.build(tmp_path) == 0
    assert before and before.items() <= builds.stamps(tmp_path).items()
    assert status(tmp_path)["state"] == "finished"


def test_a_build_gives_blas_its_threads_back(tmp_path, tiny):
    before, variables = threadpool_info(), dict(os.environ)
    assert tiny.build(tmp_path) == 0
    assert all(library in threadpool_info() for library in before)
    assert dict(os.environ) == variables


def test_a_blas_that_is_loaded_inside_a_unit_has_one_thread_too():
    program = (
        "import numpy; from threadpoolctl import threadpool_info\n"
        "from pipeline.engine.resources import one_blas_thread\n"
        "with one_blas_thread:\n"
        "    import scipy.linalg\n"
        "    print(*{library['num_threads'] for library in threadpool_info()})"
    )
    said = subprocess.check_output([sys.executable, "-c", program], cwd=builds.ROOT, text=True)
    assert said.split() in (["1"], [])  # Apple's BLAS does not say
