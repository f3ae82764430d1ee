"""The cores and memory that this process may use: the machine's, or its container's or job's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from pipeline.engine.stage import MB

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_MACHINE_SHARE = 0.8  # the rest is for the system, and for the files that units map


def usable_cores() -> int:
    limits = [os.cpu_count() or 1, *_slurm_cores()]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    for folder in _cgroup_folders("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if len(quota := _numbers(*(folder / name for name in names))) == 2:
                limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def usable_memory() -> int:
    limits = [int(psutil.virtual_memory().total * _MACHINE_SHARE)]
    limits += [size * MB for size in _variable("SLURM_MEM_PER_NODE")]
    cores = max(_slurm_cores(), default=1)
    limits += [size * MB * cores for size in _variable("SLURM_MEM_PER_CPU")]
    for folder in _cgroup_folders("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(folder / name)
    return min(limits)


def _slurm_cores() -> list[int]:
    return _variable("SLURM_CPUS_PER_TASK") or _variable("SLURM_CPUS_ON_NODE")


def _variable(name: str) -> list[int]:
    return _positive([os.environ.get(name, "")])


def _numbers(*paths: Path) -> list[int]:
    try:
        return _positive(" ".join(path.read_text(encoding="ascii") for path in paths).split())
    except OSError:
        return []


def _positive(words: list[str]) -> list[int]:
    """No limit is spelt max, -1 or 0."""
    return [int(word) for word in words if word.isdecimal() and int(word)]


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's groups and those above them, under either version of cgroups."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text(encoding="utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(group.lstrip("/"))
                yield from (_CGROUPS / controllers / folder for folder in (own, *own.parents))
