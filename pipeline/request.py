"""What a build is asked for: its inputs, its directory, its options and its stages."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from pipeline.options import RunOptions, names_a_file, split_options
from pipeline.stages import PIPELINE, STAGES
from pipeline.stages.base import Stage

DEFAULT_OUT = "space"


@dataclass(frozen=True)
class Request:
    """`given` holds the settings that were named, and `setting_files` the files that held some.

    `stage` is None for a whole build. One that `revises` its space adds the inputs and the `joined`
    spaces to it, and takes out the documents that meet `removed`.
    """

    inputs: tuple[str, ...]
    texts: Iterable[str | Mapping[str, Any]] | None
    out: Path
    given: dict[str, Any]
    options: RunOptions
    stage: str | None
    setting_files: tuple[str, ...]
    revises: bool = False
    joined: tuple[Path, ...] = ()
    removed: str = ""

    @classmethod
    def of(cls, arguments: dict[str, Any], stage: str | None = None) -> "Request":
        """`arguments` holds options, and any of `inputs`, `texts`, `out` and `config`."""
        arguments = dict(arguments)
        inputs = tuple(map(os.fspath, arguments.pop("inputs", ())))
        texts, out = arguments.pop("texts", None), arguments.pop("out", DEFAULT_OUT)
        if inputs and texts is not None:
            raise InputError("Give files or texts, not both.")
        files = [arguments.pop("config", None)]
        files += [value for name, value in arguments.items() if names_a_file(name, value)]
        given, options = split_options(arguments)
        if options.by_hand and stage is None:
            raise InputError(
                "--task and --merge divide one stage, not a whole build. Name the stage, as in "
                f"python -m pipeline.{PIPELINE[0].name} INPUT -o DIR --task 0 --tasks 4"
            )
        setting_files = tuple(os.path.abspath(file) for file in files if file)
        return cls(inputs, texts, Path(out).expanduser(), given, options, stage, setting_files)

    @property
    def root(self) -> Path:
        return self.out.absolute()

    @property
    def stages(self) -> list[Stage]:
        last = STAGES[self.stage or self.options.until or PIPELINE[-1].name]
        return [last] if self.stage else PIPELINE[: PIPELINE.index(last) + 1]

    @property
    def publishes(self) -> bool:
        return self.stages[-1] is PIPELINE[-1]

    @property
    def has_corpus(self) -> bool:
        return bool(self.inputs) or self.texts is not None
