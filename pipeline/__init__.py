"""Running things: settings, stages, executors and the command line."""

import os
from importlib.machinery import SourceFileLoader
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.run import build

__all__ = ["build"]

_check = os.path.join(os.path.dirname(__file__), "..", "corpora", "shadowing.py")
exec(SourceFileLoader("shadowing", _check).get_code("shadowing") or "", {"__file__": _check})


def __getattr__(name: str) -> Any:
    if name == "build":
        from pipeline.run import build

        return build
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
