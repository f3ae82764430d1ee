"""A space may be damaged, or forged. It must do no harm outside itself, and never crash."""

import contextlib
import json
import os
import random
import shutil

import numpy as np
import pytest
import xxhash

from corpora.store.records import as_json
from phrasespace import PhrasespaceError, Space
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import stamps

pytestmark = pytest.mark.slow


@pytest.fixture
def space(tmp_path, tiny):
    return shutil.copytree(tiny.built(), tmp_path / "space")


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine" / "stream").mkdir(parents=True)
    (tmp_path / "mine" / "stream" / "thesis.txt").write_text("mine")
    return tmp_path / "mine"


@contextlib.contextmanager
def edited(path):
    data = json.loads(path.read_bytes())
    del data["checksum"]
    yield data
    path.write_text(as_json(data))


def assert_refused_by_all(space, cause):
    outside = {
        path: time
        for path, time in stamps(space.parent, "**/*.txt").items()
        if space not in path.parents
    }
    for command in (
        ["clean", space, "--tokens", "--unfinished"],
        ["build", "-o", space, "--window", 2],
        ["build", "--from", space, "-o", space.with_name("new"), "--dim", 8],
        ["status", space],
    ):
        assert_one_message(*run(*command), cause)
    assert outside.items() <= stamps(space.parent, "**/*.txt").items()
    assert not space.with_name("new").exists()


@pytest.mark.parametrize("folder", ["../mine", "{mine}", "..\\mine", ".", "notes"])
def test_a_stage_lies_in_its_own_folder(space, mine, folder):
    with edited(space / "space.json") as manifest:
        manifest["stages"]["tokenise"] = folder.format(mine=mine)
    assert_refused_by_all(space, "outside the space")
    for command in ("verify", "info"):
        assert_one_message(*run(command, space), "outside the space")


@pytest.mark.parametrize("name", ["../../mine/stream/thesis.txt", "{mine}/stream/thesis.txt"])
def test_a_stage_lists_only_its_own_files(space, mine, name):
    with edited(next(space.glob("tokenise-*/stage.json"))) as record:
        record["files"][name.format(mine=mine)] = {"size": 4}
    assert_refused_by_all(space, "outside the space")


def test_a_spooled_input_lies_in_the_space(space, mine):
    with edited(space / "build.json") as record:
        record["inputs"][0]["path"] = "spooled-input/../../mine/stream/thesis.txt"
    assert_one_message(*run("build", "-o", space), "outside the space")


def test_a_stored_setting_names_no_file(space, mine):
    with edited(space / "build.json") as record:
        record["given"]["stopwords"] = str(mine / "stream" / "thesis.txt")
    assert_one_message(*run("build", "-o", space), "names a file")


@pytest.mark.parametrize("part", ["tokenise-*", "tokenise-*/stream", "count-*/rows/*/data.npy"])
def test_a_link_is_refused(space, mine, part):
    path = next(space.glob(part))
    path.symlink_to(path.rename(mine / "moved"))
    assert_refused_by_all(space, "is a link")
    with pytest.raises(PhrasespaceError, match="is a link"):
        Space.load(space)


def test_the_users_own_links_may_lie_beside_the_stages(space, mine):
    (space / "corpus").symlink_to(mine)
    assert run("verify", space)[0] == 0


def test_a_receipt_cannot_license_an_overwrite(space, mine):
    thesis = mine / "stream" / "thesis.txt"
    (space / "exported.json").write_text(json.dumps({str(thesis): [["/nowhere", 0, 0]]}))
    assert_one_message(*run("build", "-o", space, "--export", thesis), "--force")
    assert thesis.read_text() == "mine"


def test_a_plan_reads_only_the_builds_inputs(tmp_path, tiny, mine):
    out = tmp_path / "space"
    from_hand = tiny.arguments(out, "--task", 1, "--tasks", 2)
    assert builds.finish(builds.start("tokenise", *from_hand))[0] == 0
    plan = next(out.glob("tokenise-*/plan/unit.json"))
    with edited(plan) as unit:
        spelt = json.dumps(unit["result"])
        unit["result"] = json.loads(spelt.replace(str(tiny.path), str(mine / "stream/thesis.txt")))
    assert_one_message(*run("build", "-o", out), "not this build's inputs")


def uses(space, scratch):
    """Commands that between them read every file of a space."""
    (scratch / "stimuli.csv").write_text("a,b\nw1 w2 w3 w4 w5,w2\nw50,W3 w1\n")
    return [
        ["neighbours", space, "w1", "--among", "all"],
        ["similarity", space, "W1 w2 w3", "w3 w2", "--method", "pconv", "--max-n", 3],
        ["norms", space, scratch / "stimuli.csv", "--columns", "a,b"],
        ["build", "--from", space, "-o", scratch / "new", "--window", 2, "--until", "count"],
    ]


def test_a_flipped_bit_in_the_manifest_gives_no_traceback(space, tmp_path):
    rng, path = random.Random(0), space / "space.json"
    sound = path.read_bytes()
    for _ in range(150):
        flipped = bytearray(sound)
        flipped[rng.randrange(sound.index(b'"files"'))] ^= 1 << rng.randrange(5)
        path.write_bytes(flipped)
        for command in (["neighbours", space, "w1 w2 w9"], ["info", space], ["status", space]):
            code, said = run(*command)
            assert code == 0 or said.count("error:") == 1


def forge(space, pattern, change):
    """Change an array, and its checksums too."""
    path = next(space.glob(pattern))
    np.save(path, change(np.load(path)))
    facts = {"size": path.stat().st_size, "xxh3_128": xxhash.xxh3_128_hexdigest(path.read_bytes())}
    stage, name = path.relative_to(space).as_posix().split("/", 1)
    with edited(space / "space.json") as manifest, edited(space / stage / "stage.json") as record:
        manifest["files"][f"{stage}/{name}"] = record["files"][name] = facts


def wild(array):
    array[len(array) // 2] = np.iinfo(array.dtype).max
    return array


@pytest.mark.parametrize("change", [wild, lambda array: array.astype(float), np.atleast_2d])
@pytest.mark.parametrize(
    "pattern",
    [
        "*/stream/*/sentences_0.npy",
        "*/stream/*/tokens_0.npy",
        "*/stream/*/origins_0.npy",
        "*/stream/*/document_origins.npy",
        "*/lexicon/lemmas_offsets.npy",
        "*/lexicon/forms_order.npy",
        "*/lexicon/form_lemmas.npy",
        "*/choose/contexts.npy",
        "*/table3/codes.npy",
        "count-*/plan/bounds.npy",
        "ngrams-*/rows/*/indptr.npy",
        "count-*/rows/*/indices.npy",
        "*/matrix/permutation.npy",
    ],
)
def test_a_forged_index_is_refused_before_it_is_used(space, tmp_path, pattern, change):
    forge(space, pattern, change)
    answers = (run(*command) for command in uses(space, tmp_path))
    refused = next(answer for answer in answers if answer[0])
    assert_one_message(*refused, os.path.basename(pattern), "damaged")


def test_a_vector_that_is_no_number_is_refused(space):
    path = next(space.glob("project-*/rows/*/vectors.npy"))
    forge(space, "project-*/rows/*/vectors.npy", lambda vectors: vectors * np.float32("nan"))
    for command in (["neighbours", "w1"], ["similarity", "w1 w2", "w3", "--method", "subspace"]):
        assert_one_message(*run(command[0], space, *command[1:]), path, "verify")
