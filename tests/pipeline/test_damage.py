"""No damaged value may reach an answer."""

import json
import random

import numpy as np
import pytest

from corpora.search import retrieval_tables
from corpora.store import arrays, records
from phrasespace import PhrasespaceError, Space, build, verify
from tests import slow

pytestmark = pytest.mark.slow

QUESTIONS = [
    lambda space: {**space.info(), "path": None},
    lambda space: (space.keys, space.contexts, list(map(space.frequency, space.keys))),
    lambda space: space.vector("w3").tolist(),
    *(
        lambda space, view=view: space.vectors(space.keys, view).tobytes()
        for view in ("counts", "weighted", "projected")
    ),
    lambda space: space.neighbours("w1", 500, "all", all_ngrams=True),
    lambda space: space.similarity("w1 w2 w55 w4 zz", "w3 w2 w1 w8 w9"),
    lambda space: space.compose(["w1 w2", "w1 w2 w3 w4 w5"]).tobytes(),
    lambda space: space.similarity("w1 w2", "w2 w1", "pconv"),
    lambda space: space.concordance("the"),
    lambda space: space.occurrences("w1 the", by="year"),
    lambda space: space.retrieve("w9 w30", 30, passages=True),
    lambda space: space.phrases(k=None),
    lambda space: space.phrase_vectors(["w1 w20", "w50"])[0].tobytes(),
    lambda space: space.norms({"a": ["w1", "w2 w3"]}, ["a"]),
]


def answers(folder):
    try:
        space = Space.load(folder)
    except PhrasespaceError as error:
        return [error] * len(QUESTIONS)
    found = []
    for question in QUESTIONS:
        try:
            found.append(question(space))
        except PhrasespaceError as error:
            found.append(error)
    return found


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_flipped_bit_gives_the_same_answer_or_an_error_that_names_its_file(
    tmp_path, monkeypatch, preset
):
    for module in (arrays, records):  # so that small arrays have several blocks
        monkeypatch.setattr(module, "BLOCK_BYTES", 512)
    monkeypatch.setattr(retrieval_tables, "_KEPT_FROM", 0)
    texts = [
        {"year": 1900 + seed, "text": "\n".join(map(" ".join, slow.random_sentences(seed, 15)))}
        for seed in range(20)
    ]
    out, rng = tmp_path / "space", random.Random(0)
    build(texts=texts, out=out, preset=preset, min_count=5, dim=16, jobs=1, quiet=True)
    sound = answers(out)
    assert not any(isinstance(answer, Exception) for answer in sound)

    paths, refused = sorted(path for path in out.rglob("*") if path.is_file()), set()
    for path in paths + [out / "space.json"] * 20:
        data = path.read_bytes()
        flipped = np.frombuffer(data, np.uint8).copy()
        flipped[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        path.write_bytes(flipped)
        arrays._checksum.cache_clear()  # the file's times may not have moved
        for answer, right in zip(answers(out), sound, strict=True):
            if isinstance(answer, Exception):
                assert str(path) in str(answer)
                refused.add(path.name)
            else:
                assert answer == right, path
        if not path.relative_to(out).parts[0].startswith("retrieval"):  # which is made again
            assert not verify(out).whole, path
            path.write_bytes(data)
    assert {"space.json", "vectors.npy", "places.npy", "tokens_0.npy", "frames.npy"} <= refused


def test_an_edited_setting_is_noticed(tmp_path):
    slow.build_small(tmp_path, slow.random_sentences(0))
    path = tmp_path / "space" / "space.json"
    manifest = json.loads(path.read_text())
    for changed in ({"format_version": 2}, {"weighting": {**manifest["weighting"], "name": "lmi"}}):
        path.write_text(json.dumps(manifest | changed))
        assert list(verify(path.parent).faults) == ["space.json"]
        with pytest.raises(PhrasespaceError, match="space.json is damaged"):
            Space.load(path.parent)
