"""What one task of a job array does.

The tasks of a stage go through its rounds together. Each runs its own units, then any that nobody
has begun, and waits only for units that are running. So the stage finishes however many of its
tasks the cluster runs at once, and it waits in the queue only once.
"""

import json
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from corpora.errors import PhrasespaceError
from pipeline.console import guarded, say, stopping_promptly
from pipeline.engine.lock import Lock, turn
from pipeline.engine.publish import conclude
from pipeline.engine.record import require_record
from pipeline.engine.resources import Budget, memory_for, warn_of_disk
from pipeline.engine.runner import Share, StageRunner
from pipeline.executors.local import local_workers
from pipeline.executors.slurm.chain import Chain, forget_chain, read_chain
from pipeline.executors.slurm.queue import SlurmError
from pipeline.request import Request


class Tasks(msgspec.Struct):
    """What one array's tasks need beside the directory's records. `first` is its first share."""

    request: dict[str, str | bool | None]
    inputs: list[str]  # which --export must not replace
    token: str
    stage: str
    first: int
    tasks: int
    budget: Budget

    @property
    def script(self) -> str:
        spelt = json.dumps(msgspec.to_builtins(self))
        return f"#!/bin/sh\nexec {shlex.join([sys.executable, '-m', __name__, spelt])}\n"

    def run(self) -> None:
        request = Request.of({**self.request, "inputs": self.inputs})
        root, index = request.root, os.environ.get("SLURM_ARRAY_TASK_ID")
        if (chain := read_chain(root)) is None or chain.token != self.token:
            say("Nothing is left to do: the build has ended.")
            return
        record, share = require_record(root), Share(self.first + int(index or 0), self.tasks)
        log = chain.log(root, self.stage, os.environ["SLURM_JOB_ID"])
        with stopping_promptly(), Lock(root, self.token) as lock:
            _check_earlier_stages(chain, root, self.stage)
            job = record.job(root, self.stage)
            if job.settings.counts_documents:  # their number was not known at submission
                self.budget.require(memory_for([job]))
            if share.task == 0:
                warn_of_disk(job, request.options.until)
            with local_workers(self.budget, quiet=True) as run_units:
                StageRunner(lock, run_units, share, quiet=True, log=str(log)).run(job)
            say(f"The {self.stage} stage is done.")
            if self.stage == list(chain.folders)[-1]:
                with turn(lock):
                    if chain.is_current(root):
                        conclude(request, record)
                        forget_chain(root)


def _check_earlier_stages(chain: Chain, root: Path, stage: str) -> None:
    """Jobs follow on any ending, since a stage can finish though some of its tasks died."""
    stages, first = list(chain.folders), chain.open_stage(root)
    if stages.index(first) < stages.index(stage):
        with suppress(SlurmError):
            chain.cancel(pending_only=True)
        raise PhrasespaceError(f"The {first} stage did not finish, so the build stops here.")


if __name__ == "__main__":
    sys.exit(guarded(msgspec.convert(json.loads(sys.argv[1]), Tasks).run))
