"""`retrieve`: search a space's own documents."""

import json
from argparse import ArgumentParser, Namespace

from corpora.errors import InputError
from corpora.printable import one_line
from corpora.search.retrieval import Retrieved
from corpora.stimuli import query_rows
from phrasespace.commands import Command
from phrasespace.commands.shared import add_choice
from phrasespace.output import add_output, plain, require_output, retrieved_table, write_file
from pipeline.console import say, show
from vectors.space import Space

_NAME = 100  # characters


def _arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built directory")
    add("query", metavar="QUERY", nargs="*", help='words, a "phrase", a question or a paragraph')
    add("-k", "--top", type=int, default=10, metavar="N", help="hits a query (default: 10)")
    add("--queries", metavar="FILE", help="more queries, one a line")
    add("--encoding", metavar="NAME", help="of that file, if it is not Unicode")
    add_choice(parser, by=False)
    add_output(parser)


def _retrieve(arguments: Namespace) -> None:
    require_output(arguments, arguments.queries)
    queries = [" ".join(arguments.query)] if arguments.query else []
    if arguments.queries:
        queries += query_rows(arguments.queries, arguments.encoding)
    if not queries:
        raise InputError('There is no query. Give one, as in "heat transfer", or --queries FILE.')
    space = Space.load(arguments.space)
    found = (
        (query, space.retrieve(query, arguments.top, passages=True, where=arguments.where))
        for query in queries
    )
    if arguments.out:
        write_file(arguments, retrieved_table(space, found))
        return
    for query, hits in found:
        if query and not hits:
            chosen = " that meets --where" * bool(arguments.where)
            say(f"Nothing matches {query[:60]!r}: no document{chosen} has its words or phrases.")
        if arguments.json:
            show(json.dumps({"query": query, "hits": plain(hits)}, ensure_ascii=False))
            continue
        if len(queries) > 1:
            show(f"# {one_line(query)}")
        for hit in hits:
            show(_described(hit))


def _described(hit: Retrieved) -> str:
    (_, number), (_, title), *fields = hit.document.items()
    about = str(title) or ", ".join(f"{name}: {value}" for name, value in fields)
    about = about if len(about) <= _NAME else about[: _NAME - 1] + "…"
    parts = hit.passage.parts() if hit.passage else []
    marked = "".join(f"[{text}]" if is_marked else text for text, is_marked in parts)
    head, passage = (one_line(" ".join(text.split())) for text in (about, marked))
    return f"{hit.score:6.2f}  #{number} {head}".rstrip() + f"\n        {passage}".rstrip()


COMMANDS = {"retrieve": Command(_arguments, _retrieve)}
