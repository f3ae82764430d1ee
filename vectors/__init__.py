"""The mathematics: counting, weighting, projection, composition and evaluation."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vectors.space import Space

__all__ = ["Space"]


def __getattr__(name: str) -> Any:
    if name == "Space":
        from vectors.space import Space

        return Space
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
