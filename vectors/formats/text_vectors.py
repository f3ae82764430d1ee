"""Reading vectors written as text: GloVe, word2vec, fastText's .vec and DISSECT's .dm.

Everything works on bytes, as only ASCII white space separates fields: a token may hold a
no-break space, U+0085 or U+2028.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from corpora.errors import InputError

HEADER = re.compile(rb'\s*"?(\d{1,18})[ \t,;]+(\d{1,9})"?[\s,;]*')
_MAX_LINE_BYTES = 1 << 26
MAX_WIDTH = 1_000_000
_BLOCK_BYTES = 1 << 22
_FIELDS_AT_ONCE = 256
_OPENING_LINES = 20
_BLANK = b" \t\r\n"
# A fraction, or two pairs: one pair of whole numbers may be a time of day.
_SPARSE_CELLS = re.compile(rb"[ \t,;]\d+: ?(?:[-+]?\d*[.e][-\d]|[-+]?\d+[ \t,;]+\d+:)")
_KEY_COLUMN_NAMES = (b"word", b"token", b"key", b"term", b"index")
_NAMED_COLUMNS = re.compile(rb'(?i)"?(?:%b)"?([,\t])' % b"|".join(_KEY_COLUMN_NAMES))
_QUOTED_KEY = re.compile(rb'"(?:[^"]|"")+"')
_QUICK_SEPARATORS = b" \t,"

Line = tuple[int, bytes]


class _RowFormat(NamedTuple):
    separator: bytes
    width: int
    width_source: str
    promised_rows: int | None


def read_text(chunks: Iterator[bytes], name: str) -> tuple[list[bytes], np.ndarray]:
    """The keys and the vectors, from the file's bytes in chunks of any size."""
    lines = _lines(chunks, name)
    form, first_rows = _find_row_format(list(islice(lines, _OPENING_LINES)), name)
    keys: list[bytes] = []
    # A bytearray grows in place, so the table is never held twice.
    values = bytearray()
    last_line = 0
    for block in _blocks(chain(first_rows, lines)):
        block_keys, matrix = _parse_quickly(block, form) or _parse_carefully(block, form, name)
        keys += block_keys
        values += matrix.tobytes()
        last_line = block[-1][0]
    if form.promised_rows not in (None, len(keys)):
        cut = len(keys) < (form.promised_rows or 0)
        raise InputError(
            f"{name}, line {last_line}: the file ends after {len(keys):,} rows, but its header "
            f"says {form.promised_rows:,}. "
            + ("It is truncated: fetch it again, or correct" if cut else "Correct")
            + " the header."
        )
    if all(_unquoted(key) != key for key in keys):  # R quotes every key
        keys = list(map(_unquoted, keys))
    return keys, np.frombuffer(values, np.float32).reshape(len(keys), form.width)


def _lines(chunks: Iterator[bytes], name: str) -> Iterator[Line]:
    number, rest, ending = 0, bytearray(), b""
    for chunk in chunks:
        ending = ending or (b"\r" if b"\r" in chunk[:-1] and b"\n" not in chunk else b"\n")
        *complete, unfinished = chunk.split(ending)
        if complete:
            complete[0], rest = bytes(rest) + complete[0], bytearray()
        rest += unfinished
        for line in complete:
            number += 1
            if line.lstrip(_BLANK + b",;"):
                yield _within_limits(number, line, name)
        if len(rest) > _MAX_LINE_BYTES:
            break
    if len(rest) > _MAX_LINE_BYTES or rest.strip():
        yield _within_limits(number + 1, bytes(rest), name)


def _within_limits(number: int, line: bytes, name: str) -> Line:
    if len(line) > _MAX_LINE_BYTES:
        problem = f"longer than {_MAX_LINE_BYTES >> 20} MB"
    elif len(line) > MAX_WIDTH and max(map(line.count, b" \t,;")) > MAX_WIDTH + 1:
        problem = f"more than {MAX_WIDTH:,} fields"
    else:
        return number, line
    raise InputError(
        f"{name}, line {number}: {problem}. A vector file has one word and its values on each line."
    )


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line[1])
        if size >= _BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block


def _find_row_format(opening: list[Line], name: str) -> tuple[_RowFormat, list[Line]]:
    """Skip titles and column names, read the header if there is one, and return the rows."""
    if not opening:
        raise InputError(f"{name} is empty. Give a file of vectors, or a space's directory.")
    if separator := _separator_of_header([line for _, line in opening[:2]]):
        number, width = opening[1][0], len(_split(opening[1][1], separator)[1])
        if width:
            return _RowFormat(separator, width, f"line {number} has", None), opening[1:]
    separators = [_best_separator(line) for _, line in opening]
    widths = [len(_split(line, s)[1]) for (_, line), s in zip(opening, separators, strict=True)]
    _refuse_sparse_rows(opening, widths, name)
    for index, (number, line) in enumerate(opening):
        header = HEADER.fullmatch(line)
        later = max(widths[index + 1 :], default=0)
        # "1999 3" is a row where all rows have one value.
        if header and (later != 1 or int(header[2]) == 1):
            if index + 1 == len(opening):
                raise InputError(
                    f"{name}, line {number}: no vectors follow the header. "
                    "The file is truncated: fetch it again."
                )
            separator = separators[widths.index(later, index + 1)]
            form = _RowFormat(separator, int(header[2]), "the header says", int(header[1]))
            return form, opening[index + 1 :]
        _refuse_damaged_row(line, separators[index], later, f"{name}, line {number}")
        key, values = _split(line, separators[index])
        is_title = not values or (len(values) == 1 < later and separators[index] in key)
        if not (is_title or _names_columns(key, values, separators[index])):
            form = _RowFormat(separators[index], len(values), f"line {number} has", None)
            return form, opening[index:]
    raise InputError(
        f"{name}, line {opening[0][0]}: expected a word and its values, but found "
        f"{_shown(opening[0][1])}. Give a GloVe, word2vec, fastText .vec, npz or DISSECT .dm "
        "file, or a space's directory."
    )


def _separator_of_header(lines: list[bytes]) -> bytes | None:
    """Of a table that opens with names, as in `key,d0,d1` or `"key","war","1914"`."""
    if len(lines) < 2 or not (named := _NAMED_COLUMNS.match(lines[0])):
        return None
    is_quoted = [line.rstrip().endswith(b'"') for line in lines]
    are_names = is_quoted == [True, False] or not any(map(_is_number, lines[0].split(named[1])))
    return named[1] if are_names else None


def _refuse_sparse_rows(opening: list[Line], widths: list[int], name: str) -> None:
    rows = zip(opening, widths, strict=True)
    if any(width and not HEADER.fullmatch(line) for (_, line), width in rows):
        return
    for number, line in opening:
        if _SPARSE_CELLS.search(line[:1000]):
            raise InputError(
                f"{name}, line {number}: these are sparse vectors, written as index:value, which "
                "cannot be read. Save them dense: each word with all its values, the zeros too."
            )


def _refuse_damaged_row(line: bytes, separator: bytes, width: int, place: str) -> None:
    """A first row with one bad value must not pass for a title, or for a shorter row."""
    fields = line.replace(separator, b" ").split()[1:]
    if not len(fields) == width > 1:
        return
    bad = list(islice((field for field in fields if not _is_number(field)), 2))
    if len(bad) == 1 and (width > 2 or _is_number(fields[0])):
        raise InputError(f"{place}: {_shown(bad[0])} is not a number. Correct the row.")


def _names_columns(key: bytes, values: list[bytes], separator: bytes) -> bool:
    """True of the header that pandas writes: "word,0,1,2"."""
    counts = (value == b"%d" % column for column, value in enumerate(values))
    is_label = not key or (separator != b" " and key.lower() in _KEY_COLUMN_NAMES)
    return is_label and len(values) > 1 and all(counts)


def _best_separator(line: bytes) -> bytes:
    """The one that leaves most numbers. A comma comes last, as it may be a decimal mark."""
    if b"\t" in line.strip() and _split(line, b"\t")[1]:
        return b"\t"
    return max((b";", b" ", b","), key=lambda separator: len(_split(line, separator)[1]))


def _split(line: bytes, separator: bytes) -> tuple[bytes, list[bytes]]:
    """The key, and the numbers that end the line."""
    line = line.rstrip(_BLANK + separator)
    if separator == b"\t" and b"\t" in line:
        key, _, rest = line.partition(b"\t")
        if _are_plain_numbers(values := rest.split()):
            return _unquoted_if_doubled(key), values
        if all(map(_is_number, values)):
            return _unquoted_if_doubled(key), list(map(_bare, values))
    if separator in b" \t":
        separator, line = b" ", line.replace(b"\t", b" ")
    fields = line.split(separator)
    if separator != b" " and (quoted := _QUOTED_KEY.match(line)):  # such as "1,000"
        pieces = quoted[0].count(separator) + 1
        fields[:pieces] = [separator.join(fields[:pieces])]
    start = len(fields)
    while start > 1 and _are_plain_numbers(fields[max(start - _FIELDS_AT_ONCE, 1) : start]):
        start = max(start - _FIELDS_AT_ONCE, 1)
    while start > 1 and (
        _is_number(fields[start - 1]) or (separator == b" " and not fields[start - 1])
    ):
        start -= 1
    key = separator.join(fields[:start])
    values = [_bare(field) for field in fields[start:] if field]
    return key.strip(b" ") if separator == b" " else _unquoted(key), values


def _unquoted(key: bytes) -> bytes:
    """A spreadsheet quotes a key that holds a separator or a quotation mark."""
    if len(key) > 2 and key[:1] == key[-1:] == b'"':
        return key[1:-1].replace(b'""', b'"')
    return key


def _unquoted_if_doubled(key: bytes) -> bytes:
    """Between tabs, a quotation mark is usually part of the token."""
    return _unquoted(key) if b'""' in key[1:-1] else key


def _bare(field: bytes) -> bytes:
    return field.strip(b'" ')


def _are_plain_numbers(fields: list[bytes]) -> bool:
    """A quick test that suffices. What it denies may still pass `_is_number`."""
    # Python takes "1_0" for a number. Here such a field falls in two.
    numbers = b"_".join(fields).replace(b",", b".").split(b"_")
    try:
        sum(map(float, numbers))
    except ValueError:
        return False
    return len(numbers) == len(fields)


def _is_number(field: bytes) -> bool:
    try:
        float(_bare(field).replace(b",", b"."))
    except ValueError:
        return False
    return b"_" not in field


def _parse_quickly(block: list[Line], form: _RowFormat) -> tuple[list[bytes], np.ndarray] | None:
    """None if any line is out of the ordinary."""
    if form.separator not in _QUICK_SEPARATORS:
        return None
    keys, _, rests = zip(*(line.partition(form.separator) for _, line in block), strict=True)
    comma = "," if form.separator == b"," else None
    try:
        with warnings.catch_warnings(action="ignore"):
            matrix = np.loadtxt(
                rests, np.float32, comments=None, delimiter=comma, ndmin=2, encoding="ascii"
            )
    except ValueError:
        return None
    if matrix.shape != (len(block), form.width) or not np.isfinite(matrix).all():
        return None
    unquoted = _unquoted if comma else _unquoted_if_doubled
    return list(keys if form.separator == b" " else map(unquoted, keys)), matrix


def _parse_carefully(
    block: list[Line], form: _RowFormat, name: str
) -> tuple[list[bytes], np.ndarray]:
    if len(block) > 16 and form.separator in _QUICK_SEPARATORS:
        # Halving keeps the ordinary lines around an odd one on the quick path.
        halves = block[: len(block) // 2], block[len(block) // 2 :]
        first, second = (
            _parse_quickly(half, form) or _parse_carefully(half, form, name) for half in halves
        )
        return first[0] + second[0], np.vstack([first[1], second[1]])
    rows = [_parse_line(line, form, f"{name}, line {number}") for number, line in block]
    return [key for key, _ in rows], np.array([vector for _, vector in rows])


def _parse_line(line: bytes, form: _RowFormat, place: str) -> tuple[bytes, np.ndarray]:
    key, values = _split(line, form.separator)
    if len(values) != form.width:
        fields = line.replace(form.separator, b" ").split()
        if len(values) < form.width < len(fields):
            bad = fields[-len(values) - 1]
            raise InputError(f"{place}: {_shown(bad)} is not a number. Correct or delete the row.")
        raise InputError(
            f"{place}: {_shown(key)} has {len(values)} values, but {form.width_source} "
            f"{form.width}. Correct or delete the row; if it is the last, the file is "
            "truncated, so fetch it again."
        )
    with np.errstate(over="ignore"):
        vector = np.array([float(value.replace(b",", b".")) for value in values], np.float32)
    if not np.isfinite(vector).all():
        bad = values[int(np.argmin(np.isfinite(vector)))]
        raise InputError(
            f"{place}: {_shown(bad)} is not a finite 32-bit number. Correct or delete the row."
        )
    return key, vector


def _shown(field: bytes) -> str:
    return repr(field.strip()[:40].decode("utf-8", "replace"))
