"""`concordance`: a query's hits in their sentences, in a list or grouped by use."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from corpora.errors import InputError
from corpora.printable import clipped, one_line, padded
from corpora.search.concordance import Hit
from corpora.store.documents import document_name
from phrasespace.commands import Command
from phrasespace.commands.shared import add_query, add_top, top
from phrasespace.output import hit_table, require_output, write, write_file
from pipeline.console import say, show
from vectors.space import Space
from vectors.study.asking import hits_of

_SIDE, _NAME = 40, 36  # columns of the terminal
_HITS, _TYPICAL_HITS = 20, 5
_MEASURED_HITS = 1000  # which settle the widths


def _arguments(parser: ArgumentParser) -> None:
    add_query(parser, by=False)
    add = parser.add_argument
    add("--with", dest="context", metavar="QUERY", help="only where this is one of its contexts")
    add(
        "--window", type=int, metavar="N", help="for --with, words on each side (default: as built)"
    )
    add_top(parser, _HITS)
    add("--sort", metavar="BY", help="left, right, match or a field (default: the corpus's order)")
    add("--sample", type=int, metavar="N", help="draw so many hits at random")
    add("--seed", type=int, default=0, metavar="N", help="for --sample (default: 0)")
    add("--groups", type=int, metavar="N", help="sort the hits into so many uses")
    add("--whole", action="store_true", help="show whole sentences, not columns")


def _concordance(arguments: Namespace) -> None:
    require_output(arguments)
    text, space = " ".join(arguments.text), Space.load(arguments.space)
    if arguments.groups is not None:
        _uses(arguments, space, text)
        return
    most = top(arguments, None if arguments.sample else _HITS)
    how = {name: getattr(arguments, name) for name in ("where", "sort", "sample", "seed")}
    k = most + 1 if most and most > 0 else most
    found = hits_of(
        space.parts, text, k, arguments.context, arguments.window, arguments.exact, **how
    )
    first = list(islice(found, 1))
    hits = islice(chain(first, found), most)
    if arguments.out:
        write_file(arguments, hit_table(space, (({}, hit) for hit in hits)))
    elif arguments.json:
        write(arguments, map(Hit._asdict, hits), {})
    else:
        for line in _lines(hits, arguments.whole):
            show(line)
    if not first:
        _say_none(arguments, text)
    elif any(found):
        say(f"These are the first {most:,}. -k 0 shows all.")


def _uses(arguments: Namespace, space: Space, text: str) -> None:
    if arguments.sort or arguments.sample or arguments.context:
        raise InputError("--groups orders all hits itself. Leave out --sort, --sample and --with.")
    k = top(arguments, _TYPICAL_HITS)
    uses = space.uses(text, arguments.groups, k, exact=arguments.exact, where=arguments.where)
    if arguments.out:
        about = [{"use": at, "words": ", ".join(it["words"])} for at, it in enumerate(uses, 1)]
        pairs = ((own, hit) for own, use in zip(about, uses, strict=True) for hit in use["hits"])
        write_file(arguments, hit_table(space, pairs, ["use", "words"]))
    elif arguments.json:
        write(arguments, uses, {})
    else:
        for use in uses:
            title = one_line(
                f"{use['size']:,} hit{'s' * (use['size'] > 1)}: {', '.join(use['words'])}"
            )
            show("\n  ".join([title, *_lines(use["hits"], arguments.whole)]) + "\n")
    if not uses:
        _say_none(arguments, text)


def _say_none(arguments: Namespace, text: str) -> None:
    beside = f" with {arguments.context!r}" if arguments.context else ""
    place = "those documents" if arguments.where else arguments.space
    say(f"{text!r} never occurs{beside} in {place}.")


def _lines(hits: Iterable[Hit], whole: bool) -> Iterator[str]:
    def name(hit: Hit) -> str:
        return clipped(one_line(" ".join(document_name(hit.document).split())), _NAME)

    def cells(hit: Hit) -> list[str]:
        left, match, right = (one_line(" ".join(part.split())) for part in hit[:3])
        return [name(hit), clipped(left[::-1], _SIDE)[::-1], match, clipped(right, _SIDE)]

    if whole:
        return (one_line(f"{name(hit)}: {''.join(hit[:3])}") for hit in hits)
    return padded(map(cells, hits), _MEASURED_HITS, right=1)


COMMANDS = {"concordance": Command(_arguments, _concordance)}
