"""Write a corpus's clean prose as JSON lines, in input order."""

import os
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from corpora.errors import AnyPath, InputError, PhrasespaceError
from corpora.files import new_file
from corpora.log import log
from corpora.machine import usable_cores
from corpora.readers.faults import ReadReport
from corpora.readers.inputs import (
    ReadOptions,
    find_inputs,
    folders_within,
    names_wikipedia,
    spool_streams,
)
from corpora.readers.shard_plan import plan_shards
from corpora.readers.shard_reader import write_prose
from corpora.readers.shards import Shard
from corpora.store.layout import require_harmless
from corpora.wikitext.user_rules import read_rules
from corpora.workers import Pool
from pipeline.console import on_termination


def extract(
    paths: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    format: str | None = None,
    text_fields: Sequence[str] = (),
    lines: str = "paragraph",
    encoding: str | None = None,
    on_error: str = "stop",
    pretokenised: bool = False,
    verbatim: bool = False,
    templates: AnyPath | Iterable[str] = (),
    language: str | None = None,
    jobs: int | None = None,
    force: bool = False,
    quiet: bool = False,
) -> int:
    """Write each document as a line of JSON with `title` and `text`, and return their number.

    Example:
        >>> extract("enwiki.xml.bz2", "prose.jsonl.gz")

    Args:
        paths: files, folders, globs or names such as "wikipedia:de"; "-" is standard input
        out: the file, which an ending such as .gz compresses; by default standard output
        format: of the inputs; by default told from their content
        text_fields: the fields or columns that hold the text; by default "text"
        lines: what a line of text is: "paragraph", "sentence", "wrapped" or "document"
        encoding: of files that are not Unicode
        on_error: "stop" at bad input, or "skip" it
        pretokenised: one sentence a line, taken as it is
        verbatim: do not join wrapped lines, or take out markup and boilerplate
        templates: a file of rules for a wiki's templates, or its lines
        language: of a dump whose header names none, or wrongly says English
        jobs: workers; by default every core
        force: replace `out` if it exists
        quiet: show no progress, and log no summary but of faults
    """
    from tqdm import tqdm

    fields = (text_fields,) if isinstance(text_fields, str) else tuple(text_fields)
    options = ReadOptions(
        fields,
        lines,
        encoding,
        on_error,
        pretokenised,
        format,
        templates=read_rules(templates),
        language=language,
        verbatim=verbatim,
    )
    jobs = usable_cores() if jobs is None else jobs
    if jobs < 1:
        raise InputError(f"--jobs cannot be {jobs}. Give 1 or more.")
    target = None if out == "-" else out
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    named = [os.fspath(each) for each in given]
    local = [each for each in named if not names_wikipedia(each)]
    files = find_inputs(local, exclude=target)
    require_harmless([target], files)
    with ExitStack() as stack:
        # Being killed must not leave a corpus's worth of temporary files behind.
        stack.enter_context(on_termination(lambda number, _: sys.exit(128 + number)))
        stream = stack.enter_context(new_file(target, force, True)) if target else sys.stdout.buffer
        if len(local) < len(named):
            from pipeline.engine.downloads import Downloads

            files, _ = Downloads(quiet).find_inputs(named, exclude=target)
            require_harmless([target], files)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="phrasespace-")))
        files = spool_streams(files, scratch)
        shards = plan_shards(files, options, scratch, jobs, folders_within(local, files)).shards
        reports = stack.enter_context(closing(_write(shards, options, scratch, stream, jobs)))
        bar = tqdm(
            reports, "extract", len(shards), False, unit="shard", disable=quiet or None, delay=1
        )
        report = sum(stack.enter_context(bar), ReadReport())
        report.check()
    if report.skipped or not quiet:
        summary = "\n".join([f"Documents written: {report.documents:,}", *report.notes()])
        (log.warning if report.skipped else log.info)(summary)
    return report.documents


def _write(
    shards: Sequence[Shard], options: ReadOptions, scratch: Path, out: IO[bytes], jobs: int
) -> Generator[ReadReport, None, None]:
    """Yield each shard's report once its documents are in `out`."""
    if min(jobs, len(shards)) <= 1:
        yield from (write_prose(shard, options, scratch, out) for shard in shards)
        return
    tasks = [_Extraction(number, shard, options, scratch) for number, shard in enumerate(shards)]
    ended: dict[int, ReadReport | Exception] = {}
    with Pool() as pool:
        pool.keep_helpers(min(jobs, len(shards)))
        with closing(pool.run(tasks, threads=0, helped=True)) as outcomes:
            for task in tasks:
                while task.number not in ended:
                    ended.update([next(outcomes)])
                if isinstance(report := ended.pop(task.number), Exception):
                    raise report
                with open(task.path, "rb") as file:
                    shutil.copyfileobj(file, out, 1 << 20)
                task.path.unlink()
                yield report


@dataclass(frozen=True)
class _Extraction:
    number: int
    shard: Shard
    options: ReadOptions
    scratch: Path

    @property
    def path(self) -> Path:
        return self.scratch / f"prose-{self.number}.jsonl"

    def run(self) -> tuple[int, ReadReport | Exception]:
        """An error waits for its turn, so that the first in the input is the one reported."""
        try:
            with open(self.path, "wb", buffering=1 << 20) as file:
                return self.number, write_prose(self.shard, self.options, self.scratch, file)
        except Exception as error:
            return self.number, error

    def lose(self) -> Exception:
        return PhrasespaceError(
            "a worker was killed, most likely for lack of memory. Use fewer --jobs."
        )
