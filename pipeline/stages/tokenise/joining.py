"""Apply --name-fields and --metadata to a shard's documents, and tell what did not match."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from corpora.document import Document
from corpora.errors import InputError
from corpora.metadata import Fields, Metadata, NamePattern
from corpora.store.arrays import map_array, save_arrays
from pipeline.stages.base import Job, Result
from pipeline.stages.sources import unchanging
from pipeline.stages.tokenise.buckets import shard_count
from vectors.store.manifest import InputFile

_EXAMPLES = 5
_LARGEST_TABLE = 100 << 20  # bytes: each worker holds it


def metadata_of(job: Job) -> Metadata | None:
    return _table(job.inputs) if job.inputs[-1].is_metadata else None


@lru_cache(1)
def _table(inputs: tuple[InputFile, ...]) -> Metadata:
    *corpus, table = inputs
    if table.size > _LARGEST_TABLE:
        raise InputError(
            f"{table.path} has more than {_LARGEST_TABLE >> 20} MiB of metadata. Remove the "
            "columns that you do not need, or put the fields beside the texts, in one table."
        )
    with unchanging([table]):
        return Metadata(table.path, [os.path.basename(file.path) for file in corpus])


class Joiner:
    def __init__(self, job: Job) -> None:
        pattern = job.settings.name_fields
        self._pattern, self._table = NamePattern(pattern) if pattern else None, metadata_of(job)
        self._rows: set[int] = set()
        self._missed: Result = {flag: [0, []] for flag in ("--name-fields", "--metadata")}

    def fields(self, document: Document) -> Fields:
        fields = document.fields or {}
        if document.title:
            fields = {**fields, "title": document.title}
        if self._pattern:
            if (named := self._pattern.fields(fields)) is None:
                self._miss("--name-fields", fields.get("file", ""))
            fields = {**fields, **(named or {})}
        if self._table:
            if (row := self._table.find(fields)) is None:
                names = (self._table.key_column, "id", "file", "title")
                self._miss("--metadata", next((fields[it] for it in names if it in fields), ""))
            else:
                self._rows.add(row)
                fields = {**fields, **self._table.fields(row)}
        return fields

    def _miss(self, flag: str, name: object) -> None:
        count, names = self._missed[flag]
        self._missed[flag] = [count + 1, list(dict.fromkeys([*names, str(name)]))[:_EXAMPLES]]

    def save(self, out: Path) -> Result:
        save_arrays(out, joined_rows=np.array(sorted(self._rows), np.int64))
        return self._missed


def joining_notes(job: Job, documents: int) -> list[str]:
    """It is an error if nothing matched."""
    notes, shards, table = [], range(shard_count(job)), metadata_of(job)
    for flag in ("--name-fields", "--metadata"):
        missed = [job.result("scan", shard)["missed"][flag] for shard in shards]
        count = sum(count for count, _ in missed)
        names = _some([name for _, names in missed for name in names])
        if count == documents:
            remedy = "Write the pattern as the files are named."
            if table and flag == "--metadata":
                some = _some([table.key(row) for row in range(min(len(table), _EXAMPLES))])
                remedy = (
                    f"The column {table.key_column!r} of {job.inputs[-1].path} has {some}. Put the "
                    "files' names in a column called file, or the documents' ids in one called id."
                )
            raise InputError(f"{flag} matches no document. They are called {names}. {remedy}")
        if count:
            notes.append(
                f"warning: documents that {flag} does not match: {count:,}, such as {names}."
            )
    if table:
        used = np.concatenate([map_array(job.output("scan", it), "joined_rows") for it in shards])
        taken = {table.key(row) for row in np.unique(used).tolist()}
        keys = (table.key(row) for row in np.setdiff1d(np.arange(len(table)), used).tolist())
        if spare := [key for key in keys if key not in taken]:
            notes.append(
                f"warning: rows of --metadata that match no document: {len(spare):,}, "
                f"such as {_some(spare)}."
            )
    return notes


def _some(names: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in list(dict.fromkeys(names))[:_EXAMPLES])
