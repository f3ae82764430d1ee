"""The steps that put a corpus together from stored ones, for `--where`, `add` and `remove`.

It takes the place of the space's corpus when the space is published. Documents keep their numbers.
"""

from corpora.store.documents import TEXT_STEP
from corpora.store.lexicon import LEXICON_STEP
from corpora.store.tokens import INDEX_STEP, STREAM_STEP
from pipeline.stages.assembly import choosing, copying, renumbering
from pipeline.stages.assembly.choosing import shard_count
from pipeline.stages.base import MB, Job, Step
from pipeline.stages.tokenise.storing import POSTINGS

STEPS = [
    Step("hash", choosing.hash_texts, choosing.hashed_shards, memory=384 * MB),
    Step("match", choosing.match),
    Step("copy", copying.copy_documents, shard_count, holds_gil=True),
    Step("tally", renumbering.tally),
    Step("analyse", renumbering.analyse, renumbering.part_count, memory=384 * MB, holds_gil=True),
    Step(LEXICON_STEP, renumbering.number_all, memory=512 * MB, keep=True),
    Step(STREAM_STEP, copying.write_stream, shard_count, memory=384 * MB, keep=True),
    Step(INDEX_STEP, copying.write_index, keep=True),
    Step(TEXT_STEP, copying.link_text, copying.text_count, keep=True),
    POSTINGS,
]


def steps(job: Job) -> list[Step]:
    return STEPS if job.assembles else []
