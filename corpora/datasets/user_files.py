"""A user's own file of pairs, as people save them."""

import math
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corpora.datasets.layout import Layout, Row, filled_width, find_layout
from corpora.datasets.pairs import Pairs
from corpora.datasets.published import PART_OF_SPEECH, gold_lines, parse_number, require_number
from corpora.errors import InputError
from corpora.files import read_lines, read_rows

_FENCE = re.compile(r"```\w*")
_SUMMARIES = ("total", "sum", "mean", "average")


def read_pairs(
    path: str | Path,
    *,
    scored: bool = False,
    columns: Sequence[str] | None = None,
    gold_file: str | Path | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Pairs:
    """Two texts a row, with a header or none, and with a score or none.

    `columns` names the two texts and the score, by header or by number from 1. With `scored`,
    every row needs a score, and those left blank are dropped. Without it every row is kept,
    and `gold` is None unless all have one. `gold_file` has the scores, line for line; beside
    a SemEval `STS.input.*` file it is found unasked.
    """
    path = Path(path)
    table = read_rows(path, encoding=encoding, delimiter=delimiter)
    rows = table.rows
    if table.delimiter == "\t" and rows and path.is_file():
        rows = _without_false_quoting(rows, path, encoding)
    rows = _split_on_spaces([row for row in rows if not _FENCE.fullmatch("".join(row[1]))])
    if not rows:
        raise InputError(f"{path} is empty. Put one pair of texts on each line.")
    beside = path.with_name(path.name.replace(".input.", ".gs."))
    if scored and gold_file is None and beside != path and beside.is_file():
        gold_file, columns = beside, columns or ("1", "2")
    layout = find_layout(path, rows, columns, scored and gold_file is None)
    notes = [f"{path}: took line {line} for a heading." for line, _ in rows[: layout.start]]
    rows = rows[layout.start :]
    if len(rows) > 1 and _is_summary(rows[-1][1], layout):
        notes.append(f"{path}: took line {rows.pop()[0]} for a total, and left it out.")
    if not rows:
        raise InputError(f"{path} has a header and no pairs. Put one pair on each line below it.")
    _check_widths(path, rows, layout, scored and gold_file is None, table.delimiter != "\t")

    scores: list[float | None]
    if gold_file is not None:
        scores = gold_lines(Path(gold_file), path, [line for line, _ in rows])
    elif layout.score is not None:
        cells = [(line, "".join(row[layout.score : layout.score + 1])) for line, row in rows]
        scores = [
            require_number(cell, path, line) if scored and cell.strip() else parse_number(cell)
            for line, cell in cells
        ]
    else:
        scores = [None] * len(rows)

    if scored:
        blank = [line for (line, _), score in zip(rows, scores, strict=True) if score is None]
        if len(blank) == len(rows):
            raise InputError(f"{path} has no scores. Add a column of them, or give --gold FILE.")
        if blank:
            notes.append(f"{path}: left out {len(blank)} with no score, from line {blank[0]} on.")
        rows = [row for row, score in zip(rows, scores, strict=True) if score is not None]
        scores = [score for score in scores if score is not None]
    pairs = [(row[layout.first].strip(), row[layout.second].strip()) for _, row in rows]
    if scored and all(PART_OF_SPEECH.search(text) for pair in pairs for text in pair):
        pairs = [(first[:-2], second[:-2]) for first, second in pairs]
        notes.append(f"{path}: took the endings -n, -v and -j for parts of speech.")
    gold = None if None in scores else np.array(scores)
    return Pairs(str(path), _kind(pairs), pairs, gold, notes=tuple(notes))


def _is_summary(cells: list[str], layout: Layout) -> bool:
    """A spreadsheet's last row may add up the scores."""
    words = [cell.strip(" :").lower() for cell in cells if parse_number(cell) is None]
    words = list(filter(None, words))
    return layout.score is not None and len(words) == 1 and words[0] in _SUMMARIES


def _without_false_quoting(rows: list[Row], path: Path, encoding: str | None) -> list[Row]:
    """In most files with tabs a quotation mark is only text, and two can swallow a tab or a row.

    Plain splitting wins if it leaves fewer rows short, or as few and more rows in all.
    """
    plain = [
        (number, line.split("\t"))
        for number, line in read_lines(path, encoding)
        if line.strip() and number >= rows[0][0]
    ]
    usual = statistics.mode([len(cells) for _, cells in plain] or [0])

    def faults(candidate: list[Row]) -> tuple[int, int]:
        return sum(len(cells) < usual for _, cells in candidate), -len(candidate)

    return min(rows, plain, key=faults)


def _split_on_spaces(rows: list[Row]) -> list[Row]:
    """Lists of words often have only spaces between their columns."""
    spaced = [(line, ",".join(cells).split()) for line, cells in rows]
    scored = sum(len(each) == 3 and parse_number(each[2]) is not None for _, each in spaced)
    # A decimal comma may have been taken for the separator.
    if 2 * scored > len(rows) and all(len(cells) <= 2 for _, cells in rows):
        return spaced
    if all(len(cells) == 1 for _, cells in rows) and all(len(each) == 2 for _, each in spaced):
        return spaced
    return rows


def _check_widths(path: Path, rows: list[Row], layout: Layout, scored: bool, strict: bool) -> None:
    """Spare cells after commas are most often a text or a number cut in two."""
    least = 1 + max(layout.first, layout.second, (layout.score or 0) if scored else 0)
    for line, cells in rows:
        if len(cells) < least:
            raise InputError(
                f"{path}, line {line}: expected {least} fields, found {len(cells)}. "
                "Mend or remove the row."
            )
        if strict and filled_width(cells) > layout.width:
            raise InputError(
                f"{path}, line {line}: expected {layout.width} fields, found {len(cells)}. "
                "Put double quotes round a text or number that holds the separator."
            )


def _kind(pairs: list[tuple[str, str]]) -> str:
    """A list of words may hold the odd "ice cream"."""
    single = sum(len(text.split()) <= 1 for pair in pairs for text in pair)
    return "words" if single >= math.ceil(0.9 * 2 * len(pairs)) else "sentences"
