import ast
import inspect
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import phrasespace

ROOT = Path(__file__).resolve().parents[1]
# lint-imports checks the layers of the three packages.
BARRED = {
    "corpora": {"phrasespace", "argparse"},
    "vectors": {"phrasespace", "argparse"},
    "pipeline": {"phrasespace"},
}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = {
    requirement.name: requirement
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for requirement in map(Requirement, group)
}
DISTRIBUTIONS = {"sklearn": "scikit-learn", "distributed": "dask"}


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
def test_the_library_parses_no_arguments_and_never_imports_its_front_door(package):
    files = list((ROOT / package).rglob("*.py"))
    wrong = {
        str(path.relative_to(ROOT)): found
        for path in files
        if (found := BARRED[package] & set(imported_packages(path.read_bytes())))
    }
    assert files and not wrong


def test_every_imported_package_is_declared():
    files = [ROOT / "phrasespace.py", *(f for name in BARRED for f in (ROOT / name).rglob("*.py"))]
    imported = {name for path in files for name in imported_packages(path.read_bytes())}
    foreign = imported - sys.stdlib_module_names - BARRED.keys()
    needed = {DISTRIBUTIONS.get(name, name.replace("_", "-")) for name in foreign}
    assert "numpy" in needed and needed - DECLARED.keys() == set()


@pytest.mark.parametrize(
    "name, broken",
    [("stopwordsiso", "0.7.0"), ("nltk", "3.9"), ("sentencex", "1.0.19")],
)
def test_versions_that_do_not_work_are_shut_out(name, broken):
    assert broken not in DECLARED[name].specifier


def test_gensim_is_required_only_where_it_has_wheels():
    marker = DECLARED["gensim"].marker
    assert [marker.evaluate({"python_version": v}) for v in ("3.13", "3.14")] == [True, False]


def test_each_public_name_is_typed_and_each_function_documented():
    stubs = ast.parse((ROOT / "pipeline" / "front_door.pyi").read_bytes())
    typed = {alias.name for node in stubs.body for alias in getattr(node, "names", ())}
    assert typed == set(phrasespace.__all__)
    for function in filter(inspect.isfunction, (getattr(phrasespace, name) for name in typed)):
        assert ">>>" in function.__doc__
        assert all(name in function.__doc__ for name in inspect.signature(function).parameters)


def test_looking_up_a_word_loads_nothing_heavy(sample_space):
    program = (
        "import sys; from phrasespace import Space\n"
        "Space.load(sys.argv[1]).neighbours('Films')\n"
        "print(*{'numba', 'scipy', 'sklearn', 'gensim', 'matplotlib', 'nltk'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, sample_space]
    assert subprocess.check_output(command, cwd=ROOT, text=True).split() == []
