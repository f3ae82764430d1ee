"""Stage 3: count each word's contexts."""

import sys

import numpy as np

from pipeline.engine.entry import stage_main
from pipeline.engine.stage import Stage
from pipeline.steps.counting import counting_steps
from vectors.counting.targets import Words
from vectors.store.parts import Parts


def _words(parts: Parts) -> Words:
    return Words(np.arange(parts.vocabulary.word_count))


STAGE = Stage(
    name="count",
    version=1,
    settings=("blocks",),
    needs=("tokenise", "vocabulary"),
    steps=lambda settings: counting_steps(_words),
)

if __name__ == "__main__":
    sys.exit(stage_main("count"))
