import os
import shutil
import signal
import sys

import pytest

from tests.commanding import assert_one_message, run
from tests.pipeline import builds

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def on(cluster):
    return "--executor", "dask", "--scheduler", cluster.scheduler_address


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_scheduler_with_two_worker_processes(tmp_path, divisible, cluster, preset):
    client = distributed.Client(cluster, set_as_default=False)
    with client, distributed.get_task_stream(client) as stream:
        assert divisible.build(tmp_path, "--preset", preset, *on(cluster)) == 0
    assert len({task["worker"] for task in stream.data}) == 2
    divisible.check(tmp_path, preset)


def test_an_error_in_a_worker_is_one_message(tmp_path, cluster):
    corpus = builds.spoilt_corpus(tmp_path)
    outcome = run("build", corpus, "-o", tmp_path / "space", "--pretokenised", *on(cluster))
    assert_one_message(*outcome, "spoilt.jsonl")
    assert builds.status(tmp_path / "space")["state"] == "failed"


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
def test_a_local_cluster_stops_at_ctrl_c_and_finishes_when_run_again(tmp_path, divisible):
    arguments = divisible.arguments(tmp_path, "--executor", "dask", "--jobs", 2, "--quiet")
    build = builds.start("build_vectors", *arguments)
    builds.wait_for_path(build, tmp_path, "count-*")
    workers = build.children(recursive=True)
    os.killpg(build.pid, signal.SIGINT)
    assert builds.finish(build) == (130, "Interrupted. Finished work is kept.\n")
    assert len(workers) >= 2
    builds.wait_for(lambda: builds.are_gone(workers))

    assert builds.finish(builds.start("build_vectors", *arguments)) == (0, "")
    divisible.check(tmp_path)


def test_documents_are_added_and_removed(tmp_path, tiny, cluster):
    out = shutil.copytree(tiny.built(), tmp_path / "space")
    (tmp_path / "new.txt").write_text("w1 w2 brandnew\n")
    run("add", out, tmp_path / "new.txt", *on(cluster), status=0)
    assert run("occurrences", out, "brandnew").out == "1\n"
    run("remove", out, "--where", "number >= 400", *on(cluster), status=0)
    tiny.check(out)
