"""The state of reading one piece of a file: where its faults lie and what becomes of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from corpora.errors import InputError
from corpora.files.compression import DamagedArchiveError
from corpora.files.text import wrong_encoding
from corpora.readers.options import ReadOptions
from corpora.readers.report import MAX_EXAMPLES, ReadReport

IF_PLAIN_TEXT = "If the file is plain text, add --format text."
_TELLING_SUFFIX = re.compile(r"\.(?:jsonl?|ndjson|[ct]sv|conllup?)(?:\.\w+)?$", re.IGNORECASE)


@dataclass
class Reading:
    """`details` is what the format learnt from the file's head. Lines count from byte `start`."""

    name: str
    options: ReadOptions
    report: ReadReport
    encoding: str = "utf-8"
    details: dict[str, Any] = field(default_factory=dict)
    start: int = 0
    count_earlier_lines: Callable[[], int | None] = lambda: 0

    def fault(self, line: int, problem: str) -> None:
        """Stop, or with `--on-error skip` take a note."""
        if self.options.on_error == "skip" and len(self.report.first_faults) >= MAX_EXAMPLES:
            self.report.skipped += 1
        elif self._earlier_lines is None:
            self.fail(f"{self.name}, {line:,} lines after byte {self.start:,}: {problem}")
        else:
            self.fail(f"{self.name}, line {self._earlier_lines + line:,}: {problem}")

    def misfit(self, line: int, problem: str) -> None:
        """A fault that may only show that the format was guessed wrongly."""
        is_certain = self.options.format or _TELLING_SUFFIX.search(self.name)
        self.fault(line, problem if is_certain else f"{problem} {IF_PLAIN_TEXT}")

    def fail(self, fault: InputError | str) -> None:
        if self.options.on_error == "stop":
            raise stopping_error(fault, self.name) from None
        self.report.add_fault(_describe(fault, self.name))

    def is_text(self, line: int, text: str) -> bool:
        """Whether text that was decoded with `surrogateescape` is sound; a fault if not."""
        if (position := text.find("\0")) >= 0:
            problem = "binary data, not text. Remove it."
        elif (position := first_surrogate(text)) >= 0:
            problem = wrong_encoding(self.encoding)
        else:
            return True
        self.fault(line + text.count("\n", 0, position), problem)
        return False

    @cached_property
    def _earlier_lines(self) -> int | None:
        return self.count_earlier_lines()


def stopping_error(fault: InputError | str, name: str) -> InputError:
    return InputError(f"{_describe(fault, name)} Or add --on-error skip to read the rest.")


def _describe(fault: InputError | str, name: str) -> str:
    if isinstance(fault, DamagedArchiveError):
        fault = DamagedArchiveError(name, *fault.args[1:])
    return str(fault)


def first_surrogate(text: str) -> int:
    if not text.isascii():
        try:
            text.encode("utf-16-le")
        except UnicodeEncodeError as error:
            return error.start
    return -1
