"""The mathematics: counting, weighting, projection, composition and evaluation."""

import os
from importlib.machinery import SourceFileLoader
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vectors.space import Space

__all__ = ["Space"]

_check = os.path.join(os.path.dirname(__file__), "..", "corpora", "shadowing.py")
exec(SourceFileLoader("shadowing", _check).get_code("shadowing") or "", {"__file__": _check})


def __getattr__(name: str) -> Any:
    if name == "Space":
        from vectors.space import Space

        return Space
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
