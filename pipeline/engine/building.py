"""Carry out a request: run the stages that are not finished, and publish the space."""

import time

from pipeline.engine import directory, reporting
from pipeline.engine.inputs import SPOOL
from pipeline.engine.preparing import prepare
from pipeline.engine.publishing import publish
from pipeline.engine.record import load_stage
from pipeline.engine.request import Request
from pipeline.engine.stage import Job
from pipeline.engine.units import is_done, unit_indices
from pipeline.engine.vector_file import check_vector_file, write_vector_file
from pipeline.executors.local import run_locally


def run_build(request: Request) -> bool:
    """Whether the directory now holds the space that was asked for."""
    check_vector_file(request)
    record, root = prepare(request), request.root
    reporting.announce(request, record)
    seconds: dict[str, float | None] = {}
    for stage in request.stages:
        job = record.job(root, stage)
        seconds[stage] = None if directory.is_finished(job.folder()) else _run_stage(job, request)
        if stage == "tokenise":
            directory.remove(root / SPOOL)
    finished = "export" in request.stages
    if finished:
        publish(root, record)
        write_vector_file(request)
    reporting.summarise(request, record, seconds)
    return finished


def _run_stage(job: Job, request: Request) -> float:
    started = time.perf_counter()
    directory.open_stage(job.folder())
    for step in load_stage(job.stage).steps(job.settings):
        indices = unit_indices(job, step)
        pending = [index for index in indices if not is_done(job, step, index)]
        with reporting.progress_bar(request, job, step, len(indices), len(pending)) as bar:
            for _ in run_locally(job, step, pending, request.options):
                bar.update()
    seconds = time.perf_counter() - started
    directory.finish_stage(job, seconds)
    return seconds
