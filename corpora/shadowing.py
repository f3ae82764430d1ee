"""Name a user's file that hides one of our packages, whose names are common ones.

Each way into the program runs this file by its path, since `corpora` itself may be hidden.
"""

import os
import sys
from importlib.machinery import PathFinder

_HOME = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def check() -> None:
    for package in ("pipeline", "vectors", "corpora"):
        found = PathFinder.find_spec(package)
        origin = found.origin if found else None
        if origin and os.path.realpath(origin) != os.path.join(_HOME, package, "__init__.py"):
            message = (
                f"{origin} hides phrasespace's own package `{package}`. "
                "Rename yours, or move it out of that folder."
            )
            # While `python -m` imports a module's package, the first argument is "-m".
            if os.path.basename(sys.argv[0]) in ("-m", "phrasespace"):
                sys.exit(f"error: {message}")
            raise ImportError(message)
