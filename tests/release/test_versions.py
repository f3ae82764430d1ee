"""A space of every released format keeps opening, whole.

Each archive holds a `random` and an `svd` space, built from random sentences by the release that
introduced its format, and what that release read from them. Never rebuild one that is released.
"""

import json
import zipfile

import numpy as np
import pytest

from phrasespace import PhrasespaceError, Space, build
from tests.commanding import run
from tests.release import replay


@pytest.fixture(params=sorted((replay.HERE / "versions").glob("?.zip")), ids=lambda p: p.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["random", "svd"])
def test_a_stored_space_reads_as_it_did(stored, name):
    space, then = Space.load(stored / name), json.loads((stored / f"{name}.json").read_bytes())
    keys = then["keys"]
    assert (space.keys, space.contexts) == (keys, then["contexts"])
    assert [space.frequency(key) for key in keys] == then["frequencies"]
    for view in ("counts", "weighted", "projected"):
        replay.assert_rows_close(space.vectors(keys, view), np.array(then[view]))
    assert [key for key, _ in space.neighbours("W1", 5, "all")] == then["neighbours"]
    assert space.similarity("w1 w2 w3", "w3 w2", "pconv") == pytest.approx(then["pconv"], abs=1e-5)
    assert space.phrase_vectors(["the w9"], "counts")[0].tolist() == then["phrase"]
    run("verify", stored / name, status=0)


def test_stored_documents_read_as_they_did(stored):
    space, then = Space.load(stored / "random"), json.loads((stored / "random.json").read_bytes())
    if "hits" not in then:
        with pytest.raises(PhrasespaceError, match="format 1.*phrasespace build"):
            space.concordance("w1")
        return
    assert list(map(list, space.concordance("w1 w2"))) == then["hits"]
    assert list(map(list, space.occurrences("w1", by="year").items())) == then["by_year"]
    assert list(map(space.label, space.keys)) == then["labels"]


def test_a_stored_space_is_a_source_for_new_ones(stored):
    new = build(out=stored / "new", source=stored / "random", weighting="none", quiet=True)
    old = Space.load(stored / "random")
    assert np.array_equal(new.vectors(old.keys, "weighted"), old.vectors(old.keys, "counts"))
