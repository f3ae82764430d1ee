"""`retrieve`: search a space's own documents."""

import json
from argparse import ArgumentParser, Namespace

from corpora.errors import InputError
from corpora.printable import one_line
from corpora.search.retrieval import Retrieved
from corpora.stimuli import query_rows
from phrasespace.commands import Command
from pipeline.console import say, show
from vectors.space import Space

_NAME = 100  # characters


def _arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built directory")
    add("query", metavar="QUERY", nargs="*", help="words, a question or a paragraph")
    add("-k", "--top", type=int, default=10, metavar="N", help="hits a query (default: 10)")
    add("--queries", metavar="FILE", help="more queries, one a line")
    add("--encoding", metavar="NAME", help="of that file, if it is not Unicode")
    add("--json", action="store_true", help="print one JSON line for each query")


def _retrieve(arguments: Namespace) -> None:
    queries = [" ".join(arguments.query)] if arguments.query else []
    if arguments.queries:
        queries += query_rows(arguments.queries, arguments.encoding)
    if not queries:
        raise InputError('There is no query. Give one, as in "heat transfer", or --queries FILE.')
    found = Space.load(arguments.space).retrieve(queries, arguments.top, passages=True)
    for query, hits in zip(queries, found, strict=True):
        if query and not hits:
            why = f"stop words apart, none of its words occurs in {arguments.space}"
            say(f"Nothing matches {query[:60]!r}: {why}.")
        if arguments.json:
            listed = [hit._asdict() for hit in hits]
            show(json.dumps({"query": query, "hits": listed}, ensure_ascii=False))
            continue
        if len(queries) > 1:
            show(f"# {one_line(query)}")
        for hit in hits:
            show(_described(hit))


def _described(hit: Retrieved) -> str:
    (_, number), (_, title), *fields = hit.document.items()
    about = str(title) or ", ".join(f"{name}: {value}" for name, value in fields)
    about = about if len(about) <= _NAME else about[: _NAME - 1] + "…"
    head, passage = (one_line(" ".join(text.split())) for text in (about, hit.passage or ""))
    return f"{hit.score:6.2f}  #{number} {head}".rstrip() + f"\n        {passage}".rstrip()


COMMANDS = {"retrieve": Command(_arguments, _retrieve)}
