"""The arguments that the questions about a corpus have in common."""

from argparse import ArgumentParser, Namespace

from phrasespace.output import add_output

QUERY_HELP = "words, which may be as in: econom*, 'a * of', 'crisis|crash', '~crisis', work_NOUN"


def add_choice(parser: ArgumentParser, by: bool = True) -> None:
    add = parser.add_argument
    add("--where", metavar="CONDITION", help='only the documents that meet it: "year > 1900"')
    if by:
        add("--by", metavar="FIELD", help="for each group: party, year:10, date:year or date:month")


def add_query(parser: ArgumentParser, nargs: str = "+", by: bool = True) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("text", metavar="QUERY", nargs=nargs, help=QUERY_HELP)
    parser.add_argument("--exact", action="store_true", help="only the forms as typed, in any case")
    add_choice(parser, by)
    add_output(parser)


def add_top(parser: ArgumentParser, usual: int) -> None:
    summary = f"how many to list (default: {usual}; with 0, or with -o, all)"
    parser.add_argument("-k", "--top", type=int, metavar="N", help=summary)


def top(arguments: Namespace, usual: int | None) -> int | None:
    return (None if arguments.out else usual) if arguments.top is None else arguments.top or None


def add_plot(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", metavar="FILE", help="also draw it: .png, .svg, .pdf or .jpg")


def with_group(arguments: Namespace, columns: dict[str, str | None]) -> dict[str, str | None]:
    return {"group": "", **columns} if arguments.by else columns
