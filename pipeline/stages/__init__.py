"""The pipeline: its stages, in the order in which they run."""

from pipeline.stages import count, export, ngrams, project, reweight, tokenise, vocabulary
from pipeline.stages.base import Job, Step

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
    return STAGES[job.stage].steps(job.settings)
