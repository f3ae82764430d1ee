"""Readers for the layouts in which the sets were published.

None of them quotes its fields, and sentences hold unbalanced quotation marks, so lines are
split and never parsed as CSV.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from corpora.errors import InputError
from corpora.files import read_lines

Judgement = tuple[str, str, float]

PART_OF_SPEECH = re.compile("-[nvj]$")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


def parse_number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. "nan" and "infinity" are words."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return number if math.isfinite(number) else None


def require_number(cell: str, path: Path, line: int) -> float:
    number = parse_number(cell)
    if number is None:
        raise InputError(
            f"{path}, line {line}: the score {cell[:40]!r} is not a number. Mend or remove the row."
        )
    return number


def _fields(
    path: Path, least: int, separator: str | None = "\t", header: bool = False
) -> Iterator[tuple[int, list[str]]]:
    lines = ((number, line) for number, line in read_lines(path) if line.strip())
    for number, line in islice(lines, int(header), None):
        fields = line.rstrip("\r\n").split(separator)
        if len(fields) < least:
            raise InputError(
                f"{path}, line {number}: expected {least} fields, found {len(fields)}. "
                "Restore the file with `phrasespace fetch-data`."
            )
        yield number, fields


def columns(
    paths: Sequence[Path],
    at: tuple[int, int, int] = (0, 1, 2),
    separator: str | None = "\t",
    header: bool = False,
) -> list[Judgement]:
    """`at` gives the columns of the two texts and the score."""
    first, second, score = at
    return [
        (fields[first].strip(), fields[second].strip(), require_number(fields[score], path, line))
        for path in paths
        for line, fields in _fields(path, max(at) + 1, separator, header)
    ]


def men(paths: Sequence[Path]) -> list[Judgement]:
    """The lemma form, without its marks for parts of speech."""
    return [
        (PART_OF_SPEECH.sub("", first), PART_OF_SPEECH.sub("", second), score)
        for first, second, score in columns(paths, separator=None)
    ]


def mitchell_lapata(paths: Sequence[Path], phrase_type: str | None = None) -> list[Judgement]:
    """One judgement a rating. The file puts an object before its verb."""
    judgements = []
    for line, fields in _fields(paths[0], 8, separator=None, header=True):
        if phrase_type in (None, fields[1]):
            order = -1 if fields[1] == "verbobjects" else 1
            first, second = " ".join(fields[3:5][::order]), " ".join(fields[5:7][::order])
            judgements.append((first, second, require_number(fields[7], paths[0], line)))
    return judgements


def gold_lines(path: Path, texts: Path, lines: Sequence[int]) -> list[float | None]:
    """The score on each of these lines of a file that runs beside `texts`. Blank is unscored."""
    cells = {number: line.strip() for number, line in read_lines(path)}
    remedy = "Give one score a pair, on the same line number; leave a line blank to skip its pair."
    for line in lines:
        if line not in cells:
            raise InputError(
                f"{path} ends at line {len(cells)}, but {texts} has a pair on line {line}. {remedy}"
            )
    spare = {number for number, cell in cells.items() if cell} - set(lines)
    if spare:
        raise InputError(f"{path}, line {min(spare)}: a score with no pair in {texts}. {remedy}")
    return [require_number(cells[line], path, line) if cells[line] else None for line in lines]


def semeval(paths: Sequence[Path]) -> list[Judgement]:
    """Files of sentences, each followed by its file of gold scores."""
    judgements = []
    for texts, gold in zip(paths[::2], paths[1::2], strict=True):
        rows = list(_fields(texts, 2))
        scores = gold_lines(gold, texts, [line for line, _ in rows])
        judgements += [
            (fields[0].strip(), fields[1].strip(), score)
            for (_, fields), score in zip(rows, scores, strict=True)
            if score is not None
        ]
    return judgements


def sts_benchmark(paths: Sequence[Path]) -> list[Judgement]:
    return columns(paths, at=(5, 6, 4))
