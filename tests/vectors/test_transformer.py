import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from corpora.errors import InputError
from tests import slow
from vectors import Space
from vectors.transformer import SentenceVectors

pytestmark = pytest.mark.slow

TEXTS = ["dog", "dog cat", "cat", "cat dog dog", "car", "bus car", "bus", "car bus bus"]
LABELS = [0, 0, 0, 0, 1, 1, 1, 1]


@pytest.fixture
def vector_file(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("dog 3 0 4\ncat 4 0 3\ncar 0 5 0\nbus 0 4 3\n", encoding="utf-8")
    return path


def test_rows_are_the_composed_vectors(vector_file):
    plain = SentenceVectors(vector_file, "average", normalise=False).fit_transform(
        ["Dog, cat", "?"]
    )
    assert plain.tolist() == [[3.5, 0, 3.5], [0, 0, 0]]
    scaled = SentenceVectors(vector_file, "average").transform(["dog", ""])
    np.testing.assert_allclose(scaled, [[0.6, 0, 0.8], [0, 0, 0]])


def test_it_classifies_in_a_pipeline_in_other_processes(vector_file):
    model = make_pipeline(SentenceVectors(Space.load(vector_file)), LogisticRegression())
    assert cross_val_score(model, TEXTS, LABELS, cv=2, n_jobs=2).tolist() == [1, 1]


def test_a_clone_shares_the_space_and_a_pickle_holds_no_array(sample_space):
    space = Space.load(sample_space)
    fitted = SentenceVectors(space, "sum", max_n=2).fit(["the first state"])
    expected = fitted.transform(["the first state"])
    assert expected.any()
    assert clone(fitted).space is space
    assert clone(fitted).get_params() == fitted.get_params()
    saved = pickle.dumps(fitted)
    assert len(saved) < 4000
    np.testing.assert_allclose(pickle.loads(saved).transform(["the first state"]), expected)
    assert fitted.space is space
    assert fitted.get_feature_names_out().tolist() == list(space.contexts)


def test_a_pickle_works_from_another_folder(vector_file, monkeypatch):
    monkeypatch.chdir(vector_file.parent)
    saved = pickle.dumps(SentenceVectors(vector_file.name).fit(TEXTS))
    monkeypatch.chdir(vector_file.parent.parent)
    assert pickle.loads(saved).transform(["car"]).tolist() == [[0, 1, 0]]


def test_a_fitted_model_refuses_other_vectors(vector_file):
    saved = pickle.dumps(SentenceVectors(Space.load(vector_file)).fit(TEXTS))
    vector_file.write_text("dog 1 0 0\ncat 0 1 0\ncar 0 0 1\nbus 1 1 1\n", encoding="utf-8")
    with pytest.raises(InputError, match="fit again"):
        pickle.loads(saved).transform(TEXTS)


def test_a_fitted_model_gives_the_same_features_from_an_export(tmp_path):
    space = slow.build_small(tmp_path, slow.random_sentences(0), preset="best")
    texts = ["w1 w2 w30", "w3 w3 unheard"]
    model = SentenceVectors(space).fit(texts)
    expected = model.transform(texts)
    for name in ("words.npz", "words.txt"):
        space.export(tmp_path / name)
        fresh = SentenceVectors(tmp_path / name)
        for moved in (model.set_params(space=tmp_path / name), fresh):
            np.testing.assert_allclose(moved.transform(texts), expected, atol=1e-6)
        assert Space.load(tmp_path / name).similarity(*texts) == space.similarity(*texts)
    # With no description, the file has no frequencies by which to weigh its words.
    (tmp_path / "words.txt.phrasespace.json").unlink()
    bare = shutil.copy(tmp_path / "words.txt", tmp_path / "bare.txt")
    with pytest.raises(InputError, match="fit again"):
        model.set_params(space=bare).transform(texts)


def test_a_fitted_model_refuses_an_export_that_lacks_its_view(tmp_path):
    space = slow.build_small(tmp_path, slow.random_sentences(0), contexts=16, dim=16)
    space.export(tmp_path / "words.npz")
    model = SentenceVectors(space, "sum").fit().set_params(space=tmp_path / "words.npz")
    with pytest.raises(InputError, match="fit again"):
        model.transform(["w1"])


def test_a_data_frame_gives_its_texts_not_its_column_names(vector_file):
    transformer = clone(SentenceVectors(vector_file).set_output(transform="pandas"))
    frame = transformer.fit_transform(pd.DataFrame({"dog": ["car", "car"]}, index=[5, 9]))
    assert frame["sentencevectors1"].to_dict() == {5: 1, 9: 1}
    with pytest.raises(InputError, match="one column"):
        transformer.transform(pd.DataFrame({"a": ["dog"], "b": ["cat"]}))


@pytest.mark.parametrize("method", ["subspace", "dynamax", "lex"])
def test_a_method_that_makes_no_vector_is_refused(vector_file, method):
    with pytest.raises(InputError, match="makes no vector"):
        SentenceVectors(vector_file, method).fit(TEXTS)
