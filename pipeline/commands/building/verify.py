"""`phrasespace verify`: read every file of a space, and compare it with its checksum."""

import argparse
import json
import shlex
from pathlib import Path

from corpora.errors import InputError
from pipeline.console import readable_size
from pipeline.engine.requests.record import unfinished_record
from pipeline.engine.storage import damage
from vectors.store.manifest import MANIFEST, FileList, read_manifest, read_own_json

_MOST_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    root = Path(arguments.space).expanduser()
    files = _listed_files(root)
    faults = {
        name: fault for name, facts in files.items() for fault in damage.faults(root, {name: facts})
    }
    if not faults:
        read_manifest(root)
    for folder in {name.partition("/")[0] for name in faults}:
        damage.cast_doubt(root / folder)
    size = sum(facts["size"] for facts in files.values())
    if arguments.json:
        print(
            json.dumps({"whole": not faults, "files": len(files), "bytes": size, "faults": faults})
        )
    elif faults:
        raise InputError(_describe(root, list(faults.values()), len(files)))
    else:
        print(
            f"{root} is whole: {len(files):,} files ({readable_size(size)}) match their checksums."
        )
    return 1 if faults else 0


def _listed_files(root: Path) -> FileList:
    if not root.is_dir():
        raise InputError(f"{root} is not a directory. Name one that holds a built space.")
    files = read_own_json(root / MANIFEST).get("files") if (root / MANIFEST).is_file() else None
    listed = isinstance(files, dict) and all(
        isinstance(facts, dict) and isinstance(facts.get("size"), int) for facts in files.values()
    )
    # Where there is no proper list, loading says what is wrong.
    return files if files and listed else read_manifest(root)["files"]


def _describe(root: Path, faults: list[str], files: int) -> str:
    out = shlex.quote(str(root))
    # The last request may be for another space, which a bare command would go on with.
    source = f" --from {out}" if unfinished_record(root) else ""
    lines = [
        f"{root} is damaged, in {len(faults):,} of its {files:,} files:",
        *faults[:_MOST_SHOWN],
    ]
    remedy = (
        f"Restore it from a copy, or redo the damaged parts: phrasespace build -o {out}{source}"
    )
    return "\n  ".join(lines) + f"\n{remedy}"
