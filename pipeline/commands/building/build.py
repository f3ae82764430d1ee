"""`phrasespace build`: the same as `python -m pipeline.build_vectors`."""

from pipeline.engine.entry import run
from pipeline.settings.flags import add_build_arguments as add_arguments

__all__ = ["add_arguments", "run"]
