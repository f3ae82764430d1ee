"""The packages that only some jobs need."""

import importlib
from pathlib import Path
from typing import Any

from corpora.errors import InputError

_CLONE = Path(__file__).resolve().parents[1]


def require_extra(module: str, extra: str, job: str) -> Any:
    """The module. The error has a command that installs it from wherever phrasespace came."""
    try:
        return importlib.import_module(module)
    except ImportError:
        is_clone = (_CLONE / "pyproject.toml").is_file()
        wanted = f'-e "{_CLONE}[{extra}]"' if is_clone else f'"phrasespace[{extra}]"'
        wheels = " It has no wheels for Python 3.14." if module == "gensim" else ""
        raise InputError(
            f"{job} needs {module.partition('.')[0]}.{wheels} Install it: pip install {wanted}"
        ) from None
