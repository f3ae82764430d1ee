"""Every download here is from a server that the test starts on the loopback interface."""

import hashlib
import os
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from corpora import datasets
from corpora.datasets import DATASETS, load, load_all
from corpora.errors import InputError
from corpora.files import download
from tests.commanding import run
from tests.corpora.datasets.made_up import write_sets

WS353 = "wordsim353/combined.tab"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Made-up sets at the pinned paths, with pins to match."""
    source, pins, bodies, requests = write_sets(tmp_path / "source"), {}, {}, []
    busy = []
    for file, pin in datasets.pins().items():
        bodies[f"/{pin.address}"] = content = (source / file).read_bytes()
        pins[file] = datasets.Pin(hashlib.sha256(content).hexdigest(), pin.address)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(path := urllib.parse.unquote(self.path))
            self.send_response(busy.pop() if busy else 200 if path in bodies else 404)
            self.end_headers()
            self.wfile.write(bodies.get(path, b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        thread = threading.Thread(target=http.serve_forever, args=(0.01,))
        thread.start()
        monkeypatch.setattr(datasets, "pins", lambda: pins)
        monkeypatch.setenv("PHRASESPACE_DATA_URL", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        path = f"/{pins[WS353].address}"
        yield SimpleNamespace(
            source=source, bodies=bodies, requests=requests, busy=busy, ws353=path
        )
        http.shutdown()
        thread.join()


def test_fetch_data_fills_a_folder_that_serves_every_set(server, tmp_path, capsys):
    run("fetch-data", str(tmp_path / "data"), status=0)
    assert "Marelli et al. 2014 (CC BY-NC-SA 3.0)" in capsys.readouterr().err
    assert sorted(server.requests) == sorted(server.bodies)
    for name in DATASETS:
        assert load(name, tmp_path / "data").pairs == load(name, server.source).pairs


def test_the_cache_is_filled_once_and_mended_when_damaged(server, tmp_path, caplog):
    caplog.set_level("INFO", "phrasespace")
    for _ in range(2):
        (pairs,) = load_all(["ws353"], None)
    assert server.requests == [server.ws353]
    assert caplog.messages == [
        "Downloading ws353: Finkelstein et al. 2002 (licence unknown; cite the authors)."
    ]
    (tmp_path / "cache/datasets" / WS353).write_text("damaged")
    assert load_all(["ws353"], None)[0].pairs == pairs.pairs


def test_a_tuning_set_brings_the_sets_that_it_leaves_out(server):
    (pairs,) = load_all(["tuning-sts2012"], None)
    assert pairs.pairs == load("tuning-sts2012", server.source).pairs


def test_a_wrong_checksum_keeps_nothing(server, tmp_path, capsys):
    server.bodies[server.ws353] += b"x"
    run("fetch-data", str(tmp_path / "data"), "--datasets", "ws353", status=1)
    assert "wrong SHA-256" in capsys.readouterr().err
    assert not (tmp_path / "data").exists()


def test_a_failed_download_names_the_file_and_the_remedy(server):
    del server.bodies[server.ws353]
    with pytest.raises(InputError, match=f"could not download {WS353}.*404.*--data DIR"):
        load_all(["ws353"], None)


def test_offline_the_error_names_the_file_and_the_remedy(server, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as silent:
        monkeypatch.setenv("PHRASESPACE_DATA_URL", f"http://127.0.0.1:{silent.server_port}")
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
        with pytest.raises(InputError, match=f"could not download {WS353}.*--data DIR"):
            load_all(["ws353"], None)


def test_a_changed_file_is_replaced_only_with_force(server, tmp_path, capsys):
    path = write_sets(tmp_path / "data") / WS353
    path.write_text("my own edits")
    command = ["fetch-data", str(tmp_path / "data")]
    run(*command, status=1)
    assert "--force" in capsys.readouterr().err
    assert path.read_text() == "my own edits"
    run(*command, "--force", status=0)
    assert server.requests == [server.ws353]


def test_listing_downloads_nothing(server, capsys):
    run("fetch-data", "--list", status=0)
    assert "Mitchell and Lapata 2010" in capsys.readouterr().out
    assert server.requests == []


def test_a_busy_server_is_asked_again(server):
    server.busy.append(429)
    assert load_all(["ws353"], None)[0].pairs == load("ws353", server.source).pairs
    assert server.requests == [server.ws353] * 2


def test_the_environment_can_name_a_proxy(server, monkeypatch):
    """The server is its own proxy, and as one it is asked for a whole address."""
    origin = os.environ["PHRASESPACE_DATA_URL"]
    server.bodies[origin + server.ws353] = server.bodies[server.ws353]
    monkeypatch.setenv("http_proxy", origin)
    monkeypatch.setenv("no_proxy", "")
    load_all(["ws353"], None)
    assert server.requests == [origin + server.ws353]
