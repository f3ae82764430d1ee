"""The command that sets two spaces side by side."""

from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import zip_longest
from textwrap import indent

from corpora.printable import aligned, one_line
from phrasespace.commands import Command
from phrasespace.output import Row, add_output, require_output, write
from vectors.explore.labels import shown_keys
from vectors.space import Space

_COLUMNS = {
    "key": None,
    "label": "",
    "change": ".3f",
    "distance": ".3f",
    "frequency": ",",
    "other_frequency": ",",
}


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built space, or a vector file")
    parser.add_argument("other", metavar="SPACE", help="another")
    parser.add_argument(
        "words", metavar="WORD", nargs="*", help="show the neighbours of these words or n-grams"
    )
    parser.add_argument(
        "-k", "--top", type=int, metavar="N", help="how many words (20), or neighbours of each (10)"
    )
    parser.add_argument("--plot", metavar="FILE", help="also draw it: .png, .svg, .pdf or .jpg")
    add_output(parser)


def _compare(arguments: Namespace) -> None:
    require_output(arguments, arguments.other)
    spaces = Space.load(arguments.space), Space.load(arguments.other)
    k = (10 if arguments.words else 20) if arguments.top is None else arguments.top
    found = spaces[0].compare(
        spaces[1], k, words=arguments.words or None, plot=arguments.plot, force=arguments.force
    )
    each = partial(_side_by_side, spaces)
    for_people = (lambda rows: "\n\n".join(map(each, rows))) if arguments.words else None
    write(arguments, found, _COLUMNS, for_people=for_people)


def _side_by_side(spaces: tuple[Space, Space], entry: Row) -> str:
    title = one_line(entry["label"])
    if entry["change"] is not None:
        title += f": change {entry['change']:.3f}, distance {entry['distance']:.3f}"
    columns = []
    for space, side in zip(spaces, ("", "other_"), strict=True):
        found, frequency = entry[f"{side}neighbours"], entry[f"{side}frequency"]
        name = space.parts.name + ("" if frequency is None else f" (frequency {frequency:,})")
        labels = shown_keys(space.parts, [key for key, _ in found])
        columns += [[name, *labels], ["", *(f"{cosine:.3f}" for _, cosine in found)]]
    return f"{title}\n{indent(aligned(zip_longest(*columns, fillvalue='')), '  ')}"


COMMANDS = {"compare": Command(_arguments, _compare)}
