"""Texts, keys and counts as programs give them: in lists, arrays, tables and dicts, with gaps."""

import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from corpora.errors import InputError

_HOW_MANY = {1: "one column", 2: "two columns"}


def checked_texts(texts: Iterable[str]) -> Iterator[str]:
    """A table gives its one column of text, and a gap in a column gives the empty text."""
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts, but got one text. Put it in a list.")
    if not isinstance(texts, Iterable) and not is_table(texts):
        raise InputError(f"Expected a list of texts, not {texts!r:.60}.")
    has_cells = is_table(texts) or hasattr(texts, "isna")
    for index, cell in enumerate(_text_columns(texts, 1)[0] if is_table(texts) else texts):
        if not isinstance(text := _text_of(cell) if has_cells else cell, str):
            raise InputError(f"Text {index} is {cell!r:.60}, not a string. For no text, give ''.")
        yield text


def checked_pairs(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """A table gives its two columns of text. Ratings may stand beside them."""
    if is_table(pairs):
        left, right = _text_columns(pairs, 2)
        pairs = zip(left, right, strict=True)
    for index, pair in enumerate(pairs):
        match tuple(pair) if isinstance(pair, np.ndarray) else pair:
            case [first, second] if None not in (texts := (_text_of(first), _text_of(second))):
                yield str(texts[0]), str(texts[1])
            case _:
                raise InputError(f"Pair {index} is {pair!r:.60}. Give two strings for each pair.")


def _text_of(cell: Any) -> str | None:
    """None for what is neither a text nor a gap."""
    if isinstance(cell, str):
        return cell
    is_nan = isinstance(cell, float | np.floating) and np.isnan(cell)
    return "" if cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType") else None


def is_table(given: Any) -> bool:
    """Iterating over one would give its columns' names, or whole rows."""
    return isinstance(given, Mapping) or len(getattr(given, "shape", ())) == 2


def table_rows(table: Any) -> Iterator[dict[Any, Any]]:
    """A pandas index that has a name is a column too."""
    if any(getattr(getattr(table, "index", None), "names", ())):
        table = table.reset_index(allow_duplicates=True)
    names, columns = zip(*_named_columns(table) or [("", ())], strict=True)
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _named_columns(table: Any) -> list[tuple[Any, Any]]:
    if isinstance(table, np.ndarray):
        named = list(enumerate(table.T))
    elif hasattr(table, "items"):
        named = list(table.items())
    else:  # as in polars
        named = [(name, table[name]) for name in table.columns]
    if any(isinstance(column, str) or not isinstance(column, Iterable) for _, column in named):
        raise InputError(
            "Expected a list or a table, but got a dict. Give its .values(), .keys() or .items()."
        )
    if len({len(column) for _, column in named}) > 1:
        raise InputError("The columns differ in length. Give each a cell in every row.")
    return named


def _text_columns(table: Any, wanted: int) -> list[Any]:
    named = _named_columns(table)
    texts = [column for _, column in named if len(named) == wanted or any(map(_text_of, column))]
    if len(texts) != wanted:
        names = [name for name, _ in named]
        example = repr(names[0] if wanted == 1 else names[:2]) if names else "'text'"
        raise InputError(
            f"Expected {_HOW_MANY[wanted]} of text, but the table has {len(texts)} among "
            f"{names!r:.200}. Choose, as in table[{example}]."
        )
    return texts


def require_count(name: str, value: object, highest: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < 1 or (highest and int(value) > highest):
        allowed = f"from 1 to {highest}" if highest else "of 1 or more"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def require_limit(k: object) -> None:
    """The number of rows to give, or None for all."""
    if k is not None:
        require_count("k", k)


def require_text(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a word or phrase as a string, not {text!r:.60}.")
    return text


def distinct_keys(keys: Iterable[str]) -> list[str]:
    if isinstance(keys, str | bytes | os.PathLike):
        raise InputError(f"Expected a list of keys, but got {keys!r:.60}. Put it in a list.")
    listed = list(keys)
    for index, key in enumerate(listed):
        if not isinstance(key, str):
            raise InputError(f"Key {index} is {key!r:.60}, not a string. Remove it.")
    return list(dict.fromkeys(map(str, listed)))


def as_rows(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Of lists and arrays, in plain types. Anything else is the same in every row."""
    size = max(len(it) for it in columns.values() if isinstance(it, list | np.ndarray))
    cells = (
        it.tolist() if isinstance(it, np.ndarray) else it if isinstance(it, list) else [it] * size
        for it in columns.values()
    )
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
