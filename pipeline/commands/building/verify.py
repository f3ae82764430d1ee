"""`phrasespace verify`: read every file of a space, and compare it with its checksum."""

import argparse
import json
import shlex
from pathlib import Path

from corpora.errors import DamagedError, InputError
from pipeline.console import readable_size, show
from pipeline.engine.requests.record import published_record, unfinished_record
from pipeline.engine.storage import damage
from vectors.store.layout import MANIFEST
from vectors.store.records import FileList, read_manifest
from vectors.store.rows import StoredRows

_MOST_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    root = Path(arguments.space).expanduser()
    if not root.is_dir():
        raise InputError(f"{root} is not a directory. Name one that holds a built space.")
    try:
        files, faults = _check(root)
    except DamagedError as error:
        files, faults = {}, {MANIFEST: f"{error.args[0]} is damaged ({error.args[1]})"}
    for folder in {name.partition("/")[0] for name in faults}:
        damage.cast_doubt(root / folder)
    size = sum(facts.size for facts in files.values())
    if arguments.json:
        show(
            json.dumps({"whole": not faults, "files": len(files), "bytes": size, "faults": faults})
        )
    elif faults:
        raise InputError(_describe(root, list(faults.values())))
    else:
        show(
            f"{root} is whole: {len(files):,} files ({readable_size(size)}) match their checksums."
        )
    return 1 if faults else 0


def _check(root: Path) -> tuple[FileList, dict[str, str]]:
    """The listed files, and what is wrong with each that is not sound."""
    files = read_manifest(root).files
    faults = {
        name: fault for name, facts in files.items() for fault in damage.faults(root, {name: facts})
    }
    if not faults:
        StoredRows(root)
    return files, faults


def _describe(root: Path, faults: list[str]) -> str:
    out = shlex.quote(str(root))
    # The last request may be for another space, which a bare command would go on with.
    source = f" --from {out}" if published_record(root) and unfinished_record(root) else ""
    lines = [
        f"{root} is damaged, in {len(faults):,} of its files:",
        *faults[:_MOST_SHOWN],
    ]
    remedy = (
        f"Restore it from a copy, or redo the damaged parts: phrasespace build -o {out}{source}"
    )
    return "\n  ".join(lines) + f"\n{remedy}"
