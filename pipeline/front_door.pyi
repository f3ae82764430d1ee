# Installed as the stubs of `phrasespace`: a lone module cannot carry py.typed.
from corpora.errors import PhrasespaceError
from corpora.version import __version__
from pipeline.extraction import extract
from pipeline.maintenance import clean, status, verify
from pipeline.run import build
from vectors.baselines import baseline
from vectors.evaluation import evaluate, fetch_data
from vectors.report import reproduce
from vectors.space import Space
from vectors.transformer import SentenceVectors

__all__ = [
    "PhrasespaceError",
    "SentenceVectors",
    "Space",
    "__version__",
    "baseline",
    "build",
    "clean",
    "evaluate",
    "extract",
    "fetch_data",
    "reproduce",
    "status",
    "verify",
]
