"""Stage 1: from the inputs to a stream of lemma ids, with the tables of forms and lemmas."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from corpora.text.rules import TOKENISER_VERSION
from pipeline.engine.entry import stage_main
from pipeline.engine.stage import MB, Job, Result, Stage, Step
from pipeline.settings import Settings
from pipeline.tokenising.partitions import paragraph_partitions, piece_partitions
from pipeline.tokenising.plan import plan, shard_count
from vectors.store.tokens import INDEX_STEP, LEXICON_STEP, STREAM_STEP


def _late(name: str) -> Callable[[Job, int, Path], Result]:
    """The function `name` in the module of that name. Only a unit that runs imports numba."""
    return partial(_run, name)


def _run(name: str, job: Job, index: int, out: Path) -> Result:
    return getattr(import_module(f"pipeline.tokenising.{name}"), name)(job, index, out)


def _steps(settings: Settings) -> list[Step]:
    deduping = [
        Step("repeats", _late("repeats"), paragraph_partitions),
        Step("dedupe", _late("dedupe"), shard_count),
    ]
    return [
        Step("plan", plan),
        Step("scan", _late("scan"), shard_count, memory=512 * MB, holds_gil=True),
        *(deduping if settings.dedupe else []),
        Step("analyse", _late("analyse"), piece_partitions, memory=512 * MB, holds_gil=True),
        # Enough for five million distinct forms; it grows with their number.
        Step(LEXICON_STEP, _late("lexicon"), memory=512 * MB, keep=True),
        Step(STREAM_STEP, _late("stream"), shard_count, keep=True),
        Step(INDEX_STEP, _late("index"), keep=True),
    ]


STAGE = Stage(
    name="tokenise",
    version=TOKENISER_VERSION,
    settings=(
        "language",
        "lemmatiser",
        "keep_case",
        "pretokenised",
        "dedupe",
        "text_fields",
        "lines",
        "encoding",
        "on_error",
    ),
    later_settings=("format",),
    needs=(),
    steps=_steps,
)

if __name__ == "__main__":
    sys.exit(stage_main("tokenise"))
