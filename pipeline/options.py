"""A build's options: how flags, a TOML file and keywords are checked, and come to settings."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.files import open_text
from corpora.readers.inputs import names_wikipedia
from pipeline.kinds import SIZE, SWITCH, Kind, choice, option, text, texts, whole
from pipeline.settings import PRESETS, SVD_DIM, USUAL_WINDOW, BySize, Settings

MOST_TASKS = 10_000
_NEEDS_EXECUTOR = {
    "scheduler": "dask",
    **dict.fromkeys(("partition", "time", "cores", "sbatch", "detach"), "slurm"),
}
# The chain sets these itself, or has options of its own for them.
_RESERVED = ("array", "job-name", "output", "error", "wait", "wrap", "parsable", "cpus-per-task")

MOST_CHARACTERS = 10_000_000
_PLACES = {"input": "inputs", "inputs": "inputs", "out": "out", "output": "out"}
_PATHS = ("stopwords", "lemmas", "templates", "metadata", "source", "export")

# What `add` and `remove` take: how to run, and for `add` how to read.
RUNNING = ("jobs", "memory", "executor", "dry_run", "quiet", *_NEEDS_EXECUTOR, "tasks")
READING = (
    "format",
    "text_fields",
    "metadata",
    "name_fields",
    "lines",
    "encoding",
    "on_error",
    "verbatim",
    "templates",
)

_WINDOW_SHAPE = ("distance_weights", "directional", "subsample")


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
    """How a build is run, and where it finds what is no setting."""

    source: str | None = option(
        None, text("SPACE"), "running", "reuse this space's stages and settings", flag="from"
    )
    metadata: str | None = option(
        None, text("TABLE"), "input", "fields for the documents, by file name or id; or none"
    )
    until: str | None = option(
        None, text("STAGE"), "running", "stop after this stage, such as tokenise"
    )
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
        None,
        text("FORMAT"),
        "export",
        "a --format of export; by default by its ending, or word2vec",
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


OPTIONS = {field.name: field for field in (*fields(Settings), *fields(RunOptions))}
_SETTINGS = {field.name for field in fields(Settings)}


def flag_of(field: Field[Any]) -> str:
    return "--" + (field.metadata["flag"] or field.name.replace("_", "-"))


def about(name: str) -> str:
    field = OPTIONS[name]
    is_plain = field.metadata["kind"] is SWITCH or field.default in (None, ())
    return field.metadata["about"] + ("" if is_plain else f" (default: {field.default})")


def _plain(name: str) -> str:
    return name.strip().strip("-_").lower().replace("-", "_")


_SPELLINGS = {
    **{_plain(flag_of(field)): name for name, field in OPTIONS.items()},
    **{name: name for name in OPTIONS},
    "from_space": "source",
    "lemmatizer": "lemmatiser",
    "pretokenized": "pretokenised",
}


def option_name(key: str, place: str = "") -> str:
    """The option that a key names, with hyphens or underscores, in any case."""
    if name := _SPELLINGS.get(_plain(key)):
        return name
    from rapidfuzz import fuzz, process

    near = process.extractOne(_plain(key), list(_SPELLINGS), scorer=fuzz.ratio, score_cutoff=60)
    remedy = f"Did you mean {near[0]}?" if near else "`phrasespace build --help` lists them."
    raise InputError(f"{place}there is no setting {key!r}. {remedy}")


def _kind_of(name: str) -> Kind:
    """Two options have choices that --help should not wait to import."""
    if name == "until":
        from pipeline.stages import STAGES

        return choice(*STAGES)
    if name == "export_format":
        from vectors.formats import FORMATS

        return choice(*FORMATS)
    return OPTIONS[name].metadata["kind"]


def check_option(name: str, value: Any, place: str = "") -> Any:
    kind = _kind_of(name)
    try:
        return kind.parse(value)
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError):
        shown = os.fspath(value) if isinstance(value, os.PathLike) else value
        raise InputError(
            f"{place}{flag_of(OPTIONS[name])} must be {kind.expected}, not {shown!r:.80}."
        ) from None


def names_a_file(key: str, value: Any) -> bool:
    """Whether checking this option would read a file."""
    field = OPTIONS.get(_SPELLINGS.get(_plain(key), ""))
    is_path = isinstance(value, str | os.PathLike) and str(value).lower() != "none"
    return is_path and field is not None and field.metadata["kind"].reads_file


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], RunOptions]:
    """The settings that were given, checked; and the run's options. None means not given."""
    named = {option_name(key): value for key, value in options.items()}
    checked = {
        name: check_option(name, value) for name, value in named.items() if value is not None
    }
    given = {name: checked.pop(name) for name in sorted(_SETTINGS & checked.keys())}
    return given, RunOptions(**checked)


def resolve_settings(given: Mapping[str, Any]) -> Settings:
    """The given settings over those that their preset has for a large corpus."""
    given, _ = split_options(given)
    values = {**PRESETS[given.get("preset", "paper")].settings, **given}
    if values.get("projection") == "svd":
        values.setdefault("dim", SVD_DIM)
    if values.get("pretokenised"):
        values.setdefault("lemmatiser", "none")
    _settle_kind(values, given)
    settings = Settings(**values)
    for name in _WINDOW_SHAPE:
        if given.get(name) and not settings.window:
            raise InputError(f"{flag_of(OPTIONS[name])} needs a window. Add, say, --window 5.")
    return settings


def left_to_size(given: Mapping[str, Any], settings: Settings) -> BySize:
    """What the preset changes for smaller corpora, less what is given or would not suit that."""
    if settings.preset == "paper" and "min_count" in given:  # n-grams then follow that threshold
        return {}
    fixed = set(given)
    if not settings.window:
        fixed |= {"window", *_WINDOW_SHAPE}
    if settings.projection != "svd":  # a short random projection only adds noise
        fixed |= {"dim", "singular_power"}
    return {
        below: {name: value for name, value in row.items() if name not in fixed}
        for below, row in PRESETS[settings.preset].by_size.items()
    }


def _settle_kind(values: dict[str, Any], given: Mapping[str, Any]) -> None:
    """Make `values` agree with a kind of context that was named."""
    kind = given.get("context_kind")
    if kind == "window":
        if not values.setdefault("window", USUAL_WINDOW):
            raise InputError("--context-kind window needs a --window of 1 or more. Raise it.")
    elif kind:
        for name in ("window", *_WINDOW_SHAPE):
            if given.get(name):
                raise InputError(
                    f"{flag_of(OPTIONS[name])} shapes a window, but --context-kind is {kind}. "
                    f"Leave one out or, for both kinds, use --window 5 --join {kind}."
                )
            values.pop(name, None)
    if kind == "document" and not values.get("join"):  # it has no use for context words
        values.setdefault("skip_top", 0)


def overruled(earlier: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """An earlier build's settings under the given ones. A new kind of context ends the old one."""
    kind, ended = given.get("context_kind"), set[str]()
    if kind not in (None, "window"):
        ended = {"window", *_WINDOW_SHAPE}
    elif kind == "window" and not earlier.get("window"):
        ended = {"window"}
    elif "window" in given:
        ended = {"context_kind"}
    return {**{name: earlier[name] for name in earlier if name not in ended}, **given}


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Checked options and `config`, with `inputs` and `out` where the file has them.

    Tables only group keys. A relative path starts at the file's folder.
    """
    with open_text(path) as file:
        source = file.read(MOST_CHARACTERS + 1)
    if len(source) > MOST_CHARACTERS:
        raise InputError(f"{path} is too large for a file of settings. Is it the corpus?")
    try:
        table = tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Write one setting a line, as in dim = 300 or "
            "weighting = 'ppmi', with Windows paths in single quotes."
        ) from None
    options: dict[str, Any] = {"config": path}
    for key, value in _flattened(table):
        place = _place(path, source, key)
        name = _PLACES.get(key.lower()) or option_name(key, place)
        if name in options:
            raise InputError(f"{place}{key} is set twice. Keep one.")
        options[name] = _value(name, value, Path(path).parent, place)
    return options


def _value(name: str, value: Any, folder: Path, place: str) -> Any:
    try:
        if name == "inputs":
            return [
                each if each == "-" or names_wikipedia(each, folder) else str(folder / each)
                for each in texts("").parse(value)
            ]
        if name == "out":
            return str(folder / text("").parse(value))
    except (ValueError, TypeError):
        raise InputError(f"{place}{name} must be a path in quotes, not {value!r:.80}.") from None
    if name in _PATHS and isinstance(value, str) and value.lower() != "none":
        value = str(folder / value)
    return value if names_a_file(name, value) else check_option(name, value, place)


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    tables = [table]
    while tables:
        for key, value in tables.pop().items():
            if isinstance(value, dict):
                tables.append(value)
            else:
                yield key, value


def _place(path: str | os.PathLike[str], source: str, key: str) -> str:
    match = re.search(rf"""(?m)^[ \t]*["']?{re.escape(key)}["']?[ \t]*=""", source)
    line = match and source.count("\n", 0, match.start()) + 1
    return f"{path}, line {line}: " if line else f"{path}: "
