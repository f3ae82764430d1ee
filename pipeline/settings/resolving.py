"""Check the options that were given, and fill in the rest."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any

from corpora.errors import InputError
from pipeline.settings.catalogue import PRESETS, SVD_DIM, Settings
from pipeline.settings.running import RunOptions

OPTIONS = {field.name: field for field in (*fields(Settings), *fields(RunOptions))}
_SETTINGS = {field.name for field in fields(Settings)}


def flag_of(field: Field[Any]) -> str:
    return "--" + (field.metadata["flag"] or field.name.replace("_", "-"))


def _plain(name: str) -> str:
    return name.strip().strip("-_").lower().replace("-", "_")


_SPELLINGS = {
    **{_plain(flag_of(field)): name for name, field in OPTIONS.items()},
    **{name: name for name in OPTIONS},
    "from_space": "source",
    "lemmatizer": "lemmatiser",
    "pretokenized": "pretokenised",
}


def option_name(key: str, place: str = "") -> str:
    """The option that a key names, with hyphens or underscores, in any case."""
    if name := _SPELLINGS.get(_plain(key)):
        return name
    near = difflib.get_close_matches(_plain(key), _SPELLINGS, n=1)
    remedy = f"Did you mean {near[0]}?" if near else "`phrasespace build --help` lists them."
    raise InputError(f"{place}there is no setting {key!r}. {remedy}")


def check_option(name: str, value: Any, place: str = "") -> Any:
    kind = OPTIONS[name].metadata["kind"]
    try:
        return kind.parse(value)
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError):
        shown = os.fspath(value) if isinstance(value, os.PathLike) else value
        raise InputError(
            f"{place}{flag_of(OPTIONS[name])} must be {kind.expected}, not {shown!r:.80}."
        ) from None


def names_a_file(key: str, value: Any) -> bool:
    """Whether checking this option would read a file."""
    field = OPTIONS.get(_SPELLINGS.get(_plain(key), ""))
    is_path = isinstance(value, str | os.PathLike) and str(value).lower() != "none"
    return is_path and field is not None and field.metadata["kind"].reads_file


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], RunOptions]:
    """The settings that were given, checked; and the run's options. None means not given."""
    named = {option_name(key): value for key, value in options.items()}
    checked = {
        name: check_option(name, value) for name, value in named.items() if value is not None
    }
    given = {name: checked.pop(name) for name in sorted(_SETTINGS & checked.keys())}
    return given, RunOptions(**checked)


def resolve_settings(given: Mapping[str, Any]) -> Settings:
    """The given settings over their preset's."""
    given, _ = split_options(given)
    values = {**PRESETS[given.get("preset", "paper")].settings, **given}
    if values.get("projection") == "svd":
        values.setdefault("dim", SVD_DIM)
    if values.get("pretokenised"):
        values.setdefault("lemmatiser", "none")
    settings = Settings(**values)
    for name in ("distance_weights", "directional", "subsample"):
        if given.get(name) and not settings.window:
            raise InputError(f"{flag_of(OPTIONS[name])} needs a window. Add, say, --window 5.")
    return settings
