"""Stage 6: find the frequent n-grams, and count their contexts."""

import sys
from operator import attrgetter

from pipeline.engine.entry import stage_main
from pipeline.engine.stage import Stage, Step
from pipeline.settings import Settings
from pipeline.steps.counting import counting_steps
from pipeline.steps.mining import mining_steps


def _steps(settings: Settings) -> list[Step]:
    mining = [step for length in range(2, settings.max_n + 1) for step in mining_steps(length)]
    return [*mining, *counting_steps(attrgetter("ngrams"))]


STAGE = Stage(
    name="ngrams",
    version=1,
    settings=("blocks", "max_n", "ngram_threshold"),
    needs=("tokenise", "vocabulary"),
    steps=_steps,
)

if __name__ == "__main__":
    sys.exit(stage_main("ngrams"))
