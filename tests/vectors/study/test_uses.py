import json
import random

import pytest

from phrasespace import build
from tests.commanding import run

TOPICS = {name: [f"{name}{n}" for n in range(12)] for name in ("river", "money", "plane")}


@pytest.fixture(scope="module", params=["paper", "best"])
def space(request, tmp_path_factory):
    rng = random.Random(0)
    texts = [
        {"topic": topic, "text": " ".join([*rng.choices(words, k=6), "the", "bank"][: 7 + n % 2])}
        for size, (topic, words) in zip((200, 120, 80), TOPICS.items(), strict=True)
        for n in range(size)
    ]
    out = tmp_path_factory.mktemp("uses") / "space"
    return build(texts=texts, out=out, preset=request.param, dim=32, pretokenised=True, jobs=1)


def test_hits_are_grouped_by_what_they_are_about(space):
    uses = space.uses("bank", groups=3)
    assert [use["size"] for use in uses] == [100, 60, 40]
    for use, (topic, words) in zip(uses, TOPICS.items(), strict=True):
        assert [hit.document["topic"] for hit in use["hits"]] == [topic] * use["size"]
        assert len(use["words"]) == 10 and set(use["words"]) <= set(words)
    assert [use["hits"] for use in space.uses("bank", 3, k=2)] == [it["hits"][:2] for it in uses]
    assert sum(use["size"] for use in space.uses("b*k", 2, where="topic != river")) == 100


def test_there_may_be_fewer_hits_than_groups(space):
    assert [use["size"] for use in space.uses("bank", where="number = 1")] == [1]
    assert space.uses("unseen") == []


def test_the_command(space, tmp_path):
    command = ["concordance", space.parts.name, "bank", "--groups", 3]
    assert run(*command).out.startswith("100 hits: river")
    assert [len(use["hits"]) for use in json.loads(run(*command, "--json").out)] == [5, 5, 5]
    lines = run(*command, "-o", "-").out.splitlines()
    assert lines[0].startswith("use,words,left,match,right,number") and len(lines) == 201
