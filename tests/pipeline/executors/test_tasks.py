from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.engine.runner import Share
from pipeline.launcher import launch
from pipeline.stages import STAGES
from tests.commanding import assert_one_message
from tests.pipeline import builds
from tests.pipeline.builds import status


def task(stage, arguments, number, tasks=3):
    assert launch(stage, [*arguments, "--task", str(number), "--tasks", str(tasks)]) == 0


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.slow
def test_all_tasks_and_then_merge(tmp_path, divisible, preset):
    whole, bare = divisible.arguments(tmp_path, "--preset", preset), ["-o", str(tmp_path)]
    for stage in STAGES:
        task(stage, whole, 2)
        task(stage, bare, 0)
        task(stage, [str(divisible.path), *bare], 1)
        assert launch(stage, [*bare, "--merge"]) == 0
        assert status(tmp_path)[stage]["state"] == "finished"
    divisible.check(tmp_path, preset)


@pytest.mark.slow
def test_tasks_alone_finish_a_stage_round_by_round(tmp_path, divisible, capsys):
    for stage in STAGES:
        for _ in range(10):
            for number in range(2):
                task(stage, divisible.arguments(tmp_path), number, 2)
            if f"The {stage} stage is done." in capsys.readouterr().out:
                break
    divisible.check(tmp_path)


@pytest.mark.slow
def test_a_task_runs_only_its_own_units(tmp_path, divisible):
    task("tokenise", divisible.arguments(tmp_path), 1, 2)
    shards = len(list(divisible.built().glob("tokenise-*/stream/*")))
    done = sorted(int(unit.name) for unit in tmp_path.glob("tokenise-*/scan/*"))
    assert done == list(range(1, shards, 2))
    found = status(tmp_path)["tokenise"]
    assert (found["step"], found["done"], found["waiting"]) == (
        "scan",
        1 + len(done),
        shards - len(done),
    )


@pytest.mark.slow
def test_tasks_at_the_same_time(tmp_path, divisible):
    out = tmp_path / "new" / "space"

    def together(stage, *more):
        flags = divisible.arguments(out, "--jobs", 1, "--tasks", 3, *more)
        tasks = [builds.start(stage, *flags, "--task", number) for number in range(3)]
        for code, said in map(builds.finish, tasks):
            assert code == 0, said

    together("tokenise")
    assert divisible.build(out, "--until", "project") == 0
    together("ngrams", "--merge")
    together("export", "--merge")
    divisible.check(out)


@pytest.mark.parametrize("merging", [True, False])
@pytest.mark.slow
def test_many_tasks_that_race_through_every_stage(tmp_path, tiny, merging):
    def run_task(stage, number):
        flags = tiny.arguments(tmp_path / "space", "--quiet", "--task", number, "--tasks", 8)
        return launch(stage, flags + ["--merge"] * (merging or number == 7))

    with ThreadPoolExecutor(8) as pool:
        for stage in STAGES:
            assert list(pool.map(run_task, [stage] * 8, range(8))) == [0] * 8
    tiny.check(tmp_path / "space")


def test_every_unit_has_one_owner_and_a_merging_task_sees_to_all():
    units = list(range(10))
    shares = [Share(number, 4, merges=False).choose(units) for number in range(4)]
    assert shares == [[0, 4, 8], [1, 5, 9], [2, 6], [3, 7]]
    assert Share(2, 4).choose(units) == [2, 6, 9, 8, 7, 5, 4, 3, 1, 0]
    assert Share(3, 4, merges=False).choose([None]) == [None]


@pytest.mark.parametrize(
    "stage, flags, message",
    [
        ("tokenise", "--task 3 --tasks 3", "from 0 to 2"),
        ("tokenise", "--task 0", "needs --tasks"),
        ("tokenise", "--tasks 2", "needs --task"),
        ("tokenise", "--merge --executor dask", "Leave out --executor"),
        ("count", "--task 0 --tasks 2", "needs the tokenise stage"),
        (None, "--task 0 --tasks 2", "one stage"),
        (None, "--detach", "needs --executor slurm"),
        (None, "--partition long", "needs --executor slurm"),
        (None, "--scheduler file.json", "needs --executor dask"),
    ],
)
def test_options_that_do_not_go_together(tmp_path, tiny, capsys, stage, flags, message):
    code = launch(stage, tiny.arguments(tmp_path / "space", *flags.split()))
    assert_one_message(code, capsys.readouterr().err, message)
    assert not (tmp_path / "space").exists()
