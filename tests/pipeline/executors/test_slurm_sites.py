"""Other clusters, limits and variables, on the stand-in for Slurm in fake_slurm.py."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="Slurm has no Windows client"),
]
RECORD = "slurm-jobs.json"


class Site:
    def __init__(self, folder, corpus):
        self._file, self._corpus, self.out = folder / "bin/site.json", corpus, folder / "space"
        self._file.parent.mkdir()
        program = Path(__file__).with_name("fake_slurm.py").read_text()
        for name in ("sbatch", "squeue", "scancel", "scontrol", "srun"):
            self._file.with_name(name).write_text(f"#!{sys.executable} -S\n{program}")
            self._file.with_name(name).chmod(0o755)
        self._file.write_text("{}")
        arrays = {"home": 1001, "east": 1001, "west": 2}
        self.set(arrays=arrays, jobs=[], calls=[], reasons={}, looks=1000)

    def __getitem__(self, name):
        return json.loads(self._file.read_text())[name]

    def set(self, **facts):
        self._file.write_text(json.dumps(json.loads(self._file.read_text()) | facts))

    def build(self, *flags):
        slurm = ("--executor", "slurm", "--until", "vocabulary")
        return run("build", *self._corpus.arguments(self.out, *slurm, *flags))

    def detach(self, *flags):
        code, said = self.build("--detach", *flags)
        assert code == 0, said

    def live_jobs(self):
        return [job["id"] for job in self["jobs"] if job["state"] == "PENDING"]

    def lose_stage(self, stage):
        self.set(jobs=[job for job in self["jobs"] if not job["job-name"].startswith(stage)])


@pytest.fixture
def site(tmp_path, tiny, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SBATCH_", "SQUEUE_", "SCANCEL_", "SLURM_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return Site(tmp_path, tiny)


@pytest.mark.parametrize(
    "flags, variables",
    [
        (["--sbatch=clusters=west"], {}),
        (["--sbatch=cluster=west"], {"SBATCH_CLUSTERS": "east", "SLURM_CLUSTERS": "east"}),
        (["--sbatch=clusters=east,west"], {}),
        (["--sbatch=clusters=all", "--tasks=2"], {}),
        ([], {"SBATCH_CLUSTERS": "east,west"}),
        ([], {"SLURM_CLUSTERS": "west"}),
    ],
)
def test_a_chain_on_another_cluster_is_seen_and_cleared(site, monkeypatch, flags, variables):
    with monkeypatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        site.detach("--tasks=3", *flags)
    assert {job["cluster"] for job in site["jobs"]} == {"west"}
    found = status(site.out)
    assert (found["state"], found["slurm_jobs"]) == ("queued", site.live_jobs())
    assert "on cluster west" in run("status", site.out)[1]
    assert_one_message(*run("clean", site.out), "locked", "`scancel --clusters=west 1 2")

    site.lose_stage("tokenise")
    assert status(site.out)["state"] == "failed" and site.live_jobs()
    assert run("clean", site.out)[0] == 0 and not site.live_jobs()


def test_a_waiting_build_follows_and_cancels_jobs_on_another_cluster(site):
    site.set(reasons={"tokenise": "PartitionTimeLimit"}, looks=9)
    assert_one_message(*site.build("--sbatch=clusters=east,west"), "PartitionTimeLimit")
    assert site["jobs"] and not site.live_jobs()


@pytest.mark.parametrize("clusters", ["", "a b", "a,,b", "-x"])
def test_what_is_no_list_of_clusters_is_refused(site, clusters):
    assert_one_message(*site.build(f"--sbatch=clusters={clusters}"), "must name clusters")


def test_an_unknown_cluster_blocks_nothing(site):
    assert_one_message(*site.build("--sbatch=clusters=north"), "north")
    site.detach()


def test_the_plain_sbatch_example_keeps_to_one_cluster(site, monkeypatch):
    monkeypatch.setenv("SBATCH_CLUSTERS", "west,east")
    subprocess.run(["bash", builds.ROOT / "scripts/build.sbatch", "-o", site.out], check=True)
    assert [job["cluster"] for job in site["jobs"]] == ["east"] * 7


@pytest.mark.parametrize(
    "reason",
    [
        "QOSMaxWallDurationPerJobLimit",
        "AssocMaxWallDurationPerJobLimit",
        "QOSMaxMemoryPerJob",
        "QOSMaxCpuPerJobLimit",
        "AssocMaxMemPerNode",
        "QOSMinGRES",
        "MaxMemPerLimit",
        "InvalidQOS",
        "InvalidAccount",
        "AccountNotAllowed",
        "DependencyNeverSatisfied",
    ],
)
def test_a_limit_that_waiting_never_mends_ends_the_build(site, reason):
    site.set(reasons={"tokenise": reason}, looks=4)
    assert_one_message(*site.build(), "never start", reason, "--")
    assert site["looks"] > 0 and not site.live_jobs()


@pytest.mark.parametrize(
    "reason",
    [
        "PartitionNodeLimit",
        "PartitionConfig",
        "QOSMaxJobsPerUserLimit",
        "QOSMaxNodePerUserLimit",
        "AssocMaxJobsLimit",
        "AssocGrpCPUMinutesLimit",
        "ReqNodeNotAvail, UnavailableNodes:a|b",
    ],
)
def test_any_other_is_named_once_and_waited_for(site, reason):
    site.set(reasons={"tokenise": reason}, looks=3)
    code, said = site.build()
    assert_one_message(code, said, "CANCELLED")
    assert said.count(reason) == 1


def test_the_limit_of_one_partition_among_several_is_waited_for(site):
    site.set(reasons={"tokenise": "PartitionTimeLimit"}, looks=3)
    assert_one_message(*site.build("--partition=short,long"), "CANCELLED", "another of its")


@pytest.mark.parametrize("reason", ["Priority", "PartitionNodeLimit", "QOSGrpCpuLimit"])
def test_status_says_why_a_detached_chain_waits(site, reason):
    site.set(reasons={"tokenise": reason})
    site.detach()
    found, shown = status(site.out), run("status", site.out)[1]
    assert reason in shown and "Dependency" not in shown
    assert found["state"] == "queued" and found["slurm_waits"][0]["reason"] == reason


def test_a_detached_chain_that_can_never_start_has_failed_and_gives_way(site):
    site.set(reasons={"tokenise": "QOSMaxWallDurationPerJobLimit"})
    site.detach("--time=999")
    shown = run("status", site.out)[1]
    assert shown.count("QOSMaxWallDurationPerJobLimit") == 1 and "same command" not in shown
    assert status(site.out)["state"] == "failed" and site.live_jobs() == ["1", "2"]
    site.detach("--time=9")
    assert site.live_jobs() == ["3", "4"]


def test_status_warns_of_a_later_stage_that_can_never_start(site):
    site.set(reasons={"vocabulary": "QOSMaxMemoryPerJob"})
    site.detach()
    assert status(site.out)["state"] == "queued"
    assert "never start job 2 of the vocabulary stage" in run("status", site.out)[1]


def test_variables_are_defaults_and_overrule_nothing(site, monkeypatch):
    variables = (
        "SBATCH_ACCOUNT=site SBATCH_PARTITION=usual SBATCH_TIMELIMIT=77 SBATCH_JOB_NAME=other "
        "SBATCH_ARRAY_INX=5-6 SBATCH_MEM_PER_NODE=1M SBATCH_OUTPUT=elsewhere SBATCH_WAIT=1"
    )
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    site.detach("--time=10", "--memory=2G", "--sbatch=account=mine")
    for job in site["jobs"]:
        given = [job[name] for name in ("account", "partition", "time", "mem")]
        assert given == ["mine", "usual", "10", "2048M"]
        assert job["output"].startswith(str(site.out)) and "wait" not in job
    assert [job.get("array") for job in site["jobs"]] == ["0-1", None]
    assert status(site.out)["state"] == "queued"


@pytest.mark.parametrize("variable", ["SQUEUE_PARTITION", "SCANCEL_PARTITION", "SLURM_CLUSTERS"])
def test_variables_hide_no_job_and_spare_none(site, monkeypatch, variable):
    site.detach()
    monkeypatch.setenv(variable, "east")
    assert status(site.out)["state"] == "queued"
    site.lose_stage("tokenise")
    site.set(looks=9)
    assert run("clean", site.out)[0] == 0 and site["looks"] > 0 and not site.live_jobs()


@pytest.mark.parametrize(
    "option, ours", [("mem-per-gpu", "mem"), ("cpus-per-gpu", "cpus-per-task")]
)
def test_a_resource_is_asked_for_in_one_way(site, monkeypatch, option, ours):
    monkeypatch.setenv("SBATCH_MEM_PER_CPU", "1G")
    site.detach("--sbatch=gpus=1", f"--sbatch={option}=4")
    assert [(job[option], ours in job) for job in site["jobs"]] == [("4", False)] * 2


def rewrite_record(site, **fields):
    saved = json.loads((site.out / RECORD).read_text())
    del saved["checksum"]
    (site.out / RECORD).write_text(json.dumps(saved | fields))


def assert_record_is_ignored(site):
    site.set(calls=[])
    code, said = run("status", site.out)
    assert code == 0 and f"{RECORD} is damaged" in said
    assert run("clean", site.out)[0] == 0
    assert not site["calls"]


@pytest.mark.parametrize(
    "fields",
    [
        {"token": "x,thesis"},
        {"token": "0123abcd/../.."},
        {"token": "0123abcd\n"},
        {"token": 12345678},
        {"user": ""},
        {"user": "me,you"},
        {"user": "me\0"},
        {"user": None},
        {"folders": {}},
        {"folders": ["tokenise"]},
        {"folders": {"tokenise": "../mine"}},
        {"folders": {"tokenise": 1}},
        {"folders": {"thesis": "thesis-0123456789ab"}},
        {"folders": {"count": "count-0123456789ab", "tokenise": "tokenise-0123456789ab"}},
        {"submitter": "1"},
        {"detached": "no"},
        {"clusters": "east --user=you"},
        {"clusters": ["east"]},
    ],
    ids=str,
)
def test_a_record_that_no_build_wrote_reaches_no_command(site, fields):
    site.detach()
    rewrite_record(site, **fields)
    assert_record_is_ignored(site)


def test_nor_does_a_link_to_the_record_of_another_space(site, tmp_path):
    site.detach()
    (site.out / RECORD).rename(tmp_path / RECORD)
    (site.out / RECORD).symlink_to(tmp_path / RECORD)
    site.set(calls=[])
    for command in ("status", "clean"):
        code, said = run(command, site.out)
        assert code == 1 and f"{RECORD} is a link" in said and not site["calls"]


def test_logs_outside_the_space_are_neither_shown_nor_removed(site, tmp_path):
    site.detach()
    site.lose_stage("tokenise")
    private = tmp_path / "mine/tokenise/1.out"
    private.parent.mkdir(parents=True)
    private.write_text("a private line")
    (logs,) = site.out.glob("slurm-????????")
    shutil.rmtree(logs)
    logs.symlink_to(tmp_path / "mine")
    assert "a private line" not in run("status", site.out)[1]
    run("clean", site.out)
    assert private.exists()
