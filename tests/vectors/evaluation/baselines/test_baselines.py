import sys

import numpy as np
import pytest

from corpora.errors import InputError
from tests.commanding import run
from vectors.evaluation.baselines import baseline
from vectors.evaluation.baselines.doc2vec import Doc2Vec
from vectors.evaluation.baselines.gensim_training import word_codes, write_corpus_file
from vectors.explore.nearest import neighbours
from vectors.formats import load_vectors
from vectors.space import Space, parts_of

TOPICS = [[f"{topic}{letter}" for letter in "abcdefghij"] for topic in ("sea", "sky", "war")]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    """Three topics that never share a sentence, and seldom a passage."""
    folder, generator = tmp_path_factory.mktemp("topics"), np.random.default_rng(0)
    lines = [" ".join(generator.choice(TOPICS[line // 100 % 3], 8)) for line in range(3000)]
    (folder / "corpus.txt").write_text("\n".join(["rare", *lines, "seaa rarer"]))
    options = ["--pretokenised", "--lemmatiser=none", "--skip-top=0", "--dim=8", "--jobs=1"]
    options.append("--min-count=51")
    run("build", str(folder / "corpus.txt"), "-o", str(folder / "space"), *options, status=0)
    return folder / "space"


@pytest.fixture(scope="module")
def trained(space):
    pytest.importorskip("gensim")
    out = space.parent / "baselines"
    options = ["--dim", "16", "--sample", "0", "--jobs", "2"]
    run("baseline", str(space), "-o", str(out), *options, status=0)
    return out


def test_codes_are_distinct_and_equally_long():
    for count in (2, 94, 95, 9000):
        codes = word_codes(count)
        assert (len(set(codes)), len(set(map(len, codes)))) == (count, 1)


@pytest.mark.slow
def test_the_corpus_file_holds_the_stored_sentences_less_rare_words(space, tmp_path):
    tokens = parts_of(space).corpus
    word_of = {code: tokens.lexicon.lemmas[index] for index, code in enumerate(word_codes(30))}
    expected = (space.parent / "corpus.txt").read_text().removesuffix(" rarer").split("\n")[1:]

    def lines(line_tokens):
        count = write_corpus_file(tokens, 30, line_tokens, tmp_path / "codes")
        written = (tmp_path / "codes").read_text().splitlines()
        assert count == len(written)
        return [" ".join(map(word_of.get, line.split())) for line in written]

    assert lines(1) == expected
    assert " ".join(lines(100)) == " ".join(expected)
    assert {len(line.split()) for line in lines(100)[:-1]} == {96, 104}


def test_skip_gram_learns_the_topics_and_keeps_its_record(space, trained):
    rows = load_vectors(trained / "skip-gram.npz")
    assert {key for key, _ in neighbours(rows, "skya", 9)} == set(TOPICS[1][1:])
    assert rows.keys.frequency("skya") == parts_of(space).keys.frequency("skya")
    record = rows.training
    assert (record["model"], record["words"], record["tokens"]) == ("skip-gram", 30, 24_003)
    assert record["seconds"] > 0
    assert sorted(path.name for path in trained.iterdir()) == ["doc2vec.npz", "skip-gram.npz"]


def test_python_trains_what_the_command_does(space, trained, tmp_path):
    small = {"dim": np.int64(4), "epochs": 1, "jobs": 1}
    files = baseline(Space.load(space), tmp_path / "python", models="skip-gram", **small)
    assert files == {"skip-gram": tmp_path / "python" / "skip-gram.npz"}
    flags = [f"--{name}={value}" for name, value in small.items()]
    run("baseline", str(space), "-o", str(tmp_path), "--models=skip-gram", *flags, status=0)
    ours, theirs = Space.load(files["skip-gram"]), Space.load(tmp_path / "skip-gram.npz")
    assert np.array_equal(ours.vectors(ours.keys), theirs.vectors(ours.keys))


def test_doc2vec_scores_a_pair_alike_in_any_company(trained):
    model = Doc2Vec(load_vectors(trained / "doc2vec.npz"))
    pairs = [("seaa seab", "seac sead"), ("seaa seab", "wara warb"), ("seaa", "qq"), ("", "")]
    scores = model.similarities(pairs)
    assert scores[0] > 0.8 and scores[1] < scores[0] - 0.3
    assert scores[2:].tolist() == [0, 0]
    assert model.similarities(pairs[::-1]).tolist() == scores[::-1].tolist()


def test_doc2vec_agrees_with_gensim_inference(trained):
    model = Doc2Vec(load_vectors(trained / "doc2vec.npz"))
    ours = model.infer([" ".join(TOPICS[0])])[0]
    theirs = model._network.infer_vector(TOPICS[0], epochs=20)
    assert np.linalg.norm(ours - theirs) < 0.3 * np.linalg.norm(theirs)


def test_without_gensim_training_says_so(space, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gensim", None)
    run("baseline", str(space), "-o", str(tmp_path / "out"), status=1)
    assert "skip-gram needs gensim" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_without_gensim_only_doc2vec_cannot_be_scored(trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gensim", None)
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("seaa seab,seac sead,5\nseaa seab,wara warb,1\nskya skyb,skyc wara,3\n")
    run("evaluate", str(trained / "skip-gram.npz"), "--pairs", str(pairs), status=0)
    run("evaluate", str(trained / "doc2vec.npz"), "--pairs", str(pairs), status=1)
    assert "doc2vec.npz needs gensim" in capsys.readouterr().err


def test_what_cannot_be_trained_is_refused(space, trained, tmp_path):
    skip_gram = load_vectors(trained / "skip-gram.npz")
    with pytest.raises(InputError, match="is a vector file"):
        baseline(Space(skip_gram), tmp_path, models="doc2vec")
    with pytest.raises(InputError, match="no doc2vec"):
        Doc2Vec(skip_gram)
    with pytest.raises(InputError, match="Lower --min-count"):
        baseline(space, tmp_path, models="doc2vec", min_count=10**6)
    for name, value in {"epochs": 0, "dim": 8.5, "seed": 2**32, "sample": 1, "jobs": 0}.items():
        with pytest.raises(InputError, match=f"{name} must be"):
            baseline(space, tmp_path, **{name: value})
    assert not list(tmp_path.iterdir())
    run("baseline", str(space), "-o", str(trained), status=1)
