"""The commands on phrases and sentences: similarity, compose, search and norms."""

import json
from argparse import ArgumentParser, Namespace
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, compress
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from corpora.datasets.pairs import have_texts, read_pairs
from corpora.errors import InputError
from corpora.files import new_file
from corpora.files.write import Cell, is_xlsx, require_table_name
from corpora.printable import aligned
from corpora.stimuli import has_columns, has_text_header, numbered_texts, query_rows, read_stimuli
from corpora.store.layout import require_harmless
from phrasespace.commands import Command
from phrasespace.commands.shared import add_choice, add_plot, with_group
from phrasespace.output import COLUMNS, add_output, require_output, write, write_rows
from pipeline.console import say, show
from vectors.composition.explanation import Segment
from vectors.composition.methods import METHODS, default_method, default_vector_method
from vectors.composition.terms import OPTION_DEFAULTS
from vectors.explore.labels import shown_keys
from vectors.formats.description import source_files
from vectors.formats.writer import write_arrays, write_npy
from vectors.space import Space
from vectors.study.norms import distinct_names


def _similarity_arguments(parser: ArgumentParser) -> None:
    _add_space_and_method(parser)
    parser.add_argument("texts", nargs=2, metavar="TEXT", help="a word, phrase or sentence")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="list the segments: their frequencies, and what was skipped, inferred or spelt alike",
    )
    parser.add_argument(
        "--interval", action="store_true", help="for words or phrases, with a 95%% interval"
    )
    add_choice(parser)
    add_plot(parser)
    add_output(parser)


def _estimate(arguments: Namespace) -> None:
    if arguments.explain or any(getattr(arguments, it) for it in ("method", *OPTION_DEFAULTS)):
        raise InputError(
            "An interval is for the texts' own vectors, not for composed ones. Leave out "
            "--explain, --method and its options."
        )
    require_output(arguments)
    how = {name: getattr(arguments, name) for name in ("by", "where", "plot", "force")}
    rows = Space.load(arguments.space).estimate([arguments.texts], **how)
    write(arguments, rows, with_group(arguments, COLUMNS["estimate"]))


def _similarity(arguments: Namespace) -> None:
    if any(getattr(arguments, name) for name in ("interval", "by", "where", "plot", "out")):
        _estimate(arguments)
        return
    space, method, options = _open(arguments, "scores")
    left, right = arguments.texts
    score = space.similarity(left, right, method, **options)
    if np.isnan(score):
        raise InputError("One of the texts is empty. Give two texts to compare.")
    explained = [
        (text, space.explain(text, method, against=other, **options))
        for text, other in ((left, right), (right, left))
    ]
    if arguments.json:
        texts = [
            {"text": text, "segments": list(map(_as_json, parts))} for text, parts in explained
        ]
        show(json.dumps({"similarity": score, "method": method, "texts": texts}, indent=2))
        return
    show(f"{score:.4f}")
    if arguments.explain:
        show(f"method: {method}")
    for text, segments in explained:
        if arguments.explain:
            _print_segments(space, text, segments)
        if score == 0 and not any(
            each.used and (each.has_vector or each.inferred) for each in segments
        ):
            say(f"{method} knows no word that it can use in {text[:60]!r}.")


def _as_json(segment: Segment) -> dict[str, Any]:
    return {name: value for name, value in asdict(segment).items() if value not in ("", ())}


def _print_segments(space: Space, text: str, segments: list[Segment]) -> None:
    rows = [["segment", "frequency", ""]]
    labels = shown_keys(space.parts, [each.key for each in segments])
    for label, each in zip(labels, segments, strict=True):
        frequency = "-" if each.frequency is None else f"{each.frequency:,}"
        rows.append([label, frequency, each.remark])
    show(f"\n{text}\n{indent(aligned(rows, right=[1]), '  ')}")


def _compose_arguments(parser: ArgumentParser) -> None:
    _add_space_and_method(parser)
    parser.add_argument("file", metavar="FILE", help="one text a line, or a table of pairs")
    parser.add_argument(
        "-o",
        "--out",
        metavar="OUT",
        help=".npy, .npz, .csv, .tsv or .xlsx; by default standard output",
    )
    parser.add_argument("--pairs", action="store_true", help="take FILE as pairs, as from a pipe")
    _add_lines(parser)
    _add_table(parser, "one column to compose, or two to compare")
    parser.add_argument("--force", action="store_true", help="replace OUT")


def _compose(arguments: Namespace) -> None:
    if arguments.lines and (arguments.pairs or arguments.columns):
        raise InputError("--lines takes each line whole. Leave out --pairs and --columns.")
    _require_harmless_output(arguments)
    named = arguments.columns
    if arguments.pairs or (len(named) > 1 if named else _looks_like_table(arguments)):
        _score_pairs(arguments)
    else:
        _compose_texts(arguments)


def _score_pairs(arguments: Namespace) -> None:
    try:
        found = read_pairs(arguments.file, columns=arguments.columns, encoding=arguments.encoding)
    except InputError as error:
        if arguments.pairs or arguments.columns:
            raise
        raise InputError(f"{error} For vectors, not scores, give --column or --lines.") from None
    for note in found.notes:
        say(note)
    space, method, options = _open(arguments, "scores")
    whole, scores = have_texts(found.pairs), np.full(len(found), np.nan)
    scores[whole] = space.similarities(list(compress(found.pairs, whole)), method, **options)
    if _wants_array(arguments):
        _write_array(arguments, "similarities", len(scores), [scores])
    else:
        columns = {"text1": [a for a, _ in found.pairs], "text2": [b for _, b in found.pairs]}
        if found.gold is not None:
            columns["gold"] = found.gold.tolist()
        columns["similarity"] = scores.tolist()
        _write_rows(arguments, chain([list(columns)], zip(*columns.values(), strict=True)))
    say(f"Scored {whole.sum():,} pairs by {method}; {np.count_nonzero(scores == 0):,} score 0.")
    if gaps := np.count_nonzero(~whole):
        say(f"Rows that lack a text, and have an empty score: {gaps:,}.")


def _compose_texts(arguments: Namespace) -> None:
    texts = [text for _, text in _read_texts(arguments)]
    space, method, options = _open(arguments, "vectors")
    shape, zeros = space.compose([], method, **options).shape[1:], 0

    def blocks() -> Iterator[np.ndarray]:
        nonlocal zeros
        for block in space.compose_blocks(texts, method, **options):
            zeros += sum(not each.any() for each in block)
            yield block

    if _wants_array(arguments):
        _write_array(arguments, "vectors", len(texts), blocks())
    else:
        header = ["text", *(f"v{number + 1}" for number in range(int(np.prod(shape))))]
        paired = zip(texts, map(np.ravel, chain.from_iterable(blocks())), strict=True)
        _write_rows(arguments, chain([header], ([text, *row.tolist()] for text, row in paired)))
    say(f"Composed {len(texts):,} texts by {method}; {zeros:,} have no usable word and are zero.")


def _wants_array(arguments: Namespace) -> bool:
    return Path(arguments.out or "").suffix.lower() in (".npy", ".npz")


def _write_rows(arguments: Namespace, rows: Iterable[Sequence[Cell]]) -> None:
    write_rows(arguments.out, rows, arguments.force, "\t", for_excel=False)


def _write_array(arguments: Namespace, name: str, rows: int, blocks: Iterable[np.ndarray]) -> None:
    """A block at a time: a million vectors of the `paper` preset take 40 GB."""
    blocks = (block.astype("<f4", copy=False) for block in blocks)
    with new_file(arguments.out, arguments.force, binary=True) as file:
        if arguments.out.lower().endswith(".npz"):
            write_arrays(file, {name: (rows, blocks)})
        else:
            write_npy(file, rows, blocks)


def _search_arguments(parser: ArgumentParser) -> None:
    _add_space_and_method(parser)
    parser.add_argument("file", metavar="FILE", help="the collection, one text a line")
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a text to look for")
    parser.add_argument("--queries", metavar="FILE", help="more queries, one a line")
    parser.add_argument("-k", type=int, default=10, help="matches for each query (10)")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each query")
    _add_lines(parser)
    _add_table(parser, "the column of texts, if FILE is a table")


def _search(arguments: Namespace) -> None:
    queries = list(arguments.query)
    if arguments.queries:
        queries += query_rows(arguments.queries, arguments.encoding)
    if not queries:
        raise InputError(
            'There is no query. Give one after FILE, as in "a dog runs", or --queries.'
        )
    numbered, lines = _read_texts(arguments), array("q")

    def texts() -> Iterator[str]:
        for line, text in numbered:
            lines.append(line)
            yield text

    space, method, options = _open(arguments, "vectors")
    found = space.search(queries, texts(), arguments.k, method, **options)
    for query, matches in zip(queries, found, strict=True):
        if query and not matches:
            say(f"Nothing matches {query[:60]!r}. `similarity --explain` shows its unknown words.")
        if arguments.json:
            listed = [{"line": lines[at], "score": score, "text": t} for at, score, t in matches]
            show(json.dumps({"query": query, "matches": listed}))
            continue
        if len(queries) > 1:
            show(f"# {query}")
        for position, score, text in matches:
            show(f"{score:.4f}\t{lines[position]}\t{' '.join(text.split())}")


def _norms_arguments(parser: ArgumentParser) -> None:
    _add_space_and_method(parser)
    parser.add_argument("file", metavar="FILE", help="a table with commas, semicolons or tabs")
    _add_table(parser, "the columns of words, phrases or sentences", required=True)
    parser.add_argument("-o", "--out", help=".csv, .tsv or .xlsx; by default standard output")
    parser.add_argument("--intervals", action="store_true", help="add each pair's 95%% interval")
    parser.add_argument(
        "--decimal-comma",
        action="store_true",
        help="write semicolons and decimal commas, as Excel expects in much of Europe",
    )
    parser.add_argument("--force", action="store_true", help="replace OUT")


def _norms(arguments: Namespace) -> None:
    out = "" if arguments.out in (None, "-") else arguments.out
    require_table_name(out)
    _require_harmless_output(arguments)
    table = read_stimuli(
        arguments.file, arguments.columns, not arguments.no_header, arguments.encoding
    )
    while not "".join(table.rows[-1]).strip():
        table.rows.pop()
    for note in table.notes:
        say(note)
    names = distinct_names(table.header[at].strip() or f"column{at + 1}" for at in table.places)
    columns = dict(zip(names, map(table.column, table.places), strict=True))
    space, _, options = _open(arguments, "scores")
    # Only a method that the user names forces a composed score for single words.
    extended = space.norms(
        columns, names, arguments.method, intervals=arguments.intervals, **options
    )
    added = {name: cells for name, cells in extended.items() if name not in columns}
    to_workbook = is_xlsx(out)
    own = table.with_numbers() if to_workbook else table.rows
    body = ([*row, *cells] for row, *cells in zip(own, *added.values(), strict=True))
    rows = chain([[*table.header, *distinct_names(added, table.header)]], body)
    comma = arguments.decimal_comma
    write_rows(out, rows, arguments.force, ";" if comma else ",", decimal_comma=comma)
    gaps = sum(None in cells for cells in zip(*added.values(), strict=True))
    say(f"Wrote {len(table.rows):,} rows; {gaps:,} have empty cells, which their notes explain.")
    if table.delimiter == ";" and not (arguments.decimal_comma or to_workbook):
        say("Your table has semicolons. If your spreadsheet expects them, add --decimal-comma.")


def _add_space_and_method(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built space, or a vector file")
    group = parser.add_argument_group("sentence method")
    listed = "; ".join(f"{name}: {method.summary}" for name, method in METHODS.items())
    group.add_argument(
        "--method", type=str.lower, metavar="M", help=f"by default the preset's own. {listed}"
    )
    group.add_argument(
        "--max-n", type=int, metavar="N", help="sum, prod, conv, pconv: the longest segment (1)"
    )
    group.add_argument("--rank", type=int, metavar="N", help="subspace: its directions (4)")
    for flag, summary in {
        "--centre": "subspace: subtract the mean word first",
        "--divide-by-rank": "subspace: score from 0 to 1",
        "--drop-stop-words": "subspace, average: leave stop words out",
    }.items():
        group.add_argument(flag, action="store_true", help=summary)


def _add_table(parser: ArgumentParser, summary: str, required: bool = False) -> None:
    parser.add_argument(
        "--columns",
        "--column",
        type=lambda names: [name.strip() for name in names.split(",")],
        required=required,
        metavar="A,B",
        help=f"{summary}, by header or by number from 1",
    )
    parser.add_argument("--no-header", action="store_true", help="the first row holds texts too")
    parser.add_argument("--encoding", help="the file's encoding, unless it is UTF-8 or UTF-16")


def _add_lines(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lines", action="store_true", help="take each line as one text, even if it has columns"
    )


def _open(arguments: Namespace, purpose: str) -> tuple[Space, str, dict[str, Any]]:
    """The space, the method (by default its own for "scores" or "vectors"), and the options."""
    space = Space.load(arguments.space)
    options = {name: getattr(arguments, name) for name in OPTION_DEFAULTS}
    default = default_method if purpose == "scores" else default_vector_method
    return space, arguments.method or default(space.parts, options), options


def _require_harmless_output(arguments: Namespace) -> None:
    require_harmless([arguments.out], [arguments.file, *source_files(arguments.space)])


def _looks_like_table(arguments: Namespace) -> bool:
    return _may_inspect(arguments) and has_columns(arguments.file, arguments.encoding)


def _may_inspect(arguments: Namespace) -> bool:
    """A pipe can be read only once, so it gets no first look."""
    return not arguments.lines and Path(arguments.file).is_file()


def _read_texts(arguments: Namespace) -> Iterator[tuple[int, str]]:
    """The texts of FILE and their line numbers: every line, or one column of a table."""
    path, columns, encoding = arguments.file, arguments.columns, arguments.encoding
    if not columns:
        if _looks_like_table(arguments):
            raise InputError(
                f"{path} has several columns. Name the one with the texts by --column, "
                "or give --lines to take each line whole."
            )
        if not (_may_inspect(arguments) and has_text_header(path, encoding)):
            return numbered_texts(path, encoding)
        columns = ["1"]
    if len(columns) > 1:
        raise InputError(f"Name one column of texts, not {', '.join(columns)}.")
    table = read_stimuli(path, columns, not arguments.no_header, encoding)
    for note in table.notes:
        say(note)
    return zip(table.lines, table.column(table.places[0]), strict=True)


COMMANDS = {
    "similarity": Command(_similarity_arguments, _similarity),
    "compose": Command(_compose_arguments, _compose),
    "search": Command(_search_arguments, _search),
    "norms": Command(_norms_arguments, _norms),
}
