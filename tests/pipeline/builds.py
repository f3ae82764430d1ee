"""Corpora to build, and ways to watch a build from outside."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from phrasespace import Space
from tests import slow
from tests.commanding import run

ROOT = Path(__file__).resolve().parents[2]


class Corpus:
    def __init__(self, path, flags):
        self.path, self._flags, self._built = path, flags, {}

    @classmethod
    def divisible(cls, folder):
        """Long words make several shards, and long sentences several blocks of rows."""
        rng, words = np.random.default_rng(0), 1500
        shares = 1 / np.arange(2, 2 + words)
        ids = rng.choice(words, (260, 700), p=shares / shares.sum())
        sentences = [[f"a-word-with-a-long-name-{id}" for id in row] for row in ids]
        flags = "--min-count 6 --ngram-min-count 6 --contexts 900 --max-n 3 --dim 80 --svd-rounds 2"
        return cls(slow.write_corpus(folder / "corpus.txt", sentences), flags)

    @classmethod
    def tiny(cls, folder):
        path = slow.write_corpus(folder / "corpus.txt", slow.random_sentences(0))
        return cls(path, "--min-count 5 --contexts 30 --skip-top 2 --dim 16")

    def arguments(self, out, *more):
        flags = ["--pretokenised", *self._flags.split()]
        return [str(each) for each in (self.path, "-o", out, *flags, *more)]

    def build(self, out, *more):
        return run("build", *self.arguments(out, *more)).status

    def built(self, preset="paper"):
        """The directory of a build by one local worker. Tests must not change it."""
        if preset not in self._built:
            out = self.path.with_name(preset)
            assert self.build(out, "--preset", preset, "--jobs", "1", "--quiet") == 0
            self._built[preset] = out
        return self._built[preset]

    def check(self, out, preset="paper"):
        slow.assert_same_space(Space.load(out), Space.load(self.built(preset)))
        assert run("verify", out)[0] == 0


def status(out):
    code, said = run("status", out, "--json")
    assert code == 0, said
    found = json.loads(said)
    return {**found, **{stage["name"]: stage for stage in found["stages"]}}


def start(module, *arguments, **options):
    """`phrasespace` or a launcher, in a process group of its own, as a shell would start it."""
    module = module if module == "phrasespace" else f"pipeline.{module}"
    return psutil.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        **{"cwd": ROOT, "start_new_session": True, **options},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    said, _ = process.communicate(timeout=300)
    return process.returncode, said


def wait_for(condition, pause=0.005):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return found


def wait_for_path(process, out, pattern):
    def is_there():
        with contextlib.suppress(FileNotFoundError):
            return any(out.glob(pattern))

    wait_for(lambda: is_there() or process.poll() is not None)


def are_gone(processes):
    def is_gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(is_gone, processes))


def stamps(out, pattern="*/**/*.npy"):
    return {path: path.stat().st_mtime_ns for path in out.glob(pattern)}


def spoilt_corpus(folder):
    """JSON lines of several shards, with a fault near the end that only a worker meets."""
    line = json.dumps({"text": "some plain words " * 50}) + "\n"
    path = folder / "spoilt.jsonl"
    path.write_text(line * 5000 + '{"text": "cut short\n' + line * 10, encoding="utf-8")
    return path
