"""The mathematics: counting, weighting, projection, composition and evaluation."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vectors.space import Space

__all__ = ["Space"]

runpy.run_path(str(Path(__file__).parents[1] / "corpora" / "shadowing.py"))


def __getattr__(name: str) -> Any:
    if name == "Space":
        from vectors.space import Space

        return Space
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
