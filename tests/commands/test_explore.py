import json
import subprocess
import sys

import pytest

from tests.commanding import run
from vectors.explore.nearest import analogy, neighbours, top_contexts
from vectors.formats import load_vectors
from vectors.parts import Text
from vectors.space import parts_of


@pytest.mark.parametrize(
    ("command", "function", "keys"),
    [
        ("neighbours", neighbours, ["new york"]),
        ("contexts", top_contexts, ["war"]),
        ("analogy", analogy, ["man", "king", "woman"]),
    ],
)
def test_listings_print_what_the_functions_return(sample_space, capsys, command, function, keys):
    expected = function(parts_of(sample_space), *keys, 3)
    run(command, str(sample_space), *keys, "-k", "3", "--json", status=0)
    assert list(map(tuple, json.loads(capsys.readouterr().out))) == expected
    run(command, str(sample_space), *keys, "-k", "3", status=0)
    rows, lines = parts_of(sample_space), capsys.readouterr().out.splitlines()
    printed = {rows.keys.key(Text(rows, k).row): float(v) for k, v in map(str.split, lines)}
    assert printed == pytest.approx(dict(expected), rel=1e-3)


@pytest.mark.slow
def test_commands_show_spellings_and_json_keeps_keys(sample_space, tmp_path, capsys):
    listing = ["neighbours", str(sample_space), "country", "--among", "ngrams", "-k", "1000"]
    for command in (
        listing,
        ["similarity", str(sample_space), "united states", "war", "--explain", "--max-n=2"]
        + ["--method=sum"],
    ):
        run(*command, status=0)
        assert "United States  " in capsys.readouterr().out
    run(*listing, "--json", status=0)
    key = Text(parts_of(sample_space), "United States").key
    assert key.islower() and key in dict(json.loads(capsys.readouterr().out))
    run("map", str(sample_space), key, "went", "-o", str(tmp_path / "m.svg"), status=0)
    drawn = (tmp_path / "m.svg").read_text("utf-8")
    assert "<!-- United States -->" in drawn and "<!-- went -->" in drawn


# An n-gram is projected from its sparse counts.
@pytest.mark.parametrize(("key", "needed"), [("Cities", set()), ("New York", {"scipy"})])
@pytest.mark.slow
def test_neighbours_starts_without_the_heavy_libraries(sample_space, key, needed):
    program = (
        "import sys, phrasespace.cli; assert not phrasespace.cli.main(sys.argv[1:]); "
        "print('loaded', *sys.modules)"
    )
    command = [sys.executable, "-c", program, "neighbours", sample_space, key]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    heavy = {"numba", "scipy", "sklearn", "gensim", "matplotlib", "nltk", "simplemma"}
    assert heavy & set(loaded.partition("loaded")[2].split()) <= needed


def test_export_and_map_take_a_list_as_a_spreadsheet_saves_it(sample_space, tmp_path, capsys):
    (tmp_path / "keys.csv").write_text('war;1\r\n\r\n"new york";2\r\n', "utf-16")
    listed = ["--keys", str(tmp_path / "keys.csv")]
    exporting = ["export", str(sample_space), str(tmp_path / "v.bin"), *listed]
    run(*exporting, "--dry-run", status=0)
    assert "2 rows of 256 values take about 2.1 kB" in capsys.readouterr().err
    assert [run(*exporting).status, run(*exporting).status, run(*exporting, "--force").status] == [
        0,
        1,
        0,
    ]
    assert load_vectors(tmp_path / "v.bin").keys.tolist() == ["war", "new york"]
    run("map", str(sample_space), "city", *listed, "-o", str(tmp_path / "m.svg"), status=0)
    assert "New York" in (tmp_path / "m.svg").read_text("utf-8")
