"""The refusal of counts, vectors and tables of numbers, which would pass for plain text."""

import re
from collections import Counter
from itertools import takewhile

from corpora.errors import InputError
from corpora.files.csv_tables import DELIMITERS
from corpora.readers.faults import IF_PLAIN_TEXT
from corpora.readers.formats.base import Format, Head, find_fields, wanted_fields
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

_NUMBER = re.compile(r"(?:\d+:)?[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?|NA|NaN|nan|-?inf")
_LAST_NUMBER = re.compile(r"(\d\.?|NA|NaN|nan|inf)$")
_CELLS = re.compile(f"[{DELIMITERS}|]")
# What may be a sentence, and no label. Some scripts write one without a space.
_SENTENCE = re.compile(r"\s|\w[.!?]$|[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff]")
_MOST_LABELS = 2
_LONGEST_KEY = 4  # words
_VECTOR = 8  # So many numbers in a row leave no doubt.
_LINES_ABOVE = 3
_PADDING = ' \t,;|"'


def _refuse(head: Head, options: ReadOptions) -> Details | None:
    if options.format or head.has_suffix("vrt|vert"):
        return None
    if head.has_suffix("rows|cols") and all(len(line.split()) <= 2 for line in head.lines):
        what = "the labels of a DISSECT matrix"
    elif _holds_numbers(head, options):
        what = "counts, vectors or other numbers"
    else:
        return None
    raise InputError(
        f"{head.name}, line 1: this file holds {what}, and no running text. Give the texts "
        "themselves, or name their column with --text-field. Vectors need no build: name their "
        f"file in place of a space, as in `phrasespace neighbours FILE WORD`. {IF_PLAIN_TEXT}"
    )


def _holds_numbers(head: Head, options: ReadOptions) -> bool:
    """Whether all of the head, below a title or a header, is rows of numbers after any labels."""
    is_named = head.has_suffix("[sd]m")
    top = head.lines[: _LINES_ABOVE + 1]
    start = next((at for at, line in enumerate(top) if _shape(line, is_named)), None)
    if start is None:
        return False
    above = [line for line in top[:start] if line.strip(_PADDING)]
    for line in above:
        is_prose = len(line.split()) > max(len(top[start].split()), 12) or line[-1] in ".!?。"
        names = [name.strip('"') for name in _CELLS.split(line)]
        if is_prose or find_fields(names, wanted_fields(options)):
            return False
    # The head may end in the middle of a number.
    lines = [line for line in head.text.rstrip("+-eE").split("\n") if line.strip(_PADDING)]
    rows, spare = Counter[tuple[int, int]](), len(head.text) // 50
    for line in lines[len(above) :]:
        if shape := _shape(line, is_named):
            rows[shape] += 1
        elif (spare := spare - len(line)) < 0:
            return False
    (labels, numbers), alike = rows.most_common(1)[0]
    if options.pretokenised and not labels and "." not in head.text:
        return False  # Tokens may be numbers.
    # word2vec's first line is unlike the rest.
    is_regular = is_named or not labels or alike + 1 >= 0.9 * rows.total()
    is_enough = is_named or numbers >= _VECTOR or rows.total() >= (3 if numbers == 1 else 2)
    return is_regular and is_enough


def _shape(line: str, is_named: bool) -> tuple[int, int] | None:
    """How many labels open a row, and how many numbers follow them."""
    if not _LAST_NUMBER.search(line.rstrip(_PADDING)[-3:]):
        return None  # at once, for prose
    for mark in "\t", ";", "|", None, ",":
        cells = [cell for each in line.split(mark) if (cell := each.strip(' "'))]
        numbers = len(list(takewhile(_NUMBER.fullmatch, reversed(cells))))
        labels = cells[: len(cells) - numbers]
        if numbers >= _VECTOR and len(labels) <= _LONGEST_KEY:
            return 1, _VECTOR
        is_label = is_named or not any(map(_SENTENCE.search, labels))
        if numbers and len(labels) <= _MOST_LABELS and is_label:
            return len(labels), numbers
        if mark == "\t" and len(cells) > 1 and " " in cells[0]:
            break  # A short text, and its class.
    return None


MATRIX = Format((), _refuse, lambda frames, reading: iter(()))
