"""`build`, for Python programs and notebooks."""

import os
from collections.abc import Iterable
from typing import Any

from corpora.errors import InputError
from pipeline.engine.building import run_build
from pipeline.engine.requests.request import Request
from pipeline.settings.config_file import read_config
from pipeline.settings.resolving import option_name
from vectors.space import Space

AnyPath = str | os.PathLike[str]


def build(
    paths: AnyPath | Iterable[AnyPath] | None = None,
    out: AnyPath | None = None,
    *,
    texts: Iterable[str] | None = None,
    config: AnyPath | None = None,
    **options: Any,
) -> Space | None:
    """Build a space in the directory `out`, from files, folders and globs, or from any texts.

    The options are the command's flags, with underscores: `min_count=20`, `preset="best"`.
    `--from` is `source`. The result is None if the space is not finished, as with `until`.
    What a user can mend raises `PhrasespaceError`.
    """
    arguments = read_config(config) if config else {}
    arguments.update({option_name(key): v for key, v in options.items() if v is not None})
    if paths is not None:
        arguments["inputs"] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if not arguments["inputs"]:
            raise InputError("The list of input files is empty. Name at least one.")
    if out is not None:
        arguments["out"] = out
    request = Request.of({**arguments, "texts": texts})
    return Space.load(request.out) if run_build(request) else None
