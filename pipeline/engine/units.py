"""Run one work unit, so that its output appears whole or not at all."""

import json
import shutil
import time
from collections.abc import Sequence

from pipeline.engine.record import load_stage
from pipeline.engine.stage import Job, Step
from vectors.store.layout import UNIT_RECORD, temporary_name
from vectors.store.manifest import file_facts


def unit_indices(job: Job, step: Step) -> Sequence[int | None]:
    """The earlier steps must be done. A single step's one unit has no index."""
    return range(step.units(job)) if step.units else [None]


def is_done(job: Job, step: Step, index: int | None) -> bool:
    return (job.output(step.name, index) / UNIT_RECORD).exists()


def run_unit(job: Job, step_name: str, index: int | None) -> None:
    step = next(s for s in load_stage(job.stage).steps(job.settings) if s.name == step_name)
    final = job.output(step.name, index)
    out = temporary_name(final)
    out.mkdir(parents=True)
    try:
        started = time.perf_counter()
        result = step.run(job, index or 0, out) or {}
        written = sorted(path for path in out.rglob("*") if step.keep and path.is_file())
        files = {path.relative_to(out).as_posix(): file_facts(path) for path in written}
        record = {"result": result, "files": files, "seconds": time.perf_counter() - started}
        (out / UNIT_RECORD).write_text(json.dumps(record), encoding="utf-8")
        try:
            out.rename(final)
        except OSError:
            # A twin of this unit, requeued or left by a killed build, wrote the same first.
            if not is_done(job, step, index):
                raise
    finally:
        shutil.rmtree(out, ignore_errors=True)
