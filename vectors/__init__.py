"""The mathematics: counting, weighting, projection, composition and evaluation."""

import os
import runpy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vectors.space import Space

__all__ = ["Space"]

runpy.run_path(os.path.join(__path__[0], "..", "corpora", "shadowing.py"))["check"]()


def __getattr__(name: str) -> Any:
    if name == "Space":
        from vectors.space import Space

        return Space
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
