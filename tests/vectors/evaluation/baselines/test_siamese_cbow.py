import zipfile

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax

from corpora.errors import InputError
from corpora.text.packed import read_only
from phrasespace import Space, baseline, build, evaluate
from tests.release import replay
from vectors.evaluation.baselines.interface import Training
from vectors.evaluation.baselines.siamese_cbow import descend, read_sentences


def space_of(documents, out):
    options = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "dim": 2, "max_n": 1}
    return build(texts=map("\n".join, documents), out=out, min_count=1, jobs=1, **options)


@pytest.mark.slow
def test_a_step_follows_the_numerical_gradient_of_the_batch():
    vectors = np.random.default_rng(0).normal(size=(7, 19)).astype(np.float32)
    sentences = [[0, 1], [2, 2, 3], [4], [0, 5, 3], [1, 4], [5]]
    examples = np.array([[1, 0, 2, 5, 3, 1], [3, 2, 4, 0, 0, 5]])
    before = vectors.astype(float)

    def loss(flat):
        means = np.array([flat.reshape(7, 19)[words].mean(axis=0) for words in sentences])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return np.mean(
            [-log_softmax(means[row[1:]] @ means[row[0]])[:2].mean() for row in examples]
        )

    tokens = read_only(np.concatenate(sentences).astype(np.uint32))
    starts = np.cumsum([0, *map(len, sentences)])
    total = descend(vectors, tokens, starts, examples, 100, np.array([2.0]))
    assert total / 2 == pytest.approx(loss(before), rel=1e-5)
    gradient = approx_fprime(before.ravel(), loss).reshape(7, 19)
    assert np.abs(gradient).max() > 0.01
    assert (before - vectors) / 2 == pytest.approx(gradient, abs=1e-6)


def test_neighbours_are_of_one_document_and_none_is_empty(tmp_path):
    documents = [["a a", "b x", "a b", "b a"], ["b b", "a"], ["a", "y", "b", "a a b", "b"]]
    rows = space_of(documents, tmp_path / "space").parts
    found = read_sentences(
        Training("siamese-cbow", rows.corpus, [9, 8], {}, 1, tmp_path, tmp_path, rows)
    )
    texts = [
        " ".join(rows.corpus.lexicon.lemmas[int(token)] for token in sentence)
        for sentence in np.split(found.tokens, found.starts[1:-1])
    ]
    assert [texts[middle - 1 : middle + 2] for middle in found.middles] == [
        ["a a", "b", "a b"],
        ["b", "a b", "b a"],
        ["b", "a a b", "b"],
    ]


def test_it_learns_topics_whose_words_share_only_documents(tmp_path):
    topics = [[f"{topic}{letter}" for letter in "abcdef"] for topic in ("sea", "sky", "war")]
    generator = np.random.default_rng(0)
    documents = [[f"the {w}" for w in generator.choice(topics[n % 3], 12)] for n in range(300)]
    space = space_of(documents, tmp_path / "space")

    def train(out, **options):
        small = {"dim": 16, "epochs": 10, "rate": 0.01, "jobs": 1} | options
        return Space.load(
            baseline(space, tmp_path / out, models="siamese-cbow", **small)["siamese-cbow"]
        )

    trained, again, other = train("a"), train("b"), train("c", seed=1, jobs=2)
    for model in (trained, other):
        for topic in topics:
            assert {key for key, _ in model.neighbours(topic[0], 5)} == set(topic[1:])
    assert np.linalg.norm(trained.vector("the")) < np.linalg.norm(trained.vector("seaa")) / 3
    assert np.array_equal(trained.vector("seaa"), again.vector("seaa"))
    assert not np.allclose(trained.vector("seaa"), other.vector("seaa"))
    assert trained.parts.training["examples"] == 3000

    pairs = tmp_path / "pairs.csv"
    pairs.write_text("the seaa seab,seac sead,5\nthe seaa,the warb,1\nskya skyb,the skyc wara,3\n")
    (result,) = evaluate([trained], pairs=[pairs], resamples=0)
    assert (result["method"], result["spearman"]) == ("average", pytest.approx(1))


def test_a_space_without_runs_of_sentences_is_refused(tmp_path):
    short = space_of([["a b", "b c"], ["c a"]], tmp_path / "short")
    with pytest.raises(InputError, match="three sentences in a row"):
        baseline(short, tmp_path / "out", models="siamese-cbow")
    with zipfile.ZipFile(replay.HERE / "versions" / "1.zip") as archive:
        archive.extractall(tmp_path)
    with pytest.raises(InputError, match="needs the documents.*phrasespace build INPUT"):
        baseline(tmp_path / "random", tmp_path / "out", models=["glove", "siamese-cbow"])
    assert not list((tmp_path / "out").iterdir())
    assert baseline(tmp_path / "random", tmp_path, models="glove", epochs=1)["glove"].is_file()
