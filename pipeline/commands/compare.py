"""The command that sets two spaces side by side."""

import json
from argparse import ArgumentParser, Namespace
from itertools import zip_longest
from textwrap import indent
from typing import Any

from corpora.printable import aligned, one_line
from pipeline.console import Command, say, show
from vectors.explore import shown_keys
from vectors.space import Space


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built space, or a vector file")
    parser.add_argument("other", metavar="SPACE", help="another")
    parser.add_argument(
        "words", metavar="WORD", nargs="*", help="show the neighbours of these words or n-grams"
    )
    parser.add_argument(
        "-k", "--top", type=int, metavar="N", help="how many words (20), or neighbours of each (10)"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list of objects")
    parser.add_argument("--plot", metavar="FILE", help="also draw it: .png, .svg, .pdf or .jpg")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def _compare(arguments: Namespace) -> None:
    spaces = Space.load(arguments.space), Space.load(arguments.other)
    k = (10 if arguments.words else 20) if arguments.top is None else arguments.top
    found = spaces[0].compare(
        spaces[1], k, words=arguments.words or None, plot=arguments.plot, force=arguments.force
    )
    if arguments.json:
        show(json.dumps(found, ensure_ascii=False))
    elif arguments.words:
        show("\n\n".join(_side_by_side(spaces, entry) for entry in found))
    else:
        show(_ranking(spaces, found))
    if arguments.plot:
        say(f"Drew {arguments.plot}.")


def _ranking(spaces: tuple[Space, Space], found: list[dict[str, Any]]) -> str:
    rows = [["word", "change", "distance", *(f"in {space.rows.name}" for space in spaces)]]
    for each in found:
        counts = (each["frequency"], each["other_frequency"])
        scores = f"{each['change']:.3f}", f"{each['distance']:.3f}"
        rows.append([each["label"], *scores, *("-" if n is None else f"{n:,}" for n in counts)])
    return aligned(rows, right=range(1, 5))


def _side_by_side(spaces: tuple[Space, Space], entry: dict[str, Any]) -> str:
    title = one_line(entry["label"])
    if entry["change"] is not None:
        title += f": change {entry['change']:.3f}, distance {entry['distance']:.3f}"
    columns = []
    for space, side in zip(spaces, ("", "other_"), strict=True):
        found, frequency = entry[f"{side}neighbours"], entry[f"{side}frequency"]
        name = space.rows.name + ("" if frequency is None else f" (frequency {frequency:,})")
        labels = shown_keys(space.rows, [key for key, _ in found])
        columns += [[name, *labels], ["", *(f"{cosine:.3f}" for _, cosine in found)]]
    return f"{title}\n{indent(aligned(zip_longest(*columns, fillvalue='')), '  ')}"


COMMANDS = {"compare": Command(_arguments, _compare)}
