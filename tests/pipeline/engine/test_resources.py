import re
import shutil
from types import SimpleNamespace

import pytest

from corpora.machine import usable_cores, usable_memory
from pipeline.engine.record import require_record
from pipeline.engine.resources import (
    PROCESS_MEMORY,
    Budget,
    disk_needed,
    memory_for,
)
from pipeline.settings import Settings
from pipeline.stages import STAGES, steps_of
from pipeline.stages.base import MB, Job, Step
from tests.commanding import assert_one_message, run
from tests.cycles import left_in_cycles


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_PER_TASK", "CPUS_ON_NODE"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 48)

    def write(membership, files):
        named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in {"proc/self/cgroup": membership, **named}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


def test_limits_of_a_version_2_cgroup_and_its_parents(cgroups, tmp_path):
    cgroups("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 700 * MB})
    assert (usable_cores(), usable_memory(tmp_path)) == (48, 700 * MB)


def test_limits_of_a_version_1_cgroup(cgroups, tmp_path):
    limits = {"memory/job/memory.limit_in_bytes": 600 * MB, "memory/memory.limit_in_bytes": -1}
    cgroups("4:memory:/job\n2:cpu,cpuacct:/job", limits)
    assert usable_memory(tmp_path) == 600 * MB


def test_limits_of_a_slurm_job(cgroups, monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "200")
    assert (usable_cores(), usable_memory(tmp_path)) == (4, 800 * MB)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "500")
    assert usable_memory(tmp_path) == 500 * MB


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.slow
def test_too_small_a_budget_is_refused_with_the_least_that_works(tmp_path, tiny, preset):
    def attempt(memory):
        return run("build", *tiny.arguments(tmp_path / "s", "--preset", preset, "--memory", memory))

    code, said = attempt("10M")
    assert_one_message(code, said, "--memory 10M")
    assert not (tmp_path / "s").exists()
    least = int(re.search(r"least that works is (\d+)M", said)[1])
    assert attempt(f"{least - 1}M")[0] == 1 and attempt(f"{least}M")[0] == 0
    tiny.check(tmp_path / "s", preset)


def test_the_jobs_own_limit_is_the_default_budget(tmp_path, tiny, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "100")
    assert_one_message(*run("build", *tiny.arguments(tmp_path)), "allows 100M", "least")


@pytest.mark.parametrize("holds_gil, workers", [(False, 10), (True, 2)])
def test_a_process_costs_more_than_a_thread(holds_gil, workers):
    step = Step("any", print, memory=PROCESS_MEMORY // 10, holds_gil=holds_gil)
    memory = 2 * PROCESS_MEMORY if not holds_gil else 3 * PROCESS_MEMORY
    assert Budget(64, memory, True).workers(step) == workers
    assert Budget(1, memory, True).workers(step) == 1


def test_the_default_build_keeps_two_workers_within_2g(tmp_path):
    jobs = [Job(tmp_path, Settings(), (), {}, {}, stage) for stage in STAGES]
    budget = Budget(2, 2048 * MB, True)
    assert memory_for(jobs, workers=2) <= budget.memory
    assert {budget.workers(step) for job in jobs for step in steps_of(job) if step.units} == {2}


@pytest.mark.parametrize("free, warned", [(1000, True), (10**12, False)])
def test_a_disk_that_is_too_small_is_warned_of(tmp_path, tiny, monkeypatch, free, warned):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    code, said = run("build", *tiny.arguments(tmp_path))
    assert code == 0 and ("warning: the rest of the build needs about" in said) == warned


@pytest.mark.slow
def test_the_estimate_of_disk_is_near_what_real_text_takes(sample_space):
    needed = disk_needed(require_record(sample_space).job(sample_space, "count"))
    later = (
        path for stage in list(STAGES)[2:] for path in sample_space.glob(f"{stage}-*/**/*.npy")
    )
    assert 1 < needed / sum(path.stat().st_size for path in later) < 2.5


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_what_a_unit_opened_is_freed_without_the_collector(tmp_path, tiny, preset):
    """Or a large build would hold the arrays of hundreds of units."""
    arguments = tiny.arguments(tmp_path / "s", "--preset", preset, "--until", "ngrams")
    assert left_in_cycles(lambda: run("build", *arguments, status=0)) == set()
