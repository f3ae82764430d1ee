"""What a build says: before, during and after."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from tqdm.auto import tqdm

from pipeline.console import readable_size, say
from pipeline.engine.record import BuildRecord
from pipeline.engine.request import Request
from pipeline.engine.sample import SAMPLE_NAME, SAMPLE_WORDS
from pipeline.engine.stage import Job, Step
from pipeline.settings.catalogue import STAGES
from vectors.store.rows import StoredRows


def announce(request: Request, record: BuildRecord) -> None:
    if _is_sample(request, record) and "tokenise" in request.stages and not request.options.quiet:
        settings = record.settings
        say(
            "No input was named, so this builds the sample of Wikipedia that comes with gensim,\n"
            f"with thresholds that suit its size: --min-count {settings.min_count} "
            f"--contexts {settings.contexts}."
        )


def progress_bar(request: Request, job: Job, step: Step, units: int, pending: int) -> tqdm:
    """Shown on a terminal and in a notebook."""
    watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    return tqdm(
        desc=f"{STAGES.index(job.stage) + 1}/{len(STAGES)} {job.stage}: {step.name}",
        total=units,
        initial=units - pending,
        unit="task",
        leave=False,
        disable=request.options.quiet or not watched,
    )


def summarise(request: Request, record: BuildRecord, seconds: Mapping[str, float | None]) -> None:
    """`seconds` is None for a stage that was already finished."""
    if not request.options.quiet:
        print("\n".join(_summary(request, record, seconds)), flush=True)


def _summary(
    request: Request, record: BuildRecord, seconds: Mapping[str, float | None]
) -> Iterator[str]:
    last, out = request.stages[-1], shlex.quote(str(request.out))
    parts = record.job(request.root, last).parts()
    statistics = parts.tokens.statistics
    counts = {name: statistics[name] for name in ("documents", "sentences", "tokens")}
    if last != "tokenise":
        counts["words"] = parts.vocabulary.word_count
    if last in ("ngrams", "export"):
        counts["n-grams"] = len(parts.ngrams)
    yield f"Built {request.out}" if last == "export" else f"Finished {last} in {request.out}"
    yield "  " + ", ".join(f"{count:,} {name}" for name, count in counts.items())
    if "tokenise" in seconds:
        yield from (f"  {note}" for note in statistics["notes"])
    for stage, taken in seconds.items():
        yield f"  {stage:<12}" + ("  reused" if taken is None else f"{taken:6.1f} s")
    size = sum(path.stat().st_size for path in request.root.rglob("*") if path.is_file())
    yield f"  {readable_size(size)} on disk"
    if last != "export":
        yield f"Next: python -m pipeline.{STAGES[STAGES.index(last) + 1]} -o {out}"
        return
    if request.options.export:
        yield f"  word vectors written to {request.options.export}"
    rows = StoredRows(request.out)
    if _is_sample(request, record):
        yield from _sample_neighbours(rows)
    word = shlex.quote(rows.key(min(int(parts.vocabulary.contexts[0]), rows.word_count - 1)))
    yield "Try next:"
    yield f"  phrasespace neighbours {out} {word}"
    yield f"  phrasespace evaluate {out}"
    yield f"  phrasespace export {out} vectors.txt --format word2vec"


def _is_sample(request: Request, record: BuildRecord) -> bool:
    return not request.has_corpus and [Path(f.path).name for f in record.inputs] == [SAMPLE_NAME]


def _sample_neighbours(rows: StoredRows) -> Iterator[str]:
    from vectors.exploring import neighbours
    from vectors.rows import resolve

    yield "Nearest neighbours (rough, from so little text):"
    for word in SAMPLE_WORDS:
        if resolve(rows, word) is not None:
            yield f"  {word}: " + ", ".join(key for key, _ in neighbours(rows, word, 6))
