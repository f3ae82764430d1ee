"""The options that say how a build is run."""

from dataclasses import dataclass

from pipeline.settings.catalogue import STAGES
from pipeline.settings.kinds import SIZE, SWITCH, choice, option, text, whole
from vectors.formats import FORMATS


@dataclass(frozen=True)
class RunOptions:
    """How a build is run. None of it changes the space."""

    source: str | None = option(
        None, text("SPACE"), "running", "reuse this space's stages and settings", flag="from"
    )
    until: str = option("export", choice(*STAGES), "running", "stop after this stage")
    jobs: int | None = option(None, whole(1, 4096), "running", "workers; by default every core")
    memory: int | None = option(None, SIZE, "running", "the most memory for all workers together")
    executor: str = option("local", choice("local", "slurm", "dask"), "running", "where to run")
    quiet: bool = option(False, SWITCH, "running", "show no progress and no summary")

    export: str | None = option(None, text("FILE"), "export", "also write the word vectors here")
    export_format: str = option("word2vec", choice(*FORMATS), "export", "the format of that file")
    force: bool = option(False, SWITCH, "export", "replace that file if it exists")
