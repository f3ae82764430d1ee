"""The one writer of tables: to the terminal, as JSON, or to a CSV, TSV or xlsx file."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from itertools import chain
from typing import Any

from corpora.files.write import Cell, require_table_name, write_cells, write_table
from corpora.printable import aligned, printable
from corpora.search.concordance import Hit
from corpora.search.retrieval import Retrieved
from corpora.store.layout import require_harmless
from pipeline.console import say, show
from vectors.formats.description import source_files
from vectors.space import Space
from vectors.study.norms import distinct_names

Row = Mapping[str, Any]

_NAMED = {"key": None, "label": ""}
_BOUNDED = {"low": ".3f", "high": ".3f"}
_TESTED = {"p": ".2g", "q": ".2g"}
# Each result's columns in a file, with their formats for people, or None if they are not shown.
COLUMNS: dict[str, dict[str, str | None]] = {
    "frequencies": _NAMED
    | {"frequency": ",", "per_million": ",.1f", "low": ",.1f", "high": ",.1f"}
    | {"documents": ",", "tokens": ","},
    "collocates": _NAMED
    | {"together": ",", "frequency": ",", "logdice": ".2f", "pmi": ".2f", "log_likelihood": ",.1f"},
    "keywords": _NAMED
    | {"frequency": ",", "other_frequency": ",", "log_ratio": ".2f", "log_likelihood": ",.1f"}
    | _TESTED,
    "compare": _NAMED | {"change": ".3f", **_TESTED, "frequency": ","},
    "estimate": {"a": None, "b": None, "similarity": ".3f", **_BOUNDED}
    | {"a_frequency": ",", "b_frequency": ",", "note": ""},
    "axis": _NAMED | {"score": ".3f", **_BOUNDED, "frequency": ",", "note": ""},
}


def add_output(parser: ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument(
        "-o", "--out", metavar="FILE", help=".csv, .tsv or .xlsx; - is CSV on standard output"
    )
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def require_output(arguments: Namespace, *inputs: str | None) -> None:
    """Refuse before the work what could not be written after it."""
    if arguments.out:
        require_table_name(arguments.out)
        require_harmless([arguments.out], [*source_files(arguments.space), *inputs])


def write(
    arguments: Namespace,
    rows: Iterable[Row],
    columns: Mapping[str, str | None],
    *,
    as_json: Callable[[Row], object] = lambda row: plain(row),
    for_people: Callable[[list[Any]], str] | None = None,
) -> None:
    """A file and JSON are written a row at a time.

    `columns` are a file's, each with its format on the terminal, or None if it is not shown there.
    """
    rows = ({name: None if it != it else it for name, it in row.items()} for row in rows)  # NaN
    if arguments.out:
        cells = ([row.get(name) for name in columns] for row in rows)
        write_file(arguments, chain([list(columns)], cells))
    elif arguments.json:
        texts = (printable(json.dumps(as_json(row), ensure_ascii=False)) for row in rows)
        sys.stdout.writelines(
            chain("[", (", " * bool(at) + it for at, it in enumerate(texts)), "]\n")
        )
    elif listed := list(rows):
        show(for_people(listed) if for_people else in_columns(listed, columns))
    if plot := getattr(arguments, "plot", None):
        say(f"Drew {plot}.")


def write_file(arguments: Namespace, rows: Iterable[Sequence[Cell]]) -> None:
    write_rows(arguments.out, rows, arguments.force)
    if arguments.out != "-":
        say(f"Wrote {arguments.out}.")


def hit_table(
    space: Space, hits: Iterable[tuple[Row, Hit]], first: Sequence[str] = ()
) -> Iterator[Sequence[Cell]]:
    """With a header, and a column for each field. Each hit comes with the cells of the `first`."""
    fields = list(space.parts.require_corpus("A concordance").documents.field_types)
    own = [*first, "left", "match", "right"]
    yield [*own, *distinct_names(fields, own)]
    for cells, hit in hits:
        yield [*cells.values(), *hit[:3], *map(hit.document.get, fields)]


def retrieved_table(
    space: Space, found: Iterable[tuple[str, list[Retrieved]]]
) -> Iterator[Sequence[Cell]]:
    fields = list(space.parts.require_corpus("Retrieval").documents.field_types)
    own = ["query", "score", "passage"]
    yield [*own, *distinct_names(fields, own)]
    for query, hits in found:
        yield from ([query, it.score, it.passage, *map(it.document.get, fields)] for it in hits)


def plain(value: Any) -> Any:
    """A result as JSON can hold it. A named tuple becomes an object, and NaN becomes null."""
    if isinstance(value, Retrieved) and value.passage is not None:
        return {**plain(value._asdict()), "marks": plain(value.passage.marks)}
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if is_dataclass(value):
        return plain(vars(value))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def in_columns(rows: Iterable[Row], columns: Mapping[str, str | None], header: bool = True) -> str:
    """A column with a format holds numbers, and is aligned on the right."""
    rows = list(rows)
    shown = {name: spec for name, spec in columns.items() if spec is not None}
    shown = {name: spec for name, spec in shown.items() if any(row[name] != "" for row in rows)}
    lines = [
        ["-" if row[name] is None else format(row[name], spec) for name, spec in shown.items()]
        for row in rows
    ]
    return aligned([[*shown]] * header + lines, [at for at, it in enumerate(shown.values()) if it])


def write_rows(
    out: str | None, rows: Iterable[Sequence[Cell]], force: bool, sign: str = ",", **how: bool
) -> None:
    """With no file, on standard output, with this `sign` between the cells."""
    if out and out != "-":
        write_table(out, rows, force, **how)
    else:
        shown = ([printable(it) if isinstance(it, str) else it for it in row] for row in rows)
        write_cells(sys.stdout, shown, sign)
