"""Getting the sets from their pinned addresses, once, checked by SHA-256."""

import hashlib
import http.client
import os
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from corpora.datasets.catalogue import DATASETS
from corpora.errors import InputError
from corpora.files import new_file

ORIGIN = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
MAX_BYTES = 20_000_000  # the largest file has about 1 MB


@dataclass(frozen=True)
class Pin:
    sha256: str
    address: str


@cache
def pins() -> dict[str, Pin]:
    """Each file's checksum and its address below the origin, by its path in a data folder."""
    lines = Path(__file__).with_name("pinned.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return {file: Pin(sha256, "/".join(address)) for file, sha256, *address in rows}


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("PHRASESPACE_CACHE")
    return (Path(chosen).expanduser() if chosen else user_cache_path("phrasespace")) / "datasets"


def files_in(folder: str | Path | None) -> list[Path]:
    """Where every set's files would lie. None is the user's cache."""
    return [Path(folder or cache_folder(), file) for file in pins()]


def fetch(names: Sequence[str], folder: Path, say: Callable[[str], None], force: bool) -> int:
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
            say(f"Downloading {dataset.name}: {dataset.credit} ({dataset.licence}).")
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
    origin = os.environ.get("PHRASESPACE_DATA_URL") or ORIGIN
    url = f"{origin.rstrip('/')}/{urllib.parse.quote(pin.address)}"
    remedy = (
        "Run `phrasespace fetch-data DIR` on a machine that is online, "
        "copy DIR here, and add --data DIR."
    )
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if type(error) is urllib.error.URLError else error
        raise InputError(f"could not download {file} from {url} ({cause}). {remedy}") from None
    if hashlib.sha256(content).hexdigest() != pin.sha256:
        raise InputError(
            f"{file} came from {url} with the wrong SHA-256 checksum, so it was not kept. "
            f"The transfer broke, or a proxy changed it: try again. Or: {remedy}"
        )
    return content
