"""The commands that set groups or spaces side by side: `compare` and `axis`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import zip_longest
from textwrap import indent

from corpora.errors import InputError
from corpora.printable import aligned, clipped, one_line
from corpora.search.rates import LEVEL
from phrasespace.commands import Command
from phrasespace.commands.shared import add_choice, add_plot, with_group
from phrasespace.output import COLUMNS, Row, add_output, require_output, write
from pipeline.console import say
from vectors.explore.labels import shown_keys
from vectors.space import Space

_OF_SPACES = {"distance": ".3f", "other_frequency": ",", "note": None}
_OF_GROUPS = dict.fromkeys(["group", "group_frequency", "neighbours", "sentence", "note"])
_SIDE = 50  # columns of the terminal


def _arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built space, or a vector file")
    add(
        "words",
        metavar="WORD",
        nargs="*",
        help="words to look at; with no --by, another space first",
    )
    add(
        "-k",
        "--top",
        type=int,
        metavar="N",
        help="how many words (20), or neighbours (10); 0 is all",
    )
    add_choice(parser)
    add_plot(parser)
    add_output(parser)


def _compare(arguments: Namespace) -> None:
    if not (arguments.by or arguments.words):
        raise InputError("Name a second space, or the groups of this one, as in --by party.")
    path, *words = [None] * bool(arguments.by) + arguments.words
    require_output(arguments, path)
    space, other = Space.load(arguments.space), Space.load(path) if path else None
    k = 10 if words else None if arguments.out and not arguments.plot else 20
    k = k if arguments.top is None else arguments.top or None
    how = {name: getattr(arguments, name) for name in ("by", "where", "plot", "force")}
    rows = found = space.compare(other, k, words=words or None, **how)
    columns = COLUMNS["compare"] | (_OF_SPACES if path else _OF_GROUPS if words else {})
    each = (
        partial(_side_by_side, (space, other)) if other is not None else partial(_by_group, space)
    )
    if words and arguments.out and not path:
        rows = [_flat(space, entry, group) for entry in found for group in entry["groups"]]
    for_people = (lambda rows: "\n\n".join(map(each, rows))) if words else None
    write(arguments, rows, columns, for_people=for_people)
    tested = [row["q"] for row in found if row["q"] is not None]
    if not found:
        say("No word is frequent enough in two groups to be judged.")
    elif tested and min(tested) >= LEVEL:
        say("None of these words has q < .05, so chance may explain them all.")


def _title(entry: Row) -> str:
    shown = {"change": ".3f", "distance": ".3f", "p": ".2g", "q": ".2g"}
    figures = [
        f"{it} {entry[it]:{spec}}" for it, spec in shown.items() if entry.get(it) is not None
    ]
    return one_line(f"{entry['label']}: {', '.join(filter(None, [*figures, entry['note']]))}")


def _near(space: Space, group: Row) -> str:
    return ", ".join(shown_keys(space.parts, [key for key, _ in group["neighbours"]]))


def _flat(space: Space, entry: Row, group: Row) -> dict[str, object]:
    sentence = "".join(part for hit in group["hits"][:1] for part in hit[:3])
    own = group["group"], group["frequency"], _near(space, group), sentence, group["note"]
    return {**entry, **dict(zip(_OF_GROUPS, own, strict=True))}


def _by_group(space: Space, entry: Row) -> str:
    lines = [_title(entry)]
    for group in entry["groups"]:
        about = group["note"] or _near(space, group)
        lines.append(one_line(f"  {group['group']} ({group['frequency']:,}): {about}"))
        for left, match, right, _ in group["hits"][: 1 if len(entry["groups"]) > 6 else None]:
            line = f"{clipped(left[::-1], _SIDE)[::-1]}[{match}]{clipped(right, _SIDE)}"
            lines.append(one_line(f"      {line}"))
    return "\n".join(lines)


def _side_by_side(spaces: tuple[Space, Space], entry: Row) -> str:
    columns = []
    for space, side in zip(spaces, ("", "other_"), strict=True):
        found, frequency = entry[f"{side}neighbours"], entry[f"{side}frequency"]
        name = space.parts.name + ("" if frequency is None else f" (frequency {frequency:,})")
        labels = shown_keys(space.parts, [key for key, _ in found])
        columns += [[name, *labels], ["", *(f"{cosine:.3f}" for _, cosine in found)]]
    return f"{_title(entry)}\n{indent(aligned(zip_longest(*columns, fillvalue='')), '  ')}"


def _axis_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("space", metavar="SPACE", help="a built directory")
    add("words", metavar="WORD", nargs="+", help="words or phrases")
    summary = "two lists, as in he,man she,woman; a score above 0 is towards the first"
    add("--poles", nargs=2, required=True, metavar="WORDS", help=summary)
    add_choice(parser)
    add_plot(parser)
    add_output(parser)


def _axis(arguments: Namespace) -> None:
    require_output(arguments)
    poles = [list(filter(None, map(str.strip, pole.split(",")))) for pole in arguments.poles]
    how = {name: getattr(arguments, name) for name in ("by", "where", "plot", "force")}
    rows = Space.load(arguments.space).axis(arguments.words, poles, **how)
    say(f"Above 0 is towards {', '.join(poles[0])}, and below 0 towards {', '.join(poles[1])}.")
    write(arguments, rows, with_group(arguments, COLUMNS["axis"]))


COMMANDS = {"compare": Command(_arguments, _compare), "axis": Command(_axis_arguments, _axis)}
