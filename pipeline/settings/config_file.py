"""A build's options from a TOML file."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.files import open_text
from pipeline.settings.kinds import text, texts
from pipeline.settings.resolving import check_option, names_a_file, option_name

MOST_CHARACTERS = 10_000_000
_PLACES = {"input": "inputs", "inputs": "inputs", "out": "out", "output": "out"}
_PATHS = ("stopwords", "source", "export")


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Checked options and `config`, with `inputs` and `out` where the file has them.

    Tables only group keys. A relative path starts at the file's folder.
    """
    with open_text(path) as file:
        source = file.read(MOST_CHARACTERS + 1)
    if len(source) > MOST_CHARACTERS:
        raise InputError(f"{path} is too large for a file of settings. Is it the corpus?")
    try:
        table = tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Write one setting a line, as in dim = 300 or "
            "weighting = 'ppmi', with Windows paths in single quotes."
        ) from None
    options: dict[str, Any] = {"config": path}
    for key, value in _flattened(table):
        place = _place(path, source, key)
        name = _PLACES.get(key.lower()) or option_name(key, place)
        if name in options:
            raise InputError(f"{place}{key} is set twice. Keep one.")
        options[name] = _value(name, value, Path(path).parent, place)
    return options


def _value(name: str, value: Any, folder: Path, place: str) -> Any:
    try:
        if name == "inputs":
            return [each if each == "-" else str(folder / each) for each in texts("").parse(value)]
        if name == "out":
            return str(folder / text("").parse(value))
    except (ValueError, TypeError):
        raise InputError(f"{place}{name} must be a path in quotes, not {value!r:.80}.") from None
    if name in _PATHS and isinstance(value, str) and value.lower() != "none":
        value = str(folder / value)
    return value if names_a_file(name, value) else check_option(name, value, place)


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    tables = [table]
    while tables:
        for key, value in tables.pop().items():
            if isinstance(value, dict):
                tables.append(value)
            else:
                yield key, value


def _place(path: str | os.PathLike[str], source: str, key: str) -> str:
    match = re.search(rf"""(?m)^[ \t]*["']?{re.escape(key)}["']?[ \t]*=""", source)
    line = match and source.count("\n", 0, match.start()) + 1
    return f"{path}, line {line}: " if line else f"{path}: "
