"""What lies where in a space's directory, and the guards that keep reads and writes in place.

A space may come from a stranger. So no stored name may lead out of it, and nothing in it may be a
link. No output may take the place of a part of a space, or of a file that is being read.
"""

import os
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from corpora.errors import AnyPath, InputError

MANIFEST = "space.json"
BUILD_RECORD = "build.json"
STAGE_RECORD = "stage.json"
UNIT_RECORD = "unit.json"
EXPORT_RECEIPT = "exported.json"
SPOOL = "spooled-input"  # holds texts from Python and from pipes until they are tokenised
RETRIEVAL = "retrieval"
STAGE_FOLDER = re.compile(r"([a-z]+)-[0-9a-f]{12}")
TEMPORARY_NAME = re.compile(r"\..+\.[0-9a-f]{12}\.tmp")

_OWN_FOLDER = re.compile(f"{STAGE_FOLDER.pattern}|{SPOOL}")
_OWN_NAME = re.compile(
    rf"{_OWN_FOLDER.pattern}|{MANIFEST}|{BUILD_RECORD}|{EXPORT_RECEIPT}|\.lock\..*"
    r"|slurm-jobs\.json|slurm-[0-9a-f]{8}"
)
_PLAIN_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


def unit_name(step: str, index: int | None = None) -> str:
    """A unit's folder, from its stage's."""
    return step if index is None else f"{step}/{index:05d}"


def retrieval_folder(vocabulary: str) -> str:
    """It goes with the vocabulary's folder, whose name stands for the corpus and the stop words."""
    return vocabulary.replace("vocabulary", RETRIEVAL)


def temporary_name(path: Path) -> Path:
    """A name beside `path` that no other process, on any host, will choose."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.tmp")


def from_space(root: str, path: str) -> str:
    """An input's path as a space stores it, which is never absolute."""
    if not os.path.isabs(path):
        return path
    try:
        relative = Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # on another drive
        return ""
    return f"./{relative}" if relative.startswith(SPOOL) else relative


def outside_space(root: str, stored: str) -> str:
    """The reverse. A spooled file's path stays as it is."""
    if not stored or stored.startswith(SPOOL):
        return stored
    return os.path.normpath(os.path.join(root, stored))


def require_inside(record: Path, names: Iterable[str]) -> None:
    """Refuse a record that names anything but a plain path downwards."""
    for name in names:
        if not _PLAIN_PATH.fullmatch(name):
            raise InputError(
                f"{record} names the path {name!r:.200}, which may lead outside the space. It is "
                "damaged or was tampered with. Get a sound copy, or build in a new directory."
            )


def require_no_links(root: Path) -> None:
    """Refuse a space with a link, a pipe or a device among its own files."""
    folders = [os.fspath(root)]
    while folders:
        # A running build removes its scratch meanwhile.
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                on_top = Path(entry.path).parent == root
                if on_top and not _OWN_NAME.fullmatch(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders += [entry.path] * bool(not on_top or _OWN_FOLDER.fullmatch(entry.name))
                elif not entry.is_file(follow_symlinks=False):
                    raise InputError(
                        f"{entry.path} is a link or a special file, which may lead outside the "
                        "space. If you trust it, copy the space with `cp -rL`, and use the copy."
                    )


def require_harmless(
    outputs: Iterable[AnyPath | None],
    inputs: Iterable[AnyPath | None] = (),
    building: Path | None = None,
) -> None:
    """Refuse an output that is one of the inputs, or a part of any space.

    `building` is a directory that is about to be a space. "-" is a standard stream.
    """
    inputs = [path for path in inputs if path]
    for output in (path for path in outputs if path and path != "-"):
        real = Path(os.path.realpath(output))
        if real.is_file() and any(_is_same_file(real, path) for path in inputs):
            raise InputError(
                f"{output} exists and is also an input, which even --force does not replace. "
                "Choose another name."
            )
        for part in (real, *real.parents):
            if _OWN_NAME.fullmatch(part.name.lower()) and _is_space(part.parent, building):
                raise InputError(
                    f"{output} would replace or spoil a part of the space {part.parent}. "
                    "Choose another name."
                )


def _is_same_file(output: Path, source: AnyPath) -> bool:
    try:
        return os.path.samestat(output.stat(), os.stat(0 if source == "-" else source))
    except OSError:
        return False


def _is_space(folder: Path, building: Path | None) -> bool:
    if building and folder == building.resolve():
        return True
    return any(STAGE_FOLDER.fullmatch(path.name) for path in folder.glob("tokenise-*"))
