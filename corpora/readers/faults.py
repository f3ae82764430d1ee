"""What was read and what was left out; where faults lie, and what becomes of them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from corpora.errors import InputError
from corpora.files.read import DamagedArchiveError, wrong_encoding
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details, Span

MAX_EXAMPLES = 10
MAX_TEMPLATE_NAMES = 4000
NO_PROSE = "articles in which no prose remains"

IF_PLAIN_TEXT = "If the file is plain text, add --format text."
_TELLING_SUFFIX = re.compile(r"\.(?:jsonl?|ndjson|[ct]sv|conllup?|ve?rt)(?:\.\w+)?$", re.IGNORECASE)
_COUNTERS = ("left_out", "fields", "repairs", "templates")


def _commonest(counts: Counter[str], number: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:number]


def _bounded(counts: Counter[str]) -> Counter[str]:
    if len(counts) <= MAX_TEMPLATE_NAMES:
        return counts
    return Counter(dict(_commonest(counts, MAX_TEMPLATE_NAMES // 2)))


@dataclass
class ReadReport:
    """Reports add up, with `+` or `sum(reports, ReadReport())`.

    `left_out` counts, by reason, what is not corpus. `skipped` counts the faults that
    `--on-error skip` passed over. `fields` counts the records that held each text field asked for.
    `repairs` counts the texts that each repair changed.
    `templates` counts the inline templates whose words were lost; the rarest are forgotten.
    """

    documents: int = 0
    skipped: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    first_faults: list[str] = field(default_factory=list)
    first_without_prose: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
    templates: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "ReadReport") -> "ReadReport":
        fields = self.fields.copy()
        fields.update(other.fields)  # Unlike `+`, this keeps the zeros.
        return ReadReport(
            self.documents + other.documents,
            self.skipped + other.skipped,
            self.left_out + other.left_out,
            fields,
            (self.first_faults + other.first_faults)[:MAX_EXAMPLES],
            (self.first_without_prose + other.first_without_prose)[:MAX_EXAMPLES],
            self.repairs + other.repairs,
            templates=_bounded(self.templates + other.templates),
        )

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), **{name: dict(getattr(self, name)) for name in _COUNTERS}}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "ReadReport":
        counters = {name: Counter(values.get(name, ())) for name in _COUNTERS}
        return cls(**{**values, **counters})

    def add_fault(self, message: str) -> None:
        self.skipped += 1
        if len(self.first_faults) < MAX_EXAMPLES:
            self.first_faults.append(message)

    def add_without_prose(self, title: str) -> None:
        self.left_out[NO_PROSE] += 1
        if len(self.first_without_prose) < MAX_EXAMPLES:
            self.first_without_prose.append(title)

    def add_dropped_templates(self, counts: Counter[str]) -> None:
        self.templates.update(counts)
        self.templates = _bounded(self.templates)

    def notes(self) -> list[str]:
        """Lines for a closing summary."""
        notes = []
        for reason, count in sorted(self.left_out.items()):
            titles = self.first_without_prose if reason == NO_PROSE else []
            shown = [f'"{title}"' for title in titles] + ["..."] * (count > len(titles))
            notes.append(f"Left out {reason}: {count:,}" + f" ({', '.join(shown)})" * bool(titles))
        if self.repairs:
            done = ", ".join(f"{name} ({n:,})" for name, n in sorted(self.repairs.items()))
            notes.append(f"Texts cleaned of {done}. To keep them as they are, add --verbatim.")
        if self.templates:
            often = (f"{name} ({n:,})" for name, n in _commonest(self.templates, MAX_EXAMPLES))
            notes.append(
                f"Inline templates most often dropped: {', '.join(often)}. "
                "To keep their words, add --templates FILE."
            )
        if self.skipped:
            notes.append(f"Places skipped as unreadable: {self.skipped:,}")
            notes += [f"  {fault}" for fault in self.first_faults]
            if more := self.skipped - len(self.first_faults):
                notes.append(f"  and {more:,} more")
        return notes

    def check(self) -> None:
        """Raise if, over all the shards, nothing was read or a named text field was never met."""
        if not self.documents:
            why = "\n".join(self.notes()) or "The input is empty."
            raise InputError(
                f"no articles or other documents with text were found. {why}\n"
                "Give a dump with articles in its main namespace, or files that hold text."
            )
        for name, count in self.fields.items():
            if not count:
                raise InputError(f'no record has a field "{name}". Check --text-field.')


@dataclass
class SpanReader:
    """The state of reading one span, which places its faults. Lines count from byte `start`."""

    span: Span
    options: ReadOptions
    report: ReadReport
    encoding: str = "utf-8"
    details: Details = field(default_factory=dict)
    start: int = 0
    count_earlier_lines: Callable[[], int | None] = lambda: 0
    path: str = ""  # where a binary format finds the bytes

    @cached_property
    def name(self) -> str:
        return self.span.name

    @cached_property
    def file_field(self) -> dict[str, str]:
        named = {"file": self.span.file_name, "folder": self.span.folder}
        return {name: value for name, value in named.items() if value}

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
