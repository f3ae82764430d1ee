"""The options that say how a build is run."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from corpora.errors import InputError
from pipeline.settings.catalogue import STAGES
from pipeline.settings.kinds import SIZE, SWITCH, Kind, choice, option, text, texts, whole
from vectors.formats import FORMATS

MOST_TASKS = 10_000
_NEEDS_EXECUTOR = {
    "scheduler": "dask",
    **dict.fromkeys(("partition", "time", "cores", "sbatch", "detach"), "slurm"),
}
# The chain sets these itself, or has options of its own for them.
_RESERVED = ("array", "job-name", "output", "error", "wait", "wrap", "parsable", "cpus-per-task")


def _matching(pattern: str, expected: str, metavar: str) -> Kind:
    def parse(value: Any) -> str:
        if not re.fullmatch(pattern, str(value)):
            raise ValueError
        return str(value)

    return Kind(parse, expected, metavar)


def _sbatch_options(value: Any) -> tuple[str, ...]:
    """Each as `name` or `name=value`, which is safe on one line of a job file."""
    options: list[str] = []
    for given in texts("").parse(value):
        words = shlex.split(given) if given.startswith("-") else [f"--{given}"]
        for word in words:
            if not word.startswith("-") and "=" not in options[-1]:
                options[-1] += f"={word}"
            elif word.startswith("--"):
                options.append(word[2:])
            else:
                raise ValueError
    for each in options:
        if not (re.fullmatch(r"[a-z][a-z-]+(=.*)?", each) and each.isprintable()):
            raise ValueError
        name = each.partition("=")[0]
        if any(reserved.startswith(name) for reserved in _RESERVED):  # sbatch takes shortened names
            raise InputError(f"--sbatch cannot set {name}: the build sets it. Leave it out.")
    return tuple(options)


_PARTITION = _matching(r"[\w.,+-]+", "the name of a partition", "NAME")
_TIME = _matching(r"(\d+-)?\d+(:\d+){0,2}", "minutes, H:MM:SS or D-HH:MM:SS", "LIMIT")
_SBATCH = Kind(
    _sbatch_options, "a long option of sbatch, such as account=nlp", "NAME=VALUE", repeatable=True
)


@dataclass(frozen=True)
class RunOptions:
    """How a build is run. None of it changes the space."""

    source: str | None = option(
        None, text("SPACE"), "running", "reuse this space's stages and settings", flag="from"
    )
    until: str = option("export", choice(*STAGES), "running", "stop after this stage")
    jobs: int | None = option(
        None, whole(1, 4096), "running", "workers; by default the cores that this job may use"
    )
    memory: int | None = option(
        None, SIZE, "running", "the most for all local workers together, or for each Slurm task"
    )
    executor: str | None = option(
        None, choice("local", "slurm", "dask"), "running", "where to run (default: local)"
    )
    dry_run: bool = option(False, SWITCH, "running", "show what would run, and change nothing")
    quiet: bool = option(False, SWITCH, "running", "show no progress and no summary")

    partition: str | None = option(None, _PARTITION, "cluster", "Slurm's partition")
    time: str | None = option(None, _TIME, "cluster", "Slurm's time limit for each task")
    cores: int | None = option(None, whole(1, 4096), "cluster", "for each Slurm task (default: 1)")
    sbatch: tuple[str, ...] = option((), _SBATCH, "cluster", "a further option, as in account=nlp")
    detach: bool = option(False, SWITCH, "cluster", "submit the Slurm jobs and return")
    scheduler: str | None = option(
        None, text("ADDRESS"), "cluster", "a Dask scheduler or its file; by default a local one"
    )
    tasks: int | None = option(None, whole(1, MOST_TASKS), "cluster", "how many share a stage")
    task: int | None = option(None, whole(0), "cluster", "run this share of a stage, from 0")
    merge: bool = option(False, SWITCH, "cluster", "finish the stage, with any tasks still running")

    export: str | None = option(None, text("FILE"), "export", "also write the word vectors here")
    export_format: str | None = option(
        None, choice(*FORMATS), "export", "its format; by default by its ending, or word2vec"
    )
    force: bool = option(False, SWITCH, "export", "replace that file if it exists")

    def __post_init__(self) -> None:
        for name, executor in _NEEDS_EXECUTOR.items():
            # A named executor may overrule a file of settings that was written for another.
            overruled = self.executor and name != "detach"
            if getattr(self, name) and self.executor != executor and not overruled:
                raise InputError(f"--{name} needs --executor {executor}. Add that.")
        if self.task is not None and self.tasks is None:
            raise InputError("--task needs --tasks, the number of tasks that share the stage.")
        if self.task is not None and self.tasks is not None and self.task >= self.tasks:
            raise InputError(
                f"--task must be from 0 to {self.tasks - 1} with --tasks {self.tasks}, "
                f"not {self.task}. Tasks are counted from 0."
            )
        if self.tasks and not (self.by_hand or self.executor):
            raise InputError("--tasks needs --task, or --executor slurm. For workers, use --jobs.")
        if self.by_hand and self.executor not in (None, "local"):
            raise InputError("--task and --merge run where they are called. Leave out --executor.")

    @property
    def by_hand(self) -> bool:
        """Whether this is one of several commands that share a stage."""
        return self.task is not None or self.merge
