"""space.json: the one file that says what a finished space is made of."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from vectors.store.layout import read_json

MANIFEST = "space.json"
FORMAT_VERSION = 1
HEADER = {"made_by": "phrasespace", "format_version": FORMAT_VERSION}

# A file's path, with forward slashes and relative to some folder, and its size and checksum.
FileList = Mapping[str, Mapping[str, Any]]


def read_own_json(path: Path) -> dict[str, Any]:
    """A file that starts with `HEADER`, in a format that this release can read."""
    data = read_json(path)
    version = data.get("format_version") if isinstance(data, dict) else None
    if not isinstance(version, int) or data.get("made_by") != HEADER["made_by"]:
        raise InputError(f"{path} was not written by phrasespace. Name another directory.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that "
            "this release reads. Upgrade phrasespace."
        )
    return data


def read_manifest(root: Path) -> dict[str, Any]:
    """The manifest of a space whose files are all there, at their right sizes."""
    path = root / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{root} holds no finished space: it has no {MANIFEST}. If a build was begun there, "
            f"finish it with `phrasespace build -o {root}`."
        )
    manifest = read_own_json(path)
    try:
        fault = next(size_faults(root, manifest["files"]), None)
        lacking = {"settings", "statistics", "stages", "blocks", "weighting"} - manifest.keys()
    except (KeyError, TypeError, AttributeError):
        fault, lacking = None, {"files"}
    if lacking:
        fault = f"{path} has no proper entry {min(lacking)!r}"
    if fault:
        raise InputError(f"{fault}, so the space is damaged. Restore it, or build it again.")
    return manifest


def size_faults(folder: Path, files: FileList) -> Iterator[str]:
    for name, facts in files.items():
        path = folder / name
        try:
            if (size := path.stat().st_size) != facts["size"]:
                yield f"{path} has {size:,} bytes in place of {facts['size']:,}"
        except (FileNotFoundError, NotADirectoryError):
            yield f"{path} is missing"


def checksum(path: Path) -> str:
    import xxhash

    digest, buffer = xxhash.xxh3_128(), memoryview(bytearray(1 << 20))
    with open(path, "rb", buffering=0) as file:
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


def file_facts(path: Path) -> dict[str, Any]:
    return {"size": path.stat().st_size, "xxh3_128": checksum(path)}
