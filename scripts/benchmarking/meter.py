"""One process's time and peak memory."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import psutil

CAN_PIN = hasattr(psutil.Process, "cpu_affinity")
_SAMPLE_SECONDS = 0.02
# Listing the tree costs more than reading it.
_SAMPLES_A_LISTING = 10


@dataclass(frozen=True)
class Measurement:
    """`peak_bytes` is resident memory not backed by files, summed over the process tree."""

    seconds: float
    cpu_seconds: float | None = None
    peak_bytes: int | None = None


def usable_cores() -> list[int]:
    return psutil.Process().cpu_affinity() if CAN_PIN else list(range(os.cpu_count() or 1))


def measure(
    command: Sequence[str],
    cores: int,
    environment: Mapping[str, str],
    stdout: IO[bytes] | None = None,
    stderr: IO[bytes] | None = None,
) -> tuple[int, Measurement]:
    """The exit status and the cost of a whole process, start-up included."""
    ended, peaks = threading.Event(), [0]
    before, started = os.times(), time.perf_counter()
    with _pinned(cores):
        process = subprocess.Popen(
            command, env={**os.environ, **environment}, stdout=stdout, stderr=stderr
        )
    watcher = threading.Thread(target=_watch, args=(psutil.Process(process.pid), ended, peaks))
    watcher.start()
    try:
        status = process.wait()
        seconds, after = time.perf_counter() - started, os.times()
    finally:
        ended.set()
        watcher.join()
        process.kill()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    # Windows does not report the children's times.
    return status, Measurement(seconds, None if sys.platform == "win32" else cpu, peaks[0])


@contextmanager
def _pinned(cores: int) -> Iterator[None]:
    """Processes started inside this block inherit the first `cores` cores."""
    if not CAN_PIN:
        yield
        return
    everywhere = usable_cores()
    psutil.Process().cpu_affinity(everywhere[:cores])
    try:
        yield
    finally:
        psutil.Process().cpu_affinity(everywhere)


def _watch(root: psutil.Process, ended: threading.Event, peaks: list[int]) -> None:
    with suppress(psutil.Error):
        while True:
            tree = [root, *root.children(recursive=True)]
            for _ in range(_SAMPLES_A_LISTING):
                peaks[0] = max(peaks[0], sum(map(_unbacked_bytes, tree)))
                if ended.wait(_SAMPLE_SECONDS):
                    return


def _unbacked_bytes(process: psutil.Process) -> int:
    try:
        if sys.platform == "linux":
            memory = process.memory_info()
            return memory.rss - memory.shared
        if sys.platform == "win32":
            return process.memory_info().private
        return process.memory_full_info().uss
    except psutil.Error:
        return 0
