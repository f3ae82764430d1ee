"""Which row of a user's table is the header, and which columns hold the texts and the score."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from corpora.datasets.published import parse_number
from corpora.errors import InputError

Row = tuple[int, list[str]]

_SAMPLE_ROWS = 5000
_TEXT = r"(word|w|sentence|sent|s|text|t|phrase|term|item|question|q|stimulus|lemma|verb|string|)"
_TEXT_NAME = re.compile(
    rf"{_TEXT}(0|1|2|one|two|left|right)|(word|sentence|sent|text|phrase|term|item|)[ab]"
    rf"|(first|second|left|right){_TEXT}|prime|target|cue|source|premise|hypothesis"
)
# In falling order of preference.
_SCORE_NAMES = ("gold|^gs$", "mean|average|^avg", "score", "sim|related", "rating|human|judg|label")
_SPOILT_SCORE = re.compile(r"(?i)-?inf(inity)?|nan|n/?a|null|none|#.+[!?A]|[-?]+|.*\d[.,]\d.*")
_SPREAD_NAME = re.compile(r"^(sd|std)|(sd|std|dev|deviation|variance)$")
_INDEX_NAME = re.compile(r"(pair|item|row|trial|)(id|idx|index|no|nr|number|)|unnamed0")


@dataclass(frozen=True)
class Layout:
    """`start` is the first row of pairs; a row may have `width` cells."""

    start: int
    width: int
    first: int
    second: int
    score: int | None


def filled_width(cells: Sequence[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def find_layout(path: Path, rows: list[Row], columns: Sequence[str] | None, scored: bool) -> Layout:
    start = _after_titles(rows)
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
    names = [_plain(cell) for cell in top]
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

    if columns:
        chosen = [_place(path, column, top, max(width, len(table))) for column in columns]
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
    return Layout(start + has_header, width, first, second, score)


def _after_titles(rows: list[Row]) -> int:
    """Above the table there may be a title, a note or a comment."""
    widths = Counter(filled_width(cells) for _, cells in rows[:_SAMPLE_ROWS])
    usual = max(widths, key=lambda each: (widths[each], each))
    for place, (_, cells) in enumerate(rows[:-1]):
        is_comment = cells[0].startswith("#") and filled_width(cells) != usual
        if filled_width(cells) > 1 and not is_comment:
            return place
    return len(rows) - 1


def _are_names(top: list[str], above_numbers: list[str]) -> bool:
    """A header, as against a first pair whose score is spoilt."""
    if any(parse_number(cell) is not None for cell in above_numbers):
        return False
    if any(re.search(name, _plain(cell)) for cell in above_numbers for name in _SCORE_NAMES):
        return True
    has_sentence = any(len(cell.split()) > 2 and cell.rstrip().endswith((".", "!")) for cell in top)
    return not has_sentence and not any(map(_SPOILT_SCORE.fullmatch, above_numbers))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _cell(cells: Sequence[str], place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""


def _is_numeric(column: list[str]) -> bool:
    filled = [cell for cell in column if cell]
    return 2 * sum(parse_number(cell) is not None for cell in filled) >= max(len(filled), 1)


def _place(path: Path, column: str, top: list[str], width: int) -> int:
    if column.isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    names = [_plain(cell) for cell in top]
    if column.isdecimal() or _plain(column) not in names:
        raise InputError(
            f"{path} has no column {column!r}. Give --columns numbers from 1 to {width}, "
            f"or names from its first row: {', '.join(cell[:30] for cell in top[:20])}."
        )
    return names.index(_plain(column))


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
