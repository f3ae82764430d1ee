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
# lint-imports checks the layers of the four packages.
BARRED = {"corpora": {"argparse"}, "vectors": {"argparse"}, "pipeline": set(), "phrasespace": set()}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = {
    requirement.name: requirement
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for requirement in map(Requirement, group)
}
DISTRIBUTIONS = {"sklearn": "scikit-learn", "distributed": "dask", "markdown_it": "markdown-it-py"}


def imported_packages(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def test_late_imports_are_seen_too():
    source = "import a.b\ndef f():\n    from c.d import e"
    assert set(imported_packages(source)) == {"a", "c"}


@pytest.mark.parametrize("package", ["corpora", "vectors"])
@pytest.mark.slow
def test_the_library_parses_no_arguments(package):
    files = list((ROOT / package).rglob("*.py"))
    wrong = {
        str(path.relative_to(ROOT)): found
        for path in files
        if (found := BARRED[package] & set(imported_packages(path.read_bytes())))
    }
    assert files and not wrong


@pytest.mark.slow
def test_every_imported_package_is_declared():
    files = [file for name in BARRED for file in (ROOT / name).rglob("*.py")]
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
    stubs = ast.parse(Path(phrasespace.__file__).read_bytes())
    imports = next(node for node in stubs.body if isinstance(node, ast.If)).body
    typed = {alias.name for node in imports for alias in node.names}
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


@pytest.mark.slow
def test_corpora_counts_and_searches_a_stored_corpus_by_itself(sample_space):
    program = """
import pathlib, sys
from corpora.search.concordance import concordance
from corpora.search.queries import Query
from corpora.search.retrieval import retrieve
from corpora.store.arrays import StageFiles
from corpora.store.corpus import Corpus
from corpora.store.records import stage_record
(folder,) = pathlib.Path(sys.argv[1]).glob("tokenise-*")
corpus = Corpus(StageFiles(folder, stage_record(folder).files))
print(Query("films", corpus).count(), len(list(concordance(Query("films", corpus)))))
print(retrieve(corpus, ["anarchism"], 1, False)[0][0].document["title"])
print(*{"vectors", "pipeline", "phrasespace"} & set(sys.modules))
"""
    command = [sys.executable, "-c", program, sample_space]
    count = str(phrasespace.Space.load(sample_space).occurrences("films"))
    said = subprocess.check_output(command, cwd=ROOT, text=True)
    assert said.split() == [count, count, "Anarchism"]
