import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from corpora.errors import PhrasespaceError
from pipeline.engine import lock as locks
from pipeline.engine.lock import Holder, Lock, turn
from pipeline.launcher import launch
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(locks, "GRACE_SECONDS", 0.2)


def lock_from_afar(root, age=0):
    holder = replace(Holder.this_process("alone"), machine="another", host="node7")
    path = root / holder.name
    path.touch()
    os.utime(path, (time.time() - age,) * 2)
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="holds a process still with SIGSTOP")
@pytest.mark.slow
def test_a_running_build_keeps_out_builds_tasks_and_clean(tmp_path, divisible, tiny, capsys):
    build = builds.start("build_vectors", *divisible.arguments(tmp_path, "--jobs", 1))
    builds.wait_for(lambda: any(p.stat().st_size for p in tmp_path.glob("*/marks/scan-0.json")))
    build.send_signal(signal.SIGSTOP)
    try:
        found = status(tmp_path)
        assert (found["state"], found["tokenise"]["running"]) == ("running", 1)
        assert_one_message(*run("build", *tiny.arguments(tmp_path)), "locked", build.pid)
        assert_one_message(*run("clean", tmp_path), "locked")
        capsys.readouterr()
        code = launch("tokenise", ["-o", str(tmp_path), "--merge"])
        assert_one_message(code, capsys.readouterr().err, "locked")
    finally:
        build.send_signal(signal.SIGCONT)
    assert builds.finish(build)[0] == 0
    divisible.check(tmp_path)


def test_only_tasks_of_one_build_share_a_directory(tmp_path):
    with Lock(tmp_path, "one"), Lock(tmp_path, "one"):
        for rival in (Lock(tmp_path, "two"), Lock(tmp_path)):
            with pytest.raises(PhrasespaceError, match="locked"), rival:
                pass
    assert not os.listdir(tmp_path)


@pytest.mark.slow
def test_of_many_that_come_at_once_one_gets_in(tmp_path):
    ready, tried = threading.Barrier(6), threading.Barrier(6)

    def contend(_):
        ready.wait()
        try:
            with Lock(tmp_path):
                tried.wait()
                return 1
        except PhrasespaceError:
            tried.wait()
            return 0

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(contend, range(6))) == 1


def test_tasks_take_turns(tmp_path):
    inside = []

    def take_turns(_):
        with Lock(tmp_path, "build") as lock:
            for _ in range(5):
                with turn(lock):
                    inside.append(lock)
                    time.sleep(0.002)
                    assert inside == [lock]
                    inside.clear()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(take_turns, range(6)))


@pytest.mark.slow
def test_a_lock_that_beats_on_another_host_holds(tmp_path, tiny):
    path, done = lock_from_afar(tmp_path), threading.Event()

    def beat():
        while not done.wait(0.05):
            os.utime(path)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(beat)
        outcome = run("build", *tiny.arguments(tmp_path))
        done.set()
    assert_one_message(*outcome, "locked", "node7")
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("seconds_left", [-1, 1])
@pytest.mark.slow
def test_a_silent_lock_of_another_host_lapses(tmp_path, tiny, seconds_left):
    path = lock_from_afar(tmp_path, locks.LAPSE_SECONDS - seconds_left)
    assert tiny.build(tmp_path) == 0
    assert not path.exists()


def test_a_later_process_with_the_same_number_does_not_keep_a_lock_alive(tmp_path):
    holder = replace(Holder.this_process("alone"), born=1)
    (tmp_path / holder.name).touch()
    os.utime(tmp_path / holder.name, (1, 1))
    assert not holder.is_alive(tmp_path)


def test_a_lock_beats_and_knows_when_it_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.01)
    with Lock(tmp_path) as lock:
        (path,) = tmp_path.iterdir()
        os.utime(path, (1, 1))
        builds.wait_for(lambda: path.stat().st_mtime > 1)
        path.unlink()
        with pytest.raises(PhrasespaceError, match="lost its lock"):
            lock.now()
