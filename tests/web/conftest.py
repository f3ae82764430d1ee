import json
import os
import random
import re
import shutil
import urllib.error
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

from phrasespace import build
from tests.pipeline import builds

MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>"
TOPICS = [[f"{name}{letter}" for letter in "abcdefgh"] for name in ("river", "money")]


def records():
    rng = random.Random(0)
    for number in range(60):
        words = TOPICS[number >= 30]
        lines = [f"The {' '.join(rng.choices(words, k=5))} bank {words[0]}." for _ in range(6)]
        lines += [f"=HYPERLINK(1) {MARKUP} tariff bank."] * (number % 10 == 0)
        party = "<b>Whig</b> & 'Co'" if number % 2 else "Tory"
        yield {
            "title": f"{MARKUP} {number}",
            "year": 1900 + number,
            "party": party,
            "text": "\n".join(lines),
        }


class Server:
    def __init__(self, address, path):
        self.address, self.path = address, path

    def get(self, path, /, headers=(), method="GET", **given):
        """The status, the headers and the body."""
        target = f"{self.address}{path}?{urlencode(given, doseq=True)}"
        request = urllib.request.Request(target, headers=dict(headers), method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.headers, response.read()

    def api(self, name, **given):
        return json.loads(self.get(f"api/{name}", **given)[2])


@contextmanager
def serving(path):
    process = builds.start("phrasespace", "serve", path, "--port", 0, "--no-browser")
    try:
        line = process.stdout.readline()
        yield Server(re.search(r"http://127\.0\.0\.1:\d+/", line)[0], path)
    finally:
        process.terminate()
    assert builds.finish(process)[1] == ""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "space"
    build(texts=records(), out=path, verbatim=True, language="en", dim=32, jobs=1, quiet=True)
    with serving(path) as started:
        yield started


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    names = os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH, or its path in CHROMIUM")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)
