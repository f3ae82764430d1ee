"""`phrasespace search`: the texts of a user's collection that are nearest to some queries."""

import argparse
import json
from array import array
from collections.abc import Iterator

from corpora.errors import InputError
from corpora.stimuli import numbered_texts
from pipeline.commands.composing import arguments as shared
from pipeline.console import say, show
from vectors.composition import nearest_texts
from vectors.opening import open_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_space(parser)
    parser.add_argument("file", metavar="FILE", help="the collection, one text a line")
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a text to look for")
    parser.add_argument("--queries", metavar="FILE", help="more queries, one a line")
    parser.add_argument("-k", type=int, default=10, help="matches for each query (10)")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each query")
    shared.add_lines(parser)
    shared.add_table(parser, "the column of texts, if FILE is a table")
    shared.add_method(parser)


def run(arguments: argparse.Namespace) -> None:
    queries = list(arguments.query)
    if arguments.queries:
        queries += [
            text for _, text in numbered_texts(arguments.queries, arguments.encoding) if text
        ]
    if not queries:
        raise InputError(
            'There is no query. Give one after FILE, as in "a dog runs", or --queries.'
        )
    numbered, lines = shared.read_texts(arguments), array("q")

    def texts() -> Iterator[str]:
        for line, text in numbered:
            lines.append(line)
            yield text

    rows, options = open_rows(arguments.space), shared.method_options(arguments)
    found = nearest_texts(rows, queries, texts(), arguments.k, arguments.method, **options)
    for query, matches in zip(queries, found, strict=True):
        if not matches:
            say(f"Nothing matches {query[:60]!r}. `similarity --explain` shows its unknown words.")
        if arguments.json:
            listed = [{"line": lines[at], "score": score, "text": t} for at, score, t in matches]
            show(json.dumps({"query": query, "matches": listed}))
            continue
        if len(queries) > 1:
            show(f"# {query}")
        for position, score, text in matches:
            show(f"{score:.4f}\t{lines[position]}\t{' '.join(text.split())}")
