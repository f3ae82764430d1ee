"""From a corpus to vectors for words, phrases and sentences. These names are the public API."""

import importlib
import os
import runpy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corpora.errors import PhrasespaceError
    from corpora.version import __version__
    from phrasespace.extraction import extract
    from pipeline.maintenance import clean, status, verify
    from pipeline.revisions import add, remove
    from pipeline.run import build
    from vectors.evaluation.baselines import baseline
    from vectors.evaluation.report import reproduce
    from vectors.evaluation.scoring import evaluate, fetch_data
    from vectors.space import Space
    from vectors.transformer import SentenceVectors

__all__ = [
    "PhrasespaceError",
    "SentenceVectors",
    "Space",
    "__version__",
    "add",
    "baseline",
    "build",
    "clean",
    "evaluate",
    "extract",
    "fetch_data",
    "remove",
    "reproduce",
    "status",
    "verify",
]

runpy.run_path(os.path.join(__path__[0], "..", "corpora", "shadowing.py"))["check"]()

# Each is imported when first used: scikit-learn alone takes a second.
_NAMES_IN = {
    "corpora.errors": ["PhrasespaceError"],
    "corpora.version": ["__version__"],
    "phrasespace.extraction": ["extract"],
    "pipeline.maintenance": ["clean", "status", "verify"],
    "pipeline.revisions": ["add", "remove"],
    "pipeline.run": ["build"],
    "vectors.evaluation.baselines": ["baseline"],
    "vectors.evaluation.scoring": ["evaluate", "fetch_data"],
    "vectors.evaluation.report": ["reproduce"],
    "vectors.space": ["Space"],
    "vectors.transformer": ["SentenceVectors"],
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
