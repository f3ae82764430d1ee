"""The sheets of an Excel workbook (xlsx), with each cell as the text that people see in it."""

import contextlib
import datetime
import io
import os
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import IO, Any, NamedTuple

from corpora.errors import AnyPath, InputError
from corpora.files.archives import OFFICE_PART, ZIP_ERRORS, ZIPPED_DOCUMENT, check_unpacked_size
from corpora.files.read import open_raw

MAX_ROWS = 1 << 20  # Excel's own

_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_FIXED_POINT = re.compile(r"[^0#?]*[#,]*(0[0,]*)(?:\.(0*)(#*))?(?![,0#?.])[^0#?Ee/]*")
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class Sheet(NamedTuple):
    """`rows` yields each row that is not blank, with its number. `is_open` as last saved."""

    title: str
    is_open: bool
    rows: Iterator[tuple[int, list[str]]]


def is_workbook(path: AnyPath) -> bool:
    """True of other zipped documents too, which `open_sheets` refuses by name."""
    if not os.path.isfile(path):
        return False
    with open_raw(path) as file:
        head = file.read(64)
        if not head.startswith(b"PK") or ZIPPED_DOCUMENT.match(head):
            return bool(ZIPPED_DOCUMENT.match(head))
        import zipfile

        try:
            return OFFICE_PART in zipfile.ZipFile(file).namelist()
        except (zipfile.BadZipFile, *ZIP_ERRORS):
            return False


@contextlib.contextmanager
def open_sheets(path: AnyPath, name: str) -> Iterator[list[Sheet]]:
    """The sheets that are not hidden. A formula gives the value that was saved with it."""
    import zipfile

    import openpyxl

    with open_raw(path) as file:
        with _guarded(name):
            entries = zipfile.ZipFile(file).infolist()
            if not any(re.fullmatch(r"xl/workbook\d*\.xml", each.filename) for each in entries):
                raise InputError(
                    f"{name} is an Office, OpenDocument or EPUB file, but no xlsx workbook. "
                    "Save it as xlsx, CSV, HTML or text."
                )
            unpacked = sum(entry.file_size for entry in entries)
            check_unpacked_size(name, os.path.getsize(path), unpacked)
            usual = _as_transitional(file)
            book = openpyxl.load_workbook(usual, read_only=True, data_only=True, keep_links=False)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield [Sheet(sheet.title, sheet is book.active, _rows(sheet, name)) for sheet in shown]


def _as_transitional(file: IO[bytes]) -> IO[bytes]:
    """Strict Open XML has namespaces of its own, in which openpyxl finds no sheet."""
    import zipfile

    source, copy = zipfile.ZipFile(file), io.BytesIO()
    names = [name for name in source.namelist() if name.endswith((".xml", ".rels"))]
    if not any(_STRICT.search(source.read(name)) for name in names if "workbook" in name):
        return file
    usual = rb"http://schemas.openxmlformats.org/\1/2006/"
    with zipfile.ZipFile(copy, "w") as target:
        for name in names:
            target.writestr(name, _STRICT.sub(usual, source.read(name)))
    return copy


@contextlib.contextmanager
def _guarded(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, all unused
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own, and damage can raise any.
        raise InputError(
            f"{name}: the workbook is cut short or corrupt ({str(error)[:100]}). Save it again."
        ) from None


def _rows(sheet: Any, name: str) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _guarded(name):
            for number, row in rows:
                if number > MAX_ROWS:
                    raise ValueError(f"more than {MAX_ROWS:,} rows")
                cells = [_shown(cell) for cell in row]
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    break
            else:
                return
        yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _number(value: float, format: str) -> str:
    """With its format's zeros, decimals and per cent sign. Not its thousands: 1,234 misleads."""
    plain = f"{value:.15g}"  # all that Excel keeps
    pattern = _LITERALS.sub("", format).partition(";")[0]
    if not (match := _FIXED_POINT.fullmatch(pattern)):
        return plain
    digits, least, optional = (len(part.replace(",", "")) for part in match.groups(""))
    percent = "%" * ("%" in pattern)
    number = Decimal(plain).scaleb(2 * len(percent))
    number = _ROUNDING.quantize(number, Decimal(1).scaleb(-least - optional))
    whole, _, decimals = f"{number.copy_abs():f}".partition(".")
    decimals = decimals.rstrip("0").ljust(least, "0")
    return "-" * (number < 0) + whole.zfill(digits) + f".{decimals}" * bool(decimals) + percent
