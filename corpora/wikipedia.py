"""Wikimedia's monthly exports: their names, their place on a server, and their copies in the cache.

Nothing here takes a lock. Of the processes that share a cache, one at a time may write to it.
"""

import hashlib
import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec
import xxhash

from corpora.datasets import cache_root
from corpora.errors import InputError
from corpora.files import new_file
from corpora.files.download import Client, DownloadError, download
from corpora.log import log

ORIGIN = "https://dumps.wikimedia.org"
EXPORTS = "other/mediawiki_content_current"
SUMS = "SHA256SUMS"
LICENCE = "CC BY-SA 4.0"
MONTHS_TRIED = 12  # Wikimedia keeps about three runs, but a mirror may lag
MOST_SUMS_BYTES = 1_000_000
MOST_PART_BYTES = 100_000_000_000  # where the server gives no size; English parts have 2 to 3 GB

_NAME = re.compile(
    r"wikipedia:([a-z][a-z0-9_-]{1,30}?)(?:wiki)?(?:@(\d{4})-?(\d\d)(?:-?(\d\d))?)?", re.ASCII
)
_SUMS_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(\w[\w.-]{0,200})", re.ASCII)
# Wikis whose files go by an older code than the language's.
_OLDER_CODES = {
    "be-tarask": "be-x-old",
    "gsw": "als",
    "lzh": "zh-classical",
    "nan": "zh-min-nan",
    "nb": "no",
    "rup": "roa-rup",
    "sgs": "bat-smg",
    "vro": "fiu-vro",
    "yue": "zh-yue",
}


@dataclass(frozen=True)
class Name:
    """A Wikipedia by its code, and one run of its export. No date means the newest."""

    code: str
    date: str = ""

    @classmethod
    def parse(cls, text: str) -> "Name":
        if match := _NAME.fullmatch(text.lower()):
            code, year, month, day = match.groups()
            with suppress(ValueError):
                run = date(int(year), int(month), int(day or 1)).isoformat() if year else ""
                return cls(code.replace("_", "-"), run)
        raise InputError(
            f"{text} is no file, and no name of a Wikipedia. Give the code from its address, as in "
            "wikipedia:de or wikipedia:simple, and for one run its date: wikipedia:de@2026-12-01."
        )

    def __str__(self) -> str:
        return f"wikipedia:{self.code}" + (f"@{self.date}" if self.date else "")

    @property
    def wikis(self) -> list[str]:
        """What a server may call it, the likeliest first."""
        codes = filter(None, (_OLDER_CODES.get(self.code), self.code))
        return [code.replace("-", "_") + "wiki" for code in codes]

    @property
    def folder(self) -> Path:
        return cache_folder() / self.wikis[0] / self.date


class Receipt(msgspec.Struct, frozen=True):
    """That a part was found right, which holds for as long as nothing touches the file."""

    sha256: str
    xxh3_128: str
    size: int
    modified: int
    changed: int


@dataclass(frozen=True)
class Part:
    path: Path
    sha256: str

    @property
    def held(self) -> int:
        """The bytes that an unfinished download has left."""
        return self._beside("part").stat().st_size if self._beside("part").exists() else 0

    def receipt(self) -> Receipt | None:
        with suppress(OSError, msgspec.DecodeError):
            stored = msgspec.json.decode(self._beside("checked").read_bytes(), type=Receipt)
            return stored if stored == self._as_it_is(stored.xxh3_128) else None
        return None

    def check(self) -> Receipt | None:
        """None if it is missing or damaged. Only a file that was touched is read."""
        if (receipt := self.receipt()) or not self.path.is_file():
            return receipt
        with open(self.path, "rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256:
                return self._vouch()
        log.warning(f"warning: {self.path} is damaged, and must be downloaded again.")
        self.path.unlink()
        return None

    def fetch(self, address: str, size: int | None, client: Client) -> Receipt:
        unfinished, url = self._beside("part"), f"{address}/{self.path.name}"
        unfinished.touch()
        with open(unfinished, "r+b") as file:
            download(url, file, self.sha256, size or MOST_PART_BYTES, size, client)
            os.fsync(file.fileno())
        os.replace(unfinished, self.path)
        return self._vouch()

    def _vouch(self) -> Receipt:
        """Builds know a file by its XXH3. Taking it now spares each of them a pass."""
        with open(self.path, "rb") as file:
            digest = hashlib.file_digest(file, xxhash.xxh3_128)  # type: ignore[arg-type]
        receipt = self._as_it_is(digest.hexdigest())
        # Another user's cache may be closed to writing.
        with suppress(OSError), new_file(self._beside("checked"), True, binary=True) as out:
            out.write(msgspec.json.encode(receipt))
        return receipt

    def _as_it_is(self, xxh3_128: str) -> Receipt:
        stat = self.path.stat()
        return Receipt(self.sha256, xxh3_128, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{ending}")


@dataclass(frozen=True)
class WikiRun:
    """A finished run. `address` is its folder on the server, or empty if the cache told of it."""

    name: Name
    parts: tuple[Part, ...]
    address: str = ""

    def save_sums(self) -> None:
        with new_file(self.name.folder / SUMS, force=True) as out:
            out.writelines(f"{part.sha256}  {part.path.name}\n" for part in self.parts)


def cache_folder() -> Path:
    return Path(os.path.abspath(cache_root() / "wikipedia"))


def server() -> str:
    """The folder that holds a folder for each wiki."""
    root = os.environ.get("PHRASESPACE_WIKIPEDIA_URL", "").strip() or ORIGIN
    if not re.match(r"https?://[^/]", root, re.IGNORECASE):
        raise InputError(
            f"PHRASESPACE_WIKIPEDIA_URL is {root!r}, which is no web address. Give the root of a "
            "mirror, from https:// on. For files on a disk, name them as the inputs."
        )
    root = re.sub(rf"(?<!/)/(other|{EXPORTS}(/.*)?)$", "", root.rstrip("/"))
    return f"{root}/{EXPORTS}"


def cached(name: Name) -> WikiRun | None:
    """That run, or with no date the newest, if the cache has all of its parts."""
    runs = name.folder.glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]")
    for run in [name.date] if name.date else sorted((run.name for run in runs), reverse=True):
        dated = replace(name, date=run)
        with suppress(OSError, DownloadError):
            parts = _parts(dated, (dated.folder / SUMS).read_bytes())
            if parts and all(part.path.is_file() for part in parts):
                return WikiRun(dated, parts)
    return None


def find(name: Name, client: Client) -> WikiRun:
    """The run that the name means. The server is asked only about what the cache lacks."""
    kept = cached(name)
    if kept and name.date:
        return kept
    try:
        found = _published(name, client) if name.date else _newest(name, client, kept)
    except DownloadError as cause:
        if kept is None:
            raise failure(name, server(), cause) from None
        log.warning(
            f"warning: could not ask {server()} for a newer run ({cause}). "
            f"Working offline, with {kept.name} from the cache."
        )
        return kept
    if export := found or kept:
        return export
    raise _absence(name, client)


def failure(name: Name, url: str, cause: DownloadError) -> InputError:
    mirror = "name a mirror in PHRASESPACE_WIKIPEDIA_URL"
    if cause.status in (401, 403):
        remedy = f"Put your e-mail or web address in PHRASESPACE_CONTACT, or {mirror}."
    elif cause.status in (404, 410):
        remedy = f"The run is being copied or removed. Try later, pin another date, or {mirror}."
    elif cause.status:
        remedy = f"Run the same command later, or {mirror}. What has come is kept."
    else:
        remedy = (
            f"Check the connection and run the same command again, or {mirror}. Finished parts "
            f"are kept. If this machine is offline, copy {name.folder} from one that has it."
        )
    return InputError(f"could not download {name} from {url} ({cause}). {remedy}")


def _absence(name: Name, client: Client) -> InputError:
    undated, other = Name(name.code), None
    if name.date:
        with suppress(DownloadError):
            other = _newest(undated, client, None)
    if other:
        return InputError(
            f"{name} is not at {server()}: that run is gone, or not finished. Runs are dated the "
            f"first of a month, and about three are kept. The newest is {other.name}; name that."
        )
    which = f"of {name.date}, nor any " if name.date else ""
    return InputError(
        f"{undated}: {server()}/{name.wikis[0]} has no finished export {which}of the last "
        f"{MONTHS_TRIED} months. Check the code, which begins the wiki's address (de for "
        "de.wikipedia.org), and PHRASESPACE_WIKIPEDIA_URL if it is set."
    )


def _newest(name: Name, client: Client, kept: WikiRun | None) -> WikiRun | None:
    """Of the runs that are newer than `kept`. No link names it, so each month is tried."""
    today = datetime.now(UTC)
    for back in range(MONTHS_TRIED):
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        run = date(year, month + 1, 1).isoformat()
        if kept and run <= kept.name.date:
            break
        if export := _published(replace(name, date=run), client):
            return export
    return None


def _published(name: Name, client: Client) -> WikiRun | None:
    """A run's checksums appear when it is finished."""
    for wiki in name.wikis:
        address, sums = f"{server()}/{wiki}/{name.date}/xml/bzip2", io.BytesIO()
        try:
            download(f"{address}/{SUMS}", sums, None, MOST_SUMS_BYTES, client=client)
        except DownloadError as cause:
            if cause.status not in (404, 410):
                raise
        else:
            if parts := _parts(name, sums.getvalue()):
                return WikiRun(name, parts, address)
    return None


def _parts(name: Name, sums: bytes) -> tuple[Part, ...]:
    """In the order of their pages."""
    listed: dict[str, str] = {}
    for number, line in enumerate(sums.decode("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip():
            continue
        match = _SUMS_LINE.fullmatch(line.strip())
        if not match or listed.setdefault(match[2], match[1].lower()) != match[1].lower():
            raise DownloadError(
                f"line {number} of {SUMS} for {name.date} is not the one checksum of a plain "
                f"file name: {line[-80:]!r}"
            )
    if listed and not sums.endswith((b"\n", b".xml.bz2")):
        raise DownloadError(f"{SUMS} for {name.date} breaks off in the middle of a line")
    files = [file for file in listed if file.endswith(".xml.bz2")]
    files.sort(key=lambda file: ([int(digits) for digits in re.findall(r"\d+", file)], file))
    folder = name.folder
    return tuple(Part(folder / file, listed[file]) for file in files)
