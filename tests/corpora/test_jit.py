import subprocess
import sys

import pytest

SCRIPT = """
from corpora.jit import kernel
from constants import STEP

@kernel
def step():
    return STEP

print(step(), sum(step.stats.cache_hits.values()))
"""


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_a_file_beside_it_changes(tmp_path):
    (tmp_path / "main.py").write_text(SCRIPT)

    def run(step):
        (tmp_path / "constants.py").write_text(f"STEP = {step}\n")
        return subprocess.check_output([sys.executable, "-B", tmp_path / "main.py"]).split()

    assert [run(1), run(1), run(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
