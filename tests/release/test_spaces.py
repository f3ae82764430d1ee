"""What release 2c2496a stored opens with the same keys, counts and vectors."""

import pickle
import shutil
from pathlib import Path

import pytest

from phrasespace import SentenceVectors, Space, build, clean, status, verify
from tests.release import replay

pytestmark = pytest.mark.usefixtures("released")
ANSWERS = replay.recorded("answers")
SPACES = ["paper", "best", "cased", "stemmed", "pretokenised"]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_space_or_export_holds_what_it_did(name):
    space = Space.load(name)
    replay.assert_answers(space, ANSWERS[name])
    assert space.similarity("The dogs ran.", "The dogs ran.") == pytest.approx(1, abs=1e-5)
    assert space.neighbours("dog")


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.slow
def test_a_space_is_whole_and_serves_as_a_source_without_its_input(name, tmp_path):
    assert verify(name).whole and status(name).state == "finished"
    assert not Path("corpus.txt").exists()
    copy = build(source=name, out=tmp_path / "copy", jobs=1)
    assert replay.stage_folders(tmp_path / "copy") == replay.stage_folders(name)
    replay.assert_answers(copy, ANSWERS[name])
    assert verify(tmp_path / "copy").whole
    assert build(source=name, out=tmp_path / "narrow", window=1, jobs=1).keys == copy.keys


def test_an_unfinished_build_goes_on_from_its_tokens(tmp_path):
    assert "dog" in build(out=shutil.copytree("tokens", tmp_path / "space"), dim=8, jobs=1)


@pytest.mark.parametrize("name", ["paper", "best"])
def test_a_build_goes_on_in_the_directory_of_a_space(name, tmp_path):
    folder = shutil.copytree(name, tmp_path / name)
    new, old = build(out=folder, weighting="none", jobs=1), Space.load(name)
    assert (new.vectors(old.keys, "weighted") == old.vectors(old.keys, "counts")).all()
    assert [path.name for path in folder.glob("tokenise-*")] == [
        path.name for path in Path(name).glob("tokenise-*")
    ]
    clean(folder, text=True)
    assert Space.load(folder).keys == old.keys and Space.load(folder).neighbours("Dogs")
    assert not any(b"lisbon" in path.read_bytes() for path in folder.rglob("*.*"))


@pytest.mark.parametrize("name", ["path", "options", "file"])
def test_a_pickled_model_still_transforms(name):
    model = pickle.loads(Path(f"{name}.pickle").read_bytes())
    fresh = SentenceVectors(**model.get_params() | {"method": model.method_})
    replay.assert_rows_close(model.transform(["Dogs run."]), fresh.transform(["Dogs run."]))
