"""Building a space: settings, stages and executors."""

import os
import runpy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.run import build

__all__ = ["build"]

runpy.run_path(os.path.join(__path__[0], "..", "corpora", "shadowing.py"))["check"]()


def __getattr__(name: str) -> Any:
    if name == "build":
        from pipeline.run import build

        return build
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
