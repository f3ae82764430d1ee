"""The pipeline: its stages, in the order in which they run."""

from dataclasses import replace

from corpora.store.records import stage_record
from pipeline.settings import Settings
from pipeline.stages import count, export, ngrams, project, reweight, tokenise, vocabulary
from pipeline.stages.base import Job, Step
from vectors.counting import MOST_COLUMNS

PIPELINE = [
    tokenise.STAGE,
    vocabulary.STAGE,
    count.STAGE,
    reweight.STAGE,
    project.STAGE,
    ngrams.STAGE,
    export.STAGE,
]
STAGES = {stage.name: stage for stage in PIPELINE}


def steps_of(job: Job) -> list[Step]:
    stage = STAGES[job.stage]
    return [*stage.first_steps(job), *stage.steps(_sized(job))]


def _sized(job: Job) -> Settings:
    """Steps reckon their memory by --contexts. Documents, once they are known, may be more."""
    settings = job.settings
    if not (settings.counts_documents and stage_record(job.folder(vocabulary.STAGE.name))):
        return settings
    documents = min(job.built().corpus.statistics.documents, MOST_COLUMNS)
    return replace(settings, contexts=max(settings.contexts, documents))
