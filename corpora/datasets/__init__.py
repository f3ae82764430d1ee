"""The published evaluation sets, fetched once and checked by SHA-256, and users' own pairs."""

import hashlib
import io
import os
import re
import urllib.parse
from collections.abc import Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpora.datasets.catalogue import AVERAGED, DATASETS, GROUPS, expand, find_name, require_name
from corpora.datasets.pairs import Pairs, read_pairs
from corpora.errors import InputError, MissingFileError
from corpora.files import new_file
from corpora.log import log

__all__ = [
    "AVERAGED",
    "DATASETS",
    "GROUPS",
    "Pairs",
    "cache_folder",
    "cache_root",
    "expand",
    "fetch",
    "files_in",
    "find_name",
    "load",
    "load_all",
    "read_pairs",
]

ORIGIN = "https://raw.githubusercontent.com"
MAX_BYTES = 20_000_000  # the largest file has about 1 MB


class Pin(NamedTuple):
    sha256: str
    address: str


@cache
def pins() -> dict[str, Pin]:
    """Each file's checksum and its address below the origin, by its path in a data folder."""
    lines = Path(__file__).with_name("pinned.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return {file: Pin(sha256, "/".join(address)) for file, sha256, *address in rows}


def cache_root() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("PHRASESPACE_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("phrasespace")


def cache_folder() -> Path:
    return cache_root() / "datasets"


def files_in(folder: str | Path | None) -> list[Path]:
    """Where every set's files would lie. None is the user's cache."""
    return [Path(folder or cache_folder(), file) for file in pins()]


def fetch(names: Sequence[str], folder: Path, force: bool) -> int:
    """Download what `folder` lacks of these sets and their licences, and count the files.

    A file that differs from the published one is replaced only with `force`.
    """
    used = {file for dataset in DATASETS.values() for file in dataset.files}
    notices = [file for file in pins() if file not in used]
    fetched = 0
    needed = (each for name in names for each in (name, *DATASETS[name].without))
    for dataset in (DATASETS[name] for name in dict.fromkeys(needed)):
        homes = {Path(file).parent for file in dataset.files}
        files = [*dataset.files, *(file for file in notices if Path(file).parent in homes)]
        wanted = [file for file in files if not _is_intact(folder / file, pins()[file], force)]
        if wanted:
            log.info(f"Downloading {dataset.name}: {dataset.credit} ({dataset.licence}).")
        for file in wanted:
            content = _download(file, pins()[file])
            with new_file(folder / file, force=True, binary=True) as out:
                out.write(content)
        fetched += len(wanted)
    return fetched


def _is_intact(path: Path, pin: Pin, force: bool) -> bool:
    if not path.exists():
        return False
    intact = hashlib.sha256(path.read_bytes()).hexdigest() == pin.sha256
    if not intact and not force:
        raise InputError(f"{path} differs from the published file. Add --force to replace it.")
    return intact


def _download(file: str, pin: Pin) -> bytes:
    from corpora.files.download import DownloadError, download

    origin = os.environ.get("PHRASESPACE_DATA_URL") or ORIGIN
    url = f"{origin.rstrip('/')}/{urllib.parse.quote(pin.address)}"
    content = io.BytesIO()
    try:
        download(url, content, pin.sha256, MAX_BYTES)
    except DownloadError as cause:
        raise InputError(
            f"could not download {file} from {url} ({cause}). Try again; or run `phrasespace "
            "fetch-data DIR` on a machine that is online, copy DIR here, and add --data DIR."
        ) from None
    return content.getvalue()


def load_all(names: Sequence[str], folder: str | Path | None) -> list[Pairs]:
    """These sets from `folder` or, with none, from the user's cache, which is filled as needed."""
    if folder is None:
        folder = cache_folder()
        fetch(names, folder, force=True)
    return [load(name, folder) for name in names]


def _wordings(texts: Sequence[str]) -> set[Hashable]:
    """Each text without its case and punctuation."""
    return {tuple(re.findall(r"\w+", text.lower())) for text in texts}


def load(name: str, folder: str | Path) -> Pairs:
    """One set of the catalogue, from a folder laid out as `fetch` leaves it."""
    name = require_name(name)
    if name in GROUPS:
        raise InputError(f"{name} is a group. Name one of {', '.join(GROUPS[name])}.")
    dataset = DATASETS[name]
    paths = [Path(folder, file) for file in dataset.files]
    for path in paths:
        if not path.is_file():
            raise MissingFileError(
                f"{path} is missing, and {name} needs it. Give --data a folder filled by "
                "`phrasespace fetch-data DIR`, or leave --data out to download the set."
            )
    marks = _wordings if dataset.by_text else lambda pair: {frozenset(pair)}
    tests = (pair for other in dataset.without for pair in load(other, folder).pairs)
    held_out = {mark for pair in tests for mark in marks(pair)}
    judgements = [each for each in dataset.read(paths) if held_out.isdisjoint(marks(each[:2]))]
    if not judgements:
        raise InputError(
            f"{paths[0]} has no scored pair. Restore it with `phrasespace fetch-data`."
        )
    pairs = [(first, second) for first, second, _ in judgements]
    scores = np.array([score for _, _, score in judgements])
    if dataset.kind != "phrases":
        return Pairs(name, dataset.kind, pairs, scores)
    index = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
    rated = np.array([index[pair] for pair in pairs])
    means = np.bincount(rated, scores) / np.bincount(rated)
    return Pairs(name, dataset.kind, list(index), means, scores, rated)
