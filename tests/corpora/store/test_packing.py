import numpy as np
import pytest

from corpora.errors import DamagedError
from corpora.store import packing
from corpora.store.arrays import StageFiles
from phrasespace import build, clean
from tests import slow
from vectors.store.matrices import DenseMatrix, save_vectors


@pytest.fixture(autouse=True)
def packs_all(monkeypatch):
    monkeypatch.setattr(packing, "PACKED_FROM", 1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
@pytest.mark.parametrize("rising", [False, True])
@pytest.mark.parametrize("in_bulk", [False, True])
def test_any_span_of_packed_numbers_is_as_it_was(tmp_path, dtype, rising, in_bulk):
    rng = np.random.default_rng(0)
    numbers = rng.integers(np.iinfo(dtype).max, size=1000, dtype=dtype, endpoint=True)
    numbers[100:300], numbers[500:700] = 0, np.arange(200)
    packing.save_numbers(tmp_path, "a", numbers, 64, rising)
    stored = packing.open_numbers(
        StageFiles(tmp_path.parent), tmp_path.name, "a", 1000, dtype, in_bulk
    )
    for start, stop in [(0, 1000), (64, 128), (5, 5), *np.sort(rng.integers(1001, size=(50, 2)))]:
        assert np.array_equal(stored[start:stop], numbers[start:stop])


def test_forged_frames_are_refused_or_harmless(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for trial in range(200):
        packing.save_numbers(tmp_path, "a", np.arange(300, dtype=np.uint32) ** 2, 64, True)
        array = np.load(path := tmp_path / ("a_frames.npy" if trial % 2 else "a.npy"))
        array[rng.integers(len(array))] = rng.integers(256)
        np.save(path, array)
        try:
            files = StageFiles(tmp_path.parent)
            assert len(packing.open_numbers(files, tmp_path.name, "a", 300, np.uint32)[:]) == 300
        except DamagedError:
            refused += 1
    assert refused > 100


def test_tokens_with_more_words_than_codes(tmp_path):
    rng = np.random.default_rng(0)
    words = np.append(rng.zipf(1.1, 200_000) % 10**6, np.arange(70_000)).astype(np.int32)
    packing.save_tokens(tmp_path, "t", words)
    stored = packing.open_tokens(StageFiles(tmp_path.parent), tmp_path.name, "t", len(words), 10**6)
    at = rng.integers(len(words), size=(500, 7))
    for where in (slice(None), slice(250_001, 260_000), at, at.T):
        assert np.array_equal(stored[where], words[where])


@pytest.mark.parametrize(("spike", "kind"), [(0, np.int16), (100, np.float32)])
def test_vectors_stay_within_their_tolerance(tmp_path, spike, kind):
    vectors = np.random.default_rng(0).normal(size=(700, 300)).astype(np.float32)
    vectors[0], vectors[1, 0] = 0, spike
    for unit in ("plan", "rows/00000"):
        (tmp_path / unit).mkdir(parents=True)
    np.save(tmp_path / "plan/bounds.npy", [0, 700])
    save_vectors(tmp_path / "rows/00000", vectors, np.linalg.norm(vectors, axis=1))
    stored = DenseMatrix(StageFiles(tmp_path), 700, 300)
    assert np.load(tmp_path / "rows/00000/vectors.npy").dtype == kind
    slow.assert_rows_close(stored.take(np.arange(700)), vectors)
    assert stored.dots(vectors[5]) == pytest.approx(vectors @ vectors[5], abs=0.01)


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_packed_space_answers_as_a_plain_one(tmp_path, monkeypatch, preset):
    texts = [" ".join(words) for words in slow.random_sentences(0, 900, 400)]
    settings = {"preset": preset, "dim": 256, "pretokenised": True, "jobs": 1, "quiet": True}
    packed = build(texts=texts, out=tmp_path / "packed", **settings)
    monkeypatch.setattr(packing, "PACKED_FROM", 10**9)
    plain = build(texts=texts, out=tmp_path / "plain", **settings)
    assert any((tmp_path / "packed").rglob("*_frames.npy"))
    slow.assert_same_space(packed, plain)
    assert packed.concordance("w1 * w2*") == plain.concordance("w1 * w2*") != []
    assert packed.collocates("w3") == plain.collocates("w3")
    for name in ("packed", "plain"):
        clean(tmp_path / name, text=True)
    slow.assert_same_space(packed, plain)
