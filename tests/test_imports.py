import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BARRED = {
    "corpora": {"vectors", "pipeline", "phrasespace", "argparse"},
    "vectors": {"pipeline", "phrasespace", "argparse"},
    "pipeline": {"phrasespace"},
}


def imported_packages(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def test_late_imports_are_seen_too():
    source = "import a.b\ndef f():\n    from c.d import e"
    assert set(imported_packages(source)) == {"a", "c"}


@pytest.mark.parametrize("package", BARRED)
def test_imports_run_one_way(package):
    files = list((ROOT / package).rglob("*.py"))
    wrong = {
        str(path.relative_to(ROOT)): found
        for path in files
        if (found := BARRED[package] & set(imported_packages(path.read_bytes())))
    }
    assert files and not wrong


def test_looking_up_a_word_loads_nothing_heavy(sample_space):
    program = (
        "import sys; from phrasespace import Space\n"
        "Space.load(sys.argv[1]).neighbours('Films')\n"
        "print(*{'numba', 'scipy', 'sklearn', 'gensim', 'matplotlib', 'nltk'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, sample_space]
    assert subprocess.check_output(command, cwd=ROOT, text=True).split() == []
