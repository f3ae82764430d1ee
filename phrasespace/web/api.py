"""`GET /api/NAME`: the JSON of the `Space` method of that name."""

import inspect
from typing import Any

from starlette.datastructures import QueryParams

from corpora.errors import InputError
from phrasespace.output import plain
from vectors.composition.terms import OPTION_DEFAULTS
from vectors.space import Space

MOST_ROWS = 10_000
MOST_VALUES = 200  # of one parameter

# The methods that only read, and the parameter of each that may be called `query`.
METHODS = {
    **dict.fromkeys(["info", "methods_paragraph", "groupings", "groups", "document"], ""),
    **dict.fromkeys(
        ["keywords", "phrases", "analogy", "estimate", "similarity", "similarities"], ""
    ),
    **dict.fromkeys(["occurrences", "concordance", "uses", "collocates", "neighbours"], "text"),
    **dict.fromkeys(["explain", "segment"], "text"),
    **dict.fromkeys(["frequency", "label", "vector", "top_contexts"], "key"),
    **dict.fromkeys(["retrieve", "search"], "query"),
    **dict.fromkeys(["compositionality", "phrase_vectors"], "phrases"),
    **dict.fromkeys(["compare", "axis"], "words"),
    "frequencies": "queries",
    "vectors": "keys",
    "compose": "texts",
}
_NUMBERS = {"k", "window", "groups", "sample", "seed", "skip", "number", "max_n", "rank"}
_SWITCHES = {"exact", "passages", "all_ngrams", "infer", "skip_unknown"}
_SWITCHES |= {name for name, usual in OPTION_DEFAULTS.items() if usual is False}
_LISTS = {"queries", "keys", "texts", "words", "phrases", "pairs", "poles"}
_TRUTHS = {"true": True, "1": True, "": True, "false": False, "0": False}


def answer(space: Space, name: str, given: QueryParams) -> Any:
    method, arguments = getattr(space, name), dict[str, Any]()
    parameters = inspect.signature(method).parameters
    known = {it: p.default for it, p in parameters.items() if "PathLike" not in str(p.annotation)}
    known = {it: usual for it, usual in known.items() if "AnyPath" not in str(parameters[it])}
    known.pop("force", None)
    if known.pop("options", None):
        known |= OPTION_DEFAULTS
    for typed in given:
        parameter = METHODS[name] or typed if typed == "query" else typed
        if parameter not in known:
            listed = ", ".join("query" if it == METHODS[name] else it for it in known) or "none"
            raise InputError(f"{name} has no parameter {typed[:40]!r}. It takes: {listed}.")
        arguments[parameter] = _value(parameter, given.getlist(typed))
    if name == "compose" and len(arguments.get("texts", "")) == 1:
        arguments["texts"] = arguments["texts"][0]
    for parameter, usual in known.items():
        if usual is inspect.Parameter.empty and parameter not in arguments:
            raise InputError(
                f"{name} needs {'query' if parameter == METHODS[name] else parameter}=."
            )
    if is_open := "k" in known and arguments.get("k", known["k"]) is None:
        arguments["k"] = MOST_ROWS + 1
    found = method(**arguments)
    lists = [found, *(use["hits"] for use in found if name == "uses")] if is_open else []
    if any(len(each) > MOST_ROWS for each in lists):
        raise InputError(f"There are more than {MOST_ROWS:,} rows. Ask for some, with k=.")
    return plain(found)


def _value(name: str, texts: list[str]) -> Any:
    if len(texts) > (MOST_VALUES if name in _LISTS else 1):
        raise InputError(
            f"Give {name} at most {f'{MOST_VALUES} times' if name in _LISTS else 'once'}."
        )
    if name in ("pairs", "poles"):
        return [[word.strip() for word in text.split(",")] for text in texts]
    if name in _LISTS:
        return texts
    text = texts[0]
    if name in _SWITCHES:
        if text.lower() not in _TRUTHS:
            raise InputError(f"{name} must be true or false, not {text[:40]!r}.")
        return _TRUTHS[text.lower()]
    if name not in _NUMBERS:
        return text
    if name == "k" and text.lower() in ("none", "null", "all"):
        return None
    return whole_number(name, text, MOST_ROWS if name in ("k", "sample") else 10**12)


def whole_number(name: str, text: str, most: int) -> int:
    if not (text.isdecimal() and len(text) < 20 and int(text) <= most):
        raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {text[:40]!r}.")
    return int(text)
