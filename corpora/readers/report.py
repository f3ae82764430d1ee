"""What was read, what was left out, and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from corpora.errors import InputError

MAX_EXAMPLES = 10
NO_PROSE = "articles in which no prose remains"


@dataclass
class ReadReport:
    """Reports add up, with `+` or `sum(reports, ReadReport())`.

    `left_out` counts, by reason, what is not corpus. `skipped` counts the faults that
    `--on-error skip` passed over. `fields` counts the records that held each text field asked for.
    """

    documents: int = 0
    skipped: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    first_faults: list[str] = field(default_factory=list)
    first_without_prose: list[str] = field(default_factory=list)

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
        )

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "left_out": dict(self.left_out), "fields": dict(self.fields)}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "ReadReport":
        counters = {name: Counter(values[name]) for name in ("left_out", "fields")}
        return cls(**{**values, **counters})

    def add_fault(self, message: str) -> None:
        self.skipped += 1
        if len(self.first_faults) < MAX_EXAMPLES:
            self.first_faults.append(message)

    def add_without_prose(self, title: str) -> None:
        self.left_out[NO_PROSE] += 1
        if len(self.first_without_prose) < MAX_EXAMPLES:
            self.first_without_prose.append(title)

    def notes(self) -> list[str]:
        """Lines for a closing summary."""
        notes = []
        for reason, count in sorted(self.left_out.items()):
            titles = self.first_without_prose if reason == NO_PROSE else []
            shown = [f'"{title}"' for title in titles] + ["..."] * (count > len(titles))
            notes.append(f"Left out {reason}: {count:,}" + f" ({', '.join(shown)})" * bool(titles))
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
