"""What a build says: before, during and after."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline.console import readable_size, say, show
from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.requests.request import Request
from pipeline.engine.requests.sample import Sample, sample_among
from pipeline.engine.storage.directory import file_stats
from pipeline.settings.catalogue import STAGES
from vectors.store.rows import StoredRows


def announce(request: Request, record: BuildRecord) -> None:
    sample = _sample_of(request, record)
    if sample and "tokenise" in request.stages and not request.options.quiet:
        settings = record.settings
        say(
            f"No input was named, so this builds {sample.title},\n"
            f"with thresholds that suit its size: --min-count {settings.min_count} "
            f"--contexts {settings.contexts}."
        )


class Progress:
    """A bar for the step that is running, on a terminal and in a notebook."""

    def __init__(self, quiet: bool) -> None:
        watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self.shown = watched and not quiet
        self._bar: Any = None
        self._title = ""

    def show(self, stage: str, step: str, done: int, units: int) -> None:
        title = f"{STAGES.index(stage) + 1}/{len(STAGES)} {stage}: {step}"
        if self.shown and title != self._title:
            from tqdm.auto import tqdm

            self.close()
            self._title = title
            self._bar = tqdm(desc=title, total=units, initial=done, unit="task", leave=False)
        elif self.shown:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._title:
            self._bar.close()
        self._title = ""


def tell(request: Request, message: str) -> None:
    if not request.options.quiet:
        show(message)


def tell_of_share(request: Request) -> None:
    options, out = request.options, shlex.quote(str(request.out))
    tell(
        request,
        f"Task {options.task} of {options.tasks} ran its share of one round of {request.stage}. "
        f"After all tasks, run them again or finish the stage:\n"
        f"  python -m pipeline.{request.stage} -o {out} --merge",
    )


def summarise(request: Request, record: BuildRecord, seconds: Mapping[str, float | None]) -> None:
    """`seconds` is None for a stage that was already finished."""
    if not request.options.quiet:
        show("\n".join(_summary(request, record, seconds)))


def _summary(
    request: Request, record: BuildRecord, seconds: Mapping[str, float | None]
) -> Iterator[str]:
    last, out = request.stages[-1], shlex.quote(str(request.out))
    parts = record.job(request.root, last).parts()
    statistics = parts.tokens.statistics
    counts = {name: getattr(statistics, name) for name in ("documents", "sentences", "tokens")}
    if last != "tokenise":
        counts["words"] = parts.vocabulary.word_count
    if last in ("ngrams", "export"):
        counts["n-grams"] = len(parts.ngrams)
    yield f"Built {request.out}" if last == "export" else f"Finished {last} in {request.out}"
    yield "  " + ", ".join(f"{count:,} {name}" for name, count in counts.items())
    if "tokenise" in seconds:
        yield from (f"  {note}" for note in statistics.notes)
    for stage, taken in seconds.items():
        yield f"  {stage:<12}" + ("  reused" if taken is None else f"{taken:6.1f} s")
    size = sum(stat.st_size for stat in file_stats(request.root))
    yield f"  {readable_size(size)} on disk"
    if last != "export":
        yield f"Next: python -m pipeline.{STAGES[STAGES.index(last) + 1]} -o {out}"
        return
    if request.options.export:
        yield f"  word vectors written to {request.options.export}"
    rows = StoredRows(request.out)
    if sample := _sample_of(request, record):
        yield from _sample_neighbours(rows, sample)
    word = shlex.quote(rows.key(min(int(parts.vocabulary.contexts[0]), rows.word_count - 1)))
    yield "Try next:"
    yield f"  phrasespace neighbours {out} {word}"
    yield f"  phrasespace evaluate {out}"
    yield f"  phrasespace export {out} vectors.txt --format word2vec"


def _sample_of(request: Request, record: BuildRecord) -> Sample | None:
    return None if request.has_corpus else sample_among([file.path for file in record.inputs])


def _sample_neighbours(rows: StoredRows, sample: Sample) -> Iterator[str]:
    from vectors.exploring import neighbours
    from vectors.rows import resolve

    yield "Nearest neighbours (rough, from so little text):"
    for word in sample.words:
        if resolve(rows, word) is not None:
            yield f"  {word}: " + ", ".join(key for key, _ in neighbours(rows, word, 6))
