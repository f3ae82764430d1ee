"""Running things: settings, stages, executors and the command line."""

import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.run import build

__all__ = ["build"]

# While `python -m` imports a module's package, the first argument is "-m".
runpy.run_path(
    str(Path(__file__).parents[1] / "corpora" / "shadowing.py"),
    {"IS_COMMAND": sys.argv[:1] == ["-m"]},
)


def __getattr__(name: str) -> Any:
    if name == "build":
        from pipeline.run import build

        return build
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
