"""Running things: settings, stages, executors and the command line."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.engine.api import build

__all__ = ["build"]


def __getattr__(name: str) -> Any:
    if name == "build":
        from pipeline.engine.api import build

        return build
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
