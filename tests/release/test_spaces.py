"""What release 2c2496a stored gives the numbers that it gave."""

import pickle
import shutil
from pathlib import Path

import pytest

from phrasespace import SentenceVectors, Space, build
from pipeline.cli import main
from tests.release import replay
from tests.release.questions import MODELS, SPACES

pytestmark = pytest.mark.usefixtures("released")
ANSWERS, FEATURES = replay.recorded("answers"), replay.recorded("features")


@pytest.mark.parametrize("name", ANSWERS)
def test_a_space_or_export_answers_as_it_did(name):
    replay.assert_answers(Space.load(name), ANSWERS[name])


@pytest.mark.parametrize(
    "line, then",
    [pytest.param(*case, id=" ".join(case[0][:2])) for case in replay.recorded("results")],
)
def test_a_command_answers_as_it_did(line, then):
    ranks = line[0] in ("neighbours", "contexts", "analogy")
    (replay.assert_same_ranking if ranks else replay.assert_same)(replay.result_of(line), then)


@pytest.mark.parametrize("name", SPACES)
def test_a_space_is_whole_and_serves_as_a_source_without_its_input(name, tmp_path):
    assert main(["verify", name]) == 0
    assert not Path("corpus.txt").exists()
    copy = build(source=name, out=tmp_path / "copy", jobs=1)
    assert replay.stage_folders(tmp_path / "copy") == replay.stage_folders(name)
    replay.assert_answers(copy, ANSWERS[name])
    assert main(["verify", str(tmp_path / "copy")]) == 0


@pytest.mark.parametrize("name", ["paper", "best"])
def test_a_build_goes_on_in_the_directory_of_a_space(name, tmp_path):
    folder = shutil.copytree(name, tmp_path / name)
    new, old = build(out=folder, weighting="none", jobs=1), Space.load(name)
    assert (new.vectors(old.keys, "weighted") == old.vectors(old.keys, "counts")).all()
    assert [path.name for path in folder.glob("tokenise-*")] == [
        path.name for path in Path(name).glob("tokenise-*")
    ]


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_model_gives_the_same_features(name, tmp_path):
    model = pickle.loads(Path(f"{name}.pickle").read_bytes())
    assert type(model) is SentenceVectors
    replay.assert_answers(model, FEATURES[name])
    replay.assert_answers(pickle.loads(pickle.dumps(model)), FEATURES[name])
    path, _, parameters = MODELS[name]
    assert parameters.items() <= model.get_params().items()
    moved = (shutil.copytree if Path(path).is_dir() else shutil.copy)(path, tmp_path / path)
    replay.assert_answers(model.set_params(space=moved), FEATURES[name])


def test_a_pickled_space_answers_as_it_did():
    replay.assert_answers(pickle.loads(Path("loaded.pickle").read_bytes()), ANSWERS["best"])


@pytest.mark.parametrize("name", MODELS)
def test_a_new_model_gives_the_same_features(name):
    path, is_loaded, parameters = MODELS[name]
    model = SentenceVectors(Space.load(path) if is_loaded else path, **parameters)
    replay.assert_answers(model.fit(), FEATURES[name])
