"""The commands that look into a space: info, neighbours, contexts, analogy, map and export."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from textwrap import indent
from typing import Any

from corpora.errors import InputError
from corpora.files import read_rows
from corpora.printable import aligned
from corpora.store.layout import require_harmless
from phrasespace.commands import Command
from phrasespace.output import add_output, in_columns, require_output, write
from pipeline.console import readable_size, say, show
from vectors.counting import ContextBlock
from vectors.explore.labels import shown_keys
from vectors.formats import FORMATS, MODEL2VEC
from vectors.formats.selection import AMONG
from vectors.rows import VIEWS
from vectors.space import Space


def _info_arguments(parser: ArgumentParser) -> None:
    _add_space(parser)
    parser.add_argument("--json", action="store_true", help="for programs")
    parser.add_argument("--methods", action="store_true", help="print a paragraph for a paper")


def _info(arguments: Namespace) -> None:
    space = Space.load(arguments.space)
    if arguments.methods:
        paragraph = space.methods_paragraph()
        show(json.dumps(paragraph, ensure_ascii=False) if arguments.json else paragraph)
        return
    facts = space.info()
    if arguments.json:
        show(json.dumps(facts, indent=2, ensure_ascii=False))
        return
    if "size" in facts:
        facts["size"] = readable_size(facts["size"])
    groups = {name: value for name, value in facts.items() if isinstance(value, dict | list)}
    show(_listed({name: value for name, value in facts.items() if name not in groups}))
    for name, value in groups.items():
        if value:
            show(f"{name}\n{indent(_listed(value), '  ')}")


def _listed(value: dict[str, Any] | list[str], most: int = 10) -> str:
    if isinstance(value, dict):
        rows = [(name, _shown(each)) for name, each in value.items() if each not in (None, [])]
        return aligned(rows)
    more = [f"and {len(value) - most:,} more"] if len(value) > most else []
    return "\n".join(value[:most] + more)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _neighbours_arguments(parser: ArgumentParser) -> None:
    _add_space(parser)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="a word, an n-gram or any text")
    parser.add_argument(
        "--among", choices=AMONG, default="words", help="where to search (default: words)"
    )
    parser.add_argument("--method", help="compose the text by this method, even if it is a key")
    parser.add_argument(
        "--all-ngrams",
        action="store_true",
        help="keep n-grams that contain the text or have a stop word at an edge",
    )
    _add_listing_options(parser)


def _neighbours(arguments: Namespace) -> None:
    space = Space.load(arguments.space)
    found = space.neighbours(
        " ".join(arguments.text),
        arguments.top,
        arguments.among,
        method=arguments.method,
        all_ngrams=arguments.all_ngrams,
    )
    _list(arguments, space, found)


def _contexts_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("key", metavar="KEY", nargs="+", help="a word or an n-gram")
    parser.add_argument(
        "--view",
        choices=("weighted", "counts"),
        default="weighted",
        help="what to rank by (default: weighted)",
    )
    _add_listing_options(parser)


def _contexts(arguments: Namespace) -> None:
    space, key = Space.load(arguments.space), " ".join(arguments.key)
    found = space.top_contexts(key, arguments.top, view=arguments.view)
    if arguments.view == "counts":
        blocks = space.parts.require_built("Listing contexts").blocks
        for number, block in enumerate(blocks, start=1):
            if changes := _changes_to_counts(block):
                which = (
                    f" that end in /{number}"
                    if number > 1
                    else " of the first block" * (len(blocks) > 1)
                )
                say(f"The counts{which} are not plain occurrences: they are {changes}.")
    _list(arguments, space, found)


def _changes_to_counts(block: ContextBlock) -> str:
    weighted = f"weighted by distance (the nearest word adds {block.window}, the farthest 1)"
    thinned = "thinned by subsampling (some tokens of frequent words are skipped)"
    is_weighted = block.distance_weights and block.window > 1
    return " and ".join([weighted] * is_weighted + [thinned] * bool(block.subsample))


def _analogy_arguments(parser: ArgumentParser) -> None:
    _add_space(parser)
    for name, example in (("a", "man"), ("b", "king"), ("c", "woman")):
        parser.add_argument(name, metavar=name.upper(), help=f"a word or n-gram, such as {example}")
    _add_listing_options(parser)


def _analogy(arguments: Namespace) -> None:
    space = Space.load(arguments.space)
    answers = space.analogy(arguments.a, arguments.b, arguments.c, arguments.top)
    _list(arguments, space, answers)


def _map_arguments(parser: ArgumentParser) -> None:
    _add_space(parser)
    parser.add_argument("words", metavar="KEY", nargs="*", help="words or n-grams")
    parser.add_argument("--keys", metavar="FILE", help="more of them, one a line")
    parser.add_argument(
        "-o", "--out", default="map.png", help="a .png, .svg, .pdf or .jpg file (default: map.png)"
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")


def _map(arguments: Namespace) -> None:
    require_harmless([arguments.out], [arguments.keys])
    keys = arguments.words + (_read_key_list(arguments.keys) if arguments.keys else [])
    Space.load(arguments.space).draw_map(keys, arguments.out, arguments.force)
    say(f"Drew {len(set(keys))} keys in {arguments.out}.")


def _export_arguments(parser: ArgumentParser) -> None:
    _add_space(parser)
    parser.add_argument(
        "out",
        metavar="OUT",
        help="the file (.gz, .bz2, .xz or .zst packs it), or model2vec's folder",
    )
    parser.add_argument(
        "--format",
        choices=(*FORMATS, MODEL2VEC),
        help="default: by OUT's ending (.csv, .tsv, .bin, .npz, .sm, .dm), or else word2vec",
    )
    parser.add_argument("--view", choices=VIEWS, default="projected", help="default: projected")
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--among", choices=AMONG, default="words", help="default: words")
    chosen.add_argument("--keys", metavar="FILE", help="only these words and n-grams, one a line")
    parser.add_argument("--forms", action="store_true", help="add each word's forms: dogs, Dog")
    parser.add_argument("--dry-run", action="store_true", help="say the size, and write nothing")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def _export(arguments: Namespace) -> None:
    keys = _read_key_list(arguments.keys) if arguments.keys else None
    export = Space.load(arguments.space).prepare_export(
        arguments.out,
        arguments.format,
        view=arguments.view,
        among=arguments.among,
        keys=keys,
        forms=arguments.forms,
    )
    (rows, width), size = export.shape, readable_size(export.size)
    say(f"{rows:,} rows of {width:,} values take about {size} as {export.format}.")
    if not arguments.dry_run:
        export.write(arguments.force, [arguments.keys])
        say(f"Wrote {', '.join(map(str, export.paths))}.")


def _read_key_list(path: str) -> list[str]:
    """One key a line, or the first column of a table."""
    keys = [key for _, cells in read_rows(path).rows if (key := cells[0].strip())]
    if not keys:
        raise InputError(f"{path} lists no keys. Put one word or n-gram on each line.")
    return keys


def _add_listing_options(parser: ArgumentParser) -> None:
    parser.add_argument("-k", "--top", type=int, default=10, help="how many to list (default: 10)")
    add_output(parser)


def _list(arguments: Namespace, space: Space, scored: Sequence[tuple[str, float]]) -> None:
    require_output(arguments)
    keys = [key for key, _ in scored]
    labels = keys if arguments.json else shown_keys(space.parts, keys)
    rows = [
        {"key": k, "label": label, "score": s} for label, (k, s) in zip(labels, scored, strict=True)
    ]
    is_count = bool(scored) and isinstance(scored[0][1], int)
    columns = {"key": None, "label": "", "score": "d" if is_count else "#.4g"}
    write(
        arguments,
        rows,
        columns,
        as_json=lambda row: [row["key"], row["score"]],
        for_people=partial(in_columns, columns=columns, header=False),
    )


def _add_space(parser: ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built space, or a vector file")


COMMANDS = {
    "info": Command(_info_arguments, _info),
    "neighbours": Command(_neighbours_arguments, _neighbours),
    "contexts": Command(_contexts_arguments, _contexts),
    "analogy": Command(_analogy_arguments, _analogy),
    "map": Command(_map_arguments, _map),
    "export": Command(_export_arguments, _export),
}
