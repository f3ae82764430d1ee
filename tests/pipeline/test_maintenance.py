import json
import os
import shutil

import pytest

import phrasespace
from corpora.errors import InputError
from phrasespace import Space
from pipeline.launcher import launch
from pipeline.stages import STAGES
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status

pytestmark = pytest.mark.slow


@pytest.fixture
def space(tmp_path, tiny):
    shutil.copy(tiny.path, tmp_path)
    return shutil.copytree(tiny.built(), tmp_path / "space")


def flip_last_byte(path, keep_time):
    stat, data = path.stat(), bytearray(path.read_bytes())
    data[-1] ^= 1
    path.write_bytes(data)
    if keep_time:
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize("stage", STAGES)
def test_verify_finds_a_rotten_bit_and_a_rerun_repairs_it(space, tiny, stage):
    path = max(space.glob(f"{stage}-*/**/*.npy"), key=os.path.getsize)
    flip_last_byte(path, keep_time=True)
    sound = {
        file: time for file, time in builds.stamps(space).items() if file.parent != path.parent
    }
    assert_one_message(*run("verify", space), path, "checksum", "phrasespace build -o")
    code, said = run("verify", space, "--json")
    assert code == 1 and list(json.loads(said)["faults"]) == [path.relative_to(space).as_posix()]
    assert run("build", "-o", space)[0] == 0
    tiny.check(space)
    assert sound.items() <= builds.stamps(space).items()


def test_a_rerun_notices_an_edited_file_without_verify(space, tiny):
    flip_last_byte(next(space.glob("project-*/rows/*/vectors.npy")), keep_time=False)
    assert tiny.build(space) == 0
    tiny.check(space)


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 20)])
@pytest.mark.parametrize(
    "name", ["count-*/rows/*/data.npy", "count-*/plan/unit.json", "space.json"]
)
def test_a_space_with_a_file_gone_or_cut_does_not_load_until_rebuilt(space, tiny, damage, name):
    damage(next(space.glob(name)))
    with pytest.raises(InputError):
        Space.load(space)
    assert_one_message(*run("verify", space))
    assert status(space)["state"] != "finished"
    assert tiny.build(space) == 0
    tiny.check(space)


@pytest.mark.parametrize("name", ["build.json", "count-*/stage.json"])
def test_a_damaged_record_of_the_build_is_written_anew(space, tiny, name):
    os.truncate(next(space.glob(name)), 20)
    assert run("build", "-o", space)[0] == 0
    assert status(space)["state"] == "finished"
    tiny.check(space)


def test_a_moved_space_is_read_without_a_write(tmp_path, tiny):
    assert tiny.build(tmp_path / "here") == 0
    moved = (tmp_path / "here").rename(tmp_path / "there")
    before = builds.stamps(tmp_path, "**/*")
    tiny.check(moved)
    assert status(moved)["state"] == "finished" and run("neighbours", moved, "w1")[0] == 0
    assert builds.stamps(tmp_path, "**/*") == before


def test_caches_can_be_moved_and_home_need_not_be_writable(tmp_path, tiny):
    (tmp_path / "file").touch()
    home = str(tmp_path / "file" / "home")  # not even root can make this
    variables = {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    arguments = tiny.arguments(tmp_path / "space", "--jobs", 1)
    code, said = builds.finish(builds.start("tokenise", *arguments, env=os.environ | variables))
    assert code == 0, said
    assert any((tmp_path / "cache").rglob("*.nbi"))


def test_clean_removes_what_is_stale_and_keeps_what_a_build_goes_on_from(space, tiny):
    published = set(os.listdir(space))
    assert tiny.build(space, "--window", 2, "--until", "count") == 0
    (stale,) = set(os.listdir(space)) - published
    assert tiny.build(space, "--window", 3, "--until", "count") == 0
    (space / "notes.txt").write_text("mine")
    before = set(os.listdir(space))

    assert stale in run("clean", space, "--dry-run")[1] and set(os.listdir(space)) == before
    assert "--unfinished" in run("clean", space)[1] and set(os.listdir(space)) == before - {stale}
    assert run("clean", space, "--unfinished")[0] == 0
    assert set(os.listdir(space)) == published | {"notes.txt"}
    assert status(space)["state"] == "finished" and any(space.glob("*/stream/*/tokens_0.npy"))
    tiny.check(space)


def test_without_tokens_a_space_loads_and_what_needs_them_says_so(space, tiny, capsys):
    code, said = run("clean", space, "--tokens")
    assert code == 0 and "stop working" in said and not any(space.glob("*/stream"))
    assert Space.load(space).keys == Space.load(tiny.built()).keys
    with pytest.raises(InputError, match="tokens .* were removed"):
        Space.load(space).phrase_vectors(["w50 w51 w52"])
    code = launch("count", ["-o", str(space), "--window", "2"])
    assert_one_message(code, capsys.readouterr().err, "were removed", "name its inputs")

    assert run("build", "-o", space, "--dim", 8)[0] == 0
    assert not any(space.glob("*/stream"))
    assert tiny.build(space) == 0
    assert Space.load(space).phrase_vectors(["w1 w2"])[0].any()
    tiny.check(space)


def test_removing_tokens_spares_a_space_that_shares_them(space, tmp_path):
    other = tmp_path / "other"
    assert run("build", "--from", space, "-o", other, "--dim", 8)[0] == 0
    said = run("clean", space, "--tokens")[1]
    assert "Freed 0 B" in said and "another space shares" in said
    assert run("verify", other)[0] == 0 and Space.load(other).phrase_vectors(["w1 w2"])[0].any()
    assert "reused" in run("build", "-o", other, "--window", 2)[1].split("tokenise")[1][:20]


@pytest.mark.parametrize("command", ["status", "verify", "clean"])
@pytest.mark.parametrize("name", ["missing", "notes.txt", "."])
def test_a_path_that_is_no_build(tmp_path, command, name):
    (tmp_path / "notes.txt").write_text("mine")
    assert_one_message(*run(command, tmp_path / name), tmp_path / name)
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_python_can_do_what_the_commands_do(space):
    assert phrasespace.status(space).state == "finished" and phrasespace.verify(space).whole
    listed = phrasespace.clean(space, tokens=True, dry_run=True)
    going = [
        path for step in ("stream", "postings", "text") for path in space.glob(f"*/{step}/*/*")
    ]
    assert listed.freed == sum(path.stat().st_size for path in going) > 0
    assert phrasespace.clean(space, tokens=True) == listed and not any(space.glob("*/stream"))
    path = next(space.glob("count-*/rows/*/data.npy"))
    flip_last_byte(path, keep_time=True)
    assert list(phrasespace.verify(space).faults) == [path.relative_to(space).as_posix()]
