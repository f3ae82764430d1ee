import importlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from corpora.errors import PhrasespaceError

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
HOLD = "import time; held = b'x' * 100_000_000; time.sleep(0.8)"
MAP = (
    "import mmap, sys, time; file = open(sys.argv[1], 'rb'); "
    "held = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ); held.find(b'y'); time.sleep(0.3)"
)


@pytest.fixture
def part(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return lambda name: importlib.import_module(f"benchmarking.{name}")


@pytest.mark.slow
def test_peak_memory_counts_children_and_no_mapped_file(part, tmp_path):
    (tmp_path / "mapped").write_bytes(bytes(100_000_000))
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {HOLD!r}])"
    peaks = [
        part("meter").measure([sys.executable, "-c", *words], 1, {})[1].peak_bytes
        for words in ([parent], [MAP, str(tmp_path / "mapped")])
    ]
    assert peaks[1] < 100_000_000 < peaks[0]


@pytest.mark.slow
def test_any_command_can_be_measured_and_its_failure_is_reported(tmp_path):
    script = [sys.executable, SCRIPTS / "benchmark.py", "--repeats", "2"]
    subprocess.run([*script, "-o", tmp_path / "r.json", "--", sys.executable, "-V"], check=True)
    run = json.loads((tmp_path / "r.json").read_text())["runs"]["command"]
    assert run["median"] == pytest.approx(sum(run["seconds"]) / 2)
    failing = [*script, "--", sys.executable, "-c", "raise SystemExit(3)"]
    assert "ended with status 3" in subprocess.run(failing, capture_output=True, text=True).stderr


def test_scipy_is_held_to_the_same_counts(part, sample_space, tmp_path):
    ids = part("comparisons").save_token_ids(sample_space, tmp_path / "ids")
    part("jobs").count_with_scipy(ids, tmp_path / "counts")
    part("comparisons").require_same_counts(sample_space, tmp_path / "counts")
    data = np.load(tmp_path / "counts" / "data.npy")
    data[7] += 1
    np.save(tmp_path / "counts" / "data.npy", data)
    with pytest.raises(PhrasespaceError, match="in 1 cells"):
        part("comparisons").require_same_counts(sample_space, tmp_path / "counts")
