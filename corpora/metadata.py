"""Give documents further fields: from their files' names, and from a table of metadata."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from string import Formatter

from corpora.errors import InputError
from corpora.fields import Value
from corpora.files.csv_tables import cell_text, filled_width, find_header, plain_name, read_rows

Fields = Mapping[str, Value]

# As `plain_name` spells the headings of a column of keys.
_FILE_COLUMN = re.compile(r"(text|doc(ument)?|source)?(file(name|path|id)?|path)|datei(name)?")
_ID_COLUMN = re.compile(r"(text|doc(ument)?|article|record)?(id|identifier)|doc(ument|name)")
_ENDINGS = re.compile(r"(\.[a-z][a-z0-9]{1,6})?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_ROWS_SEARCHED = 20


class NamePattern:
    """`{year}_{author}`. A field ends at the signs that follow it, and `{}` skips a part."""

    def __init__(self, pattern: str) -> None:
        parts = list(Formatter().parse(pattern))
        self._names = [name.strip() for _, name, _, _ in parts if name is not None]
        following = [text for text, _, _, _ in parts[1:]]
        if not any(self._names) or not all(following):
            raise ValueError
        expression = ""
        for (text, name, _, _), after in zip(parts, [*following, ""], strict=True):
            # Only the last may hold its own end, so that no name takes long to match.
            is_last = expression.count("(?P<") + 1 == len(self._names)
            field = ".+" if is_last else f"(?:(?!{re.escape(after)})[^/])+"
            expression += re.escape(text)
            expression += "" if name is None else f"(?P<f{len(expression)}>{field})"
        self._expression = re.compile(expression, re.IGNORECASE)
        self._depth = pattern.count("/") + 1

    def fields(self, known: Fields) -> dict[str, str] | None:
        """Of the document with the `known` fields. None if its file's name does not fit."""
        path = "/".join(_path_of(known).split("/")[-self._depth :])
        for name in (_stem(path), path):
            if match := self._expression.fullmatch(name):
                return {
                    field: it
                    for field, it in zip(self._names, match.groups(), strict=True)
                    if field
                }
        return None


class Metadata:
    """A table with a row for each document, which one column names: by its file, or by its id."""

    def __init__(self, path: str, file_names: Sequence[str] = ()) -> None:
        """If no heading says which column that is, the inputs' `file_names` may."""
        self._path, rows = path, read_rows(path, width=2).rows
        top = [cells for _, cells in rows[:_ROWS_SEARCHED]]
        if len(rows) < 2 or max(map(filled_width, top)) < 2:
            raise InputError(
                f"{path} is no table of metadata. It needs a header, and below it a row for each "
                "document: its file's name or its id, and its fields."
            )
        at = find_header(
            top, lambda row: filled_width(top[row]) > 1 and bool(_key_columns(top[row])), True
        )
        self._header, self._rows = [name.strip() for name in top[at]], rows[at + 1 :]
        self._keys = _key_columns(self._header) or [self._likeliest_key(file_names)]
        self._indexes: dict[int, dict[str, int]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def key_column(self) -> str:
        return self._header[self._keys[0]]

    def key(self, row: int) -> str:
        return self._cell(row, self._keys[0])

    def find(self, known: Fields) -> int | None:
        """The row of the document with the `known` fields."""
        own = {plain_name(name): value for name, value in known.items() if name != "file"}
        for column in self._keys:
            if (name := plain_name(self._header[column])) in own:
                return self._index(column).get(_plain(own[name]))
        index, path = self._index(self._keys[0]), _plain(_path_of(known))
        ids = (_plain(value) for name, value in own.items() if _ID_COLUMN.fullmatch(name))
        found = (index[key] for key in (*_shortenings(path), *ids) if key in index)
        row = next(found, None)
        return self._by_shortening(path) if row is None else row

    def fields(self, row: int) -> dict[str, str]:
        cells = ((name, self._cell(row, column)) for column, name in enumerate(self._header))
        named = (("title" if name.lower() == "title" else name, cell) for name, cell in cells)
        return {
            name: it for name, it in named if name and it and name.lower() not in ("file", "folder")
        }

    def _cell(self, row: int, column: int) -> str:
        cells = self._rows[row][1]
        return cell_text(cells[column]) if column < len(cells) else ""

    def _index(self, column: int) -> dict[str, int]:
        if column not in self._indexes:
            index: dict[str, int] = {}
            for row, (line, _) in enumerate(self._rows):
                key = self._whole_key(row, column)
                if (
                    key
                    and (first := index.setdefault(key, row)) != row
                    and self.fields(first) != self.fields(row)
                ):
                    raise InputError(
                        f"{self._path}, lines {self._rows[first][0]:,} and {line:,}: both have the "
                        f"{self._header[column]} {self._cell(row, column)[:60]!r}. Keep one row "
                        "for each document, with its file's name in a column called file."
                    )
            self._indexes[column] = index
        return self._indexes[column]

    def _whole_key(self, row: int, column: int) -> str:
        """With its folder, where the table has a column for that."""
        key = self._cell(row, column)
        if self._folder is not None and _FILE_COLUMN.fullmatch(plain_name(self._header[column])):
            key = _path_of(
                {"folder": self._cell(row, self._folder) * ("/" not in key), "file": key}
            )
        return _plain(key)

    @cached_property
    def _folder(self) -> int | None:
        return next((at for at, it in enumerate(self._header) if it.lower() == "folder"), None)

    def _by_shortening(self, path: str) -> int | None:
        """The table may have longer paths than the documents, or another ending."""
        rows = next(
            (self._shortened[it] for it in (path, _stem(path)) if it in self._shortened), []
        )
        return rows[0] if len(rows) == 1 else None

    @cached_property
    def _shortened(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for key, row in self._index(self._keys[0]).items():
            for shorter in set(_shortenings(key)):
                rows.setdefault(shorter, []).append(row)
        return rows

    def _likeliest_key(self, file_names: Sequence[str]) -> int:
        stems = {_stem(_plain(name)) for name in file_names}

        def hits(column: int) -> int:
            names = (_plain(self._cell(row, column)).rpartition("/")[2] for row in range(len(self)))
            return len(stems.intersection(map(_stem, names)))

        return max(range(len(self._header)), key=hits)


def _key_columns(header: Sequence[str]) -> list[int]:
    """Those of files come first."""
    names, kinds = list(map(plain_name, header)), (_FILE_COLUMN, _ID_COLUMN)
    return [at for kind in kinds for at, name in enumerate(names) if kind.fullmatch(name)]


def _plain(key: Value) -> str:
    """A spreadsheet writes the id 7 as 7.0, and macOS a file's accents apart."""
    text = unicodedata.normalize("NFC", str(key)).strip().casefold().replace("\\", "/")
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _path_of(fields: Fields) -> str:
    return str(PurePosixPath(str(fields.get("folder", "")), str(fields.get("file", ""))))


def _stem(path: str) -> str:
    return _ENDINGS.sub("", path, 1)


def _shortenings(path: str) -> Iterator[str]:
    """The path with ever fewer of its folders, each with and without its ending."""
    parts = path.split("/")
    for start in range(len(parts)):
        yield (shorter := "/".join(parts[start:]))
        yield _stem(shorter)
