"""The commands that look into a space's corpus: `concordance` and `occurrences`."""

import json
from argparse import ArgumentParser, Namespace

from corpora.printable import aligned, one_line
from pipeline.console import Command, say, show
from vectors.space import Space
from vectors.study.concordance import Hit

_SIDE = 40  # characters
_NAME = 30


def _add_phrase(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("text", metavar="PHRASE", nargs="+", help="any word or phrase")
    parser.add_argument("--json", action="store_true", help="for programs")


def _concordance_arguments(parser: ArgumentParser) -> None:
    _add_phrase(parser)
    add = parser.add_argument
    add("--with", dest="context", metavar="WORD", help="only where this is one of its contexts")
    add("-k", "--top", type=int, default=20, metavar="N", help="hits (default: 20; 0 for all)")
    add("--whole", action="store_true", help="show whole sentences, not columns")


def _concordance(arguments: Namespace) -> None:
    text, most = " ".join(arguments.text), arguments.top
    space = Space.load(arguments.space)
    hits = space.concordance(
        text, most + 1 if most > 0 else most or None, context=arguments.context
    )
    hits, more = hits[: most or None], 0 < most < len(hits)
    if arguments.json:
        show(json.dumps([hit._asdict() for hit in hits], ensure_ascii=False))
    elif not hits:
        beside = f" with {arguments.context!r}" if arguments.context else ""
        say(f"{text!r} never occurs{beside} in {arguments.space}.")
    elif arguments.whole:
        show("\n".join(one_line(f"{_name(hit)}: {''.join(hit[:3])}") for hit in hits))
    else:
        show(aligned(list(map(_columns, hits)), right=[1]))
    if more and not arguments.json:
        say(f"These are the first {most:,}. -k 0 shows all.")


def _name(hit: Hit) -> str:
    number, title, *fields = hit.document.values()
    about = str(title) or ", ".join(str(value)[:_NAME] for value in fields[:2])
    return f"#{number} {about[:_NAME]}".rstrip()


def _columns(hit: Hit) -> list[str]:
    left = hit.left if len(hit.left) <= _SIDE else "…" + hit.left[1 - _SIDE :]
    right = hit.right if len(hit.right) <= _SIDE else hit.right[: _SIDE - 1] + "…"
    return [one_line(" ".join(cell.split())) for cell in (_name(hit), left, hit.match, right)]


def _occurrences_arguments(parser: ArgumentParser) -> None:
    _add_phrase(parser)
    parser.add_argument("--by", metavar="FIELD", help="count for each value of a documents' field")


def _occurrences(arguments: Namespace) -> None:
    found = Space.load(arguments.space).occurrences(" ".join(arguments.text), by=arguments.by)
    if isinstance(found, int):
        show(str(found))
    elif arguments.json:
        rows = [{"value": value, "occurrences": count} for value, count in found.items()]
        show(json.dumps(rows, ensure_ascii=False))
    else:
        names = ("(none)" if value is None else one_line(str(value)) for value in found)
        show(aligned(list(zip(names, map("{:,}".format, found.values()), strict=True)), right=[1]))


COMMANDS = {
    "concordance": Command(_concordance_arguments, _concordance),
    "occurrences": Command(_occurrences_arguments, _occurrences),
}
