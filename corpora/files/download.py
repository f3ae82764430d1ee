"""Download a file: patiently, from where it was cut, and checked by SHA-256."""

import hashlib
import os
import re
import string
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeVar
from urllib.parse import quote, unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader

from corpora.errors import InputError
from corpora.files.read import CHUNK_BYTES
from corpora.log import log
from corpora.version import __version__

TIMEOUT_SECONDS = 30
PAUSE_SECONDS = 1.0  # the first, where the server names none; each is twice the last
LONGEST_PAUSE_SECONDS = 900
MOST_TRIES = 6  # in a row, while no new byte comes

_BUSY = (429, 500, 502, 503, 504)
# Only for redirects and a first contact, so that being offline is reported soon.
_RETRIES = urllib3.Retry(total=10, connect=1, read=1, other=0, respect_retry_after_header=False)

Result = TypeVar("Result")


class DownloadError(InputError):
    """The message is only the cause. The caller knows the file's purpose, and the remedy."""

    def __init__(self, cause: object, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class _Setback(DownloadError):
    """Worth another try."""


def contact() -> str:
    """How a server's keepers can reach the user, fit for a header. Empty unless the user says."""
    given = " ".join(os.environ.get("PHRASESPACE_CONTACT", "").split())
    return quote(given, safe=string.punctuation + " ", errors="replace")


class Client:
    """What downloads that run side by side share: a server's wish for a pause, and their end.

    `advance` is told of each change in the number of bytes that they hold.
    """

    def __init__(self, advance: Callable[[int], object] = lambda _: None) -> None:
        self.advance = advance
        self.gained = 0
        self._not_before = 0.0
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def require_running(self) -> None:
        if self._stopped.is_set():
            raise DownloadError("interrupted")

    def size_of(self, url: str) -> int | None:
        """None if the server does not say."""

        def ask() -> int | None:
            with self.request("HEAD", url, {}, (200, 403, 405, 501)) as response:
                length = response.headers.get("Content-Length", "")
                is_told = response.status == 200 and re.fullmatch("[1-9][0-9]{0,18}", length)
                return int(length) if is_told else None

        return self.persist(ask)

    def persist(self, attempt: Callable[[], Result], reach: Callable[[], int] = int) -> Result:
        """Try until it works. `reach` is how far the attempts have come.

        A server may turn one connection away for as long as it serves others. So their progress
        keeps this one trying, though ever more seldom.
        """
        tries, pause = 0, PAUSE_SECONDS
        while True:
            gained, reached = self.gained, reach()
            while (left := self._not_before - time.monotonic()) > 0:
                self._stopped.wait(left)
                self.require_running()
            try:
                return attempt()
            except _Setback as setback:
                if reach() > reached:
                    tries, pause = 0, PAUSE_SECONDS
                    continue
                if (tries := tries + 1) == MOST_TRIES:
                    raise DownloadError(f"{setback}, {tries} times", setback.status) from None
                if self._not_before <= time.monotonic():
                    self._stopped.wait(pause)
                    pause = min(2 * pause, 60 * PAUSE_SECONDS)
                self.require_running()
                if self.gained > gained:
                    tries = 0

    @contextmanager
    def request(
        self, method: str, url: str, headers: dict[str, str], welcome: tuple[int, ...]
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        agent = f"phrasespace/{__version__} ({contact() or 'no contact given'})"
        response = None
        try:
            with (
                _connections(url) as pool,
                pool.request(
                    method,
                    url,
                    headers={"User-Agent": agent, **headers},
                    retries=_RETRIES,
                    timeout=TIMEOUT_SECONDS,
                    preload_content=False,
                ) as response,
            ):
                self.require_running()
                if response.status not in welcome:
                    raise self._refusal(response)
                yield response
        except HTTPError as error:
            if response is not None:
                raise _Setback("the transfer was cut") from None
            # A server that has been sending is likely to come back.
            raise (_Setback if self.gained else DownloadError)(_cause(error)) from None

    def _refusal(self, response: urllib3.BaseHTTPResponse) -> DownloadError:
        cause, status = f"HTTP {response.status} {response.reason}", response.status
        if status not in _BUSY:
            return DownloadError(cause, status)
        with suppress(InvalidHeader, ValueError):
            pause = _RETRIES.get_retry_after(response) or 0
            if pause > LONGEST_PAUSE_SECONDS:
                wish = f"it asks for a pause of at least {pause // 60:.0f} minutes"
                return DownloadError(f"{cause}; {wish}", status)
            if pause >= 10:
                log.warning(f"The server is busy, and asks for a pause of {pause:.0f} s.")
            self._not_before = max(self._not_before, time.monotonic() + pause)
        return _Setback(cause, status)


def download(
    url: str,
    out: IO[bytes],
    sha256: str | None,
    max_bytes: int,
    size: int | None = None,
    client: Client | None = None,
) -> None:
    """Make `out` hold the file at `url`, going on from what it holds already.

    After an error it holds what is worth going on from. A known `size` tells a cut from a
    corrupt file where the answer itself has no length.
    """
    transfer = _Transfer(url, out, max_bytes, size, client or Client())
    if transfer.digest.hexdigest() == sha256:
        return
    # Bytes of an earlier day may be the ones at fault, so a file with such has a second chance.
    for _ in range(2 if transfer.held else 1):
        transfer.client.persist(transfer.go_on, lambda: transfer.furthest)
        if sha256 in (None, transfer.digest.hexdigest()):
            return
        transfer.discard()
        transfer.furthest = 0
    raise DownloadError("wrong SHA-256 checksum: the server's copy is bad, or a proxy changed it")


class _Transfer:
    def __init__(
        self, url: str, out: IO[bytes], max_bytes: int, size: int | None, client: Client
    ) -> None:
        self.url, self.out, self.max_bytes = url, out, max_bytes
        self.size, self.client, self.digest = size, client, hashlib.sha256()
        out.seek(0)
        while chunk := out.read(CHUNK_BYTES):
            self.digest.update(chunk)
        self.held = self.furthest = out.tell()

    def discard(self) -> None:
        self.client.advance(-self.held)
        self.out.seek(0)
        self.out.truncate()
        self.held, self.digest = 0, hashlib.sha256()

    def go_on(self) -> None:
        headers = {"Range": f"bytes={self.held}-"} if self.held else {}
        welcome = (200, 206, 416) if self.held else (200, 206)
        with self.client.request("GET", self.url, headers, welcome) as response:
            if response.status == 416:  # there is no more
                return
            sent = re.match(r"bytes (\d{1,19})-", response.headers.get("Content-Range", ""))
            start = int(sent[1]) if sent and response.status == 206 else 0
            if start != self.held:
                self.discard()
                if start:
                    raise _Setback("the server sent other bytes than those asked for")
            # Unlike `read`, this keeps no bytes back, which a cut would lose.
            while chunk := response.read1(CHUNK_BYTES):
                self._keep(chunk)
        if self.size and self.held < self.size:
            raise _Setback("the transfer was cut")

    def _keep(self, chunk: bytes) -> None:
        self.client.require_running()
        if self.held + len(chunk) > self.max_bytes:
            self.discard()
            raise DownloadError(f"the server sent more than {self.max_bytes:,} bytes")
        self.out.write(chunk)
        self.out.flush()
        self.digest.update(chunk)
        self.held += len(chunk)
        self.client.advance(len(chunk))
        if self.held > self.furthest:
            self.client.gained += self.held - self.furthest
            self.furthest = self.held


def _cause(error: BaseException) -> object:
    """The system's own words, without the connection objects that urllib3 puts around them."""
    while error.__cause__:
        error = error.__cause__
    return getattr(error, "strerror", None) or error


def _connections(url: str) -> urllib3.PoolManager:
    """urllib3 itself does not heed `https_proxy` and its kin."""
    address = urllib3.util.parse_url(url)
    named = getproxies().get(address.scheme or "")
    if not named or proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    proxy = urllib3.util.parse_url(named if "://" in named else f"http://{named}")
    login = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy.url, proxy_headers=login)
