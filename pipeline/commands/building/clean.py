"""`phrasespace clean`: free the disk that a space does not need."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from corpora.errors import InputError
from pipeline.console import readable_size, show
from pipeline.engine.building import held
from pipeline.engine.requests.record import (
    BuildRecord,
    published_record,
    require_record,
    unfinished_record,
)
from pipeline.engine.storage import cleaning, directory
from pipeline.engine.storage.locks import Lock
from pipeline.executors.slurm.chain import log_folders

_WITHOUT_TOKENS = (
    "Without the tokens these stop working: `phrasespace baseline`, counting new phrases "
    "(Space.phrase_vectors), and counting again with other settings, here or by --from. "
    "A build with the inputs named makes them again."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="the directory of a build")
    parser.add_argument("--tokens", action="store_true", help="also remove the tokenised corpus")
    parser.add_argument(
        "--unfinished", action="store_true", help="also remove the work of an unfinished build"
    )
    parser.add_argument("--dry-run", action="store_true", help="only list what would go")


def run(arguments: argparse.Namespace) -> None:
    root = Path(arguments.directory).expanduser()
    require_record(root)
    with nullcontext() if arguments.dry_run else held(Lock(root)):
        published, unfinished = published_record(root), unfinished_record(root)
        if arguments.tokens and published is None:
            raise InputError(f"{root} holds no finished space, and its build needs the tokens.")
        paths = cleaning.stale(root, None if arguments.unfinished else unfinished)
        paths += log_folders(root)
        tokens = cleaning.token_paths(root) if arguments.tokens else []
        tokens = [path for path in tokens if path not in paths]
        report = _report(root, paths + tokens, arguments.dry_run)
        if not arguments.dry_run:
            _remove(root, paths, tokens, published if arguments.unfinished else None)
    show(report)
    if tokens:
        show(_WITHOUT_TOKENS)
    if unfinished and not arguments.unfinished:
        show("The unfinished build's work is kept, so that it can go on. --unfinished removes it.")


def _remove(root: Path, paths: list[Path], tokens: list[Path], back_to: BuildRecord | None) -> None:
    # Stale files go first: on a full disk, the lists cannot be written until then.
    for path in paths:
        directory.remove(path)
    if back_to:
        back_to.save(root)
    if tokens:
        cleaning.unlist_tokens(root)
    for path in tokens:
        directory.remove(path)


def _report(root: Path, paths: list[Path], dry_run: bool) -> str:
    if not paths:
        return f"Nothing is stale in {root}."
    lines = [
        f"{readable_size(sum(cleaning.sizes([path]))):>10}  {path.relative_to(root)}"
        for path in paths
    ]
    freed, shared = cleaning.sizes(paths)
    lines.append(f"{'Would free' if dry_run else 'Freed'} {readable_size(freed)}.")
    if shared:
        lines.append(f"{readable_size(shared)} stay on the disk: another space shares those files.")
    return "\n".join(lines)
