"""Pairs of texts with their scores, and a user's own file of them, as people save it."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError
from corpora.files import read_lines, read_rows
from corpora.files.csv_tables import (
    cell_text,
    filled_width,
    find_column,
    find_header,
    fitted,
    names_columns,
    parse_number,
    plain_name,
)
from corpora.files.workbooks import is_workbook
from corpora.numerals import is_missing

PART_OF_SPEECH = re.compile("-[nvj]$")
_FENCE = re.compile(r"```\w*")
_SUMMARIES = ("total", "sum", "mean", "average")

_Row = tuple[int, list[str]]

_SAMPLE_ROWS = 5000
_TEXT = r"(word|w|sentence|sent|s|text|t|phrase|term|item|question|q|stimulus|lemma|verb|string|)"
_TEXT_NAME = re.compile(
    rf"{_TEXT}(0|1|2|one|two|left|right)|(word|sentence|sent|text|phrase|term|item|)[ab]"
    rf"|(first|second|left|right){_TEXT}|prime|target|cue|source|premise|hypothesis"
)
# In falling order of preference.
_SCORE_NAMES = ("gold|^gs$", "mean|average|^avg", "score", "sim|related", "rating|human|judg|label")
_SPOILT_SCORE = re.compile(r"(?i)-?inf(inity)?|#.+[!?A]|.*\d[.,]\d.*")
_SPREAD_NAME = re.compile(r"^(sd|std)|(sd|std|dev|deviation|variance)$")
_INDEX_NAME = re.compile(r"(pair|item|row|trial|)(id|idx|index|no|nr|number|)|unnamed0")


@dataclass(frozen=True, eq=False)
class Pairs:
    """`kind` is `words`, `phrases` or `sentences`. `gold` has one score a pair.

    Three kinds are other tasks. `properties` pairs each term with every property, `compounds`
    the two words of a compound, and `analogies` the halves of a question.

    Where a set is scored against every single rating, `ratings` has them all and `rated`
    says which pair each is of; `gold` then holds the means. `notes` say what a reader
    had to assume or leave out.
    """

    name: str
    kind: str
    pairs: list[tuple[str, str]]
    gold: np.ndarray | None
    ratings: np.ndarray | None = None
    rated: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.pairs)

    def judgements(self) -> tuple[np.ndarray, np.ndarray]:
        """The scores to correlate with, and the index of each one's pair."""
        if self.ratings is not None and self.rated is not None:
            return self.ratings, self.rated
        if self.gold is None:
            raise ValueError(f"{self.name} has no gold scores")
        return self.gold, np.arange(len(self.pairs))


class _Columns(NamedTuple):
    """`start` is the first row of pairs; a row may have `width` cells."""

    start: int
    has_header: bool
    width: int
    first: int
    second: int
    score: int | None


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
    a row that lacks a text or a score is left out. Without it every row is kept, blank ones too,
    and `gold` has NaN for a missing score. `gold_file` has the scores, line for line; beside
    a SemEval `STS.input.*` file it is found unasked.
    """
    path = Path(path)
    table = read_rows(path, encoding=encoding, delimiter=delimiter, columns=columns or (), width=2)
    rows = table.rows
    if table.delimiter == "\t" and rows and path.is_file() and not is_workbook(path):
        rows = without_false_quoting(rows, path, encoding)
    rows = _split_on_spaces([row for row in rows if not _FENCE.fullmatch("".join(row[1]))])
    if not rows:
        raise InputError(f"{path} is empty. Put one pair of texts on each line.")
    beside = path.with_name(path.name.replace(".input.", ".gs."))
    if scored and gold_file is None and beside != path and beside.is_file():
        gold_file, columns = beside, columns or ("1", "2")
    places = _find_columns(path, rows, columns, scored and gold_file is None)
    notes = [f"{path}: took line {line} for a heading." for line, _ in rows[: places.start]]
    above, rows = rows[: places.start], rows[places.start :]
    if scored and len(rows) > 1 and _is_summary(rows[-1][1], places):
        notes.append(f"{path}: took line {rows.pop()[0]} for a total, and left it out.")
    if not rows:
        raise InputError(f"{path} has a header and no pairs. Put one pair on each line below it.")
    # A lone NA stands for a whole row.
    rows = [
        (n, cells if any(map(cell_text, cells)) else fitted(cells, places.width))
        for n, cells in rows
    ]
    _check_widths(path, rows, places, scored and gold_file is None, table.delimiter != "\t")
    if not scored:
        after = above[-1][0] if places.has_header else rows[0][0] if above else 0
        rows = table.with_blanks(rows, after, 1 + max(places.first, places.second))

    scores: list[float | None]
    if gold_file is not None:
        scores = gold_lines(Path(gold_file), path, [line for line, _ in rows])
    elif places.score is not None:
        cells = [(line, "".join(row[places.score : places.score + 1])) for line, row in rows]
        scores = [
            _score(cell, path, line) if scored else parse_number(cell) for line, cell in cells
        ]
    else:
        scores = [None] * len(rows)

    pairs = [(row[places.first].strip(), row[places.second].strip()) for _, row in rows]
    gold = np.array(scores, float)
    if scored:
        if np.isnan(gold).all():
            raise InputError(f"{path} has no scores. Add a column of them, or give --gold FILE.")
        lacks = {"score": np.isnan(gold), "text": ~have_texts(pairs)}
        for what, lacking in lacks.items():
            if lacking.any():
                count, line = lacking.sum(), rows[lacking.argmax()][0]
                notes.append(f"{path}: left out {count} with no {what}, from line {line} on.")
        if not (kept := ~(lacks["score"] | lacks["text"])).any():
            raise InputError(f"{path} has no row with two texts and a score. Fill them in.")
        pairs, gold = list(compress(pairs, kept)), gold[kept]
    if scored and all(PART_OF_SPEECH.search(text) for pair in pairs for text in pair):
        pairs = [(first[:-2], second[:-2]) for first, second in pairs]
        notes.append(f"{path}: took the endings -n, -v and -j for parts of speech.")
    given = None if np.isnan(gold).all() else gold
    return Pairs(str(path), _kind(pairs), pairs, given, notes=tuple(notes))


def have_texts(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    return np.array([all(map(cell_text, pair)) for pair in pairs], bool)


def _score(cell: str, path: Path, line: int) -> float | None:
    return None if is_missing(cell) else require_number(cell, path, line)


def require_number(cell: str, path: Path, line: int) -> float:
    number = parse_number(cell)
    if number is None:
        raise InputError(
            f"{path}, line {line}: the score {cell[:40]!r} is not a number. Mend or remove the row."
        )
    return number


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
    return [_score(cells[line], path, line) for line in lines]


def _is_summary(cells: list[str], places: _Columns) -> bool:
    """A spreadsheet's last row may add up the scores."""
    words = [cell.strip(" :").lower() for cell in cells if parse_number(cell) is None]
    words = list(filter(None, words))
    return places.score is not None and len(words) == 1 and words[0] in _SUMMARIES


def without_false_quoting(rows: list[_Row], path: Path, encoding: str | None) -> list[_Row]:
    """In most files with tabs a quotation mark is only text, and two can swallow a tab or a row.

    Plain splitting wins if it leaves fewer rows short, or as few and more rows in all.
    """
    plain = [
        (number, line.split("\t"))
        for number, line in read_lines(path, encoding)
        if line.strip() and number >= rows[0][0]
    ]
    usual = statistics.mode([len(cells) for _, cells in plain] or [0])

    def faults(candidate: list[_Row]) -> tuple[int, int]:
        return sum(len(cells) < usual for _, cells in candidate), -len(candidate)

    return min(rows, plain, key=faults)


def _split_on_spaces(rows: list[_Row]) -> list[_Row]:
    """Lists of words often have only spaces between their columns."""
    spaced = [(line, ",".join(cells).split()) for line, cells in rows]
    scored = sum(len(each) == 3 and parse_number(each[2]) is not None for _, each in spaced)
    # A decimal comma may have been taken for the separator.
    if 2 * scored > len(rows) and all(len(cells) <= 2 for _, cells in rows):
        return spaced
    if all(len(cells) == 1 for _, cells in rows) and all(len(each) == 2 for _, each in spaced):
        return spaced
    return rows


def _check_widths(
    path: Path, rows: list[_Row], places: _Columns, scored: bool, strict: bool
) -> None:
    """Spare cells after commas are most often a text or a number cut in two."""
    least = 1 + max(places.first, places.second, (places.score or 0) if scored else 0)
    for line, cells in rows:
        if len(cells) < least:
            raise InputError(
                f"{path}, line {line}: expected {least} fields, found {len(cells)}. "
                "Mend or remove the row."
            )
        if strict and filled_width(cells) > places.width:
            raise InputError(
                f"{path}, line {line}: expected {places.width} fields, found {len(cells)}. "
                "Put double quotes round a text or number that holds the separator."
            )


def _kind(pairs: list[tuple[str, str]]) -> str:
    """A list of words may hold the odd "ice cream"."""
    single = sum(len(text.split()) <= 1 for pair in pairs for text in pair)
    return "words" if single >= math.ceil(0.9 * 2 * len(pairs)) else "sentences"


def _find_columns(
    path: Path, rows: list[_Row], columns: Sequence[str] | None, scored: bool
) -> _Columns:
    head = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    start = find_header(head, lambda at: names_columns(head[at], columns or ()), is_wide=True)
    sample = [cells for _, cells in rows[start : start + _SAMPLE_ROWS]]
    top, body = sample[0], sample[1:] or sample
    if len(top) > 1 and all(len(cells) == 1 for cells in body):
        raise InputError(
            f"{path}, line {rows[start + 1][0]}: expected {len(top)} fields, found 1. "
            "Part the fields of every row in the same way."
        )
    widths = Counter(len(cells) for cells in sample)
    width = max(widths, key=lambda each: (widths[each], each == len(top)))
    table = [[_cell(cells, place) for cells in body] for place in range(width)]
    numeric = [place for place, column in enumerate(table) if _is_numeric(column)]
    names = [plain_name(cell) for cell in top]
    text_names = [place for place, name in enumerate(names) if _TEXT_NAME.fullmatch(name)]
    text_names = [place for place in text_names if place not in numeric]
    above_numbers = [_cell(top, place) for place in numeric]
    has_header = (
        (any(above_numbers) and _are_names(top, above_numbers))
        or (len(text_names) >= 2 and not any(parse_number(cell) is not None for cell in top))
        or any(not column.isdecimal() for column in columns or ())
    )
    if has_header:
        width = max(filled_width(top), 2)
        names += [""] * (len(table) - len(names))
    else:
        names, text_names = [], []
        # What looked like a title is a pair that lacks a text.
        while start and len(head[start - 1]) == width:
            start -= 1
        table = [[_cell(cells, place) for cells in sample] for place in range(width)]

    if columns:
        header = fitted(top, max(width, len(table)))
        chosen = [find_column(path, column, header, numbers_first=True) for column in columns]
        if len(chosen) not in (2, 3) or len(set(chosen)) < len(chosen):
            raise InputError("--columns takes two columns of text and, last, the score's: A,B,C.")
        first, second, *rest = chosen
    else:
        texts = [place for place in range(len(table)) if place not in numeric]
        first, second = text_names if len(text_names) == 2 else _text_columns(path, table, texts)
        rest = []
    numeric = [place for place in numeric if place not in (first, second)]
    score = rest[0] if rest else _score_column(path, table, numeric, names, scored)
    if score is None and scored and len(table) == 3:
        # Let the first bad score be reported with its line.
        (score,) = {0, 1, 2} - {first, second}
        if names and _INDEX_NAME.fullmatch(names[score]):
            score = None
    return _Columns(start + has_header, has_header, width, first, second, score)


def _are_names(top: list[str], above_numbers: list[str]) -> bool:
    """A header, as against a first pair whose score is spoilt."""
    if any(parse_number(cell) is not None for cell in above_numbers):
        return False
    if any(re.search(name, plain_name(cell)) for cell in above_numbers for name in _SCORE_NAMES):
        return True
    has_sentence = any(len(cell.split()) > 2 and cell.rstrip().endswith((".", "!")) for cell in top)
    is_spoilt = any(_SPOILT_SCORE.fullmatch(c) or (c and is_missing(c)) for c in above_numbers)
    return not has_sentence and not is_spoilt


def _cell(cells: Sequence[str], place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""


def _is_numeric(column: list[str]) -> bool:
    filled = [cell for cell in column if not is_missing(cell)]
    return 2 * sum(parse_number(cell) is not None for cell in filled) >= max(len(filled), 1)


def _ambiguous(path: Path, what: str, places: Sequence[int]) -> InputError:
    return InputError(
        f"{path}: columns {', '.join(str(place + 1) for place in places)} could each hold {what}. "
        "Name the two texts and the score, by header or number, as in --columns 1,2,3."
    )


def _text_columns(path: Path, table: list[list[str]], places: list[int]) -> list[int]:
    """Texts vary more than labels do, and unlike item codes most have no digit."""
    places = [place for place in places if any(table[place])]
    if len(places) > 2:
        places = [
            place
            for place in places
            if not all(re.fullmatch(r"\S*\d\S*", cell) for cell in table[place])
        ]
    if len(places) < 2:
        raise InputError(
            f"{path} does not have two columns of text. Put one pair on a line, "
            "with tabs, commas or semicolons between the texts and the score."
        )
    variety = {place: len(set(table[place])) for place in places}
    ranked = sorted(places, key=lambda place: -variety[place])
    if len(ranked) > 2 and 2 * variety[ranked[2]] > variety[ranked[1]]:
        if len(table) == 3:
            return [0, 1]
        raise _ambiguous(path, "a text", places)
    return sorted(ranked[:2])


def _score_column(
    path: Path, table: list[list[str]], places: list[int], names: list[str], scored: bool
) -> int | None:
    if names:
        places = [place for place in places if not _INDEX_NAME.fullmatch(names[place])]
        places = [place for place in places if not _SPREAD_NAME.search(names[place])]
        for pattern in _SCORE_NAMES:
            named = [place for place in places if re.search(pattern, names[place])]
            if named:
                places = named
                break
    if len(places) > 1:
        places = [place for place in places if not _counts_up(table[place])] or places
    if len(places) > 1:
        # A mean has fractions, where single ratings and item numbers have none.
        fractional = [p for p in places if any((parse_number(c) or 0) % 1 for c in table[p])]
        places = fractional or places
    if len(places) > 1 and scored:
        raise _ambiguous(path, "the score", places)
    return places[0] if len(places) == 1 else None


def _counts_up(column: list[str]) -> bool:
    numbers = [parse_number(cell) or 0 for cell in column]
    return all(later - earlier == 1 for earlier, later in pairwise(numbers))
