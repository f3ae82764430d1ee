"""From a corpus to vectors for words, phrases and sentences. These names are the public API."""

import importlib
import runpy
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corpora.errors import PhrasespaceError
    from corpora.version import __version__
    from pipeline.run import build
    from vectors.space import Space
    from vectors.transformer import SentenceVectors

__all__ = ["PhrasespaceError", "SentenceVectors", "Space", "__version__", "build"]

runpy.run_path(
    str(Path(__file__).parent / "corpora" / "shadowing.py"), {"IS_COMMAND": __name__ == "__main__"}
)

# Each is imported when first used: scikit-learn alone takes a second.
_HOMES = {
    "PhrasespaceError": "corpora.errors",
    "SentenceVectors": "vectors.transformer",
    "Space": "vectors.space",
    "__version__": "corpora.version",
    "build": "pipeline.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


if __name__ == "__main__":
    from pipeline.cli import main

    raise SystemExit(main())
