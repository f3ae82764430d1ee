"""On a real Slurm, such as the one that scripts/start_slurm.sh starts."""

import getpass
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.executors.slurm.queue import largest_array
from pipeline.launcher import launch
from pipeline.stages import STAGES
from tests.commanding import assert_one_message, run
from tests.pipeline import builds
from tests.pipeline.builds import status

pytestmark = pytest.mark.slow

SLURM = ("--executor", "slurm")


def ask(*command, **options):
    return subprocess.check_output([*map(str, command)], text=True, **options)


def queued():
    return ask("squeue", "--noheader", "--format=%F", "--user", getpass.getuser()).split()


@pytest.fixture(autouse=True)
def slurm():
    # Without a configuration, sinfo would search the network for one.
    places = (
        os.environ.get("SLURM_CONF", ""),
        "/etc/slurm/slurm.conf",
        "/run/slurm/conf/slurm.conf",
    )
    if not (shutil.which("sinfo") and any(map(os.path.isfile, places))):
        pytest.skip('needs Slurm: eval "$(scripts/start_slurm.sh DIR)"')
    if subprocess.run(["sinfo"], capture_output=True).returncode:
        pytest.skip("Slurm is configured, but sinfo gets no answer")


def jobs_in(said):
    return [job for line in re.findall(r"job ([\d, ]+)", said) for job in re.findall(r"\d+", line)]


def wait_until_gone(jobs):
    builds.wait_for(lambda: not set(jobs) & set(queued()), pause=0.3)


def test_waiting_with_more_tasks_than_an_array_holds(tmp_path, divisible):
    if (tasks := largest_array() + 1) > 8:
        pytest.skip("needs a MaxArraySize below 8")
    out = tmp_path / "a space's $HOME"
    code, said = run("build", *divisible.arguments(out, *SLURM, "--tasks", tasks))
    assert code == 0 and "Built" in said, said
    assert re.search(r"count: Slurm job \d+, \d+\n", said)
    assert not set(jobs_in(said)) & set(queued())
    logs = [path.read_text() for path in out.glob("slurm-*/*/*")]
    assert logs and not any(str(tmp_path) in text for text in logs)
    divisible.check(out)


def test_a_detached_chain_holds_the_directory_and_finishes_alone(tmp_path, divisible):
    out, file = tmp_path / "space", tmp_path / "vectors.txt"
    flags = ("--preset", "best", *SLURM, "--detach", "--export", file, "--time", "10")
    code, said = run("build", *divisible.arguments(out, *flags, "--sbatch", "begin=now+3600"))
    jobs = jobs_in(said)
    assert code == 0 and len(jobs) == len(STAGES), said
    assert status(out)["state"] == "queued" and sorted(status(out)["slurm_jobs"]) == sorted(jobs)
    assert "TimeLimit=00:10:00" in ask("scontrol", "show", "job", jobs[0])
    assert_one_message(*run("build", *divisible.arguments(out)), "locked", jobs[0])
    assert_one_message(*run("clean", out), "locked")
    assert launch("tokenise", divisible.arguments(out, "--merge")) == 1

    for job in jobs:
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")
    wait_until_gone(jobs)
    assert status(out)["state"] == "finished" and file.stat().st_size
    divisible.check(out, "best")


def test_after_scancel_the_same_command_finishes(tmp_path, divisible):
    assert divisible.build(tmp_path, "--until", "project") == 0
    arguments = divisible.arguments(tmp_path, *SLURM)
    build = builds.start("build_vectors", *arguments)
    builds.wait_for_path(build, tmp_path, "ngrams-*/candidates2/0*")
    ask("scancel", min(status(tmp_path)["slurm_jobs"], key=int))
    assert_one_message(*builds.finish(build), "ngrams", "CANCELLED", "same command")
    assert status(tmp_path)["ngrams"]["state"] == "failed"

    code, said = run("build", *arguments)
    assert code == 0 and "Submitted ngrams" in said and "Submitted count" not in said, said
    divisible.check(tmp_path)


def test_a_stage_outlives_one_cancelled_task(tmp_path, divisible):
    flags = divisible.arguments(tmp_path, *SLURM, "--until", "vocabulary", "--detach")
    jobs = jobs_in(run("build", *flags)[1])
    builds.wait_for(lambda: any(tmp_path.glob("tokenise-*/marks/scan-1.json")))
    ask("scancel", f"{jobs[0]}_1")
    wait_until_gone(jobs)
    assert status(tmp_path)["vocabulary"]["state"] == "finished"
    assert divisible.build(tmp_path) == 0
    divisible.check(tmp_path)


def test_a_chain_that_cannot_finish_does_not_block_and_is_cancelled(tmp_path, tiny):
    jobs = jobs_in(
        run("build", *tiny.arguments(tmp_path, *SLURM, "--detach", "--sbatch=--hold"))[1]
    )
    ask("scancel", jobs[0])
    assert status(tmp_path)["state"] == "failed"
    assert tiny.build(tmp_path) == 0
    assert not set(jobs) & set(queued())
    tiny.check(tmp_path)


def test_variables_overrule_no_flag_and_hide_no_job(tmp_path, tiny, monkeypatch):
    variables = (
        "SBATCH_PARTITION=no-such SBATCH_TIMELIMIT=77 SBATCH_JOB_NAME=other SBATCH_ARRAY_INX=1-2 "
        "SBATCH_MEM_PER_CPU=7 SBATCH_ERROR=/dev/null SBATCH_ACCOUNT=site SQUEUE_PARTITION=no-such "
        "SQUEUE_ACCOUNT=other SCANCEL_PARTITION=no-such SCANCEL_STATE=RUNNING"
    )
    partition = ask("sinfo", "--noheader", "--format=%R").split()[0]
    flags = ("--detach", "--sbatch=hold", "--partition", partition, "--time", 10, "--memory", "2G")
    with monkeypatch.context() as patch:
        for variable in variables.split():
            patch.setenv(*variable.split("="))
        code, said = run("build", *tiny.arguments(tmp_path, *SLURM, *flags))
        assert code == 0, said
        jobs, found = jobs_in(said), status(tmp_path)
        assert found["state"] == "queued" and found["slurm_jobs"] == jobs
        assert "JobHeldUser" in run("status", tmp_path)[1]
        shown = ask("scontrol", "show", "job", jobs[1])
        for part in ("=00:10:00", "MinMemoryNode=2G", "Account=site", "JobName=vocabulary-"):
            assert part in shown
        assert "ArrayTaskId" not in shown and "StdErr=/dev/null" not in shown
        ask("scancel", jobs[0], env={k: v for k, v in os.environ.items() if "SCANCEL" not in k})
        assert tiny.build(tmp_path) == 0
    assert not set(jobs) & set(queued())


def test_an_error_in_a_task_is_one_message(tmp_path):
    corpus = builds.spoilt_corpus(tmp_path)
    code, said = run("build", corpus, "-o", tmp_path / "space", "--pretokenised", *SLURM)
    assert_one_message(code, said, "spoilt.jsonl", "Log: ")
    wait_until_gone(jobs_in(said))


def test_a_refused_submission_is_one_message_and_blocks_nothing(tmp_path, tiny):
    outcome = run("build", *tiny.arguments(tmp_path, *SLURM, "--partition", "no-such-partition"))
    assert_one_message(*outcome, "Slurm refused", "partition")
    assert tiny.build(tmp_path) == 0


def test_a_dry_run_submits_nothing_and_writes_nothing(tmp_path, tiny):
    before, size = queued(), largest_array()
    flags = ("--dry-run", "--tasks", size + 1, "--cores", 2, "--memory", "3G", "--time", "1:00:00")
    code, said = run("build", *tiny.arguments(tmp_path / "space", *SLURM, *flags))
    assert code == 0 and all(stage in said for stage in STAGES)
    for part in ("--cpus-per-task=2", "--mem=3072M", "--time=1:00:00", f"tasks {size} to {size} "):
        assert part in said
    assert "--dependency=afterany:COUNT_0:COUNT_1" in said
    assert set(queued()) <= set(before) and not (tmp_path / "space").exists()


def test_the_plain_sbatch_example(tmp_path, tiny):
    variables = {"TASKS": "2", "PYTHON": sys.executable, "PYTHONPATH": str(builds.ROOT)}
    script, arguments = Path(builds.ROOT, "scripts/build.sbatch"), tiny.arguments("space")
    said = ask("bash", script, *arguments, cwd=tmp_path, env={**os.environ, **variables})
    jobs = jobs_in(said)

    def has_ended():
        reasons = ask("squeue", "--noheader", "--format=%r", "--jobs", ",".join(jobs))
        return not reasons or "Never" in reasons

    builds.wait_for(has_ended, pause=0.3)
    ask("scancel", "--quiet", *jobs)
    tiny.check(tmp_path / "space")


def test_documents_are_added_and_removed(tmp_path, tiny):
    out = shutil.copytree(tiny.built(), tmp_path / "space")
    (tmp_path / "new.txt").write_text("w1 w2 brandnew\n")
    run("add", out, tmp_path / "new.txt", *SLURM, status=0)
    assert run("occurrences", out, "brandnew").out == "1\n"
    run("remove", out, "--where", "number >= 400", *SLURM, status=0)
    tiny.check(out)
