"""Stage 1: from the inputs to a stream of word ids, with the tables of forms and lemmas.

Only a unit that runs imports the readers and numba.
"""

from functools import partial

from corpora.store.documents import TEXT_FILES, TEXT_STEP
from corpora.store.lexicon import LEXICON_STEP
from corpora.store.tokens import INDEX_STEP, STREAM_STEP
from pipeline.settings import Settings
from pipeline.stages.base import MB, Stage, Step
from pipeline.stages.tokenise.buckets import shard_count
from pipeline.stages.tokenise.repeats import drop_repeats, mark_repeats, paragraph_partitions
from pipeline.stages.tokenise.scanning import compilations, plan_inputs, scan
from pipeline.stages.tokenise.storing import POSTINGS, link_scanned, write_index, write_stream
from pipeline.stages.tokenise.words import analyse, number_all, piece_partitions


def _steps(settings: Settings) -> list[Step]:
    deduping = [
        Step("repeats", mark_repeats, paragraph_partitions),
        Step("dedupe", drop_repeats, shard_count),
    ]
    return [
        Step("plan", plan_inputs),
        Step("scan", scan, shard_count, memory=512 * MB, holds_gil=True, compilations=compilations),
        *(deduping if settings.dedupe else []),
        Step("analyse", analyse, piece_partitions, memory=512 * MB, holds_gil=True),
        Step(LEXICON_STEP, number_all, memory=512 * MB, keep=True),
        Step(STREAM_STEP, write_stream, shard_count, keep=True),
        Step(INDEX_STEP, write_index, keep=True),
        Step(TEXT_STEP, partial(link_scanned, TEXT_FILES), shard_count, keep=True),
        POSTINGS,
    ]


STAGE = Stage(
    name="tokenise",
    version=1,  # its own version is among those that sources.py records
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
        "format",
        "lemmas",
        "templates",
        "pos",
        "splitter",
        "name_fields",
        "verbatim",
    ),
    needs=(),
    steps=_steps,
    reads_inputs=True,
    tally=lambda built: {
        name: getattr(built.corpus.statistics, name)
        for name in ("documents", "sentences", "tokens")
    },
)
