"""The cores and the memory that this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MACHINE_SHARE = 0.8  # the rest is for the system, and for the files that units map

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)


def usable_cores() -> int:
    """The machine's, or its container's or job's."""
    from joblib import cpu_count

    return min([cpu_count(), *_slurm_cores()])


def usable_memory(root: Path = Path("/")) -> int:
    """The machine's, or its container's or job's. /proc and /sys lie under `root`."""
    import psutil

    limits = [int(psutil.virtual_memory().total * _MACHINE_SHARE)]
    limits += [size << 20 for size in _variable("SLURM_MEM_PER_NODE")]
    cores = max(_slurm_cores(), default=1)
    limits += [(size << 20) * cores for size in _variable("SLURM_MEM_PER_CPU")]
    for folder in _memory_groups(root):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError):
                limits += _limit((folder / name).read_text(encoding="ascii"))
    return min(limits)


def _slurm_cores() -> list[int]:
    return _variable("SLURM_CPUS_PER_TASK") or _variable("SLURM_CPUS_ON_NODE")


def _variable(name: str) -> list[int]:
    return _limit(os.environ.get(name, ""))


def _limit(text: str) -> list[int]:
    """No limit is spelt max, -1 or 0."""
    return [int(text)] if text.strip().isdecimal() and int(text) else []


def _memory_groups(root: Path) -> Iterator[Path]:
    """This process's groups and those above them, under either version of cgroups."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                own, top = Path(group.lstrip("/")), root / "sys/fs/cgroup" / controllers
                yield from (top / folder for folder in (own, *own.parents))
