"""`phrasespace compose`: vectors for a file of sentences, or scores for a file of pairs."""

import argparse
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np

from corpora.datasets import read_pairs
from corpora.errors import InputError
from corpora.files import new_file
from corpora.files.spreadsheets import Cell, write_table
from pipeline.commands.composing import arguments as shared
from pipeline.console import say
from vectors.composition import Composer, default_method, default_vector_method
from vectors.opening import open_rows

_ARRAY_SUFFIXES = (".npy", ".npz")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_space(parser)
    parser.add_argument("file", metavar="FILE", help="one text a line, or a table of pairs")
    parser.add_argument(
        "-o", "--out", metavar="OUT", help=".npy, .npz, .csv or .tsv; by default standard output"
    )
    parser.add_argument("--pairs", action="store_true", help="take FILE as pairs, as from a pipe")
    shared.add_lines(parser)
    shared.add_table(parser, "one column to compose, or two to compare")
    parser.add_argument("--force", action="store_true", help="replace OUT")
    shared.add_method(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.lines and (arguments.pairs or arguments.columns):
        raise InputError("--lines takes each line whole. Leave out --pairs and --columns.")
    shared.require_harmless_output(arguments)
    named = arguments.columns
    if arguments.pairs or (len(named) > 1 if named else shared.looks_like_table(arguments)):
        _score_pairs(arguments)
    else:
        _compose_texts(arguments)


def _score_pairs(arguments: argparse.Namespace) -> None:
    try:
        found = read_pairs(arguments.file, columns=arguments.columns, encoding=arguments.encoding)
    except InputError as error:
        if arguments.pairs or arguments.columns:
            raise
        raise InputError(f"{error} For vectors, not scores, give --column or --lines.") from None
    for note in found.notes:
        say(note)
    rows = open_rows(arguments.space)
    method = arguments.method or default_method(rows)
    scores = Composer(rows, method, shared.method_options(arguments)).similarities(found.pairs)
    if _wants_array(arguments):
        _write_array(arguments, "similarities", scores.shape, [scores])
    else:
        columns = {"text1": [a for a, _ in found.pairs], "text2": [b for _, b in found.pairs]}
        if found.gold is not None:
            columns["gold"] = found.gold.tolist()
        columns["similarity"] = scores.tolist()
        _write_rows(arguments, chain([list(columns)], zip(*columns.values(), strict=True)))
    say(f"Scored {len(scores):,} pairs by {method}; {np.count_nonzero(scores == 0):,} score 0.")


def _compose_texts(arguments: argparse.Namespace) -> None:
    texts = [text for _, text in shared.read_texts(arguments)]
    rows = open_rows(arguments.space)
    method = arguments.method or default_vector_method(rows)
    composer = Composer(rows, method, shared.method_options(arguments))
    shape, zeros = composer.shape, 0

    def blocks() -> Iterator[np.ndarray]:
        nonlocal zeros
        for block in composer.composed(texts):
            flat = block.reshape(len(block), -1)
            zeros += int(np.sum(~flat.any(axis=1)))
            yield flat

    if _wants_array(arguments):
        _write_array(arguments, "vectors", (len(texts), *shape), blocks())
    else:
        header = ["text", *(f"v{number + 1}" for number in range(int(np.prod(shape))))]
        paired = zip(texts, chain.from_iterable(blocks()), strict=True)
        _write_rows(arguments, chain([header], ([text, *row.tolist()] for text, row in paired)))
    say(f"Composed {len(texts):,} texts by {method}; {zeros:,} have no usable word and are zero.")


def _wants_array(arguments: argparse.Namespace) -> bool:
    return Path(arguments.out or "").suffix.lower() in _ARRAY_SUFFIXES


def _write_rows(arguments: argparse.Namespace, rows: Iterable[Sequence[Cell]]) -> None:
    if arguments.out in (None, "-"):
        shared.show_cells(rows, "\t")
    else:
        write_table(arguments.out, rows, arguments.force, for_excel=False)


def _write_array(
    arguments: argparse.Namespace, name: str, shape: tuple[int, ...], blocks: Iterable[np.ndarray]
) -> None:
    """A block at a time: a million vectors of the `paper` preset take 40 GB."""
    with ExitStack() as stack:
        stream = stack.enter_context(new_file(arguments.out, arguments.force, binary=True))
        if arguments.out.lower().endswith(".npz"):
            archive = stack.enter_context(zipfile.ZipFile(stream, "w"))
            stream = stack.enter_context(archive.open(f"{name}.npy", "w", force_zip64=True))
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        for block in blocks:
            stream.write(block.astype("<f4").tobytes())
