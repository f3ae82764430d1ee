"""What a build says: before, during and after."""

import os
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from corpora.log import log
from corpora.printable import aligned
from corpora.search.overview import field_overview
from corpora.store.records import stage_record
from corpora.text.languages import language_name
from pipeline.console import RESULT, readable_size
from pipeline.engine.directory import file_stats
from pipeline.engine.plan import Plan
from pipeline.engine.record import BuildRecord, require_record
from pipeline.engine.sample import SAMPLES, Sample
from pipeline.options import OPTIONS, flag_of
from pipeline.request import Request
from pipeline.settings import row_for
from pipeline.stages import PIPELINE, STAGES
from vectors.parts import Parts, open_built

_WARNING = "warning:"
_FUNCTION_WORDS = 100


def announce(request: Request, record: BuildRecord) -> None:
    sample = _sample_of(request, record)
    if sample and request.stages[0].reads_inputs and not request.options.quiet:
        settings = record.settings
        log.info(
            f"No input was named, so this builds {sample.title},\n"
            f"with lower thresholds: --min-count {settings.min_count} "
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
        title = f"{list(STAGES).index(stage) + 1}/{len(STAGES)} {stage}: {step}"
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
        log.info(message, extra=RESULT)


def summarise(request: Request, plan: Plan, is_finished: bool) -> None:
    options, stage = request.options, request.stage
    if options.by_hand and is_finished:
        tell(request, f"The {stage} stage is done.")
    elif options.by_hand:
        share = f"its share of one round of {stage}"
        tell(request, f"Task {options.task} of {options.tasks} ran {share}.")
    if not is_finished or options.task is not None:
        return
    if not options.quiet:
        tell(request, "\n  ".join(_summary(request, plan)))
    if request.stages[0].reads_inputs:
        notes = plan.record.job(plan.root, PIPELINE[0].name).built().corpus.statistics.notes
        for warning in (note for note in notes if note.startswith(_WARNING)):
            log.warning(warning)


def _summary(request: Request, plan: Plan) -> Iterator[str]:
    last, ran = request.stages[-1], {job.stage: stage_record(job.folder()) for job in plan.jobs}
    job, finished = plan.record.job(request.root, last.name), PIPELINE[: PIPELINE.index(last) + 1]
    built = job.built()
    tallies = (stage.tally(built) for stage in finished)
    done_to = "Changed" if request.revises else "Built"
    yield (
        f"{done_to} {request.out}"
        if request.publishes
        else f"Finished {last.name} in {request.out}"
    )
    yield ", ".join(f"{count:,} {name}" for tally in tallies for name, count in tally.items())
    if chosen := row_for(job.by_size, built.corpus.statistics.tokens):
        flags = (f"{flag_of(OPTIONS[name])} {value:g}" for name, value in chosen.items())
        yield f"chosen for this size: {' '.join(flags)}"
    yield from (remark for stage in finished for remark in stage.remarks(built))
    yield f"language: {language_name(built.corpus.lexicon.rules.language)}"
    if request.stages[0].reads_inputs:
        yield from (note for note in built.corpus.statistics.notes if not note.startswith(_WARNING))
    fields = [(f"field {name}", line) for name, line in field_overview(built.corpus).items()]
    yield from aligned(fields).splitlines() if fields else ()
    times = [
        (stage.name, f"{done.seconds:.1f} s" if (done := ran.get(stage.name)) else "reused")
        for stage in request.stages
    ]
    yield from aligned(times, right=[1]).splitlines()
    yield f"{readable_size(sum(stat.st_size for stat in file_stats(request.root)))} on disk"
    if request.publishes and request.options.export:
        yield f"word vectors written to {request.options.export}"
    if request.publishes and not request.revises and "preset" not in plan.record.given:
        yield "These are the paper's vectors. --preset best gives better and smaller ones."


def next_steps(request: Request, is_finished: bool) -> Iterator[str]:
    """Commands to try, for someone who is at a command line."""
    out = shlex.quote(str(request.out))
    if request.options.detach and not is_finished:
        yield f"Follow the build with: phrasespace status {out}"
    elif not is_finished:
        yield "After all tasks, run them again or finish the stage:"
        yield f"  python -m pipeline.{request.stage} -o {out} --merge"
    elif request.options.task is None and not request.publishes:
        following = PIPELINE[PIPELINE.index(request.stages[-1]) + 1]
        yield f"Next: python -m pipeline.{following.name} -o {out}"
    elif request.options.task is None:
        space = open_built(request.out)
        if sample := _sample_of(request, require_record(request.root)):
            yield from _sample_neighbours(space, sample)
        yield "Try next:"
        yield f"  phrasespace neighbours {out} {shlex.quote(_content_word(space))}"
        yield f"  phrasespace evaluate {out}"
        yield f"  phrasespace export {out} vectors.txt --format word2vec"


def _content_word(space: Parts) -> str:
    """A frequent one. A stop list may be short or empty, so the first words come last."""
    first = min(space.keys.word_count // 10, _FUNCTION_WORDS)
    keys = map(
        space.keys.key, [*range(first, min(space.keys.word_count, first + 200)), *range(first)]
    )
    return max(
        keys,
        key=lambda key: (key not in space.analyser.stop_words, key[:5].isalpha(), len(key) > 4),
    )


def _sample_of(request: Request, record: BuildRecord) -> Sample | None:
    if request.has_corpus or len(record.inputs) != 1:
        return None
    return SAMPLES.get(os.path.basename(record.inputs[0].path))


def _sample_neighbours(space: Parts, sample: Sample) -> Iterator[str]:
    from vectors.explore.labels import shown_keys
    from vectors.explore.nearest import neighbours
    from vectors.parts import Text

    yield "Nearest neighbours (rough, from so little text):"
    for word in sample.words:
        if Text(space, word).row is not None:
            nearest = [key for key, _ in neighbours(space, word, 6)]
            yield f"  {word}: " + ", ".join(shown_keys(space, nearest))
