"""The inputs that comparisons share. Preparing them is never timed."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarking.running import OUT, Run, execute, output_folder
from corpora.errors import InputError

Word = str | Path | int


def python(module: str, *words: Word) -> list[Word]:
    return [sys.executable, "-m", module, *words]


@dataclass(frozen=True)
class Workbench:
    folder: Path
    cores: int
    given_dump: Path | None
    given_prose: list[Path] | None
    given_spaces: Mapping[str, Path | None]

    @property
    def dump(self) -> Path:
        if not self.given_dump:
            raise InputError("This comparison reads a Wikipedia dump. Name one with --dump.")
        return self.given_dump

    @property
    def prose(self) -> list[Path]:
        if not self.given_prose:
            raise InputError("This comparison reads a corpus. Name one with --prose.")
        return self.given_prose

    def space(self, preset: str) -> Path:
        if given := self.given_spaces[preset]:
            return given
        if not self.given_prose:
            raise InputError(f"This comparison needs a space. Give --{preset}, or --prose.")
        return self.prepare(self.build(f"{preset} space", *self.prose, "--preset", preset))

    def build(
        self, name: str, *words: Word, cores: int | None = None, start_from: Path | None = None
    ) -> Run:
        cores = cores or self.cores
        command = python("pipeline.build_vectors", *words, "-o", OUT, "--jobs", cores)
        return Run(name, command, cores, start_from)

    def warm_up(self, preset: str) -> None:
        """Compile the kernels on the built-in sample, so that no long run need be repeated."""
        self.prepare(self.build(f"{preset} warm-up", "--preset", preset))

    def prepare(self, run: Run) -> Path:
        """The run's output folder. It is run only once."""
        out = output_folder(run.name, self.folder)
        if not out.exists():
            execute(run, self.folder)
        return out
