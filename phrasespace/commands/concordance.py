"""The commands that look into a space's corpus: `concordance` and `occurrences`."""

from argparse import ArgumentParser, Namespace

from corpora.printable import aligned, clipped, one_line
from phrasespace.commands import Command
from phrasespace.output import Row, add_output, in_columns, require_output, write
from pipeline.console import say, show
from vectors.space import Space

_SIDE = 40  # characters
_NAME = 30


def _add_phrase(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("text", metavar="PHRASE", nargs="+", help="any word or phrase")
    add_output(parser)


def _concordance_arguments(parser: ArgumentParser) -> None:
    _add_phrase(parser)
    add = parser.add_argument
    add("--with", dest="context", metavar="WORD", help="only where this is one of its contexts")
    add("-k", "--top", type=int, default=20, metavar="N", help="hits (default: 20; 0 for all)")
    add("--whole", action="store_true", help="show whole sentences, not columns")


def _concordance(arguments: Namespace) -> None:
    require_output(arguments)
    text, most, space = " ".join(arguments.text), arguments.top, Space.load(arguments.space)
    hits = space.concordance(
        text, most + 1 if most > 0 else most or None, context=arguments.context
    )
    fields = space.parts.require_corpus("A concordance").documents.field_types
    rows = (hit._asdict() | (hit.document if arguments.out else {}) for hit in hits[: most or None])
    columns = dict.fromkeys(["left", "match", "right", *fields])
    write(arguments, rows, columns, for_people=_whole if arguments.whole else _in_columns)
    if not hits:
        beside = f" with {arguments.context!r}" if arguments.context else ""
        say(f"{text!r} never occurs{beside} in {arguments.space}.")
    elif 0 < most < len(hits):
        say(f"These are the first {most:,}. -k 0 shows all.")


def _name(hit: Row) -> str:
    number, title, *fields = hit["document"].values()
    about = str(title) or ", ".join(str(value)[:_NAME] for value in fields[:2])
    return f"#{number} {about[:_NAME]}".rstrip()


def _whole(hits: list[Row]) -> str:
    return "\n".join(
        one_line(f"{_name(it)}: {it['left']}{it['match']}{it['right']}") for it in hits
    )


def _in_columns(hits: list[Row]) -> str:
    def cells(hit: Row) -> list[str]:
        left, right = clipped(hit["left"][::-1], _SIDE)[::-1], clipped(hit["right"], _SIDE)
        return [" ".join(cell.split()) for cell in (_name(hit), left, hit["match"], right)]

    return aligned(map(cells, hits), right=[1])


def _occurrences_arguments(parser: ArgumentParser) -> None:
    _add_phrase(parser)
    parser.add_argument("--by", metavar="FIELD", help="count for each value of a documents' field")


def _occurrences(arguments: Namespace) -> None:
    require_output(arguments)
    found = Space.load(arguments.space).occurrences(" ".join(arguments.text), by=arguments.by)
    if isinstance(found, int) and not arguments.out:
        show(str(found))
        return
    counts = {None: found} if isinstance(found, int) else found
    rows = ({"value": value, "occurrences": count} for value, count in counts.items())
    columns = {"value": "", "occurrences": ","}
    write(arguments, rows, columns, for_people=lambda rows: in_columns(rows, columns, header=False))


COMMANDS = {
    "concordance": Command(_concordance_arguments, _concordance),
    "occurrences": Command(_occurrences_arguments, _occurrences),
}
