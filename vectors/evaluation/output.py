"""An evaluation as a readable table, as JSON or as CSV."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from corpora.files.spreadsheets import write_cells
from vectors.evaluation.results import Comparison, Evaluation, Interval, Result

Description = Mapping[str, Any]

_ALWAYS_SHOWN = ("tokens", "words", "dimensions", "preset", "window", "weighting", "projection")


def record(result: Result) -> dict[str, Any]:
    names = (field.name for field in fields(result) if field.name != "samples")
    return {name: getattr(result, name) for name in names}


def _all_results(evaluation: Evaluation) -> list[Result]:
    return [result for results in evaluation.results.values() for result in results]


def as_json(evaluation: Evaluation, spaces: Sequence[Description], **more: Any) -> str:
    content = {
        "spaces": spaces,
        "results": [record(result) for result in _all_results(evaluation)],
        "comparisons": [asdict(comparison) for comparison in evaluation.comparisons()],
        **more,
    }
    return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def as_csv(evaluation: Evaluation, spaces: Sequence[Description]) -> str:
    """One row a result, with its paired tests and its space's settings."""
    tests: dict[tuple[str, str, str], dict[str, Any]] = {}
    for each in evaluation.comparisons():
        tests.setdefault((each.dataset, each.space, each.method), {}).update(
            {
                "against_space": each.against_space,
                "against_method": each.against_method,
                f"{each.measure}_difference": each.difference,
                f"{each.measure}_p_value": each.p_value,
            }
        )
    settings = {space["name"]: _flat(space) for space in spaces}
    rows = []
    for result in _all_results(evaluation):
        row: dict[str, Any] = {}
        for name, value in record(result).items():
            if name.endswith("_interval"):
                measure = name.removesuffix("_interval")
                row[f"{measure}_low"], row[f"{measure}_high"] = value or (None, None)
            else:
                row[name] = value
        row |= tests.get((result.dataset, result.space, result.method), {})
        rows.append(row | {f"space_{key}": x for key, x in settings.get(result.space, {}).items()})
    names = dict.fromkeys(name for row in rows for name in row)
    header = sorted(names, key=lambda name: name.startswith("space_"))
    text = io.StringIO()
    write_cells(text, [header, *([row.get(name) for name in header] for row in rows)], ",")
    return text.getvalue()


def _flat(space: Description) -> dict[str, Any]:
    sizes = {key: space[key] for key in ("tokens", "words", "dimensions")}
    settings = {key: value for key, value in space["settings"].items() if key != "dim"}
    return {key: value for key, value in (sizes | settings).items() if value is not None}


def as_text(evaluation: Evaluation, spaces: Sequence[Description], notes: Sequence[str]) -> str:
    results, comparisons = _all_results(evaluation), evaluation.comparisons()
    header = ["set", "space", "method", "pairs", "coverage", "known words", "zeros"]
    header += ["Spearman [95%]", "Pearson [95%]", "MSE"]
    rows = [header, *map(_result_cells, results)]
    several_spaces = len({result.space for result in results}) > 1
    parts = [_spaces_table(spaces), _aligned(rows, 3, skip=None if several_spaces else 1)]
    if comparisons:
        parts.append(_comparisons_table(comparisons, several_spaces))
    reasons = [
        f"{result.dataset} with {result.space}, {result.method} is undefined: {result.undefined}."
        for result in results
        if result.undefined
    ]
    return "\n\n".join(filter(None, [*parts, "\n".join([*reasons, *notes])])) + "\n"


def _spaces_table(spaces: Sequence[Description]) -> str:
    """The sizes, the main settings, and every other setting in which the built spaces differ."""
    flat = [_flat(space) for space in spaces]
    built = [space["settings"] for space in spaces if space["settings"]]
    names = [
        name
        for name in dict.fromkeys(name for each in flat for name in each)
        if name in _ALWAYS_SHOWN
        or any(settings.get(name) != built[0].get(name) for settings in built)
    ]
    rows = [["space", *names]]
    for space, each in zip(spaces, flat, strict=True):
        values = (each.get(name, "-") for name in names)
        rows.append([space["name"], *(f"{x:,}" if type(x) is int else str(x) for x in values)])
    return _aligned(rows, 1)


def _result_cells(result: Result) -> list[str]:
    pairs = f"{result.scored}/{result.pairs}" if result.scored < result.pairs else f"{result.pairs}"
    shares = (result.coverage, result.known_words, result.zero_share)
    return [
        *(result.dataset, result.space, result.method, pairs),
        *("-" if share is None else f"{share:.1%}" for share in shares),
        _figure(result.spearman, result.spearman_interval),
        _figure(result.pearson, result.pearson_interval),
        _figure(result.mse, None),
    ]


def _figure(value: float | None, interval: Interval, sign: str = "") -> str:
    if value is None:
        return "undefined"
    ends = " [{:{sign}.3f}, {:{sign}.3f}]".format(*interval, sign=sign) if interval else ""
    return f"{value:{sign}.3f}{ends}"


def _comparisons_table(comparisons: Sequence[Comparison], several_spaces: bool) -> str:
    rows = [["set", "system", "against", "Spearman difference", "p", "Pearson difference", "p"]]
    for both in zip(comparisons[::2], comparisons[1::2], strict=True):
        first = both[0]
        row = [first.dataset, first.method, first.against_method]
        if several_spaces:
            row[1:] = f"{first.space} {row[1]}", f"{first.against_space} {row[2]}"
        for each in both:
            p_value = "-" if each.p_value is None else f"{each.p_value:.2g}"
            row += [_figure(each.difference, each.interval, "+"), p_value]
        rows.append(row)
    return _aligned(rows, 3)


def _aligned(rows: Sequence[Sequence[str]], names: int, skip: int | None = None) -> str:
    """The first `names` columns to the left, and the figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < names else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            if place != skip
        )
        for row in rows
    )
