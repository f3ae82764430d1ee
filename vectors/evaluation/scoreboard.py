"""What `evaluate` returns: plain results, which can be written as a table, as JSON or as CSV."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Literal, cast, get_args

from corpora.errors import InputError
from corpora.files.write import write_cells
from corpora.log import log
from corpora.printable import aligned
from vectors.evaluation.results import Evaluation, Interval

Format = Literal["text", "json", "csv"]
Record = dict[str, Any]

_ALWAYS_SHOWN = ("tokens", "words", "dimensions", "preset", "window", "weighting", "projection")
_TASK_MEASURES = {
    "accuracy": "accuracy",
    "map": "MAP",
    "ndcg_at_10": "nDCG@10",
    "mrr_at_10": "MRR@10",
    "map_at_100": "MAP@100",
    "recall_at_100": "recall@100",
}


class Scoreboard(list[Record]):
    """A dict for each result. `comparisons`, `spaces` and `notes` are lists too, as in the JSON."""

    def __init__(
        self, evaluation: Evaluation, spaces: list[Record], notes: list[str], choices: Record
    ) -> None:
        super().__init__(evaluation.records())
        self.comparisons = [asdict(comparison) for comparison in evaluation.comparisons()]
        self.spaces, self.notes, self._choices = spaces, notes, choices

    def __repr__(self) -> str:
        return self.format("text").removesuffix("\n")

    def format(self, format: Format) -> str:
        """What the command prints, as "text", "json" or "csv"."""
        return {"text": self._text, "json": self._json, "csv": self._csv}[choose_format(format)]()

    def _json(self) -> str:
        content = {"spaces": self.spaces, "results": self, "comparisons": self.comparisons}
        whole = {**content, **self._choices, "notes": self.notes}
        return json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    def _csv(self) -> str:
        """One row a result, with its paired tests and its space's settings. Notes are logged."""
        for note in self.notes:
            log.info(note)
        tests: dict[tuple[str, ...], Record] = {}
        for each in self.comparisons:
            test = tests.setdefault(_names(each), {})
            test |= {key: each[key] for key in ("against_space", "against_method")}
            test |= {f"{each['measure']}_{key}": each[key] for key in ("difference", "p_value")}
        settings = {space["name"]: _flat(space) for space in self.spaces}
        rows = []
        for result in self:
            row: Record = {}
            for name, value in result.items():
                if name.endswith("_interval"):
                    measure = name.removesuffix("_interval")
                    row[f"{measure}_low"], row[f"{measure}_high"] = value or (None, None)
                else:
                    row[name] = value
            row |= tests.get(_names(result), {})
            rows.append(row | {f"space_{k}": x for k, x in settings.get(row["space"], {}).items()})
        names = dict.fromkeys(name for row in rows for name in row)
        header = sorted(names, key=lambda name: name.startswith("space_"))
        text = io.StringIO()
        write_cells(text, [header, *([row.get(name) for name in header] for row in rows)], ",")
        return text.getvalue()

    def _text(self) -> str:
        several_spaces = len({result["space"] for result in self}) > 1
        correlations = [result for result in self if _TASK_MEASURES.keys().isdisjoint(result)]
        tests = [each for each in self.comparisons if each["measure"] not in _TASK_MEASURES]
        parts = [
            _spaces_table(self.spaces),
            _results_table(correlations, several_spaces),
            _comparisons_table(tests, several_spaces),
            _tasks_table(self, self.comparisons, several_spaces),
        ]
        reason = "{dataset} with {space}, {method} is undefined: {undefined}."
        reasons = [reason.format_map(result) for result in self if result["undefined"]]
        return "\n\n".join(filter(None, [*parts, "\n".join([*reasons, *self.notes])])) + "\n"


def choose_format(format: Format | None, path: str | PathLike[str] | None = None) -> Format:
    """The one that is named, or else the one that the file's suffix says."""
    if format is None:
        suffix = Path(path or "").suffix.lower()
        return cast(Format, suffix[1:]) if suffix in (".json", ".csv") else "text"
    if format not in get_args(Format):
        raise InputError(f"There is no format {format!r}. Choose text, json or csv.")
    return format


def _names(record: Record) -> tuple[str, ...]:
    return record["dataset"], record["space"], record["method"]


def _flat(space: Mapping[str, Any]) -> Record:
    sizes = {key: space[key] for key in ("tokens", "words", "dimensions")}
    settings = {key: value for key, value in space["settings"].items() if key != "dim"}
    return {key: value for key, value in (sizes | settings).items() if value is not None}


def _spaces_table(spaces: Sequence[Record]) -> str:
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


def _results_table(results: Sequence[Record], several_spaces: bool) -> str:
    rows = [["set", "space", "method", "pairs", "coverage", "known words", "zeros"]]
    rows[0] += ["Spearman [95%]", "Pearson [95%]", "Kendall", "MSE"]
    for result in results:
        row = [*_names(result), _scored(result)]
        shares = (result[name] for name in ("coverage", "known_words", "zero_share"))
        row += ["-" if share is None else f"{share:.1%}" for share in shares]
        row += [_figure(result[m], result[f"{m}_interval"]) for m in ("spearman", "pearson")]
        rows.append([*row, _figure(result["kendall"], None), _figure(result["mse"], None)])
    return _aligned(rows, 3) if several_spaces else _aligned([[r[0], *r[2:]] for r in rows], 2)


def _tasks_table(results: Sequence[Record], tests: Sequence[Record], several_spaces: bool) -> str:
    """A row for each measure that is no correlation, with its test against the set's first."""
    found = {(*_names(each), each["measure"]): _test(each) for each in tests}
    rows = [["set", "space", "method", "measure", "items", "coverage", "score [95%]"]]
    rows[0] += ["difference from first", "p"]
    for result in results:
        for measure in filter(result.__contains__, _TASK_MEASURES):
            figure = _figure(result[measure], result[f"{measure}_interval"])
            row = [*_names(result), _TASK_MEASURES[measure], _scored(result)]
            row += [f"{result['coverage']:.1%}", figure]
            rows.append(row + found.get((*_names(result), measure), ["", ""]))
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-2] for row in rows]
    return _aligned(rows, 4) if several_spaces else _aligned([[r[0], *r[2:]] for r in rows], 3)


def _scored(result: Record) -> str:
    scored, pairs = result["scored"], result["pairs"]
    return f"{scored}/{pairs}" if scored < pairs else f"{pairs}"


def _test(comparison: Record) -> list[str]:
    p_value = "-" if comparison["p_value"] is None else f"{comparison['p_value']:.2g}"
    return [_figure(comparison["difference"], comparison["interval"], "+"), p_value]


def _comparisons_table(comparisons: Sequence[Record], several_spaces: bool) -> str:
    rows = [["set", "system", "against", "Spearman difference", "p", "Pearson difference", "p"]]
    for both in zip(comparisons[::2], comparisons[1::2], strict=True):
        first = both[0]
        row = [first["dataset"], first["method"], first["against_method"]]
        if several_spaces:
            row[1:] = f"{first['space']} {row[1]}", f"{first['against_space']} {row[2]}"
        rows.append([*row, *_test(first), *_test(both[1])])
    return _aligned(rows, 3)


def _figure(value: float | None, interval: Interval, sign: str = "") -> str:
    if value is None:
        return "undefined"
    ends = " [{:{sign}.3f}, {:{sign}.3f}]".format(*interval, sign=sign) if interval else ""
    return f"{value:{sign}.3f}{ends}"


def _aligned(rows: Sequence[Sequence[str]], names: int) -> str:
    """The first `names` columns to the left, and the figures to the right. No rows, no table."""
    return aligned(rows, right=range(names, len(rows[0]))) if rows[1:] else ""
