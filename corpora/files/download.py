"""Download a file whose checksum is known."""

import hashlib
from typing import IO
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3

from corpora.errors import InputError
from corpora.files.read import CHUNK_BYTES
from corpora.version import __version__

TIMEOUT_SECONDS = 30
# A busy server is asked again, after the pause that it names. Being offline is reported soon.
_RETRIES = urllib3.Retry(
    total=10, connect=1, read=1, other=0, status=4, status_forcelist=(429, 503), backoff_factor=1
)


class DownloadError(InputError):
    """The message is only the cause. The caller knows the file's purpose, and the remedy."""


def download(url: str, out: IO[bytes], sha256: str, max_bytes: int) -> None:
    """Stream `url` into `out`, which holds the right bytes only if no error is raised."""
    headers = {"User-Agent": f"phrasespace/{__version__}"}
    digest, size = hashlib.sha256(), 0
    try:
        with (
            _connections(url) as pool,
            pool.request(
                "GET",
                url,
                headers=headers,
                retries=_RETRIES,
                timeout=TIMEOUT_SECONDS,
                preload_content=False,
            ) as response,
        ):
            if response.status != 200:
                raise DownloadError(f"HTTP {response.status} {response.reason}")
            while size <= max_bytes and (chunk := response.read(CHUNK_BYTES)):
                digest.update(chunk)
                size += out.write(chunk)
    except urllib3.exceptions.HTTPError as error:
        raise DownloadError(getattr(error, "reason", error)) from None
    if digest.hexdigest() != sha256:
        raise DownloadError("wrong SHA-256 checksum: the transfer broke, or a proxy changed it")


def _connections(url: str) -> urllib3.PoolManager:
    """urllib3 itself does not heed `https_proxy` and its kin."""
    address = urllib3.util.parse_url(url)
    named = getproxies().get(address.scheme or "")
    if not named or proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    proxy = urllib3.util.parse_url(named if "://" in named else f"http://{named}")
    login = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy.url, proxy_headers=login)
