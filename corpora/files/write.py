"""Write a file whole or not at all, never over another unasked, and tables safe to open."""

import csv
import io
import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any

from corpora.errors import AnyPath, InputError
from corpora.files.read import zstd_module
from corpora.printable import without_controls

Cell = str | int | float | None

# The usual levels of gzip, bzip2 and xz.
_LEVELS = {"gz": 6, "bz2": 9, "xz": 6}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"\s*[+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?\s*", re.ASCII)
# Excel's own limits.
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def _check_free(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.is_file() and not force:
        raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")


@contextmanager
def _replacing(path: Path, force: bool) -> Iterator[IO[bytes]]:
    _check_free(path, force)
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/null, must not be replaced by a file.
        with open(path, "wb") as raw:
            yield raw
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with open(temporary, "xb") as raw:
            yield raw
        _check_free(path, force)
        os.replace(temporary, target)
    except OSError as error:
        if error.filename in (temporary, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def new_file(path: AnyPath, force: bool = False, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that takes its name only when the block ends well.

    Text is UTF-8, with line ends as written. The suffix .gz, .bz2, .xz or .zst compresses it.
    Missing folders are made.
    """
    path = Path(path)
    with ExitStack() as stack:
        stream: Any = stack.enter_context(_replacing(path, force))
        if (suffix := path.suffix.lower()[1:]) in _LEVELS:
            from xopen import xopen

            stream = stack.enter_context(
                xopen(stream, "wb", _LEVELS[suffix], threads=0, format=suffix)
            )
        elif suffix in ("zst", "zstd"):
            stream = stack.enter_context(zstd_writer(stream, level=3))
        if not binary:
            stream = stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8", newline=""))
        yield stream


def link(source: Path, target: Path) -> None:
    """A file that never changes, by a hard link where the disk allows."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def zstd_writer(target: IO[bytes] | str, level: int, threaded: bool = False) -> IO[bytes]:
    """With a checksum, which xopen leaves out, so that damage does not pass unnoticed."""
    zstd = zstd_module()
    setting = zstd.CompressionParameter
    workers = min(int(threaded), setting.nb_workers.bounds()[1])  # Some builds have no threads.
    options = {
        setting.compression_level: level,
        setting.checksum_flag: 1,
        setting.nb_workers: workers,
    }
    return zstd.open(target, "wb", options=options)


def inert(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it. -0.5 stays a number."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _is_empty(cell: Cell) -> bool:
    return math.isnan(cell) if isinstance(cell, float) else cell in (None, "")


def write_cells(stream: IO[str], rows: Iterable[Sequence[Cell]], delimiter: str) -> None:
    """None and NaN are empty cells. Semicolons go with decimal commas."""

    def spelled(cell: Cell) -> str:
        if _is_empty(cell):
            return ""
        if isinstance(cell, float):
            return f"{cell:.7g}".replace(".", "," if delimiter == ";" else ".")
        return inert(str(cell))

    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows([spelled(cell) for cell in row] for row in rows)


def write_table(
    path: AnyPath,
    rows: Iterable[Sequence[Cell]],
    force: bool = False,
    decimal_comma: bool = False,
    for_excel: bool = True,
) -> None:
    """A workbook for .xlsx, tabs for .tsv, .tab and .txt, and else CSV.

    Excel needs a byte-order mark to see UTF-8.
    """
    if is_xlsx(path):
        _write_workbook(path, rows, force)
        return
    suffixes = {suffix.lower() for suffix in Path(path).suffixes[-2:]}
    tabs = ".csv" not in suffixes and not suffixes.isdisjoint({".tsv", ".tab", ".txt"})
    with new_file(path, force) as stream:
        stream.write("\ufeff" if for_excel else "")
        write_cells(stream, rows, ";" if decimal_comma else "\t" if tabs else ",")


def is_xlsx(path: AnyPath) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


def require_table_name(path: AnyPath) -> None:
    """Refuse a name that promises a kind of file which `write_table` does not write."""
    if Path(path).suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise InputError(f"Cannot write {path}. Name a .csv, .tsv or .xlsx file.")


def _write_workbook(path: AnyPath, rows: Iterable[Sequence[Cell]], force: bool) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def too_large(number: int, limit: str) -> InputError:
        return InputError(f"{path}, row {number:,}: Excel holds at most {limit}. Name a .csv file.")

    def stored(value: Cell, number: int) -> Any:
        if not isinstance(value, str) or not value:
            return None if _is_empty(value) else value
        text = without_controls(value.replace("\r\n", "\n"))
        if len(text) > _CELL_CHARACTERS:
            raise too_large(number, f"{_CELL_CHARACTERS:,} characters in a cell")
        cell = WriteOnlyCell(sheet, text)
        # openpyxl would take =1+1 for a formula, and #N/A for an error.
        cell.data_type = "s"
        if _FORMULA.match(text):
            cell.quotePrefix = True  # It stays text when it is edited.
        return cell

    with new_file(path, force, binary=True) as stream:
        book = Workbook(write_only=True)
        with closing(book.create_sheet()) as sheet:
            sheet.freeze_panes = "A2"
            for number, row in enumerate(rows, start=1):
                if number > _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                    raise too_large(number, f"{_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns")
                sheet.append([stored(value, number) for value in row])
        book.save(stream)
