"""Name a user's file that hides one of our packages, whose names are common ones.

Each way into the program runs this file by its path, since `corpora` itself may be hidden.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

for package in ("pipeline", "vectors", "corpora"):
    found = find_spec(package)
    ours = Path(__file__).resolve().parents[1] / package / "__init__.py"
    if found and found.origin and Path(found.origin).resolve() != ours:
        message = (
            f"{found.origin} hides phrasespace's own package `{package}`. "
            "Rename yours, or move it out of that folder."
        )
        if globals().get("IS_COMMAND"):
            sys.exit(f"error: {message}")
        raise ImportError(message)
