from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from corpora.errors import InputError
from phrasespace import Space, baseline, build
from tests.commanding import run
from vectors.evaluation.baselines.glove import CELL, Tiles, descend, fit
from vectors.evaluation.baselines.interface import Training

TOPICS = [[f"{topic}{letter}" for letter in "abcdefghij"] for topic in ("sea", "sky", "war")]
_generator = np.random.default_rng(0)
# Three topics that never share a sentence. The words r0 to r59 are each too rare for a dense row.
SENTENCES = [
    *(_generator.choice(TOPICS[line % 3], 14).tolist() for line in range(900)),
    *([f"r{word}" for word in _generator.integers(60, size=9)] for _ in range(20)),
]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    options = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "dim": 8, "max_n": 1}
    out = tmp_path_factory.mktemp("glove") / "space"
    return build(texts=map(" ".join, SENTENCES), out=out, jobs=1, **options)


def job_of(space, folder, least, **settings):
    tokens = space.parts.corpus
    counts = tokens.lexicon.lemma_counts[tokens.lexicon.lemma_counts >= least].tolist()
    return Training(
        "glove",
        tokens,
        counts,
        {"seed": 0, **settings},
        1,
        folder,
        folder / "checkpoint",
        space.parts,
    )


@pytest.mark.parametrize(("window", "groups"), [(10, 1), (4, 7)])
@pytest.mark.slow
def test_the_tiles_hold_counts_by_one_over_the_distance(space, tmp_path, window, groups):
    job = job_of(space, tmp_path, 2, window=window)
    size = len(job.counts)
    assert 30 < size < len(job.tokens.lexicon.lemma_counts)
    counts = np.zeros((100, 100))
    for sentence in SENTENCES:
        for (here, word), (there, context) in product(
            enumerate(map(job.tokens.lexicon.lemmas.find, sentence)), repeat=2
        ):
            if 0 < abs(here - there) <= window and max(word, context) < size:
                counts[word, context] += 1 / abs(here - there)
    with ThreadPoolExecutor(2) as pool:
        tiles = Tiles(job, groups, pool)
    found, weights = np.zeros((2, 100, 100))
    for row, column in product(range(groups), repeat=2):
        cells = tiles.read(row, column)
        at = cells["word"] * groups + row, cells["context"] * groups + column
        found[at], weights[at] = np.exp(cells["log"]), cells["weight"]
    assert tiles.cell_count == np.count_nonzero(counts) and counts.max() > 100
    assert found == pytest.approx(counts, rel=1e-5)
    assert weights == pytest.approx(np.minimum(1, (counts / 100) ** 0.75), rel=1e-5)


def test_a_step_is_adagrad_on_the_numerical_gradient():
    generator, dim = np.random.default_rng(1), 37
    tables = generator.normal(0, 0.3, (2, 3, 2, dim + 1)).astype(np.float32)
    tables[:, :, 1] = generator.uniform(1, 4, (2, 3, dim + 1))
    cells = np.array([(0, 2, 0.4, 1.5), (1, 0, 1.0, -0.7)], CELL)
    values, sums = tables[:, :, 0].astype(float), tables[:, :, 1].astype(float)

    def loss(flat):
        words, contexts = flat.reshape(values.shape)
        pairs = ((words[i], contexts[j], weight, log) for i, j, weight, log in cells.tolist())
        return sum(f * (w[:-1] @ c[:-1] + w[-1] + c[-1] - log) ** 2 / 2 for w, c, f, log in pairs)

    gradient = approx_fprime(values.ravel(), loss).reshape(values.shape)
    assert descend(cells, *tables, np.float32(0.5)) == pytest.approx(loss(values), rel=1e-5)
    assert (values - tables[:, :, 0]) * np.sqrt(sums) / 0.5 == pytest.approx(gradient, abs=1e-5)
    assert tables[:, :, 1] == pytest.approx(sums + gradient**2, abs=1e-5)


def test_groups_keep_each_vector_with_its_word_on_any_number_of_threads(space, tmp_path):
    job = job_of(space, tmp_path, 100, window=10, dim=8, epochs=30, rate=0.05)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        vectors, again = (fit(job, Tiles(job, 4, pool), pool)[0] for pool in (one, three))
    assert np.array_equal(vectors, again)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    topics = np.array([job.tokens.lexicon.lemmas[index][:3] for index in range(30)])
    cosines, together = vectors @ vectors.T, topics[:, None] == topics
    assert cosines[together].min() > cosines[~together].max()


@pytest.mark.slow
def test_it_learns_the_topics_with_the_defaults_of_its_paper(space, tmp_path):
    (mine := tmp_path / "glove.checkpoint").touch()
    path = baseline(space, tmp_path, models="glove", min_count=100)["glove"]
    trained = Space.load(path)
    for topic in TOPICS:
        assert {key for key, _ in trained.neighbours(topic[0], 9)} == set(topic[1:])
    record = trained.parts.training
    paper = {"dim": 300, "window": 10, "epochs": 100, "rate": 0.05}
    assert record["settings"] == paper | {"min_count": 100, "seed": 0}
    assert record["losses"][-1] < record["losses"][0] / 100
    assert set(tmp_path.iterdir()) == {path, mine}
    other = baseline(space, tmp_path / "other", models="glove", min_count=100, seed=1)["glove"]
    assert not np.allclose(trained.vector("seaa"), Space.load(other).vector("seaa"))
    (tmp_path / "pairs.csv").write_text("seaa,seab,5\nseaa,warb,1\nskya,skyc,4\n")
    run("evaluate", str(path), "--pairs", str(tmp_path / "pairs.csv"), status=0)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"rate": 900}, "diverged at a rate of 900. Lower --rate"),
        ({"negative": 3}, "--negative is no setting of glove"),
        ({"window": 101}, "at most 100"),
    ],
)
def test_settings_that_cannot_work_are_refused(space, tmp_path, options, said):
    with pytest.raises(InputError, match=said):
        baseline(space, tmp_path, models="glove", **options)
    assert not list(tmp_path.iterdir())


def test_words_that_never_meet_are_refused(tmp_path):
    options = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "dim": 2, "max_n": 1}
    lonely = build(
        texts=["a", "b"] * 30 + ["c d"] * 12, out=tmp_path / "s", min_count=1, jobs=1, **options
    )
    with pytest.raises(InputError, match="in one window"):
        baseline(lonely, tmp_path, models="glove", min_count=20)
