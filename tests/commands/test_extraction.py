import gzip
import json
import subprocess
import sys

import pytest

from phrasespace import extract
from tests.commanding import run
from tests.corpora.readers.samples import PACKERS, WRITERS, articles, records

pytestmark = pytest.mark.slow

PAIRS = articles(700)


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.setattr("corpora.readers.shard_plan.MAX_SHARD_BYTES", 30_000)
    path = tmp_path / "dump"
    path.write_bytes(PACKERS["bz2"](WRITERS["xml"](PAIRS).encode()))
    return str(path)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_articles_come_in_input_order(dump, capsys, jobs):
    run("extract", dump, "--jobs", jobs, status=0)
    out, err = capsys.readouterr()
    assert list(map(json.loads, out.splitlines())) == records(PAIRS)
    assert err == "Documents written: 700\n"


def test_an_output_file_is_not_replaced_unasked(dump, tmp_path, capsys):
    out = tmp_path / "out.jsonl.gz"
    out.write_text("mine")
    command = ["extract", dump, "--jobs", "1", "-o", str(out)]
    assert (run(*command).status, out.read_text()) == (1, "mine")
    run(*command, "--force", status=0)
    assert len(gzip.decompress(out.read_bytes()).splitlines()) == 700
    run("extract", dump, "-o", dump, "--force", status=1)
    assert "is also an input" in capsys.readouterr().err


def test_a_workers_fault_is_one_message_and_leaves_no_file(dump, tmp_path, capsys):
    bad, out = tmp_path / "bad", tmp_path / "out"
    bad.write_text('{"text": "a\u2028b"}\n{"text"\n', encoding="utf-8")
    run("extract", dump, str(bad), "--jobs", "2", "-o", str(out), status=1)
    assert capsys.readouterr().err.startswith(f"error: {bad}, line 2: not valid JSON")
    assert not out.exists()
    run("extract", str(bad), "--on-error", "skip", "--quiet", status=0)
    written, summary = capsys.readouterr()
    assert written == '{"title": "", "text": "a\\u2028b"}\n'
    assert f"{bad}, line 2" in summary


def test_standard_input():
    command = [sys.executable, "-m", "phrasespace", "extract", "-"]
    data = gzip.compress("text\ncafé\n".encode())
    done = subprocess.run(command, input=data, capture_output=True)
    assert json.loads(done.stdout) == {"title": "", "text": "café"}
    done = subprocess.run(command, input=data[:-3], capture_output=True)
    assert done.returncode == 1
    assert done.stderr.startswith(b"error: standard input, byte ")


def test_from_python(dump, tmp_path, capsys):
    assert extract(dump, tmp_path / "prose.jsonl", jobs=1) == 700
    lines = (tmp_path / "prose.jsonl").read_bytes().splitlines()
    assert list(map(json.loads, lines)) == records(PAIRS) and capsys.readouterr() == ("", "")
