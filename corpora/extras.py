"""The packages that only some jobs need."""

import importlib
from pathlib import Path
from typing import Any

from corpora.errors import InputError

_CLONE = Path(__file__).resolve().parents[1]


def require_extra(module: str, extra: str, job: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        wheels = " It has no wheels for Python 3.14." if module == "gensim" else ""
        raise InputError(
            f"{job} needs {module.partition('.')[0]}.{wheels} Install it: {install_command(extra)}"
        ) from None


def install_command(extra: str) -> str:
    """It works from wherever phrasespace came."""
    is_clone = (_CLONE / "pyproject.toml").is_file()
    return (
        f'pip install -e "{_CLONE}[{extra}]"' if is_clone else f'pip install "phrasespace[{extra}]"'
    )
