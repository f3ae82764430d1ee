import json
import pickle

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cosine

from phrasespace import PhrasespaceError, Space, build
from tests.commanding import assert_one_message, run
from vectors.explore.aligned import rotation

pytestmark = pytest.mark.slow

WORDS = 300
SWAPPED = dict(zip(range(10, 20), [15, 16, 17, 18, 19, 10, 11, 12, 13, 14], strict=True))


def topical_texts(seed, swaps, *more):
    """Each sentence keeps mostly to one of twelve topics. Frequencies follow Zipf's law."""
    rng, ids = np.random.default_rng(seed), np.arange(WORDS)
    for topic in range(12):
        shares = np.where(ids % 12 == topic, 12, 1) / (ids + 10)
        for sentence in rng.choice(WORDS, (300, 10), p=shares / shares.sum()).tolist():
            yield " ".join(f"w{swaps.get(word, word)}" for word in sentence)
    yield from more


@pytest.fixture(scope="module", params=["paper", "best"])
def halves(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    settings = {"preset": request.param, "pretokenised": True, "min_count": 5, "max_n": 2}
    settings |= {"ngram_min_count": 8, "skip_top": 0, "jobs": 1, "quiet": True}
    if request.param == "best":
        settings["subsample"] = 0.01
    texts = topical_texts(0, {}), topical_texts(1, SWAPPED, *["$new$ w1 w2"] * 9)
    return [
        build(texts=texts[side], out=folder / str(side), dim=dim, seed=side, **settings)
        for side, dim in enumerate((48, 64))
    ]


def as_file(path, vectors):
    lines = (f"w{row} {' '.join(map(str, vector))}" for row, vector in enumerate(vectors))
    path.write_text("\n".join(lines))
    return Space.load(path)


def test_swapped_words_come_first(halves, tmp_path):
    first, second = halves
    files = [Space.load(each.export(tmp_path / f"{n}.bin")[0]) for n, each in enumerate(halves)]
    for one, other in ((first, second), (second, first), files, (files[1], first)):
        found = one.compare(other)
        assert len(found) == 20
        assert len({each["key"] for each in found} & {f"w{n}" for n in SWAPPED}) >= 8
        assert found == sorted(found, key=lambda each: -each["change"])


def test_change_equals_its_plain_definition(halves):
    first, second = halves
    found = {each["key"]: each for each in first.compare(second, None)}
    assert set(found) == {key for key in first.keys if " " not in key and key in second}
    contexts = set(first.contexts) & set(second.contexts)
    for key in ("w0", "w12", "w200"):
        cells = [dict(zip(s.contexts, s.vector(key, "weighted"), strict=True)) for s in halves]
        distance = cosine(*([row[name] for name in contexts] for row in cells))
        assert found[key]["distance"] == pytest.approx(distance, abs=1e-4)
        assert [found[key]["frequency"], found[key]["other_frequency"]] == [
            space.frequency(key) for space in halves
        ]
        (alone,) = first.compare(second, words=[key])
        assert alone["change"] == pytest.approx(found[key]["change"], abs=1e-3)
    # Rare words are further apart, and yet no more changed.
    rare, frequent = ([found[f"w{n}"] for n in span] for span in (range(200, 280), range(20, 100)))
    gaps = [
        np.median([each[name] for each in rare]) - np.median([each[name] for each in frequent])
        for name in ("distance", "change")
    ]
    assert gaps[0] > 0.1 and gaps[1] < 0.02


@pytest.mark.parametrize("shape", [(200, 12), (40, 60)])
def test_a_rotated_copy_has_not_changed_and_aligns_exactly(tmp_path, shape):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=shape)
    into_more = np.linalg.qr(rng.normal(size=(shape[1] + 5, shape[1])))[0].T
    old, new = (
        as_file(tmp_path / "a.txt", vectors),
        as_file(tmp_path / "b.txt", vectors @ into_more),
    )
    for one, other in ((old, new), (new, old)):
        assert max(each["distance"] for each in one.compare(other, None)) < 1e-3
        assert one.align(other).vectors(old.keys) == pytest.approx(
            other.vectors(old.keys), abs=1e-3
        )


@pytest.mark.parametrize("count", [5, 50])
def test_the_rotation_fits_as_well_as_scipys(count):
    source, target = np.random.default_rng(0).normal(size=(2, count, 20))
    turn = rotation(source, target)
    assert turn @ turn.T == pytest.approx(np.eye(20))
    assert source @ turn == pytest.approx(source @ orthogonal_procrustes(source, target)[0])


def test_stored_vectors_serve_an_aligned_space(halves):
    old, new = halves
    aligned = pickle.loads(pickle.dumps(new.align(old)))
    assert aligned.keys == new.keys and aligned.vector("$new$").shape == (48,)
    for key in ("w1", "w2", "w3"):
        nearest = aligned.neighbours(old.vector(key), 1)[0][0]
        assert SWAPPED.get(int(nearest[1:]), int(nearest[1:])) % 12 == int(key[1:])
    stored = old.compose(["w1 w25 w37", "w2 w26 w38"])
    fresh = aligned.compose("w1 w25 w37")
    assert cosine(fresh, stored[0]) < 0.3 < cosine(fresh, stored[1])
    moved = dict(zip(old.contexts, aligned.vector("w1", "counts"), strict=True))
    counted = dict(zip(new.contexts, new.vector("w1", "counts"), strict=True))
    assert moved == {name: counted.get(name, 0) for name in old.contexts}


def test_the_command_lists_draws_and_gives_json(halves, tmp_path):
    first, second = halves
    command = ["compare", first.parts.name, second.parts.name, "-k", 3]
    assert json.loads(run(*command, "--json").out) == first.compare(second, 3)
    table = run(*command, "--plot", tmp_path / "all.svg").out.splitlines()
    assert [line.split()[0] for line in table[1:]] == [e["key"] for e in first.compare(second, 3)]
    assert f"<!-- {table[1].split()[0]} -->" in (tmp_path / "all.svg").read_text("utf-8")
    assert_one_message(*run(*command, "--plot", tmp_path / "all.svg"), "--force")

    status, out = run(*command, "w12", "$new$", "w0 w12", "--plot", tmp_path / "some.svg")
    assert status == 0 and "'$new$' has no vector" in out
    nearest = [space.neighbours("w12", 1)[0][0] for space in halves]
    assert out.partition("w12: change")[2].splitlines()[2].split()[::2] == nearest
    assert all(f"<!-- {key} -->" in (tmp_path / "some.svg").read_text("utf-8") for key in nearest)
    assert_one_message(*run(*command, "nowhere"), "no vector")
    assert_one_message(*run(*command, "-k", -1), "k must be")


def test_spaces_must_share_words(tmp_path):
    one, other = as_file(tmp_path / "a.txt", np.eye(2)), as_file(tmp_path / "b.txt", np.eye(9))
    for job in (one.compare, one.align):
        with pytest.raises(PhrasespaceError, match="share 2 words"):
            job(other)
