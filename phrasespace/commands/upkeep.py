"""The commands that look after a build's directory: `status`, `verify` and `clean`."""

import argparse
import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from corpora.errors import InputError
from corpora.printable import aligned
from phrasespace.commands import Command
from pipeline.console import readable_size, show
from pipeline.engine.record import published_record, unfinished_record
from pipeline.engine.withholding import WITHOUT_TEXT
from pipeline.maintenance import Status, clean, status, verify

_MOST_FAILURES = 3
_MOST_FAULTS = 20
_COUNTS = ("done", "running", "failed", "waiting")


def _add_directory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="the directory of a build")


def _add_json(parser: argparse.ArgumentParser) -> None:
    _add_directory(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _status(arguments: argparse.Namespace) -> None:
    root, found = arguments.directory, status(arguments.directory)
    show(json.dumps(asdict(found)) if arguments.json else "\n".join(_status_lines(root, found)))


def _status_lines(root: Path, status: Status) -> Iterator[str]:
    yield f"{root}: {status.state}"
    rows = [
        [stage.name, stage.state, *(f"{getattr(stage, n):,}" for n in _COUNTS), stage.step or ""]
        for stage in status.stages
    ]
    table = aligned([["stage", "state", *_COUNTS, "step"], *rows], right=range(2, 6))
    yield from (f"  {line}" for line in table.splitlines())
    for stage in status.stages:
        for failure in stage.failures[:_MOST_FAILURES]:
            yield f"{stage.name}, task {failure.task}: {failure.error}"
            yield from [f"  log: {failure.log}"] if failure.log else []
        if (more := len(stage.failures) - _MOST_FAILURES) > 0:
            yield f"{stage.name}: {more:,} more failed. --json lists them."
    yield from status.notes
    if status.processes:
        more = len(status.processes) - 1
        yield f"At work: {status.processes[0]}" + (f", and {more:,} more" if more else "")
    if status.slurm_jobs:
        where = f" on cluster {status.slurm_cluster}" if status.slurm_cluster else ""
        yield f"Slurm jobs{where}: {' '.join(status.slurm_jobs)}"
    if status.state != "failed":
        yield from map(str, status.slurm_waits)
    if status.has_space and status.state not in ("finished", "damaged"):
        yield "The space that was last finished here can still be read."
    is_refused = any(wait.is_hopeless for wait in status.slurm_waits)
    if status.state not in ("finished", "running", "queued") and not is_refused:
        yield "Run the same command again. It redoes only what is missing."


def _verify(arguments: argparse.Namespace) -> int:
    root = arguments.directory.expanduser()
    found = verify(root)
    if arguments.json:
        show(json.dumps(found._asdict()))
    elif found.whole:
        size = readable_size(found.bytes)
        show(f"{root} is whole: {found.files:,} files ({size}) match their checksums.")
    else:
        out, faults = shlex.quote(str(root)), list(found.faults.values())
        # The last request may be for another space, which a bare command would go on with.
        source = f" --from {out}" if published_record(root) and unfinished_record(root) else ""
        lines = [f"{root} is damaged, in {len(faults):,} of its files:", *faults[:_MOST_FAULTS]]
        remedy = "Restore it from a copy, or redo the damaged parts"
        raise InputError("\n  ".join(lines) + f"\n{remedy}: phrasespace build -o {out}{source}")
    return 0 if found.whole else 1


def _add_clean(parser: argparse.ArgumentParser) -> None:
    _add_directory(parser)
    for flag, about in {
        "--text": "also remove the corpus: its text, tokens, fields and paths, and its rare words",
        "--tokens": "the same as --text",
        "--unfinished": "also remove the work of an unfinished build",
        "--dry-run": "only list what would go",
    }.items():
        parser.add_argument(flag, action="store_true", help=about)


def _clean(arguments: argparse.Namespace) -> None:
    root, dry_run = arguments.directory.expanduser(), arguments.dry_run
    done = clean(
        root,
        tokens=arguments.tokens,
        text=arguments.text,
        unfinished=arguments.unfinished,
        dry_run=dry_run,
    )
    if done.paths:
        show(aligned([[readable_size(size), name] for name, size in done.paths.items()], right=[0]))
        show(f"{'Would free' if dry_run else 'Freed'} {readable_size(done.freed)}.")
    else:
        show(f"Nothing is stale in {root}.")
    if done.shared:
        show(f"{readable_size(done.shared)} stay on the disk: another space shares those files.")
    if arguments.tokens or arguments.text:
        if published_record(root):
            show(f"{'After that: ' * dry_run}{WITHOUT_TEXT}")
    elif unfinished_record(root) and not arguments.unfinished:
        show("The unfinished build's work is kept, so that it can go on. --unfinished removes it.")


COMMANDS = {
    "status": Command(_add_json, _status),
    "verify": Command(_add_json, _verify),
    "clean": Command(_add_clean, _clean),
}
