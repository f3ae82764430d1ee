"""What the tokens come from: the input files, known by their content, and the programs."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from corpora.errors import InputError, MissingFileError
from corpora.given import is_table, table_rows
from corpora.readers.inputs import spool_streams
from corpora.store.layout import SPOOL, temporary_name
from corpora.store.records import checksum
from corpora.text import TextRules
from corpora.text.languages import language_code
from corpora.text.splitters import SPLITTER_OF, SPLITTERS, installed
from pipeline.settings import Settings
from vectors.store.manifest import InputFile

# Of our own readers and token rules. Raise it when they would give other tokens.
_TOKENISER = "5"
_LEMMATISER_PACKAGES = {"simplemma": "simplemma", "snowball": "nltk", "wordnet": "nltk"}

_Stamp = tuple[int, int, int]


def installed_versions(settings: Settings) -> dict[str, str]:
    """Of all that decides the tokens, beside the inputs and the settings."""
    from importlib.metadata import version

    splitter = None if settings.pretokenised else "sentencex"
    packages = filter(None, (splitter, _LEMMATISER_PACKAGES.get(settings.lemmatiser)))
    return {"tokeniser": _TOKENISER, **{package: version(package) for package in packages}}


def text_rules(settings: Settings, language: str) -> TextRules:
    """How a language is read. It is an error if something that this needs is not installed."""
    from corpora.text.lemmas import require_lemmatiser

    code, lemmatiser = language_code(language), settings.lemmatiser
    is_usual = lemmatiser == Settings.lemmatiser
    splitter = settings.splitter or ("" if settings.pretokenised else SPLITTER_OF.get(code, ""))
    if splitter and is_usual:
        lemmatiser = (
            splitter if splitter in SPLITTERS and SPLITTERS[splitter].has_lemmas else "none"
        )
    rules = partial(
        TextRules,
        language=code,
        keep_case=settings.keep_case,
        pretokenised=settings.pretokenised,
        pos=settings.pos,
        splitter=splitter,
        splitter_packages=installed(splitter) if splitter in SPLITTERS else "",
    )
    try:
        require_lemmatiser(rules(lemmatiser=lemmatiser))
    except InputError:
        if not is_usual:
            raise
        lemmatiser = "none"
    return rules(lemmatiser=lemmatiser)


def gather_inputs(
    paths: Sequence[str],
    texts: Iterable[str | Mapping[str, Any]] | None,
    root: Path,
    trusted: Iterable[InputFile],
    downloaded: Iterable[InputFile] = (),
) -> tuple[InputFile, ...]:
    """Describe the files, after copying what can be read only once into the build directory.

    A `trusted` file is not read again if nothing has touched it. A `downloaded` one is not read.
    """
    known = {file.path: file for file in trusted}
    ready = {os.path.realpath(file.path): file for file in downloaded}
    staging = temporary_name(root / SPOOL)
    try:
        files = spool_streams(paths, staging) if texts is None else [_spool_texts(texts, staging)]
        described = [
            (ready and ready.get(os.path.realpath(path))) or _describe(path, known.get(path))
            for path in files
        ]
        return tuple(
            _keep_spooled(file, root) if Path(file.path).parent == staging else file
            for file in described
        )
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def with_metadata(
    inputs: Iterable[InputFile], table: str | None, earlier: Iterable[InputFile]
) -> tuple[InputFile, ...]:
    """The corpus's files, and then the table that is named, or else that of the `earlier` build."""
    tables = [file for file in earlier if file.is_metadata and table is None]
    if table and table.lower() != "none":
        path = os.path.abspath(os.path.expanduser(table))
        tables = [replace(_describe(path, None), is_metadata=True)]
    # It often lies in the corpus's folder.
    sums = {file.checksum for file in tables}
    corpus = [file for file in inputs if not file.is_metadata and file.checksum not in sums]
    if not corpus:
        raise InputError(
            f"{table} is the only input. Name the corpus, and its table as --metadata."
        )
    return (*corpus, *tables)


def are_as_described(paths: Sequence[str], files: Sequence[InputFile]) -> bool:
    """Whether these hold what the files held, wherever those lay."""
    moved = (replace(file, path=path) for path, file in zip(paths, files, strict=True))
    return len(paths) == len(files) and all(_is_as_described(f, _stamp(f.path)) for f in moved)


def check_unchanged(inputs: Iterable[InputFile]) -> None:
    """Before tokenising files that an earlier command named."""
    for file in inputs:
        if not _is_as_described(file, _stamp(file.path)):
            why = f"the input {file.path} has changed or is gone"
            why = why if file.path else "the space did not keep the paths of its inputs"
            origin = f" That one is a part of {file.origin}." if file.origin else ""
            raise InputError(
                f"The corpus must be tokenised, but {why}. Name the inputs in the command.{origin}"
            )


@contextmanager
def unchanging(inputs: Iterable[InputFile]) -> Iterator[None]:
    """Fail unless the files hold, all through the block, what the build was begun with."""
    before = {file: _stamp(file.path) for file in inputs}
    for file, stamp in before.items():
        if not _is_as_described(file, stamp):
            raise _changed(file)
    try:
        yield
    finally:
        # This comes before any fault that reading a half-written file gave.
        for file, stamp in before.items():
            if _stamp(file.path) != stamp:
                raise _changed(file) from None


def _changed(file: InputFile) -> InputError:
    return InputError(
        f"{file.path} changed or went while it was being tokenised. Wait until nothing writes to "
        "it, then run the command again with its inputs."
    )


def _stamp(path: str) -> _Stamp | None:
    """An editor can put a file's size and time back, but not the time of its inode."""
    if not os.path.isfile(path):
        return None
    stat = os.stat(path)
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _is_as_described(file: InputFile, stamp: _Stamp | None) -> bool:
    if stamp is None or stamp[0] != file.size:
        return False
    return stamp[1:] == (file.modified, file.changed) or _sum(file.path, stamp) == file.checksum


@lru_cache(1024)
def _sum(path: str, stamp: _Stamp) -> str:
    """A file that was only touched is read once in a process, not once in each unit."""
    return checksum(Path(path))


def _describe(path: str, trusted: InputFile | None) -> InputFile:
    if (stamp := _stamp(path)) is None:
        raise MissingFileError(f"{path}: no such file. Check the path.")
    if trusted and stamp == (trusted.size, trusted.modified, trusted.changed):
        return trusted
    size, modified, changed = stamp
    return InputFile(path, size, modified, checksum(Path(path)), changed)


def _keep_spooled(file: InputFile, root: Path) -> InputFile:
    path = f"{SPOOL}/{file.checksum}/{Path(file.path).name}"
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    os.replace(file.path, root / path)
    return replace(file, path=path, changed=(root / path).stat().st_ctime_ns)


def _spool_texts(texts: Iterable[str | Mapping[str, Any]], folder: Path) -> str:
    if isinstance(texts, str | bytes):
        raise InputError("texts= takes many texts, but got one. Put it in a list.")
    folder.mkdir(parents=True)
    with open(folder / "texts.jsonl", "w", encoding="utf-8", errors="replace") as file:
        for number, text in enumerate(table_rows(texts) if is_table(texts) else texts):
            if isinstance(text, str):
                file.write(json.dumps({"text": text}, ensure_ascii=False) + "\n")
            elif isinstance(text, Mapping):
                file.write(_as_record(text, number) + "\n")
            elif not _is_missing(text):
                raise InputError(
                    f"Text {number} is {text!r:.60}, not a string or a dict. For lists of tokens, "
                    "join each with spaces and pass pretokenised=True."
                )
    return file.name


def _as_record(record: Mapping[Any, Any], number: int) -> str:
    def plain(value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else str(value)  # such as a date

    present = {
        str(name): value if isinstance(value, str) or not _is_missing(value) else None
        for name, value in record.items()
    }
    try:
        return json.dumps(present, ensure_ascii=False, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Text {number} has a field that cannot be stored: {error}.") from None


def _is_missing(value: object) -> bool:
    """An empty cell, as Python, NumPy or pandas spells it."""
    return str(value) in ("None", "nan", "<NA>", "NaT")
