"""`phrasespace extract`: a corpus's clean prose as JSON lines."""

import argparse
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

from corpora.errors import InputError
from corpora.files import new_file
from corpora.readers import ReadOptions, ReadReport, find_inputs, plan_shards, spool_streams
from corpora.readers.extraction import write_shards
from corpora.readers.options import ERROR_POLICIES, FORMAT_NAMES, LINE_MEANINGS
from pipeline.console import say
from pipeline.engine.resources.limits import usable_cores
from vectors.store.layout import require_harmless


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="files, folders or globs; - is standard input")
    add("-o", "--out", "--output", metavar="FILE", help="default: standard output")
    add("--force", action="store_true", help="replace FILE if it exists")
    add(
        "--text-field",
        action="append",
        default=[],
        metavar="NAME",
        help="a field or column that holds the text; repeatable (default: text)",
    )
    add("--format", type=str.lower, choices=FORMAT_NAMES, help="default: told from the content")
    add("--lines", choices=LINE_MEANINGS, default="paragraph", help="what a line end means")
    add("--encoding", metavar="NAME", help="of files that are not Unicode")
    add("--on-error", choices=ERROR_POLICIES, default="stop", help="what to do at bad input")
    add("--pretokenised", action="store_true", help="one sentence a line, taken as it is")
    add("--jobs", type=int, metavar="N", help="workers; by default every core")
    add("--quiet", action="store_true", help="show no progress, and no summary but of faults")


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    options = ReadOptions(
        tuple(arguments.text_field),
        arguments.lines,
        arguments.encoding,
        arguments.on_error,
        arguments.pretokenised,
        arguments.format,
    )
    jobs = usable_cores() if arguments.jobs is None else arguments.jobs
    if jobs < 1:
        raise InputError(f"--jobs cannot be {jobs}. Give 1 or more.")
    target = None if arguments.out == "-" else arguments.out
    paths = find_inputs(arguments.inputs, exclude=target)
    require_harmless([target], paths)
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # Being killed must not leave a corpus's worth of temporary files behind.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, before)
        out: IO[bytes] = sys.stdout.buffer
        if target:
            out = stack.enter_context(new_file(target, arguments.force, binary=True))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="phrasespace-")))
        shards = plan_shards(spool_streams(paths, scratch), options, scratch, jobs).shards
        reports = stack.enter_context(closing(write_shards(shards, options, scratch, out, jobs)))
        hidden = arguments.quiet or None
        bar = tqdm(reports, "extract", len(shards), False, unit="shard", disable=hidden, delay=1)
        report = sum(stack.enter_context(bar), ReadReport())
        report.check()
    if report.skipped or not arguments.quiet:
        say("\n".join([f"Documents written: {report.documents:,}", *report.notes()]))
