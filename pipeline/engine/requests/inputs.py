"""A build's input files, known by their content."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpora.errors import InputError, MissingFileError
from corpora.readers import spool_streams
from vectors.store.layout import temporary_name
from vectors.store.manifest import checksum

# Holds texts from Python and from pipes until they are tokenised.
SPOOL = "spooled-input"


@dataclass(frozen=True)
class InputFile:
    """The path is absolute, or for a spooled file relative to the build directory."""

    path: str
    size: int
    modified: int
    checksum: str


def describe_file(path: str, known: dict[str, InputFile]) -> InputFile:
    """A file whose size and time are as `known` has them is not read again."""
    try:
        stat = os.stat(path)
    except FileNotFoundError:
        raise MissingFileError(f"{path}: no such file. Check the path.") from None
    earlier = known.get(path)
    if earlier and (earlier.size, earlier.modified) == (stat.st_size, stat.st_mtime_ns):
        return earlier
    return InputFile(path, stat.st_size, stat.st_mtime_ns, checksum(Path(path)))


def gather_inputs(
    paths: Sequence[str], texts: Iterable[str] | None, root: Path, earlier: Iterable[InputFile]
) -> tuple[InputFile, ...]:
    """Describe the files, after copying what can be read only once into the build directory."""
    known = {file.path: file for file in earlier}
    staging = temporary_name(root / SPOOL)
    try:
        files = spool_streams(paths, staging) if texts is None else [_spool_texts(texts, staging)]
        described = [describe_file(path, known) for path in files]
        return tuple(
            _keep_spooled(file, root) if Path(file.path).parent == staging else file
            for file in described
        )
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def check_unchanged(inputs: Iterable[InputFile], root: Path, again: bool) -> None:
    """Before tokenising files that an earlier command named; `again` if it tokenised them too."""
    need = "The removed tokens must be made again" if again else "The corpus must be tokenised"
    for file in inputs:
        path = root / file.path
        if (
            not path.is_file()
            or describe_file(str(path), {file.path: file}).checksum != file.checksum
        ):
            raise InputError(
                f"{need}, but the input {file.path} has changed or is gone. "
                "Name the inputs in the command."
            )


def _keep_spooled(file: InputFile, root: Path) -> InputFile:
    path = f"{SPOOL}/{file.checksum}/{Path(file.path).name}"
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    os.replace(file.path, root / path)
    return InputFile(path, file.size, file.modified, file.checksum)


def _spool_texts(texts: Iterable[str], folder: Path) -> str:
    if isinstance(texts, str | bytes):
        raise InputError("texts= takes many texts, but got one. Put it in a list.")
    if hasattr(texts, "columns"):
        raise InputError("texts= got a whole table. Give its column of text, as in table['text'].")
    folder.mkdir(parents=True)
    with open(folder / "texts.jsonl", "w", encoding="utf-8", errors="replace") as file:
        for number, text in enumerate(texts):
            if isinstance(text, str):
                file.write(json.dumps({"text": text}, ensure_ascii=False) + "\n")
            elif not _is_missing(text):
                raise InputError(
                    f"Text {number} is {text!r:.60}, not a string. For lists of tokens, join each "
                    "with spaces and pass pretokenised=True."
                )
    return file.name


def _is_missing(value: object) -> bool:
    """An empty cell, as Python, NumPy or pandas spells it."""
    return str(value) in ("None", "nan", "<NA>")
